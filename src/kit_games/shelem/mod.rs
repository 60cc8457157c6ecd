//! Shelem: bid for the widow and the right to name trump, and then take the points that you bid.

mod habit;

use std::ops::RangeInclusive;

use croupier::kit::{tricks::Tricks, *};

layout! {
    words: BIDDING, DISCARDING, PLAYING, BID, PASS, DISCARD, PLAY, DEFENCE, BID_MADE, BID_FAILED, SHELEM;

    HAND: Each<Pile> = Pile::hand().seen_by_owner().for_each_seat();
    WIDOW: Pile = Pile::heap();
    DISCARDS: Each<Pile> = Pile::hand().seen_by_owner().for_each_seat();
    TRICK: Pile = Pile::trick().face_up();
    TAKEN: Each<Pile> = Pile::heap().seen_in_passing().for_each_side();

    /// The highest bid so far, and who made it.
    CONTRACT: Tally<i32> = Tally::for_the_round();
    DECLARER: Tally<Option<Seat>> = Tally::for_the_round();
    PASSED: Each<Tally<bool>> = Tally::for_the_round().for_each_seat();
    TRUMP: Tally<Option<Suit>> = Tally::for_the_round();
    /// In tricks. What the declarer has discarded is secret until the round is scored.
    POINTS: Each<Tally<i32>> = Tally::for_the_round().for_each_side();

    TARGET_POINTS: Setting<i32> =
        Setting::number(1165, 1..=10_000, "The game ends once a side is alone in the lead with this many points, or is that far ahead.");
    BID_ONLY: Setting<bool> = Setting::switch("A bid that is made scores the bid and no more, or 330 if it was 165.");
}

const TRICKS: Tricks = Tricks { hand: HAND, trick: TRICK, taken: TAKEN };
const LOWEST_BID: i32 = 100;
const ALL_THE_POINTS: i32 = 165;
/// A declarer who fails, and takes less than this, loses twice the bid.
const HALF: i32 = 85;

/// Shelem, for two partnerships.
pub struct Shelem;

impl Game for Shelem {
    const NAME: &str = "shelem";
    const PLAYERS: RangeInclusive<usize> = 4..=4;
    const LAYOUT: &[Part] = LAYOUT;
    const HABIT: Option<Habit> = Some(habit::choose);

    fn sides(_: &Board) -> usize {
        2
    }

    fn deal(table: &mut Table) {
        table.deal(HAND, 12);
        table.move_all(STOCK, WIDOW);
        table.set_stage(BIDDING);
        table.give_turn(table.next(table.dealer()));
    }

    fn moves(view: &View) -> Moves {
        let hand = view.mine(HAND);
        match view.stage() {
            BIDDING => {
                let bids = (lowest_bid(view)..=ALL_THE_POINTS).step_by(5);
                Moves::from(Move::new(PASS)).and(bids.map(|points| Move::new(BID).choosing(points)))
            }
            DISCARDING => Moves::one_card(DISCARD, hand),
            _ => Moves::one_card(PLAY, tricks::following(view, TRICK, hand).unwrap_or(hand)),
        }
    }

    fn play(table: &mut Table, seat: Seat, play: Move) {
        match play.action() {
            BID | PASS => call(table, seat, play.choice()),
            DISCARD => discard(table, seat, play.card()),
            _ => play_card(table, seat, play.card()),
        }
    }

    fn is_over(board: &Board, totals: Totals) -> bool {
        totals.lead > 0 && totals.best.max(totals.lead) >= board.option(TARGET_POINTS)
    }
}

fn lowest_bid(board: &Board) -> i32 {
    LOWEST_BID.max(board.get(CONTRACT) + 5)
}

/// A bid, or else a pass.
fn call(table: &mut Table, seat: Seat, bid: Option<i32>) {
    if let Some(points) = bid {
        table.set(CONTRACT, points);
        table.set(DECLARER, Some(seat));
    } else {
        table.set(PASSED.of(seat), true);
    }
    let is_in = |&seat: &Seat| !table.get(PASSED.of(seat));
    let next = table.others(seat).find(is_in);
    match (table.seats().filter(is_in).count(), table.get(DECLARER)) {
        (1, None) => table.redeal(),
        (1, Some(declarer)) => {
            table.move_all(WIDOW, HAND.of(declarer));
            table.set_stage(DISCARDING);
            table.give_turn(declarer);
        }
        _ => table.give_turn_to_all(next),
    }
}

fn discard(table: &mut Table, declarer: Seat, card: Card) {
    table.move_cards(HAND.of(declarer), DISCARDS.of(declarer), card);
    if table.count(DISCARDS.of(declarer)) == 4 {
        table.set_stage(PLAYING);
        table.give_turn(declarer);
    }
}

fn play_card(table: &mut Table, seat: Seat, card: Card) {
    let trump = table.get(TRUMP).or(Some(card.suit()));
    table.set(TRUMP, trump);
    if let Some((winner, trick)) = TRICKS.play(table, seat, card, trump) {
        table.add(POINTS.of(winner), points_of(trick));
        if let (0, Some(declarer)) = (table.count(HAND.of(winner)), table.get(DECLARER)) {
            score(table, declarer);
        }
    }
}

/// What a trick is worth. The discards count as one.
fn points_of(trick: Cards) -> i32 {
    let count = |rank: Rank| trick.only(rank).len() as i32;
    5 + 10 * count(Rank::ACE) + 10 * count(Rank::TEN) + 5 * count(Rank::FIVE)
}

fn score(table: &mut Table, declarer: Seat) {
    let (bid, defender) = (table.get(CONTRACT), table.next(declarer));
    // The pack's points add up, so the declarer's side has whatever the defenders did not take.
    let defence = table.get(POINTS.of(defender));
    let taken = ALL_THE_POINTS - defence;
    let credited = if table.option(BID_ONLY) { bid } else { taken };
    table.score(defender, DEFENCE, defence);
    match taken {
        ..HALF => table.score(declarer, BID_FAILED, -2 * bid),
        _ if taken < bid => table.score(declarer, BID_FAILED, -bid),
        _ if credited == ALL_THE_POINTS => table.score(declarer, SHELEM, 2 * ALL_THE_POINTS),
        _ => table.score(declarer, BID_MADE, credited),
    }
    table.end_round();
}
