//! What the laws, which every game must pass, need to know of each.

use rand::Rng;

use super::{Game, Move, Options};
use crate::{cards::Card, seating::Seat};

pub trait Lawful {
    /// Any table that a caller could ask for, and its number of players.
    fn random_options(rng: &mut impl Rng) -> (Options, usize);

    /// Every move that can be written down, legal or not.
    fn every_move() -> Vec<Move>;

    /// The cards of this deal that the rules have never shown to `viewer`. It must be worked out
    /// from where the cards lie, and not from a view, since views are what it checks.
    fn never_shown(game: &Game, viewer: Option<Seat>) -> Vec<Card>;
}
