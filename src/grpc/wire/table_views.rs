//! All of a table's views in one message. Most of each is what a spectator is shown, so that part is encoded once, and
//! each view is those bytes and then its viewer's own fields. `docs/performance.md` says what this saves.
//!
//! The shared bytes are made from the spectator's view, and so can hold nobody's secret. The laws check every view
//! against the one that prost encodes by itself.

use prost::{
    Message,
    encoding::{WireType, encode_key, encode_varint, key_len},
    length_delimiter_len,
};

use self::Part::{Bytes, Field};
use super::{Encoded, Viewpoint, encoded::encode, games, open_hands};
use crate::{
    proto::{GameState, MultiplexReply, MultiplexResponse, View, WatchTableResponse},
    table::{Entry, Event, Table},
};

/// The numbers of `MultiplexResponse.replies`, `MultiplexReply.table`, `WatchTableResponse.views` and `View.state`.
const REPLIES: u32 = 1;
const TABLE: u32 = 3;
const VIEWS: u32 = 1;
const STATE: u32 = 1;

/// Room for a usual move's events, a hand and its legal moves.
const OWN_BYTES: usize = 256;

/// Some of a message's encoding.
enum Part<'a> {
    /// Whole fields, as prost encoded them.
    Bytes(&'a [u8]),
    /// The field with this number, holding the message that these parts make up.
    Field(u32, &'a [Self]),
}

impl Part<'_> {
    fn length(&self) -> usize {
        match *self {
            Bytes(bytes) => bytes.len(),
            Field(number, parts) => {
                let length = parts.iter().map(Self::length).sum();
                key_len(number) + length_delimiter_len(length) + length
            }
        }
    }

    fn write(&self, out: &mut Vec<u8>) {
        match *self {
            Bytes(bytes) => out.extend_from_slice(bytes),
            Field(number, parts) => {
                encode_key(number, WireType::LengthDelimited, out);
                encode_varint(parts.iter().map(Self::length).sum::<usize>() as u64, out);
                parts.iter().for_each(|part| part.write(out));
            }
        }
    }
}

/// A spectator's view, and then each person's. `entry` must be the one that made this version of the table.
pub fn table_views(table: &Table, entry: Option<&Entry>, open_hands: bool) -> Encoded<WatchTableResponse> {
    let events_for = |viewer| encode(&View { state: None, events: Viewpoint { table, viewer }.events(entry) });
    let is_private = |event: &Event| matches!(event, Event::Game(event) if games::is_private(table, event));
    let has_private_events = entry.is_some_and(|entry| entry.events.iter().any(is_private));
    let mut state = Viewpoint { table, viewer: None }.state();
    let game = state.game.take().map(games::SharedState::new).unwrap_or_default();
    let (state, events) = (encode(&state), events_for(None));

    let mut response = Encoded::with_capacity(
        (1 + table.people().len()) * (state.len() + game.bytes.len() + game.spectators_part().len() + OWN_BYTES),
    );
    let mut add_view = |own_fields: &[u8], own_cards: &[u8], events: &[u8]| {
        let cards = [Bytes(&game.bytes), Bytes(own_cards)];
        let state = [Bytes(&state), Bytes(own_fields), Field(game.field, &cards)];
        Field(VIEWS, &[Field(STATE, &state), Bytes(events)]).write(&mut response.0);
    };
    add_view(&[], game.spectators_part(), &events);
    let mut own = GameState::default();
    for seat in table.people().iter() {
        let (at, view) = (Viewpoint { table, viewer: Some(seat) }, table.view(Some(seat)));
        (own.viewer_id, own.legal_moves) = (at.id(seat), at.legal_moves(&view));
        let own_events = has_private_events.then(|| events_for(Some(seat)));
        add_view(&encode(&own), &game.players_part(at, &view), own_events.as_ref().unwrap_or(&events));
    }
    if open_hands {
        response
            .append(&WatchTableResponse { views: Vec::new(), hidden: Some(open_hands::expose_hidden_cards(table)) });
    }
    response
}

impl Encoded<MultiplexResponse> {
    /// Adds a reply that holds `views`.
    pub fn append_table(&mut self, tag: i64, views: &Encoded<WatchTableResponse>) {
        let tag = MultiplexReply { tag, kind: None }.encode_to_vec();
        Field(REPLIES, &[Bytes(&tag), Field(TABLE, &[Bytes(&views.0)])]).write(&mut self.0);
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
            Field(VIEWS, &[Field(STATE, &[Bytes(&state.encode_to_vec())])]).write(&mut views.0);
            spliced.append_table(tag, &views);
            let whole = MultiplexResponse { replies: vec![MultiplexReply { tag, kind: Some(Kind::Table(table)) }] };
            assert!(spliced.0 == whole.encode_to_vec(), "{length}");
        }
    }
}
