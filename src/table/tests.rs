use std::sync::Arc;

use super::{testing::*, *};
use crate::games::{Move, Options, Phase, Skill, golf, hokm};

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
    assert_eq!((game.table.ending().unwrap().reason, game.winners()), (EndReason::Deserted, String::new()));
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

    game.table.renew_clock(Time(33_999));
    assert_eq!(game.table.deadline(), Some(Time(34_000)), "the turn outlasted the outage");
    game.table.renew_clock(Time(100_000));
    game.table.renew_clock(Time(110_000));
    game.play("x", Move::Golf(golf::Move::Draw)).unwrap();
    assert_eq!(game.table.deadline(), Some(Time(130_000)));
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
