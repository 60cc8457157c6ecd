//! States out, built from nothing for one viewer. Cards reach them only through a game's view, or in the proof of a deal that is over.

use super::{Viewpoint, games, render};
use crate::{games::View, proto, seating::Seat, table::Entry};

impl Viewpoint<'_> {
    /// `entry` must be the one that made this version of the table.
    pub fn view(self, entry: Option<&Entry>) -> proto::View {
        proto::View { state: Some(self.state()), events: self.events(entry) }
    }

    pub fn state(self) -> proto::GameState {
        let (table, view) = (self.table, self.table.view(self.viewer));
        let (ending, has_banks) = (table.ending(), table.setup().clocks.time_bank.is_some());
        let index = |seat: Option<Seat>| table.seating().index_of(seat?).map(|index| index as i32);
        let banks = table.seating().open().iter().map(|seat| render::duration(table.bank(seat)));
        proto::GameState {
            game_id: String::from(&**table.id()),
            version: table.version() as i32,
            update_time: Some(render::timestamp(table.updated())),
            viewer_id: self.id_or_empty(self.viewer),
            phase: render::phase(table.phase()).into(),
            round: table.round() as i32,
            players: table.seated().map(render::player).collect(),
            dealer_id: self.id_or_empty(self.dealer()),
            dealer_idx: index(self.dealer()),
            current_player_id: self.id_or_empty(table.turn()),
            current_player_idx: index(table.turn()),
            waiting_for: self.ids(table.waiting_for()),
            legal_moves: self.legal_moves(&view),
            turn_deadline: table.deadline().map(render::timestamp),
            winner_ids: ending.map(|ending| render::ids(table.winner_ids(ending))).unwrap_or_default(),
            fixed_deal: table.is_fixed_deal(),
            autopilot_ids: self.ids(table.on_autopilot()),
            end_reason: ending.map(|ending| render::end_reason(ending.reason)).unwrap_or_default().into(),
            turn: table.turns() as i32,
            paused: table.is_paused(),
            standings: ending.map(|ending| render::standings(&table.standings(ending))).unwrap_or_default(),
            deal_proof: table.proof().map(render::proof),
            time_banks: if has_banks { banks.collect() } else { Vec::new() },
            game: Some(games::render_state(self, &view)),
        }
    }

    pub(super) fn legal_moves(self, view: &View) -> Vec<proto::Move> {
        let may_move = self.viewer.is_some_and(|seat| self.table.waiting_for().contains(seat));
        if may_move { view.legal_moves().into_iter().map(games::render_move).collect() } else { Vec::new() }
    }
}
