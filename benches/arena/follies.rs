//! Moves that anybody at the table would call foolish. They are judged here from the rules alone, with none of the bots' code.

use crate::{
    cards::{Card, CardSet, Rank},
    games::{Move, Phase, View, golf, hokm},
    seating::Seat,
    table::{Actor, Table, Time},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Folly {
    /// An ace or a king under a better card, with a lower card to hand of that suit, or of a side suit and below a king.
    HonourThrown,
    /// A trump under a higher one, with a discard to hand.
    Undertrumped,
    /// Third of four, with the queen or better to hand, it leaves the trick to a card below a ten.
    ThirdHandLow,
    /// A face-up card replaced so that the grid shows 3 or more higher, and gains no bonus.
    GridMadeWorse,
    /// Going out while showing 10 or more above a rival whose hidden cards are counted at 5, before the round has dragged on.
    OutFarBehind,
    /// The game's last turn could have won it for certain, and did not.
    CertainWinLost,
}

/// After this many turns each, somebody has to end a round of Golf.
const DRAGGED_ON: u32 = 16;

pub fn of_move(table: &Table, seat: Seat, play: Move) -> Option<Folly> {
    match (table.view(Some(seat)), play) {
        (View::Hokm(view), Move::Hokm(hokm::Move::PlayCard(card))) => in_hokm(&view, card),
        (View::Golf(view), Move::Golf(golf_move)) => in_golf(&view, &after(table, seat, play), seat, golf_move),
        _ => None,
    }
}

fn in_hokm(view: &hokm::View, card: Card) -> Option<Folly> {
    let hokm::Board { trick, trump: trump @ hokm::Trump::Suit(trumps), lacks, .. } = view.board? else { return None };
    let (led, (_, best), playable) = (trick.led()?, trick.winning()?, trick.playable(view.hand));
    let lower = playable.of_suit(card.suit()) - CardSet::above(card) - card.into();
    let small_discards = (playable - trump.cards()) & CardSet::ranks(2..=12);
    let is_third = view.sides.players() == 4 && trick.played() == 2;
    let last_may_follow = lacks[view.sides.after(trick.turn(), 1)].of_suit(led).is_empty();
    let has_honour = !(playable.of_suit(led) & CardSet::ranks(12..=14)).is_empty();

    if trump.beating(best).contains(card) {
        None
    } else if card.suit() == trumps && !(playable - trump.cards()).is_empty() {
        Some(Folly::Undertrumped)
    } else if card.rank() >= Rank::KING && !(lower | small_discards).is_empty() {
        Some(Folly::HonourThrown)
    } else {
        let unseen = CardSet::DECK - view.board?.gone - view.hand;
        let is_beatable = best.suit() == led && best.rank() < Rank::TEN && !(unseen & CardSet::above(best)).is_empty();
        (is_third && last_may_follow && is_beatable && has_honour).then_some(Folly::ThirdHandLow)
    }
}

fn in_golf(view: &golf::View, after: &Table, seat: Seat, play: golf::Move) -> Option<Folly> {
    let View::Golf(then) = after.view(None) else { return None };
    let estimate = |seat: Seat| view.showing_value(seat) + 5 * hidden(view, seat) as i32;
    let best_rival = view.seating.open().without(seat).iter().map(estimate).min()?;
    let shows = view.showing_value(seat).min(then.showing_value(seat));
    let went_out = view.finisher.is_none() && then.finisher == Some(seat);
    if went_out && view.turns <= DRAGGED_ON * view.seating.open().len() as u32 && shows >= best_rival + 10 {
        return Some(Folly::OutFarBehind);
    }

    let (slot, card) = match play {
        golf::Move::Swap(slot) => (slot, view.drawn_card()?),
        golf::Move::TakeDiscard(slot) => (slot, *view.pile.last()?),
        _ => return None,
    };
    let mut changed = view.clone();
    changed.grids[seat][slot.index()].replace(card)?;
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
