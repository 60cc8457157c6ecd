//! WatchGame and WatchTable: one way to open each and to make its messages, as a call or as a command of Multiplex.

use futures_util::TryFutureExt;
use tonic::Status;

use super::wire::{Encoded, Viewpoint, fields, table_views};
use crate::{
    engine::{Engine, Update, Watch, WatchOptions},
    proto::{View, WatchGameRequest, WatchGameResponse, WatchTableRequest, WatchTableResponse},
    telemetry::Caller,
};

pub struct Watching {
    pub watch: Watch,
    /// Whether it shows every view, and not just its viewer's.
    pub is_of_table: bool,
    open_hands: bool,
}

impl Watching {
    pub async fn game(engine: &Engine, request: WatchGameRequest, has_own_stream: bool) -> Result<Self, Status> {
        let id = fields::game_id(&request.game_id)?;
        let viewer = fields::optional_id("player_id", request.player_id)?;
        let (after, after_time) = fields::resumption(request.after_version, request.after_update_time)?;
        let options =
            WatchOptions { viewer, after, after_time, deadline_updates: request.deadline_updates, has_own_stream };
        Ok(Self { watch: engine.watch(id, options).await?, is_of_table: false, open_hands: false })
    }

    pub async fn table(
        engine: &Engine,
        caller: &Caller,
        request: WatchTableRequest,
        has_own_stream: bool,
    ) -> Result<Self, Status> {
        let id = fields::game_id(&request.game_id)?;
        let (after, after_time) = fields::resumption(request.after_version, request.after_update_time)?;
        let options = WatchOptions {
            viewer: None,
            after,
            after_time,
            deadline_updates: request.deadline_updates,
            has_own_stream,
        };
        let (opening, open_hands) = (engine.watch(id, options).err_into(), request.open_hands);
        let watch = if open_hands { caller.audit("WatchTable.open_hands", id, opening).await } else { opening.await };
        Ok(Self { watch: watch?, is_of_table: true, open_hands })
    }

    pub fn game_response(&self, update: &Update) -> WatchGameResponse {
        let View { state, events } = Viewpoint::new(self.watch.table(), self.watch.viewer()).view(update.entry());
        WatchGameResponse { state, events }
    }

    pub fn table_response(&self, update: &Update) -> Encoded<WatchTableResponse> {
        table_views(self.watch.table(), update.entry(), self.open_hands)
    }
}
