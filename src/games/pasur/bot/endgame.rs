//! Exact play of the last batch, once every card that this seat has not seen must be in one other hand.

use super::stakes;
use crate::{
    cards::CardSet,
    games::{
        Hands,
        pasur::{Move, View, board::Board, capture},
        search::Measure,
    },
    seating::{Seat, SeatSet, Side},
};

/// The most moves that are tried. Only a pool of a dozen low cards needs more, and it is left to sampling.
const MOST_MOVES: usize = 100_000;

/// Of the `moves` that do best, the first.
pub fn solve(view: &View, moves: &[(Move, i32)]) -> Option<Move> {
    let (mut search, hands, mut best) = (Search::new(view, Measure::Worth), known_hands(view)?, (f32::MIN, None));
    for &(play, _) in moves {
        let worth = search.after(&view.board, hands, play, best.0, f32::MAX)?;
        if worth > best.0 {
            best = (worth, Some(play));
        }
    }
    best.1
}

/// What each of `moves` comes to with best play.
pub fn appraise(view: &View, moves: &[Move], measure: Measure) -> Option<Vec<f32>> {
    let (mut search, hands) = (Search::new(view, measure), known_hands(view)?);
    moves.iter().map(|&play| search.after(&view.board, hands, play, f32::MIN, f32::MAX)).collect()
}

fn known_hands(view: &View) -> Option<Hands> {
    let (board, mut hands) = (&view.board, Hands::default());
    let others = SeatSet::first(board.sides.players()).without(board.turn);
    let holders: Vec<Seat> = others.iter().filter(|&seat| view.hand_sizes[seat] > 0).collect();
    if view.deck_count > 0 || holders.len() > 1 {
        return None;
    }
    hands[board.turn] = view.hand;
    holders.into_iter().for_each(|other| hands[other] = CardSet::DECK - board.seen() - view.hand);
    Some(hands)
}

struct Search<'a> {
    view: &'a View,
    side: Side,
    measure: Measure,
    moves_left: usize,
}

impl<'a> Search<'a> {
    fn new(view: &'a View, measure: Measure) -> Self {
        Self { view, side: view.board.sides.of(view.board.turn), measure, moves_left: MOST_MOVES }
    }

    fn after(&mut self, board: &Board, mut hands: Hands, play: Move, floor: f32, ceiling: f32) -> Option<f32> {
        self.moves_left = self.moves_left.checked_sub(1)?;
        hands[board.turn] -= play.card.into();
        self.best(&board.after(play), hands, floor, ceiling)
    }

    /// The worth that best play comes to, by alpha-beta. `None` if it runs out of moves.
    fn best(&mut self, board: &Board, hands: Hands, mut floor: f32, mut ceiling: f32) -> Option<f32> {
        if hands[board.turn].is_empty() {
            return Some(stakes::worth(self.view, board, self.measure));
        }
        let is_ours = board.sides.of(board.turn) == self.side;
        for play in capture::moves(hands[board.turn], board.pool) {
            let worth = self.after(board, hands, play, floor, ceiling)?;
            (floor, ceiling) = if is_ours { (floor.max(worth), ceiling) } else { (floor, ceiling.min(worth)) };
            if floor >= ceiling {
                break;
            }
        }
        Some(if is_ours { floor } else { ceiling })
    }
}
