//! All of a table's views in one message. Most of each is what a spectator is shown, so that part is encoded once, and
//! each view is those bytes and then its viewer's own fields. `docs/performance.md` says what this saves.
//!
//! The shared bytes are made from the spectator's view, and so can hold nobody's secret. The laws check every view
//! against the one that prost encodes by itself.

use std::iter;

use prost::{
    Message,
    encoding::{WireType, encode_key, encode_varint},
};

use super::{Encoded, Viewpoint, games, open_hands};
use crate::{
    proto::{GameState, MultiplexReply, MultiplexResponse, View, WatchTableResponse},
    table::{Entry, Event, Table},
};

/// The numbers of `MultiplexResponse.replies`, `MultiplexReply.table`, `WatchTableResponse.views` and `View.state`.
const REPLIES: u32 = 1;
const TABLE: u32 = 3;
const VIEWS: u32 = 1;
const STATE: u32 = 1;

/// The field with this `number`, holding the message whose fields are encoded in `parts`.
fn field(number: u32, parts: &[&[u8]]) -> Vec<u8> {
    let length: usize = parts.iter().map(|part| part.len()).sum();
    let mut field = Vec::with_capacity(length + 8);
    encode_key(number, WireType::LengthDelimited, &mut field);
    encode_varint(length as u64, &mut field);
    for part in parts {
        field.extend_from_slice(part);
    }
    field
}

/// A spectator's view, and then each person's. `entry` must be the one that made this version of the table.
pub fn table_views(table: &Table, entry: Option<&Entry>, open_hands: bool) -> Encoded<WatchTableResponse> {
    if *PURE {
        let views = iter::once(None)
            .chain(table.people().iter().map(Some))
            .map(|viewer| Viewpoint { table, viewer }.view(entry))
            .collect();
        let mut response = Encoded::default();
        response.append(&WatchTableResponse { views, hidden: None });
        return response;
    }
    let spectator = Viewpoint { table, viewer: None };
    let mut state = spectator.state();
    let (game_field, public_game) = state.game.take().map(games::encode_state).unwrap_or_default();
    let public_state = state.encode_to_vec();
    let events_for = |at: Viewpoint<'_>| View { state: None, events: at.events(entry) }.encode_to_vec();
    let is_private = |event: &Event| matches!(event, Event::Game(event) if games::is_private(event));
    let (public_events, has_private_events) =
        (events_for(spectator), entry.is_some_and(|entry| entry.events.iter().any(is_private)));

    let mut response = Encoded::default();
    for viewer in iter::once(None).chain(table.people().iter().map(Some)) {
        let (at, view) = (Viewpoint { table, viewer }, table.view(viewer));
        let own =
            GameState { viewer_id: at.id_or_empty(viewer), legal_moves: at.legal_moves(&view), ..GameState::default() };
        let game = field(game_field, &[&public_game, &games::encode_own_cards(&view)]);
        let state = field(STATE, &[&public_state, &own.encode_to_vec(), &game]);
        let own_events = has_private_events.then(|| events_for(at));
        response.0.extend(field(VIEWS, &[&state, own_events.as_ref().unwrap_or(&public_events)]));
    }
    if open_hands {
        response
            .append(&WatchTableResponse { views: Vec::new(), hidden: Some(open_hands::expose_hidden_cards(table)) });
    }
    response
}
static PURE: std::sync::LazyLock<bool> = std::sync::LazyLock::new(|| std::env::var("PURE").is_ok());

impl Encoded<MultiplexResponse> {
    /// Adds a reply that holds `views`.
    pub fn append_table(&mut self, tag: i64, views: &Encoded<WatchTableResponse>) {
        let tag = MultiplexReply { tag, kind: None }.encode_to_vec();
        self.0.extend(field(REPLIES, &[&tag, &field(TABLE, &[&views.0])]));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::proto::multiplex_reply::Kind;

    #[test]
    fn a_reply_is_byte_for_byte_what_prost_would_encode_at_every_width_of_length() {
        for (tag, length) in [(0, 0), (1, 100), (-1, 128), (i64::MAX, 16_384), (128, 2_100_000)] {
            let state = GameState { game_id: "x".repeat(length), ..GameState::default() };
            let table =
                WatchTableResponse { views: vec![View { state: Some(state.clone()), events: vec![] }], hidden: None };
            let (mut views, mut spliced) = (Encoded::default(), Encoded::default());
            views.0 = field(VIEWS, &[&field(STATE, &[&state.encode_to_vec()])]);
            spliced.append_table(tag, &views);
            let whole = MultiplexResponse { replies: vec![MultiplexReply { tag, kind: Some(Kind::Table(table)) }] };
            assert!(spliced.0 == whole.encode_to_vec(), "{length}");
        }
    }
}
