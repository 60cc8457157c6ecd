//! Exact play of the last batch, once every card that this seat has not seen must be in one other hand.

use super::stakes;
use crate::{
    cards::CardSet,
    games::{
        Hands,
        pasur::{Move, View, board::Board, capture},
    },
    seating::{Seat, SeatSet, Side},
};

/// The most moves that are tried. Only a pool of a dozen low cards needs more, and it is left to sampling.
const MOST_MOVES: usize = 100_000;

pub fn solve(view: &View) -> Option<Move> {
    let (board, mut hands) = (&view.board, Hands::default());
    let others = SeatSet::first(board.sides.players()).without(board.turn);
    let holders: Vec<Seat> = others.iter().filter(|&seat| view.hand_sizes[seat] > 0).collect();
    if view.deck_count > 0 || holders.len() > 1 {
        return None;
    }
    hands[board.turn] = view.hand;
    holders.into_iter().for_each(|other| hands[other] = CardSet::DECK - board.seen() - view.hand);
    Search { view, side: board.sides.of(board.turn), moves_left: MOST_MOVES }.best(board, hands, f32::MIN, f32::MAX)?.1
}

struct Search<'a> {
    view: &'a View,
    side: Side,
    moves_left: usize,
}

impl Search<'_> {
    /// The worth that best play comes to, and the move to make, by alpha-beta. `None` if it runs out of moves.
    fn best(&mut self, board: &Board, hands: Hands, mut floor: f32, mut ceiling: f32) -> Option<(f32, Option<Move>)> {
        let (is_ours, mut best) = (board.sides.of(board.turn) == self.side, None);
        for play in capture::moves(hands[board.turn], board.pool) {
            self.moves_left = self.moves_left.checked_sub(1)?;
            let mut hands = hands;
            hands[board.turn] -= play.card.into();
            let (worth, _) = self.best(&board.after(play), hands, floor, ceiling)?;
            if best.is_none_or(|(so_far, _)| if is_ours { worth > so_far } else { worth < so_far }) {
                best = Some((worth, Some(play)));
            }
            (floor, ceiling) = if is_ours { (floor.max(worth), ceiling) } else { (floor, ceiling.min(worth)) };
            if floor >= ceiling {
                break;
            }
        }
        Some(best.unwrap_or_else(|| (stakes::worth(self.view, board), None)))
    }
}
