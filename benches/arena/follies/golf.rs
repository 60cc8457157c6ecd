//! Follies in Golf.

use super::Folly;
use crate::{
    cards::Card,
    games::{
        Move, Phase, View,
        golf::{self, Slot, scoring::card_value},
    },
    seating::Seat,
    table::{Actor, Table, Time},
};

/// After this many turns each, somebody has to end a round.
const DRAGGED_ON: u32 = 16;

pub fn folly(table: &Table, view: &golf::View, seat: Seat, play: golf::Move) -> Option<Folly> {
    let View::Golf(then) = after(table, seat, Move::Golf(play)).view(None) else { return None };
    let has_dragged_on = view.turns > DRAGGED_ON * view.seating.open().len() as u32;
    let estimate = |seat: Seat| view.showing_value(seat) + 5 * hidden(view, seat) as i32;
    let best_rival = view.seating.open().without(seat).iter().map(estimate).min()?;
    let shows = view.showing_value(seat).min(then.showing_value(seat));
    let went_out = view.finisher.is_none() && then.finisher == Some(seat);
    if went_out && !has_dragged_on && shows >= best_rival + 10 {
        return Some(Folly::OutFarBehind);
    }

    let (grid, value) = (view.grids[seat], |card: Card| card_value(&view.options, card.into()));
    let pairs = |slot: Slot, card: Card| grid[slot.mate().index()].is_some_and(|mate| mate.rank() == card.rank());
    let (slot, card) = match play {
        golf::Move::Draw => {
            let is_bad = |slot: Slot| grid[slot.index()].is_some_and(|card| value(card) >= 9 && !pairs(slot, card));
            return (value(*view.pile.last()?) <= 0 && Slot::all().any(is_bad)).then_some(Folly::GoodCardPassed);
        }
        golf::Move::Swap(slot) => (slot, view.drawn_card()?),
        golf::Move::TakeDiscard(slot) => (slot, *view.pile.last()?),
        _ => return None,
    };
    if grid[slot.index()].is_none() {
        return (value(card) >= 10 && !pairs(slot, card) && !has_dragged_on).then_some(Folly::HighCardOnHidden);
    }
    let mut changed = view.clone();
    changed.grids[seat][slot.index()] = Some(card);
    let bonus_may_explain = view.options.blackjack || view.options.four_of_a_kind || view.options.wolfpack;
    (changed.showing_value(seat) >= view.showing_value(seat) + 3 && !bonus_may_explain).then_some(Folly::GridMadeWorse)
}

/// Whether taking the discard would end a game of Golf and win it, with no card in doubt.
pub fn has_certain_win(table: &Table, seat: Seat) -> bool {
    let (View::Golf(view), Phase::FinalTurn) = (table.view(Some(seat)), table.phase()) else { return false };
    let hidden: usize = view.seating.open().iter().map(|seat| hidden(&view, seat)).sum();
    view.legal_moves().into_iter().any(|play| match play {
        golf::Move::TakeDiscard(slot) if hidden == usize::from(view.grids[seat][slot.index()].is_none()) => {
            has_won_alone(&after(table, seat, Move::Golf(play)), seat)
        }
        _ => false,
    })
}

pub fn has_won_alone(table: &Table, seat: Seat) -> bool {
    table.ending().is_some_and(|ending| ending.winners == seat.into())
}

fn hidden(view: &golf::View, seat: Seat) -> usize {
    view.grids[seat].iter().filter(|card| card.is_none()).count()
}

fn after(table: &Table, seat: Seat, play: Move) -> Table {
    table.decide(&table.move_for(seat, play), Actor::Bot, Time(0)).expect("a legal move").table
}
