//! Moves that anybody at the table would call foolish. They are picked out by the rules alone, with none of the bots' code.

mod golf;
mod hokm;
mod pasur;

pub use golf::{has_certain_win, has_won_alone};

use crate::{
    games::{Move, View},
    seating::Seat,
    table::Table,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Folly {
    /// A win that was certain, and is no longer: of a hand of Hokm with two cards left, of a round of Pasur for two in
    /// its last batch, or of a game of Golf on its last turn.
    CertainWinLost,

    /// An ace or a king under a better card, with a lower card to hand of that suit, or of a side suit and below a king.
    HonourThrown,
    /// A trump under a higher one, with a discard to hand.
    Undertrumped,
    /// Third of four, with the queen or better to hand, it leaves the trick to a card below a ten.
    ThirdHandLow,
    /// Last of four, it trumps a trick that its partner has won, with a discard to hand.
    PartnersTrickTrumped,
    /// Last of four, it leaves the opponents a trick that it could win in suit.
    TrickDucked,
    /// Last of four, it discards on the opponents' trick when it could trump it.
    TrickNotTrumped,
    /// It leads a trump that only its partner can follow, though its top trumps do not make seven tricks.
    PartnersTrumpsDrawn,

    /// A face-up card replaced so that the grid shows 3 or more higher, and gains no bonus.
    GridMadeWorse,
    /// Going out while showing 10 or more above a rival whose hidden cards are counted at 5, before the round has dragged on.
    OutFarBehind,
    /// It leaves a card worth nothing or less on the pile, with an unpaired nine or worse showing.
    GoodCardPassed,
    /// It puts a card worth ten, that makes no pair, in place of a hidden one, before the round has dragged on.
    HighCardOnHidden,

    /// It lays the ten of diamonds in the pool, with a card to hand that is no club and scores nothing.
    TenOfDiamondsLaid,
}

pub fn of_move(table: &Table, seat: Seat, play: Move) -> Option<Folly> {
    match (table.view(Some(seat)), play) {
        (View::Hokm(view), Move::Hokm(play)) => hokm::folly(&view, play),
        (View::Golf(view), Move::Golf(play)) => golf::folly(table, &view, seat, play),
        (View::Pasur(view), Move::Pasur(play)) => pasur::folly(&view, play),
        _ => None,
    }
}
