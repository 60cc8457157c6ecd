//! Search by sampling: deal the unseen cards in many ways that fit what this seat has been shown,
//! try each choice in each, and let normal bots play the rest.

use rand::Rng;

use super::{drawing, normal, remembered, sampler::Sampler};
use crate::{
    cards::{Card, CardSet, shuffle},
    games::{
        Hands,
        hokm::{Board, NoTrump, Trump, View, board::hand_size, draw::discards, scoring},
    },
    seating::{BySeat, Seat},
};

/// Deals tried for one move. A count and not a time, so that a seeded game repeats.
const SAMPLES: usize = 800;

pub fn name_trump(view: &View, seat: Seat, rng: &mut impl Rng) -> Trump {
    let mut calls: Vec<(Trump, i32)> = Trump::calls(view.options.no_trump_calls).map(|call| (call, 0)).collect();
    let mut deck: Vec<Card> = (view.pack - view.hand).into_iter().collect();
    for _ in 0..SAMPLES {
        shuffle(&mut deck, rng);
        for (call, worth) in &mut calls {
            *worth += match *call {
                Trump::Suit(_) => deal_and_play_out(view, seat, *call, view.hand, &deck),
                Trump::None(order) => {
                    let mirror = |card: Card| order.mirror(card);
                    let deck: Vec<Card> = deck.iter().copied().map(mirror).collect();
                    deal_and_play_out(view, seat, Trump::None(NoTrump::Saras), view.hand.map(mirror), &deck)
                }
            };
        }
    }
    calls
        .into_iter()
        .max_by_key(|&(_, worth)| worth)
        .map_or(normal::name_trump(view.hand, view.options), |(call, _)| call)
}

/// The worth of a call to the Hakem, who holds `five`.
fn deal_and_play_out(view: &View, hakem: Seat, trump: Trump, five: CardSet, deck: &[Card]) -> i32 {
    let mut hands = Hands::default();
    if view.sides.players() == 2 {
        hands = draw_hands(view, hakem, trump, drawing::final_hand(five, discards(true), &[], trump), deck);
    } else {
        hands[hakem] = five;
        for (steps, cards) in (1..).zip(deck.chunks(hand_size(view.sides).into())) {
            hands[view.sides.after(hakem, steps)] |= cards.iter().copied().collect();
        }
    }
    play_out(view, hakem, Board::new(trump, hakem, view.sides), hands)
}

/// The two final hands, if `seat` has discarded down to `hand` and the cards that it has not seen lie as in `deck`.
/// Its own draws come from the top. The rest are all that the other player sees, from their first five on.
fn draw_hands(view: &View, seat: Seat, trump: Trump, hand: CardSet, deck: &[Card]) -> Hands {
    let (other, turns) = (view.sides.after(seat, 1), usize::from(hand_size(view.sides)).saturating_sub(hand.len()));
    let (ours, theirs) = deck.split_at(deck.len().min(2 * turns));
    let (five, drawn) = theirs.split_at(theirs.len().min(5));
    let mut hands = BySeat::default();
    hands[seat] = drawing::final_hand(hand, 0, ours, trump);
    hands[other] = drawing::final_hand(five.iter().copied().collect(), discards(other == view.hakem), drawn, trump);
    hands
}

/// Whether to keep `offered`, or to take the card under it instead.
pub fn keeps(view: &View, seat: Seat, offered: Card, trump: Trump, rng: &mut impl Rng) -> bool {
    let mut deck: Vec<Card> = (view.pack - view.hand - view.thrown - offered.into()).into_iter().collect();
    let (board, mut gain) = (remembered(view, Board::new(trump, view.hakem, view.sides)), 0);
    for _ in 0..SAMPLES {
        shuffle(&mut deck, rng);
        let Some((&next, rest)) = deck.split_first() else { break };
        let worth =
            |card: Card| play_out(view, seat, board, draw_hands(view, seat, trump, view.hand | card.into(), rest));
        gain += worth(offered) - worth(next);
    }
    if gain == 0 { drawing::keeps(offered, trump) } else { gain > 0 }
}

pub fn play(view: &View, seat: Seat, board: &Board, rng: &mut impl Rng) -> Option<Card> {
    let mut choices: Vec<(Card, i32)> = distinct(board, view.hand).map(|card| (card, 0)).collect();
    if choices.len() > 1 {
        for hands in Sampler::new(view, seat, board).samples(SAMPLES, rng) {
            for (card, worth) in &mut choices {
                let (mut board, mut hands) = (*board, hands);
                hands[seat] -= (*card).into();
                board.play(*card);
                *worth += play_out(view, seat, board, hands);
            }
        }
    }
    // When nothing matters any more, play as anybody would.
    let habit = normal::play(board, view.hand);
    choices.into_iter().max_by_key(|&(card, worth)| (worth, Some(card) == habit)).map(|(card, _)| card)
}

/// The playable cards, less those that are only as good as a lower one, with no live card between.
fn distinct(board: &Board, hand: CardSet) -> impl Iterator<Item = Card> {
    let playable = board.trick.playable(hand);
    let live = (CardSet::DECK - board.gone) | board.trick.plays().map(|(_, card)| card).collect();
    let twins: CardSet = playable.into_iter().filter_map(|card| (live & CardSet::above(card)).first()).collect();
    (playable - twins).into_iter()
}

/// What the hand's end is worth to `seat`: winning above all, then its points, then its tricks.
fn play_out(view: &View, seat: Seat, mut board: Board, hands: Hands) -> i32 {
    let Some(winners) = board.play_out(hands, view.options.baam, normal::play) else { return 0 };
    let points = scoring::points(view.options, &board, winners, view.hakem);
    let points = if board.has_taken_every_trick(winners) { points.max(view.options.target_points) } else { points };
    let worth = 40 + 6 * i32::from(points) - i32::from(board.conceded_by(winners));
    if winners == view.sides.of(seat) { worth } else { -worth }
}
