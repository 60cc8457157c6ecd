//! The move that comes to mind at once: that which the network rates highest.

use std::sync::LazyLock;

use super::{
    features::{Play, Player, Position},
    reading::Reading,
};
use crate::{
    cards::{Card, CardSet, Rank, Suit},
    games::{
        network,
        pasur::{Move, board::Board, capture, scoring::card_points},
    },
    seating::Sides,
};

pub type Network = network::Network<Position, Play>;

/// Below any rating that the network gives.
const UNUSUAL: i32 = -1 << 20;
/// For two, three and four players.
pub(super) const WEIGHTS: [&str; 3] =
    [include_str!("weights/2.txt"), include_str!("weights/3.txt"), include_str!("weights/4.txt")];

pub fn network(sides: Sides) -> &'static Network {
    static NETWORKS: LazyLock<[Network; 3]> = LazyLock::new(|| WEIGHTS.map(Network::read));
    &NETWORKS[sides.players() - 2]
}

/// The move of the seat to move, from `hand`. It adds the number of moves that it rated to `effort`.
pub fn play(network: &Network, board: &Board, reading: &Reading, hand: CardSet, effort: &mut usize) -> Option<Move> {
    let (mut best, mut count) = (None, 0);
    if hand.first() == hand.last() {
        capture::each_move(hand, board.pool, &mut |play| (best, count) = (Some((play, 0)), count + 1));
    }
    if count != 1 {
        best = None;
        rate(network, board, reading, hand, |play, rating| {
            best = best.filter(|&(_, most)| most >= rating).or(Some((play, rating)));
            *effort += 1;
        });
    }
    best.map(|(play, _)| play)
}

/// Whether `play` needs no search to justify. Laying the ten of diamonds down, with a worthless card to hand, does.
pub fn is_usual(play: Move, hand: CardSet) -> bool {
    let is_laid = play == Move { card: Card::new(Rank::TEN, Suit::Diamonds), captured: CardSet::EMPTY };
    !is_laid || (hand - CardSet::suit(Suit::Clubs)).into_iter().all(|card| card_points(card.into()) > 0)
}

/// Calls `each` with every legal move from `hand`, and its rating.
pub fn rate(network: &Network, board: &Board, reading: &Reading, hand: CardSet, mut each: impl FnMut(Move, i32)) {
    let player = Player::new(board, reading, hand);
    let rate = network.rater(&player.position());
    capture::each_move(hand, board.pool, &mut |play| {
        each(play, if is_usual(play, hand) { rate(&player.play(play)) } else { UNUSUAL });
    });
}
