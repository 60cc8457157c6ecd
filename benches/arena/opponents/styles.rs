//! Two kinds of beginner. The greedy one takes whatever it can at once; the cautious one waits until it is sure.

use std::cmp::Reverse;

use crate::{
    cards::{Card, CardSet, Suit},
    games::{
        Move, View,
        golf::{self, Slot, scoring},
        hokm::{self, Trump},
    },
    seating::Seat,
};

pub fn choose(view: &View, seat: Seat, greedy: bool) -> Option<Move> {
    match view {
        View::Golf(view) => in_golf(view, seat, greedy).map(Move::Golf),
        View::Hokm(view) => in_hokm(view, greedy).map(Move::Hokm),
        View::Pasur(view) => view.legal_moves().into_iter().max_by_key(|play| play.captured.len()).map(Move::Pasur),
        View::Kit(_) => None,
    }
}

/// Greedy leads its best card, and beats any card that it can with its best. Cautious leads only masters and low cards,
/// and takes a trick only from an opponent: with a master, by trumping, or when it plays last.
fn in_hokm(view: &hokm::View, greedy: bool) -> Option<hokm::Move> {
    let Some(trump) = view.trump else {
        let longest = Suit::ALL.into_iter().max_by_key(|&suit| view.hand.of_suit(suit).len());
        return longest.map(|suit| hokm::Move::SelectTrump(Trump::Suit(suit)));
    };
    let weakness = |&card: &Card| trump.beating(card).len();
    let (weakest, strongest) = (
        |cards: CardSet| cards.into_iter().max_by_key(weakness),
        |cards: CardSet| cards.into_iter().min_by_key(weakness),
    );
    let Some(board) = view.board else {
        return match view.offered {
            Some(card) if (trump.beating(card) - trump.cards()).len() <= 3 => Some(hokm::Move::Keep),
            Some(_) => Some(hokm::Move::Decline),
            None => weakest(view.hand).map(hokm::Move::Discard),
        };
    };

    let (trick, unseen) = (board.trick, view.pack - board.gone - view.hand);
    let playable = trick.playable(view.hand);
    let is_master = |card: &Card| (trump.beating(*card) & unseen).of_suit(card.suit()).is_empty();
    let masters: CardSet = playable.into_iter().filter(is_master).collect();
    let take = match trick.winning() {
        None if greedy => strongest(playable),
        None => weakest(masters - trump.cards()),
        Some((_, best)) if greedy => strongest(playable & trump.beating(best)),
        Some((winner, _)) if Some(winner) == view.sides.partner(trick.turn()) => None,
        Some((_, best)) => {
            let is_last = trick.played() + 1 == view.sides.players();
            let sure = if is_last { playable } else { masters | (playable - CardSet::suit(trick.led()?)) };
            weakest(sure & trump.beating(best))
        }
    };
    take.or(weakest(playable)).map(hokm::Move::PlayCard)
}

/// Greedy takes any card that lowers its grid, with a hidden card at 6. Cautious wants a saving of 4 from the pile
/// and of 2 from the stock, and keeps its last card down while it shows more than 10. Neither looks at a rival.
fn in_golf(view: &golf::View, seat: Seat, greedy: bool) -> Option<golf::Move> {
    let (grid, moves) = (view.grids[seat], view.legal_moves());
    let down = |grid: &[Option<Card>]| grid.iter().filter(|card| card.is_none()).count();
    let price =
        |grid: &[Option<Card>; golf::SLOTS]| scoring::showing_value(&view.options, grid) + 6 * down(grid) as i32;
    let hurried = view.turns > 16 * view.seating.open().len() as u32;
    let saving = |slot: Slot, card: Card| {
        let mut changed = grid;
        let turns_up = changed[slot.index()].replace(card).is_none();
        match price(&grid) - price(&changed) {
            saving if hurried && turns_up => saving + 100,
            _ if !greedy && turns_up && down(&changed) == 0 && price(&changed) > 10 => -1,
            saving => saving,
        }
    };
    let worth = |play: &golf::Move| match *play {
        golf::Move::TakeDiscard(slot) => {
            view.pile.last().map_or(-1, |&top| saving(slot, top) - if greedy { 0 } else { 3 })
        }
        golf::Move::Swap(slot) => view.drawn_card().map_or(-1, |card| saving(slot, card) - i32::from(!greedy)),
        golf::Move::Draw | golf::Move::Discard | golf::Move::SkipFlip => 0,
        golf::Move::Flip(_) | golf::Move::Knock => -1,
    };
    let places_a_card = |play: &golf::Move| matches!(play, golf::Move::Swap(_) | golf::Move::TakeDiscard(_));
    moves.into_iter().min_by_key(|play| (Reverse(worth(play)), places_a_card(play)))
}
