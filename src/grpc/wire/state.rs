//! States out, built from nothing for one viewer. Cards reach them only through a game's view, or in the proof of a deal that is over.
//!
//! A state is written in two parts: what a spectator is shown, and what is the viewer's own. The views of a whole table
//! share the bytes of the first, which are made from the spectator's view and so can hold nobody's secret.

use std::iter;

use super::{
    Viewpoint, games, open_hands, render,
    writer::{
        Writer,
        field::{game_state::*, player, timestamp, view, watch_table_response},
    },
};
use crate::{
    games::View,
    seating::Seat,
    table::{Entry, Event, Table, Time},
};

impl Viewpoint<'_> {
    /// The fields of a `View`, which are also those of every reply that has a state, with or without events.
    /// `entry` must be the one that made this version of the table.
    pub fn write_view(self, entry: Option<&Entry>, out: &mut Writer) {
        let view = self.table.view(self.viewer);
        out.large(view::STATE, |out| {
            self.write_table_fields(out);
            self.write_viewers_fields(&view, out, |out| games::write_public(self, &view, out));
        });
        self.write_events(entry, out);
    }

    fn write_events(self, entry: Option<&Entry>, out: &mut Writer) {
        entry.into_iter().flat_map(|entry| self.events(entry)).for_each(|event| out.message(view::EVENTS, &event));
    }

    /// What is the same for every viewer, outside the game's own state.
    fn write_table_fields(self, out: &mut Writer) {
        let table = self.table;
        let index = |seat: Option<Seat>| table.seating().index_of(seat?).map(|index| index as i32);
        out.text(GAME_ID, table.id());
        out.number(VERSION, table.version() as i32);
        write_time(UPDATE_TIME, Some(table.updated()), out);
        out.number(PHASE, render::phase(table.phase()) as i32);
        out.number(ROUND, table.round() as i32);
        for seated in table.seated() {
            out.nested(PLAYERS, |out| {
                out.text(player::ID, &seated.id);
                out.text(player::NAME, &seated.name);
                out.number(player::BOT, render::bot(seated.bot) as i32);
            });
        }
        self.write_ids(DEALER_ID, self.dealer(), out);
        out.optional(DEALER_IDX, index(self.dealer()));
        self.write_ids(CURRENT_PLAYER_ID, table.turn(), out);
        out.optional(CURRENT_PLAYER_IDX, index(table.turn()));
        self.write_ids(WAITING_FOR, table.waiting_for().iter(), out);
        write_time(TURN_DEADLINE, table.deadline(), out);
        out.number(FIXED_DEAL, table.is_fixed_deal());
        self.write_ids(AUTOPILOT_IDS, table.on_autopilot().iter(), out);
        out.number(TURN, table.turns() as i32);
        out.number(PAUSED, table.is_paused());
        if let Some(ending) = table.ending() {
            table.winner_ids(ending).for_each(|id| out.text(WINNER_IDS, id));
            out.number(END_REASON, render::end_reason(ending.reason) as i32);
            table.standings(ending).iter().for_each(|standing| out.message(STANDINGS, &render::standing(standing)));
        }
        table.proof().into_iter().for_each(|proof| out.message(DEAL_PROOF, &render::proof(proof)));
        if table.setup().clocks.time_bank.is_some() {
            table.seating().open().iter().for_each(|seat| out.message(TIME_BANKS, &render::duration(table.bank(seat))));
        }
    }

    /// The viewer's own fields, and the game's state: what `write_public` writes, and then the viewer's cards.
    fn write_viewers_fields(self, view: &View, out: &mut Writer, write_public: impl FnOnce(&mut Writer)) {
        self.write_ids(VIEWER_ID, self.viewer, out);
        if self.viewer.is_some_and(|seat| self.table.waiting_for().contains(seat)) {
            view.legal_moves().into_iter().for_each(|play| out.message(LEGAL_MOVES, &games::render_move(play)));
        }
        out.large(games::state_field(view), |out| {
            write_public(out);
            games::write_private(view, out);
        });
    }
}

/// The fields of a `WatchTableResponse`.
pub fn write_table(table: &Table, entry: Option<&Entry>, open_hands: bool, out: &mut Writer) {
    let (spectator, public_view, mut shared) =
        (Viewpoint { table, viewer: None }, table.view(None), Writer::for_a_state());
    spectator.write_table_fields(&mut shared);
    let of_table = shared.bytes().len();
    games::write_public(spectator, &public_view, &mut shared);
    let of_state = shared.bytes().len();
    let has_private_cards = entry.is_some_and(|entry| {
        entry.events.iter().any(|event| matches!(event, Event::Game(event) if games::is_private(event)))
    });
    spectator.write_events(entry.filter(|_| !has_private_cards), &mut shared);
    let (state, public_events) = shared.bytes().split_at(of_state);
    let (of_table, of_game) = state.split_at(of_table);

    for viewer in iter::once(None).chain(table.people().iter().map(Some)) {
        let (at, own_view) = (Viewpoint { table, viewer }, viewer.map(|seat| table.view(Some(seat))));
        out.large(watch_table_response::VIEWS, |out| {
            out.large(view::STATE, |out| {
                out.copy(of_table);
                at.write_viewers_fields(own_view.as_ref().unwrap_or(&public_view), out, |out| out.copy(of_game));
            });
            if has_private_cards { at.write_events(entry, out) } else { out.copy(public_events) }
        });
    }
    if open_hands {
        out.message(watch_table_response::HIDDEN, &open_hands::expose_hidden_cards(table));
    }
}

fn write_time(field: u32, time: Option<Time>, out: &mut Writer) {
    if let Some(time) = time.map(render::timestamp) {
        out.nested(field, |out| {
            out.number(timestamp::SECONDS, time.seconds);
            out.number(timestamp::NANOS, time.nanos);
        });
    }
}

#[cfg(any(test, fuzzing))]
impl Viewpoint<'_> {
    /// As a client would have it.
    pub fn view(self, entry: Option<&Entry>) -> crate::proto::View {
        super::Encoded::new(|out| self.write_view(entry, out)).decoded()
    }

    pub fn state(self) -> crate::proto::GameState {
        self.view(None).state.unwrap()
    }
}
