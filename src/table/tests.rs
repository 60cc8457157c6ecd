use std::sync::Arc;

use rand::Rng;

use super::{testing::*, *};
use crate::{
    cards::Seed,
    games::{Move, Options, Phase, Skill, golf, hokm, pasur},
    seating::Seat,
};

fn golf_table(players: usize) -> Fixture {
    Fixture::stacked(Options::Golf(golf::Options::standard(players)), players, &[])
}

fn hokm_table() -> Fixture {
    Fixture::stacked(Options::Hokm(hokm::Options::default()), 4, &[])
}

fn bot(id: &str) -> Player {
    Player { bot: Some(Skill::Normal), ..person(id) }
}

#[test]
fn the_chip_passes_each_round_and_the_next_seat_acts_first() {
    let mut game = golf_table(3);
    for (dealer, first) in [("a", "b"), ("b", "c"), ("c", "a"), ("a", "b")] {
        assert_eq!((game.dealer(), &*game.table.player(game.table.turn().unwrap()).id), (dealer, first));
        game.next_round();
    }
}

#[test]
fn the_chip_does_not_jump_when_an_earlier_seat_leaves() {
    let mut game = golf_table(4);
    game.next_round();
    game.remove("a");
    assert_eq!(game.dealer(), "b");
    game.next_round();
    assert_eq!(game.dealer(), "c");
}

#[test]
fn an_id_returns_only_to_its_own_seat_until_the_next_deal() {
    let mut game = golf_table(3);
    assert_eq!(game.replace("a", person("b")), Err(TableRefusal::PlayerExists("b".into())));
    game.replace("a", person("x")).unwrap();
    game.remove("c");
    assert_eq!(game.replace("b", person("a")), Err(TableRefusal::PlayerExists("a".into())));
    assert_eq!(game.replace("b", person("c")), Err(TableRefusal::PlayerExists("c".into())));
    game.replace("x", person("a")).unwrap();
    game.next_round();
    game.replace("b", person("x")).unwrap();
}

#[test]
fn a_person_on_autopilot_keeps_the_table_alive() {
    let mut game = golf_table(3);
    game.replace("a", bot("a")).unwrap();
    game.replace("b", bot("robot")).unwrap();
    game.remove("c");
    assert!(!game.table.is_over());
    game.remove("a");
    assert_eq!((game.table.ending().unwrap().reason, game.winners()), (EndReason::Deserted, "a".into()));
}

#[test]
fn a_normal_bot_takes_a_hokm_leavers_seat_and_chip() {
    let mut game = hokm_table();
    game.remove("a");
    assert_eq!(game.dealer(), "croupier:bot-2");
    assert_eq!(
        game.table.seated().map(|player| player.bot).collect::<Vec<_>>(),
        [Some(Skill::Normal), None, None, None]
    );
}

#[test]
fn the_player_is_checked_before_the_end_of_the_game() {
    let mut game = golf_table(1);
    game.remove("a");
    assert_eq!(game.play("a", Move::Golf(golf::Move::Draw)), Err(TableRefusal::PlayerNotFound("a".into())));
    assert_eq!(game.run(Command::Deal { redeal: false }), Err(TableRefusal::GameOver));
}

#[test]
fn a_game_ends_without_winners_at_the_version_limit() {
    let mut game = hokm_table();
    game.table.version = 49_998;
    game.next_round();
    assert_eq!(game.table.phase(), Phase::AwaitingDeal);
    game.next_round();
    assert_eq!((game.table.version(), game.table.ending().unwrap().reason), (50_000, EndReason::VersionLimit));
    assert_eq!(game.winners(), "");
}

#[test]
fn one_clock_covers_the_opening_flips_and_one_each_whole_turn() {
    let clocks = Clocks { turn_timeout: Some(30_000), ..Clocks::default() };
    let mut game = Fixture::from(Setup { clocks, ..setup(Options::Golf(golf::Options::standard(1)), 1, vec![]) });
    let flip = |slot: u8| golf::Move::Flip(slot.try_into().unwrap());
    // Each move takes a second.
    for (play, deadline) in [(flip(0), 30), (flip(1), 32), (golf::Move::Draw, 32), (golf::Move::Discard, 34)] {
        game.play("a", Move::Golf(play)).unwrap();
        assert_eq!(game.table.deadline(), Some(Time(deadline * 1_000)), "after {play:?}");
    }
    game.replace("a", person("x")).unwrap();
    assert_eq!(game.table.deadline(), Some(Time(34_000)));
}

/// Release 2 dealt without a cut. Its stored deals must still be proven, and one that it had yet to make must be cut.
#[test]
fn a_stored_deal_that_was_never_cut_goes_on_from_its_seed_but_is_not_dealt_from_it() {
    let options = Options::Golf(golf::Options::standard(2));
    let waiting = Fixture::from(Setup { verifiable_deals: true, ..setup(options, 2, vec![]) }).table;
    let seed_of = |table: &Table| table.verifiable_deal.as_ref().unwrap().seed.map(|seed| seed.words(0).next_u64());
    let public = Seed::of_uncut_deal(waiting.proof().unwrap().commitment).words(0).next_u64();
    assert_eq!(seed_of(&waiting), None);

    let Change { table, mut entry } =
        waiting.decide(&Command::Deal { redeal: false }, Actor::Gateway, Time(0)).unwrap();
    assert!(seed_of(&table).is_some_and(|seed| seed != public));

    entry.events.retain(|event| !matches!(event, Event::DeckCut { .. }));
    let mut stored = waiting.clone();
    stored.apply(&entry);
    assert_eq!(seed_of(&stored), Some(public));
}

fn outages(outages: &[(i64, i64)]) -> Downtime {
    outages.iter().map(|&(from, to)| Outage { from: Time(from), to: Time(to) }).collect()
}

/// At time 0, with 30 s for `b` to draw.
fn clocked(bot_delay: Millis) -> Fixture {
    let clocks = Clocks { turn_timeout: Some(30_000), bot_delay: Some(bot_delay), ..Clocks::default() };
    let options = Options::Golf(golf::Options { initial_flips: 0, ..golf::Options::standard(2) });
    Fixture::from(Setup { clocks, ..setup(options, 2, vec![]) })
}

#[test]
fn a_turn_gets_back_the_time_that_each_outage_took() {
    for (down, deadline, idle_since) in [
        (&[(-9_000, -1_000)][..], 30_000, 0),
        (&[(-9_000, 1_000)], 31_000, 1_000),
        (&[(10_000, 16_000)], 36_000, 6_000),
        (&[(10_000, 16_000), (31_000, 33_000)], 38_000, 8_000),
        (&[(25_000, 100_000)], 130_000, 75_000),
    ] {
        let mut game = clocked(0);
        for _again in 0..2 {
            game.table.allow_for(&outages(down), || Time(100_000));
            assert_eq!(
                (game.table.deadline(), game.table.idle_since()),
                (Some(Time(deadline)), Time(idle_since)),
                "{down:?}"
            );
        }
        game.play("b", Move::Golf(golf::Move::Draw)).unwrap();
        assert_eq!(game.table.recorded_deadline(), Some(Time(deadline)));
    }
}

#[test]
fn a_failed_write_adds_to_what_outages_give_back_and_never_takes_from_it() {
    for (failed, down, deadline) in [
        (&[(10_000, 15_000), (14_000, 17_000)][..], &[][..], 37_000),
        (&[(10_500, 11_000), (17_000, 17_001)], &[(10_000, 18_000)], 38_000),
        (&[(2_000, 7_000)], &[(10_000, 18_000)], 43_000),
    ] {
        let mut game = clocked(0);
        failed.iter().for_each(|&(from, to)| game.table.note_failed_write(Outage { from: Time(from), to: Time(to) }));
        game.table.allow_for(&outages(down), || Time(20_000));
        assert_eq!(game.table.deadline(), Some(Time(deadline)), "{failed:?}");
    }
}

#[test]
fn a_turn_that_a_fast_clock_began_starts_afresh_once_the_clock_is_put_back() {
    let (mut game, hour_ago) = (clocked(500), Time(-3_600_000));
    game.replace("b", bot("b")).unwrap();
    game.table.allow_for(&outages(&[(2_000, hour_ago.0)]), || hour_ago + 100);
    assert_eq!(Vec::from_iter(game.table.chores().map(|(at, _)| at.since(hour_ago))), [30_000, 500]);

    let draw = Command::Move { player: "b".into(), play: Move::Golf(golf::Move::Draw) };
    let table = game.table.decide(&draw, Actor::Bot, hour_ago + 500).unwrap().table;
    assert_eq!(Vec::from_iter(table.chores().map(|(at, _)| at.since(hour_ago))), [30_000, 1_000]);
}

#[test]
fn a_bots_pause_runs_from_when_it_took_its_seat_whatever_other_seats_do() {
    let clocks = Clocks { bot_delay: Some(60_000), ..Clocks::default() };
    let mut game = Fixture::from(Setup { clocks, ..setup(Options::Golf(golf::Options::standard(3)), 3, vec![]) });
    // Each change takes a second, and everybody owes an opening flip.
    game.replace("b", bot("b")).unwrap();
    for successor in [bot("a"), person("a"), bot("a"), person("a")] {
        game.replace("a", successor).unwrap();
        assert_eq!(game.table.next_chore_time(), Some(Time(61_000)));
    }
    game.remove("c");
    assert_eq!(game.table.next_chore_time(), Some(Time(61_000)));
}

#[test]
fn a_name_outlasts_autopilot_but_not_its_owner() {
    let mut game = golf_table(1);
    let named = |name: &str, player: Player| Player { name: name.into(), ..player };
    for (successor, name) in [
        (named("North", person("a")), "North"),
        (bot("a"), "North"),
        (person("a"), "North"),
        (named("N", bot("a")), "N"),
        (person("x"), ""),
    ] {
        game.replace("a", successor).unwrap();
        assert_eq!(&*game.table.seated().next().unwrap().name, name);
    }
}

#[test]
fn no_version_of_a_long_game_is_far_from_a_checkpoint() {
    let mut ledger =
        Ledger::open(&Table::start(Arc::new(setup(Options::Hokm(hokm::Options::default()), 4, vec![])), Time(0)), None);
    for number in 0..10_000 {
        let replace = Command::Replace {
            player: ledger.table().seated().next().unwrap().id.to_string(),
            successor: person(&number.to_string()),
        };
        let change = ledger.table().decide(&replace, Actor::Gateway, Time(0)).unwrap();
        ledger.append(&change.entry, None);
        ledger.append(
            &change.table.decide(&Command::Deal { redeal: true }, Actor::Gateway, Time(0)).unwrap().entry,
            None,
        );
    }
    assert!((0..20_000).all(|version| version - ledger.checkpoint_before(version).table().version() < 1_024));
    assert_eq!(["a", "0", "9999", "10000"].map(|id| ledger.has_seated(id)), [true, true, true, false]);
}

#[test]
fn a_game_remembers_its_start_and_its_last_64_requests() {
    let receipt = |number: u8| Some(Receipt { request: [number; 16], content: [0; 8] });
    let first = Table::start(Arc::new(setup(Options::Hokm(hokm::Options::default()), 4, vec![])), Time(0));
    let mut ledger = Ledger::open(&first, receipt(1));
    for number in 2..=100 {
        let change = ledger.table().decide(&Command::NextRound { abandon: true }, Actor::Gateway, Time(0)).unwrap();
        ledger.append(&change.entry, receipt(number));
    }
    let version = |number| ledger.repeat(receipt(number)).unwrap().map(|change| change.table.version());
    assert_eq!([1, 36, 37, 100].map(version), [Some(1), None, Some(37), Some(100)]);
}

/// Release 2 ranked a leaver above a resigner, and let a stand-in win. Its endings have no `departures`.
#[test]
fn a_game_that_an_earlier_release_ended_keeps_its_winners_and_ranks() {
    let mut game = Fixture::stacked(Options::Hokm(hokm::Options::default()), 4, &[]);
    game.remove("b");
    let (seat, winners) = (Seat::HOST, game.table.game().side(game.table.seat_of("d").unwrap()));
    let events = vec![
        Event::Resigned { seat, player: "a".into() },
        Event::GameEnded(Ending { reason: EndReason::Resigned, winners, departures: None }),
    ];
    game.table.apply(&Entry { elapsed: 0, stoppage: None, clock: None, actor: Actor::Gateway, events });
    let GameResult { winners, standings, .. } = game.table.result().unwrap();
    let ranks = Vec::from_iter(standings.iter().map(|each| (&*each.id, each.rank)));
    assert_eq!(winners, ["croupier:bot-2".into(), "d".into()]);
    assert_eq!(ranks, [("croupier:bot-2", 1), ("d", 1), ("b", 2), ("a", 3), ("c", 3)]);
}

#[test]
fn an_outage_costs_no_bank_and_no_time_on_autopilot() {
    let clocks =
        Clocks { turn_timeout: Some(30_000), time_bank: Some(60_000), bot_delay: Some(900_000), ..Clocks::default() };
    let absence = Absence { max_away: Some(29_000), ..Absence::default() };
    let options = Options::Golf(golf::Options { initial_flips: 0, ..golf::Options::standard(2) });
    let mut game = Fixture::from(Setup { clocks, absence, ..setup(options, 2, vec![]) });
    game.replace("a", bot("a")).unwrap();
    let (mut stored, b) = (game.table.clone(), game.table.seat_of("b").unwrap());
    game.table.allow_for(&outages(&[(10_000, 60_000)]), || Time(60_000));
    assert_eq!(game.table.deadline(), Some(Time(140_000)));

    let take = game.table.move_for(b, Move::Golf(golf::Move::TakeDiscard(0.try_into().unwrap())));
    for (at, bank, resigns) in [(79_000, 60_000, false), (85_000, 55_000, true)] {
        let Change { table, entry } = game.table.decide(&take, Actor::Player, Time(at)).unwrap();
        assert_eq!((table.bank(b), table.is_over()), (bank, resigns));
        if resigns {
            stored.apply(&entry);
            assert_eq!(stored.bank(b), bank, "a replay must not need the store's account of outages");
        }
    }
}

#[test]
fn the_memory_that_is_set_aside_for_a_game_follows_its_length() {
    let golf = |rounds, players| (Options::Golf(golf::Options { rounds, ..golf::Options::standard(players) }), players);
    let hokm = |target_points, players| (Options::Hokm(hokm::Options { target_points, ..Default::default() }), players);
    let pasur =
        |target_points, players| (Options::Pasur(pasur::Options { target_points, ..Default::default() }), players);
    for (options, players) in
        [golf(9, 2), golf(36, 4), golf(99, 6), hokm(7, 2), hokm(7, 3), hokm(40, 4), pasur(62, 2), pasur(200, 3)]
    {
        let mut ledger = Ledger::open(&Table::start(setup(options, players, vec![]).into(), Time(0)), None);
        while let table = ledger.table()
            && !table.is_over()
        {
            let chore = match (table.waiting_for().iter().next(), table.phase()) {
                (Some(seat), _) => Chore::Move { seat, skill: Skill::Normal, actor: Actor::Player },
                (_, Phase::AwaitingDeal) => Chore::Deal,
                _ => Chore::NextRound,
            };
            let (command, actor) = table.command_for(chore).unwrap();
            let entry = table.decide(&command, actor, table.updated() + 3_000).unwrap().entry;
            ledger.append(&entry, Some(Receipt::default()));
        }
        let footprint = ledger.footprint();
        assert!(
            (footprint.play..3 * footprint.play).contains(&Footprint::played_out(ledger.table())),
            "{:?}: {footprint:?}",
            ledger.table().setup().options
        );
    }
}
