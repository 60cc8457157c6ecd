//! A kit game as one viewer has been shown it.

use super::{
    board::Board,
    fault::contain,
    moves::{Moves, Said},
    parts::Shown,
    plan::{PilePlan, Plan, TallyPlan},
    steps::{Seen, Step},
    value::Value,
};
use crate::{
    cards::Card,
    seating::{Seat, SeatSet},
};

#[derive(Clone, Debug, PartialEq)]
pub struct Sight {
    /// It has only the cards that the viewer may see.
    pub(super) board: Board,
    pub(super) viewer: Option<Seat>,
    /// The seats whose points count.
    pub(super) contenders: SeatSet,
    /// This deal so far. Only a bot that searches is given it.
    pub(super) memory: Vec<Step<Seen>>,
}

/// One pile, with what a state lists of it.
#[derive(Clone, Copy)]
pub struct PileSight<'a> {
    pub plan: PilePlan,
    board: &'a Board,
    place: u8,
}

impl PileSight<'_> {
    pub fn count(self) -> usize {
        self.board.piles[usize::from(self.place)].count.into()
    }

    /// From the bottom if it has an order, each with whose pile it came from.
    pub fn cards(self) -> impl Iterator<Item = (Card, Option<Seat>)> {
        let contents = self.board.piles[usize::from(self.place)];
        let unordered = contents.cards.iter().filter(move |_| !self.plan.lay.has_order()).map(|card| (card, None));
        let all = unordered.chain(self.board.laid_in(self.place).map(|laid| (laid.card, laid.by)));
        all.skip(match self.plan.shown {
            Shown::TopCard => self.count().saturating_sub(1),
            Shown::InPassing => usize::MAX,
            Shown::ToNobody | Shown::ToOwner | Shown::FaceUp => 0,
        })
    }

    /// Whether it lists cards that a spectator's state does not.
    pub fn is_private(self) -> bool {
        !self.plan.shown.is_public() && !self.board.piles[usize::from(self.place)].cards.is_empty()
    }
}

impl Sight {
    pub fn plan(&self) -> &Plan {
        &self.board.plan
    }

    pub fn stage(&self) -> &str {
        self.plan().layout.word(self.board.stage)
    }

    pub fn piles(&self) -> impl Iterator<Item = PileSight<'_>> {
        let piles = self.plan().piles.iter().enumerate();
        piles.map(|(place, &plan)| PileSight { plan, board: &self.board, place: place as u8 })
    }

    /// Those that have been set.
    pub fn tallies(&self) -> impl Iterator<Item = (TallyPlan, Value)> {
        self.plan().tallies.iter().zip(&self.board.tallies).filter_map(|(&tally, &value)| Some((tally, value?)))
    }

    /// A side's total, and its score in each round.
    pub fn scores(&self, side: usize) -> (i32, impl Iterator<Item = i32>) {
        (self.board.scorecard.totals[side], self.board.scorecard.rounds.iter().map(move |round| round[side]))
    }

    /// The viewer's seat and moves, if it is their turn and the game's code is here.
    pub(super) fn turn(&self) -> Option<(Seat, Moves)> {
        let (seat, code) =
            (self.viewer.filter(|&seat| self.board.acting.contains(seat))?, self.plan().code.as_ref().ok()?);
        Some((seat, contain(|| code.moves(&self.board, seat)).ok()?))
    }

    pub fn legal_moves(&self) -> Vec<Said> {
        self.turn().map_or(Vec::new(), |(_, moves)| moves.said(&self.plan().layout))
    }
}
