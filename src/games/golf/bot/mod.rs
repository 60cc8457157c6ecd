//! Golf's bots. They are given a [`View`], so they cannot peek.

mod last_turn;
mod normal;
mod playout;
mod prices;
mod sight;
mod stakes;
mod strong;
#[cfg(test)]
mod tests;

use rand::Rng;

use self::{normal::Normal, prices::Odds, sight::Sight, stakes::Stakes};
use super::{
    Move, Slot, View,
    face::{Face, Tally},
    round::{Memory, Step},
};
use crate::{
    cards::below,
    games::{Skill, search::Measure},
    seating::Seat,
};

/// After this many turns each, a bot stops waiting for better cards, so that every round ends.
const PATIENCE: u32 = 16;

pub fn choose(view: &View, skill: Skill, rng: &mut impl Rng) -> Option<Move> {
    let (seat, step) = view.to_move?;
    let (sight, asked) = (Sight::of(view, seat), Asked::from(step));
    if skill == Skill::Easy {
        return easy(view, seat, sight.out_of_patience(), rng);
    }
    let normal = normal_bot(view);
    let worked_out = sight
        .last_turns
        .and_then(|_| last_turn::choose(&normal, &Stakes::of(view, seat, Measure::Worth), &sight, asked));
    let habit = worked_out.unwrap_or_else(|| normal.choose(&sight, asked));
    // The opening flips give a search nothing to go on, and late in a round it might put off going out for ever.
    // The round's very last turn has been worked out better than playouts would play it.
    let is_settled =
        view.opening || sight.out_of_patience() || sight.last_turns.is_some_and(|last| last.owed.is_empty());
    let searches = skill == Skill::Strong && !is_settled;
    Some(if searches { strong::choose(view, &normal, sight, asked, habit, rng) } else { habit })
}

pub fn win_chances(view: &View, moves: &[Move], rng: &mut impl Rng) -> Option<Vec<f32>> {
    let (seat, step) = view.to_move?;
    Some(strong::win_chances(view, &normal_bot(view), Sight::of(view, seat), step.into(), moves, rng))
}

fn normal_bot(view: &View) -> Normal {
    let Memory { unseen, restocked } = view.remembered();
    let stock = if view.stock_count == 0 { Tally::of(&view.pile) } else { restocked.unwrap_or(unseen) };
    Normal::new(view.options, Odds::among(unseen.faces()), Odds::among(stock.faces()))
}

/// Any legal move; but once the round has dragged on, one that turns a card up if there is one.
fn easy(view: &View, seat: Seat, hurried: bool, rng: &mut impl Rng) -> Option<Move> {
    let mut moves = view.legal_moves();
    let down = |slot: Slot| view.grids[seat][slot.index()].is_none();
    let turns_up =
        |play: &Move| matches!(*play, Move::Flip(slot) | Move::Swap(slot) | Move::TakeDiscard(slot) if down(slot));
    if hurried && moves.iter().any(turns_up) {
        moves.retain(turns_up);
    }
    moves.get(below(moves.len(), rng)).copied()
}

/// A [`Step`], with only the face of the card.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Asked {
    Start,
    Place(Face),
    Flip { optional: bool },
}

impl From<Step> for Asked {
    fn from(step: Step) -> Self {
        match step {
            Step::Choosing => Self::Start,
            Step::Holding(card) => Self::Place(card.into()),
            Step::OwesFlip { optional } => Self::Flip { optional },
        }
    }
}
