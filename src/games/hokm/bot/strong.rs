//! Search by sampling: deal the unseen cards in many ways that fit what this seat has been shown,
//! try each choice in each, and let four normal bots play the rest.

use rand::Rng;

use super::{normal, sampler::Sampler};
use crate::{
    cards::{Card, CardSet, Suit, shuffle},
    games::hokm::{Board, Hands, SEATS, Team, View, scoring},
    seating::Seat,
};

/// Deals tried for one move. A count and not a time, so that a seeded game repeats.
const SAMPLES: usize = 800;

pub fn name_trump(view: &View, seat: Seat, rng: &mut impl Rng) -> Suit {
    let mut worth = [0; 4];
    let mut deck: Vec<Card> = (CardSet::DECK - view.hand).into_iter().collect();
    for _ in 0..SAMPLES {
        shuffle(&mut deck, rng);
        let mut hands = Hands::default();
        hands[seat] = view.hand;
        for (steps, cards) in (1..).zip(deck.chunks(13)) {
            hands[seat.after::<SEATS>(steps)] |= cards.iter().copied().collect();
        }
        for trump in Suit::ALL {
            worth[trump as usize] += play_out(view, seat, Board::new(trump, seat), hands);
        }
    }
    Suit::ALL.into_iter().max_by_key(|&suit| worth[suit as usize]).unwrap_or(Suit::Spades)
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
    board.play_out(hands, normal::play);
    let Some(winners) = board.winners() else { return 0 };
    let points = scoring::points(view.options, &board, winners, view.hakem);
    let worth = 40 + 6 * i32::from(points) - i32::from(board.tricks(winners.other()));
    if winners == Team::of(seat) { worth } else { -worth }
}
