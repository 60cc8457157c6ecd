//! The card that comes to mind at once: of the usual ones, that which the network rates highest.

use std::sync::LazyLock;

use super::{
    candidates,
    features::{Play, Player, Position},
    reading::Reading,
};
use crate::{
    cards::{Card, CardSet},
    games::{hokm::Board, network},
    seating::Sides,
};

pub type Network = network::Network<Position, Play>;

/// The odds that somebody plays the higher of two cards with nothing between them.
const HIGHER_OF_EQUALS: f32 = 0.3;
/// For two, three and four players.
pub(super) const WEIGHTS: [&str; 3] =
    [include_str!("weights/2.txt"), include_str!("weights/3.txt"), include_str!("weights/4.txt")];

pub fn network(sides: Sides) -> &'static Network {
    static NETWORKS: LazyLock<[Network; 3]> = LazyLock::new(|| WEIGHTS.map(Network::read));
    &NETWORKS[sides.players() - 2]
}

/// The card that the seat to move plays from `hand`. It adds the number of cards that it rated to `effort`.
#[inline]
pub fn play(network: &Network, board: &Board, reading: &Reading, hand: CardSet, effort: &mut usize) -> Option<Card> {
    let (cards, mut best) = (candidates::usual(board, hand), None);
    if cards.first() == cards.last() {
        return cards.first();
    }
    rate(network, board, reading, hand, cards, |card, rating| {
        best = best.max(Some((rating, card)));
        *effort += 1;
    });
    best.map(|(_, card)| card)
}

/// The cards that are [natural](candidates::natural), with their ratings, best first.
pub fn rated(board: &Board, reading: &Reading, hand: CardSet) -> Vec<(Card, i32)> {
    let (cards, mut rated) = (candidates::natural(board, hand), Vec::new());
    rate(network(board.sides()), board, reading, hand, cards, |card, rating| rated.push((card, rating)));
    rated.sort_by_key(|&(_, rating)| -rating);
    rated
}

/// The chance that somebody who plays like the network, but not always its first choice, plays `card`.
pub fn chance_of(card: Card, board: &Board, reading: &Reading, hand: CardSet, effort: &mut usize) -> f32 {
    let unseen = CardSet::DECK - board.gone - hand;
    let in_play = unseen | board.trick.winning().map(|(_, best)| best).into_iter().collect();
    let next_down = (in_play.of_suit(card.suit()) - CardSet::above(card)).last();
    let equal = next_down.map_or(hand.of_suit(card.suit()), |below| hand & CardSet::above(below)).first();
    let cards = candidates::usual(board, hand);
    let Some(equal) = equal.filter(|&equal| cards.contains(equal)) else { return 0.0 };
    let share = if equal == card { 1.0 } else { HIGHER_OF_EQUALS };
    if cards == equal.into() {
        return share;
    }
    let (mut ratings, mut own) = (arrayvec::ArrayVec::<i32, 17>::new(), 0);
    rate(network(board.sides()), board, reading, hand, cards, |each, rating| {
        own = if each == equal { rating } else { own };
        *effort += usize::from(ratings.try_push(rating).is_ok());
    });
    share / ratings.into_iter().map(|rating| network::odds(rating, own)).sum::<f32>()
}

/// Calls `each` with the rating of each of `cards`.
#[inline]
fn rate(
    network: &Network,
    board: &Board,
    reading: &Reading,
    hand: CardSet,
    cards: CardSet,
    mut each: impl FnMut(Card, i32),
) {
    let player = Player::new(board, reading, hand);
    let rate = network.rater(&player.position());
    cards.into_iter().for_each(|card| each(card, rate(&player.play(card))));
}
