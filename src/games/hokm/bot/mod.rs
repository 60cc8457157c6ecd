//! Hokm's bots. They are given a [`View`], so they cannot peek.
//!
//! They know only how to play when high cards win. Under a low call they are shown each card's mirror image.

pub mod candidates;
mod ending;
pub mod features;
pub mod habit;
pub mod opening;
mod playout;
pub mod reading;
mod sampler;
mod strong;
#[cfg(test)]
mod tests;

use rand::Rng;

use self::{ending::Verdict, reading::Reading};
use super::{Board, Move, NoTrump, Trump, View};
use crate::{
    cards::{Card, CardSet, below},
    games::{Phase, Skill},
};

pub fn choose(view: &View, skill: Skill, rng: &mut impl Rng) -> Option<Move> {
    let (seat, strong) = (view.to_move?, skill == Skill::Strong);
    if skill == Skill::Easy {
        let moves = view.legal_moves();
        return moves.get(below(moves.len(), rng)).copied();
    }
    let Some(trump) = view.trump else {
        let habit = Move::SelectTrump(opening::name_trump(view.hand, view.options));
        return Some(if strong { strong::before_play(view, seat, habit, rng) } else { habit });
    };
    if let Trump::None(order @ (NoTrump::Naras | NoTrump::TakNaras)) = trump {
        return Some(mirrored_move(choose(&mirrored(view, order), skill, rng)?, order));
    }
    match (view.phase, view.board.map(|board| remembered(view, board))) {
        (_, Some(board)) => {
            let reading = Reading::of(view, &board, |_, _, _| ());
            let habit = habit::rated(&board, &reading, view.hand).first()?.0;
            let card = match ending::solve(view, &board, &reading, habit) {
                Some(Verdict::Certain(card)) => return Some(Move::PlayCard(card)),
                Some(Verdict::Likelier(card)) => card,
                None => habit,
            };
            Some(Move::PlayCard(if strong { strong::play(view, seat, &board, card, rng) } else { card }))
        }
        (Phase::Discarding, None) => opening::least_wanted(view.hand, trump).map(Move::Discard),
        (_, None) => {
            let habit = if opening::keeps(view.offered?, trump) { Move::Keep } else { Move::Decline };
            Some(if strong { strong::before_play(view, seat, habit, rng) } else { habit })
        }
    }
}

pub fn win_chances(view: &View, moves: &[Move], rng: &mut impl Rng) -> Option<Vec<f32>> {
    if let Some(Trump::None(order @ (NoTrump::Naras | NoTrump::TakNaras))) = view.trump {
        let moves = Vec::from_iter(moves.iter().map(|&play| mirrored_move(play, order)));
        return win_chances(&mirrored(view, order), &moves, rng);
    }
    strong::win_chances(view, view.to_move?, moves, rng)
}

/// `board`, with the cards that this seat knows to be in nobody's hand counted as gone.
fn remembered(view: &View, mut board: Board) -> Board {
    board.gone |= (CardSet::DECK - view.pack) | view.thrown;
    board
}

fn mirrored_move(play: Move, order: NoTrump) -> Move {
    match play {
        Move::Discard(card) => Move::Discard(order.mirror(card)),
        Move::PlayCard(card) => Move::PlayCard(order.mirror(card)),
        other => other,
    }
}

fn mirrored(view: &View, order: NoTrump) -> View {
    let (mirror, trump) = (|card: Card| order.mirror(card), Trump::None(NoTrump::Saras));
    let mut image = view.clone();
    for cards in [&mut image.pack, &mut image.hand, &mut image.thrown] {
        *cards = cards.map(mirror);
    }
    (image.trump, image.offered) = (Some(trump), view.offered.map(mirror));
    image.tricks.iter_mut().for_each(|trick| *trick = trick.map(mirror));
    if let Some(board) = &mut image.board {
        (board.trump, board.trick, board.gone) = (trump, board.trick.map(mirror), board.gone.map(mirror));
    }
    image
}
