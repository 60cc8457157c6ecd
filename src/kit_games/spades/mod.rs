//! Spades: bid the tricks that you will take with your partner, and take no more than you must.

mod habit;

use std::ops::RangeInclusive;

use croupier::kit::{tricks::Tricks, *};

layout! {
    words: BIDDING, PLAYING, BID, PLAY, CONTRACT, NIL, OVERTRICKS, BAG_PENALTY;

    HAND: Each<Pile> = Pile::hand().seen_by_owner().for_each_seat();
    TRICK: Pile = Pile::trick().face_up();
    TAKEN: Each<Pile> = Pile::heap().seen_in_passing().for_each_side();

    TRICKS_BID: Each<Tally<i32>> = Tally::for_the_round().for_each_seat();
    TRICKS_TAKEN: Each<Tally<i32>> = Tally::for_the_round().for_each_seat();
    SPADES_BROKEN: Tally<bool> = Tally::for_the_round();
    /// Since the side last paid for ten.
    BAGS: Each<Tally<i32>> = Tally::for_the_game().for_each_side();

    TARGET_POINTS: Setting<i32> = Setting::number(500, 1..=10_000, "The game ends once a side is alone in the lead with this many points.");
    NIL_TRICKS_COUNT: Setting<bool> = Setting::switch("The tricks of a nil that fails count toward the partner's bid.");
}

const TRICKS: Tricks = Tricks { hand: HAND, trick: TRICK, taken: TAKEN };
const TRUMP: Option<Suit> = Some(Suit::Spades);
/// A side that is alone last with this many points, or fewer, has lost.
const FLOOR: i32 = -200;

/// Spades, for two partnerships.
pub struct Spades;

impl Game for Spades {
    const NAME: &str = "spades";
    const PLAYERS: RangeInclusive<usize> = 4..=4;
    const LAYOUT: &[Part] = LAYOUT;
    const HABIT: Option<Habit> = Some(habit::choose);
    const SWING: u16 = 160;

    fn sides(_: &Board) -> usize {
        2
    }

    fn deal(table: &mut Table) {
        table.deal(HAND, 13);
        table.set_stage(BIDDING);
        table.give_turn(table.next(table.dealer()));
    }

    fn moves(view: &View) -> Moves {
        if view.stage() == BIDDING {
            let most = 13 - view.get(TRICKS_BID.of(partner(view, view.me())));
            return (0..=most).map(|tricks| Move::new(BID).choosing(tricks)).collect();
        }
        let hand = view.mine(HAND);
        let leads = if view.get(SPADES_BROKEN) { hand } else { hand.except(Suit::Spades).or(hand) };
        Moves::one_card(PLAY, tricks::following(view, TRICK, hand).unwrap_or(leads))
    }

    fn play(table: &mut Table, seat: Seat, play: Move) {
        match play.choice() {
            Some(tricks) => bid(table, seat, tricks),
            None => play_card(table, seat, play.card()),
        }
    }

    fn is_over(board: &Board, totals: Totals) -> bool {
        totals.lead > 0 && (totals.best >= board.option(TARGET_POINTS) || totals.worst <= FLOOR)
    }
}

fn partner(board: &Board, seat: Seat) -> Seat {
    board.after(seat, 2)
}

fn bid(table: &mut Table, seat: Seat, tricks: i32) {
    table.set(TRICKS_BID.of(seat), tricks);
    if seat == table.dealer() {
        table.set_stage(PLAYING);
    }
    table.give_turn(table.next(seat));
}

fn play_card(table: &mut Table, seat: Seat, card: Card) {
    if card.suit() == Suit::Spades {
        table.set(SPADES_BROKEN, true);
    }
    if let Some((winner, _)) = TRICKS.play(table, seat, card, TRUMP) {
        table.add(TRICKS_TAKEN.of(winner), 1);
        if table.count(HAND.of(winner)) == 0 {
            table.sides().for_each(|side| score(table, side));
            table.end_round();
        }
    }
}

fn score(table: &mut Table, side: Seat) {
    let (mut bid, mut taken, mut bags) = (0, 0, 0);
    for seat in [side, partner(table, side)] {
        let (own_bid, own_tricks) = (table.get(TRICKS_BID.of(seat)), table.get(TRICKS_TAKEN.of(seat)));
        if own_bid == 0 {
            table.score(side, NIL, if own_tricks == 0 { 100 } else { -100 });
        }
        if own_bid == 0 && !table.option(NIL_TRICKS_COUNT) {
            bags += own_tricks;
        } else {
            bid += own_bid;
            taken += own_tricks;
        }
    }
    table.score(side, CONTRACT, if taken >= bid { 10 * bid } else { -10 * bid });

    bags += (taken - bid).max(0);
    let all_bags = table.get(BAGS.of(side)) + bags;
    table.score(side, OVERTRICKS, bags);
    table.score(side, BAG_PENALTY, all_bags / 10 * -100);
    table.set(BAGS.of(side), all_bags % 10);
}
