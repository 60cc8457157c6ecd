//! The last two tricks, worked out for every way that the unseen cards can lie.

use super::{playout::Referee, reading::Reading};
use crate::{
    cards::{Card, CardSet},
    games::{
        Hands,
        hokm::{Board, View},
        search::Measure,
    },
    seating::{Seat, SeatSet},
};

/// The odds of a hand that its player's earlier cards speak against.
const UNLIKELY: f32 = 0.1;

pub enum Verdict {
    /// It wins the hand, whatever anybody else holds or plays.
    Certain(Card),
    /// It does better on average, if the others play their best.
    Likelier(Card),
}

/// `None` unless the seat to move has a choice of its last two cards; or if neither is certain, and `habit` does as well as the other.
pub fn solve(view: &View, board: &Board, reading: &Reading, habit: Card) -> Option<Verdict> {
    let (me, sides) = (board.trick.turn(), view.sides);
    if view.hand.len() != 2 || view.hand_sizes.0.iter().any(|&size| size > 2) {
        return None;
    }
    let other = (board.trick.playable(view.hand) - habit.into()).first()?;
    let (deals, referee) = (deals(view, board, reading)?, Referee::new(view, me, Measure::Worth));
    let result = |card: Card, hands: Hands, allies: SeatSet| after(&referee, *board, hands, card, allies);

    let side = sides.seats(sides.of(me));
    let gain = |&(hands, odds): &(Hands, f32)| odds * (result(other, hands, side).1 - result(habit, hands, side).1);
    let is_better = || deals.iter().map(gain).sum::<f32>() > 0.0;
    match [habit, other].map(|card| deals.iter().all(|&(hands, _)| result(card, hands, me.into()).0)) {
        [true, false] => Some(Verdict::Certain(habit)),
        [false, true] => Some(Verdict::Certain(other)),
        // The hand is won either way, but a baam may still be at stake.
        [true, true] => Some(Verdict::Certain(if is_better() { other } else { habit })),
        [false, false] => is_better().then_some(Verdict::Likelier(other)),
    }
}

/// Every way to fill the other hands, with its odds. There are at most 120, when the only opponent has thrown 14 cards away.
fn deals(view: &View, board: &Board, reading: &Reading) -> Option<Vec<(Hands, f32)>> {
    let (me, unseen, mut own) = (board.trick.turn(), CardSet::DECK - board.gone - view.hand, Hands::default());
    if unseen.len() > if view.sides.players() == 2 { 16 } else { 6 } {
        return None;
    }
    own[me] = view.hand;
    let mut deals = vec![own];
    for seat in (1..view.sides.players()).map(|steps| view.sides.after(me, steps)) {
        for _ in 0..view.hand_sizes[seat] {
            let with_one_more = |hands: Hands| {
                let free = hands.0.into_iter().fold(unseen - board.lacks[seat], |free, hand| free - hand);
                free.into_iter().filter(move |&card| Some(card) > hands[seat].last()).map(move |card| {
                    let mut hands = hands;
                    hands[seat] |= card.into();
                    hands
                })
            };
            deals = deals.into_iter().flat_map(with_one_more).collect();
        }
    }
    let odds = |hands: &Hands| {
        let others = SeatSet::first(view.sides.players()).without(me).iter();
        UNLIKELY.powi(others.filter(|&seat: &Seat| !(hands[seat] & reading.lacks(seat)).is_empty()).count() as i32)
    };
    Some(deals.into_iter().map(|hands| (hands, odds(&hands))).collect())
}

/// Whether our side wins after `card`, and what the end is worth, if `allies` do their best for it and the others their worst.
fn after(referee: &Referee, mut board: Board, mut hands: Hands, card: Card, allies: SeatSet) -> (bool, f32) {
    hands[board.trick.turn()] -= card.into();
    board.play(card);
    if let Some((winner, _)) = board.trick.winning().filter(|_| board.trick.is_complete()) {
        board.settle(winner);
        if let Some(winners) = board.winners(referee.options.baam) {
            return (winners == referee.side, referee.worth(&board, winners));
        }
    }
    let seat = board.trick.turn();
    let results = board.trick.playable(hands[seat]).into_iter().map(|card| after(referee, board, hands, card, allies));
    results.reduce(|best, next| if (next > best) == allies.contains(seat) { next } else { best }).unwrap_or_default()
}
