use std::sync::Arc;

use prost::Message;

use super::{v2::table::Record, *};
use crate::{
    cards::{Suit, deck, notation::*},
    games::{FaceDown, GameEvent, Move, Options, Phase, View, golf, hokm},
    grpc::wire::Viewpoint,
    proto::game_state,
    seating::Seat,
    table::{testing::*, *},
};

fn start(options: Options, players: usize) -> Change {
    Table::start(Arc::new(setup(options, players, vec![deck().collect()])), Time(0))
}

fn then(changes: &mut Vec<Change>, command: Command) {
    changes.push(changes.last().unwrap().table.decide(&command, Actor::Gateway, Time(0)).unwrap());
}

/// Spades are trump, and each seat plays its first legal card.
fn hokm_after(cards: usize) -> Vec<Change> {
    let mut changes = vec![start(Options::Hokm(hokm::Options::default()), 4)];
    then(&mut changes, Command::Deal { redeal: false });
    then(
        &mut changes,
        Command::Move {
            player: "b".into(),
            play: Move::Hokm(hokm::Move::SelectTrump(hokm::Trump::Suit(Suit::Spades))),
        },
    );
    for _ in 0..cards {
        let table = &changes.last().unwrap().table;
        let command = table.move_for(table.turn().unwrap(), table.view(table.turn()).legal_moves()[0]);
        then(&mut changes, command);
    }
    changes
}

fn blocks(changes: &[Change]) -> Vec<Block> {
    changes.iter().map(|change| encode(change, None)).collect()
}

fn seat(number: u8) -> Seat {
    number.try_into().unwrap()
}

/// A game whose record of `version` has been rewritten as `edit` says.
fn edited(version: u32, edit: impl FnOnce(Record) -> Vec<u8>) -> Vec<Block> {
    let mut blocks = blocks(&hokm_after(1));
    let block = &mut blocks[version as usize - 1];
    let mut body = block::open("game", version - 1, std::slice::from_ref(block)).unwrap();
    body.records[0] = edit(Record::decode(&body.records[0][..]).unwrap());
    *block = Block::seal("game", version, &body);
    blocks
}

/// The tag, the length and the bytes of a field that holds a message.
fn field(tag: u32, bytes: &[u8]) -> Vec<u8> {
    let mut field = Vec::new();
    prost::encoding::bytes::encode(tag, &bytes.to_vec(), &mut field);
    field
}

#[test]
fn whatever_a_newer_release_could_add_is_noticed_and_is_not_damage() {
    use v2::setup::Options::Hokm;
    let with = |extra: Vec<u8>| move |record: Record| [record.encode_to_vec(), extra].concat();
    let set_up = |edit: fn(&mut v2::setup::Setup)| {
        edited(1, |mut record| {
            edit(record.setup.as_mut().unwrap());
            record.encode_to_vec()
        })
    };
    let new_game = |mut record: Record| {
        let setup = v2::setup::Setup { options: None, ..*record.setup.take().unwrap() };
        [record.encode_to_vec(), field(1, &[setup.encode_to_vec(), field(99, &[])].concat())].concat()
    };
    for (what, version, blocks) in [
        ("a field", 4, edited(4, with(field(9, b"new")))),
        ("an event", 4, edited(4, with(field(5, &field(40, &[]))))),
        ("a game's event", 4, edited(4, with(field(5, &field(2, &field(9, &[])))))),
        ("a field deep in an event", 4, edited(4, with(field(5, &field(2, &field(3, &[0x10, 0x02, 0x18, 0x01])))))),
        ("an actor", 4, edited(4, |record| Record { actor: 99, ..record }.encode_to_vec())),
        ("a game", 1, edited(1, new_game)),
        (
            "a house rule",
            1,
            set_up(|setup| setup.options = Some(Hokm(v2::hokm::Options { target_points: 7, house_rules: vec![99] }))),
        ),
        (
            "a wider range",
            1,
            set_up(|setup| setup.options = Some(Hokm(v2::hokm::Options { target_points: 200, house_rules: vec![] }))),
        ),
        ("a number of players", 1, set_up(|setup| setup.players.truncate(1))),
    ] {
        let needs_newer = Some(Unreadable::NeedsNewerRelease { version });
        assert_eq!(restore("game", &blocks, None).err(), needs_newer, "{what}");
        assert_eq!(restore("game", &[merge("game", &blocks).unwrap()], None).err(), needs_newer, "{what}, once merged");
    }
    let noted = edited(4, |record| Record { notes: b"safe to skip".into(), ..record }.encode_to_vec());
    assert_eq!(restore("game", &noted, None).unwrap().table().version(), 4);
}

#[test]
fn any_flipped_bit_is_damage() {
    let sound = merge("game", &blocks(&hokm_after(2))).unwrap();
    for bit in 0..8 * sound.bytes.len() {
        let mut block = sound.clone();
        block.bytes[bit / 8] ^= 1 << (bit % 8);
        assert!(matches!(restore("game", &[block], None), Err(Unreadable::Damaged { .. })), "bit {bit}");
    }
}

#[test]
fn a_merged_game_remembers_its_start_and_its_last_64_requests_and_stores_no_others() {
    let mut changes = hokm_after(0);
    (0..97).for_each(|_| then(&mut changes, Command::NextRound { abandon: true }));
    let receipt = |version: u32| Some(Receipt { request: [version as u8; 16], content: [0; 8] });
    let blocks: Vec<_> = changes.iter().map(|change| encode(change, receipt(change.table.version()))).collect();
    let merged =
        [merge("game", &[merge("game", &blocks[..70]).unwrap(), merge("game", &blocks[70..]).unwrap()]).unwrap()];
    assert_eq!(block::open("game", 0, &merged).unwrap().receipts.len(), 65);
    let ledger = restore("game", &merged, None).unwrap();
    let made = |version| ledger.repeat(receipt(version)).unwrap().map(|change| change.table.version());
    assert_eq!([1, 36, 37, 100].map(made), [Some(1), None, Some(37), Some(100)]);
}

// The histories below are ones that today's rules would not make, as if a rule had since been fixed.

#[test]
fn a_trick_stays_with_whoever_it_was_given_to() {
    let mut changes = hokm_after(4);
    let won = changes.last_mut().unwrap().entry.events.last_mut().unwrap();
    assert_eq!(*won, Event::Game(GameEvent::Hokm(hokm::Event::TrickWon { seat: seat(0), card: card("5C") })));
    *won = Event::Game(GameEvent::Hokm(hokm::Event::TrickWon { seat: seat(1), card: card("2C") }));

    let ledger = restore("game", &blocks(&changes), None).unwrap();
    let state = Viewpoint { table: ledger.table(), viewer: None }.state();
    let Some(game_state::Game::Hokm(hokm)) = state.game else { unreachable!() };
    assert_eq!((&*hokm.last_trick_winner_id, &*state.current_player_id, hokm.teams[1].tricks), ("b", "b", 1));
}

#[test]
fn a_grid_holds_the_cards_that_it_was_dealt() {
    let mut first = start(Options::Golf(golf::Options::standard(2)), 2);
    let in_blocks = [(1, "2C 3C 4C 5C 6C 7C"), (0, "8C 9C TC JC QC KC")]
        .map(|(number, grid)| (seat(number), FaceDown::new(cards(grid))));
    first.entry.events[2] = Event::Game(GameEvent::Golf(golf::Event::GridsDealt(in_blocks.into())));

    let ledger = restore("game", &blocks(&[first]), None).unwrap();
    let flip = ledger.table().move_for(seat(1), Move::Golf(golf::Move::Flip(1.try_into().unwrap())));
    let View::Golf(view) = ledger.table().decide(&flip, Actor::Player, Time(0)).unwrap().table.view(None) else {
        unreachable!()
    };
    assert_eq!(view.grids[seat(1)][1], Some(card("3C")));
}

#[test]
fn the_chip_stays_where_it_was_passed() {
    let mut changes = vec![start(Options::Golf(golf::Options::standard(3)), 3)];
    then(&mut changes, Command::Remove { player: "a".into() });
    assert_eq!(changes[1].entry.events, [Event::SeatClosed { seat: seat(0), dealer: seat(1) }]);
    changes[1].entry.events = vec![Event::SeatClosed { seat: seat(0), dealer: seat(2) }];
    assert_eq!(restore("game", &blocks(&changes), None).unwrap().table().seating().dealer(), seat(2));
}

#[test]
fn a_game_whose_seats_cannot_be_played_at_is_not_loaded() {
    let close_first_seat = |options, players, dealer| {
        let mut changes = vec![start(options, players)];
        then(&mut changes, Command::Remove { player: "a".into() });
        changes[1].entry.events = vec![Event::SeatClosed { seat: seat(0), dealer: seat(dealer) }];
        restore("game", &blocks(&changes), None).err()
    };
    let golf = close_first_seat(Options::Golf(golf::Options::standard(3)), 3, 0);
    assert!(matches!(golf, Some(Unreadable::Damaged { .. })), "{golf:?}");
    let hokm = close_first_seat(hokm_after(1)[0].table.setup().options.clone(), 4, 1);
    assert!(matches!(hokm, Some(Unreadable::NeedsNewerRelease { .. })), "{hokm:?}");
}

#[test]
fn a_game_is_not_damaged_because_todays_rules_would_have_ended_its_hand() {
    let mut changes = hokm_after(4);
    while changes.last().unwrap().table.phase() == Phase::Playing {
        changes = hokm_after(changes.len() + 1);
    }
    let scored = changes.last_mut().unwrap().entry.events.pop();
    assert!(matches!(scored, Some(Event::Game(GameEvent::Hokm(hokm::Event::RoundScored { .. })))));
    let ledger = restore("game", &blocks(&changes), None).unwrap();
    let table = ledger.table();
    let next = table.move_for(table.turn().unwrap(), table.view(table.turn()).legal_moves()[0]);
    assert_eq!(
        (table.phase(), table.decide(&next, Actor::Player, Time(0)).unwrap().table.phase()),
        (Phase::Playing, Phase::RoundOver)
    );
}

#[test]
fn a_bot_delay_of_zero_is_not_taken_for_none() {
    for bot_delay in [None, Some(0), Some(5)] {
        let clocks = crate::table::Clocks { bot_delay, ..Default::default() };
        let setup = crate::table::Setup { clocks, ..setup(Options::Golf(golf::Options::standard(2)), 2, vec![]) };
        let stored = restore("game", &[encode(&Table::start(setup.into(), Time(0)), None)], None).unwrap();
        assert_eq!(stored.table().setup().clocks.bot_delay, bot_delay);
    }
}
