//! The one place where cards in play are put on the wire without asking who may see them.

use super::cards;
use crate::{
    games::{FaceDown, HiddenCards},
    proto,
    seating::Seat,
    table::Table,
};

/// For `WatchTable` with `open_hands`, outside the views.
pub fn expose_hidden_cards(table: &Table) -> proto::HiddenCards {
    let HiddenCards { seats, stock } = table.hidden_cards();
    let face_up = |hidden: &FaceDown| cards::list(hidden.expose().iter().copied());
    let seat = |(seat, held): &(Seat, FaceDown)| proto::HiddenSeat {
        player_id: String::from(&*table.player(*seat).id),
        cards: face_up(held),
    };
    proto::HiddenCards { seats: seats.iter().map(seat).collect(), stock: face_up(&stock) }
}
