//! `check` passes sound games, and names each kind of mistake.

use std::{
    ops::RangeInclusive,
    sync::atomic::{AtomicI32, Ordering::Relaxed},
    time::Duration,
};

use super::toys::{Beg, Sets, Snap};
use crate::{
    games::kit::Registered,
    kit::{check::find_mistake, *},
};

layout! {
    words: DISCARD, POINTS;

    HAND: Each<Pile> = Pile::hand().seen_by_owner().for_each_seat();
    ASIDE: Pile = Pile::heap();
    SEEN: Pile = Pile::row().face_up();
    TOP_UP: Pile = Pile::stack().top_card_up();
    WORTH: Tally<i32> = Tally::for_the_round();
}

/// Each player in turn lays a card aside unseen; and it makes the mistake with this number.
struct Flawed<const MISTAKE: u8>;

impl<const MISTAKE: u8> Game for Flawed<MISTAKE> {
    const NAME: &str = if MISTAKE == 15 { "Flawed!" } else { "flawed" };
    const PLAYERS: RangeInclusive<usize> = 2..=3;
    const LAYOUT: &[Part] = LAYOUT;
    const HABIT: Option<Habit> = if MISTAKE == 14 { Some(|_, _| Some(Move::new(POINTS))) } else { None };

    fn deal(table: &mut Table) {
        table.deal(
            HAND,
            match MISTAKE {
                1 => 20,
                22 => 1,
                _ => 3,
            },
        );
        table.give_turn(table.dealer());
    }

    fn moves(view: &View) -> Moves {
        let hand = if MISTAKE == 2 { view.mine(HAND).only(Suit::Hearts) } else { view.mine(HAND) };
        assert!(MISTAKE != 23 || !hand.is_empty(), "no cards");
        Moves::one_card(DISCARD, hand).and((MISTAKE == 23).then_some(Move::new(POINTS)))
    }

    fn play(table: &mut Table, seat: Seat, play: Move) {
        static CALLS: AtomicI32 = AtomicI32::new(0);
        if play.action() == POINTS {
            return table.give_turn(seat);
        }
        let (next, is_red) = (table.next(seat), matches!(play.card().suit(), Suit::Hearts | Suit::Diamonds));
        table.move_cards(HAND.of(if MISTAKE == 3 { next } else { seat }), ASIDE, play.card());
        table.give_turn(next);
        match MISTAKE {
            4 => assert!(play.card().rank() != Rank::ACE, "no aces"),
            5 => while table.count(STOCK) > 0 {},
            6 => table.give_turn_to_all([]),
            7 => table.add(WORTH, play.card().rank().number().into()),
            8 if is_red && table.count(HAND.of(seat)) > 0 => table.give_turn(seat),
            9 => table.set(WORTH, table.cards(HAND.of(next)).len() as i32),
            10 => table.set(WORTH, CALLS.fetch_add(1, Relaxed)),
            11 => table.move_cards(ASIDE, HAND.of(seat), play.card()),
            12 => table.score(seat, POINTS, 1),
            16 => loop {
                std::thread::park();
            },
            17 if is_red => table.move_top(STOCK, SEEN, 1),
            18 => drop(table.peek(STOCK)),
            19 => table.move_top(STOCK, TOP_UP, 2),
            // The only move that there is looks like no other.
            22 => table.set(WORTH, is_red.into()),
            // These are no mistakes: the rules say what they tell, or wait for the round's end.
            20 if table.count(HAND.of(next)) == 0 => {
                let worth = table.peek(ASIDE).only(Suit::Hearts).len() as i32;
                table.set(WORTH, worth + i32::from(is_red));
            }
            21 => {
                let worth = table.tell(ASIDE, Suit::Hearts).into();
                table.set(WORTH, worth);
            }
            _ => {}
        }
        if table.count(HAND.of(next)) == 0 {
            table.end_round();
        }
    }

    fn is_over(_: &Board, totals: Totals) -> bool {
        MISTAKE != 13 && totals.rounds == 2
    }
}

fn report<const MISTAKE: u8>() -> String {
    let patience = Duration::from_secs(if MISTAKE == 16 { 1 } else { 600 });
    find_mistake(Registered::of::<Flawed<MISTAKE>>(), patience).err().unwrap_or_default()
}

#[test]
fn sound_games_pass() {
    assert_eq!([report::<0>(), report::<20>(), report::<21>()], ["", "", ""]);
    check::<Sets>();
    check::<Snap>();
    check::<Beg>();
}

#[test]
fn each_mistake_is_named() {
    for (report, cause) in [
        (report::<1>(), "the pile \"stock\" lacks a card"),
        (report::<2>(), "nobody can act: seat"),
        (report::<3>(), "seat 1's pile \"hand\" lacks a card"),
        (report::<4>(), "it panicked: no aces"),
        (report::<5>(), "it never ends: it has used the table"),
        (report::<6>(), "nobody can act: it neither gave a turn"),
        (report::<7>(), "a hidden card leaks: the tally \"worth\""),
        (report::<8>(), "a hidden card leaks: whose turn it is"),
        (report::<9>(), "seat 1's pile \"hand\" is hidden, and was read"),
        (report::<10>(), "the same move did two things"),
        (report::<11>(), "the round never ends"),
        (report::<12>(), "it scored points, but did not end the round"),
        (report::<13>(), "the game never ends"),
        (report::<14>(), "the habit picks \"points\""),
        (report::<15>(), "the name \"Flawed!\" must be"),
        (report::<16>(), "it never ends: nothing has happened"),
        (report::<17>(), "a hidden card leaks: what goes from \"stock\" to \"seen\""),
        (report::<18>(), "it peeked at a hidden pile, but did not end the round"),
        (report::<19>(), "the pile \"top_up\" would show everybody each card"),
        (report::<22>(), "a hidden card leaks: the tally \"worth\""),
        (report::<23>(), "with cards left out, it panicked: no cards"),
    ] {
        assert!(report.lines().next().is_some_and(|line| line.contains(cause)), "{cause}, but: {report}");
    }
}

#[test]
fn a_report_has_what_it_takes_to_play_the_mistake_again() {
    let report = report::<3>();
    let lines = Vec::from_iter(report.lines());
    assert_eq!(lines[1], "Seed 1, 2 players.");
    let pack = lines[2].strip_prefix("Round 1, dealt by seat 0 from ").unwrap();
    let mut game = TestGame::new::<Flawed<3>>(2, &[]);
    game.deal(&[], pack);
    let refusal = game.play(0, lines[3].strip_prefix("  seat 0: ").unwrap()).unwrap_err();
    assert!(lines[0].ends_with(&refusal) && refusal.contains("lacks a card"), "{refusal}");
}
