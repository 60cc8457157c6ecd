//! Follies in Pasur.

use super::Folly;
use crate::{
    cards::{Card, CardSet, Rank, Suit},
    games::pasur::{Move, Score, View, board::Board, capture, scoring::card_points},
    seating::Side,
};

pub fn folly(view: &View, play: Move) -> Option<Folly> {
    let board = &view.board;
    if view.deck_count == 0 && board.sides.players() == 2 {
        let (side, theirs) = (board.sides.of(board.turn), CardSet::DECK - board.seen() - view.hand);
        let is_certain = |play: Move| wins(&board.after(play), [theirs, view.hand - play.card.into()], side);
        if !is_certain(play) && view.legal_moves().into_iter().any(is_certain) {
            return Some(Folly::CertainWinLost);
        }
    }
    let is_worthless = |card: Card| card.suit() != Suit::Clubs && card_points(card.into()) == 0;
    let is_laid = play == Move { card: Card::new(Rank::TEN, Suit::Diamonds), captured: CardSet::EMPTY };
    (is_laid && view.hand.into_iter().any(is_worthless)).then_some(Folly::TenOfDiamondsLaid)
}

/// Whether `side` can make sure of the round. The first of `hands` is to move.
fn wins(board: &Board, hands: [CardSet; 2], side: Side) -> bool {
    if board.to_play == 0 {
        return board.sides.rivals(side).all(|rival| Score::of(board, side).total() > Score::of(board, rival).total());
    }
    let after = |play: Move| wins(&board.after(play), [hands[1], hands[0] - play.card.into()], side);
    let mut outcomes = capture::moves(hands[0], board.pool).into_iter().map(after);
    if board.sides.of(board.turn) == side { outcomes.any(|won| won) } else { outcomes.all(|won| won) }
}
