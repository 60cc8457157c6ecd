//! Whose eyes a table is being shown to, and the pieces of a message that every game needs.

use super::cards;
use crate::{
    cards::Card,
    games::{Batch, Private},
    proto::{self, event::Kind},
    seating::{Seat, SeatSet, Sides},
    table::Table,
};

#[derive(Clone, Copy)]
pub struct Viewpoint<'a> {
    pub table: &'a Table,
    /// `None` for a spectator.
    pub viewer: Option<Seat>,
}

impl<'a> Viewpoint<'a> {
    /// Somebody who is not seated gets a spectator's view.
    pub fn new(table: &'a Table, viewer: Option<&str>) -> Self {
        Self { table, viewer: viewer.and_then(|id| table.find(id)) }
    }

    pub fn id(self, seat: Seat) -> String {
        String::from(&*self.table.player(seat).id)
    }

    pub fn id_or_empty(self, seat: Option<Seat>) -> String {
        seat.map(|seat| self.id(seat)).unwrap_or_default()
    }

    pub fn ids(self, seats: SeatSet) -> Vec<String> {
        seats.iter().map(|seat| self.id(seat)).collect()
    }

    /// Only in a game whose seats never close.
    pub fn sides(self) -> Sides {
        Sides::new(self.table.setup().players.len())
    }

    pub fn played(self, (seat, card): (Seat, Card)) -> proto::PlayedCard {
        proto::PlayedCard { player_id: self.id(seat), card: Some(cards::card(card)) }
    }

    pub fn dealt(self, batch: u8, cards: Vec<proto::DealtCard>) -> Kind {
        Kind::CardsDealt(proto::CardsDealt { dealer_id: self.id_or_empty(self.dealer()), batch: batch.into(), cards })
    }

    pub fn batch(self, batch: &Batch) -> Kind {
        let flight = |&dealt: &Private| proto::DealtCard {
            player_id: self.id(dealt.seat),
            card: self.seen(dealt),
            position: None,
        };
        self.dealt(batch.number, batch.cards.iter().map(flight).collect())
    }

    pub fn seen(self, card: Private) -> Option<proto::Card> {
        card.seen_by(self.viewer).map(cards::card)
    }

    pub fn dealer(self) -> Option<Seat> {
        let seating = self.table.seating();
        seating.open().contains(seating.dealer()).then_some(seating.dealer())
    }
}
