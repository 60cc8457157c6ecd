//! WatchGame and WatchTable: one way to open each and to write its messages, as a call or as a command of Multiplex.

use futures_util::TryFutureExt;
use tonic::Status;

use super::wire::{Viewpoint, Writer, fields, write_table};
use crate::{
    engine::{Engine, Watch, WatchOptions},
    proto::{WatchGameRequest, WatchTableRequest},
    table::Entry,
    telemetry::Caller,
};

#[derive(Clone, Copy)]
pub enum Shown {
    /// The view of the watch's viewer.
    Game,
    Table {
        open_hands: bool,
    },
}

pub struct Watching {
    pub watch: Watch,
    pub shown: Shown,
}

impl Watching {
    pub async fn game(engine: &Engine, request: WatchGameRequest, has_own_stream: bool) -> Result<Self, Status> {
        let id = fields::game_id(&request.game_id)?;
        let viewer = fields::optional_id("player_id", request.player_id)?;
        let after = fields::version("after_version", request.after_version)?;
        let options = WatchOptions { viewer, after, deadline_updates: request.deadline_updates, has_own_stream };
        Ok(Self { watch: engine.watch(id, options).await?, shown: Shown::Game })
    }

    pub async fn table(
        engine: &Engine,
        caller: &Caller,
        request: WatchTableRequest,
        has_own_stream: bool,
    ) -> Result<Self, Status> {
        let id = fields::game_id(&request.game_id)?;
        let after = fields::version("after_version", request.after_version)?;
        let options = WatchOptions { viewer: None, after, deadline_updates: request.deadline_updates, has_own_stream };
        let (opening, open_hands) = (engine.watch(id, options).err_into(), request.open_hands);
        let watch = if open_hands { caller.audit("WatchTable.open_hands", id, opening).await } else { opening.await };
        Ok(Self { watch: watch?, shown: Shown::Table { open_hands } })
    }

    /// The fields of the response for the version that the watch has reached, to which `entry` led.
    pub fn write(&self, entry: Option<&Entry>, out: &mut Writer) {
        match self.shown {
            Shown::Game => Viewpoint::new(self.watch.table(), self.watch.viewer()).write_view(entry, out),
            Shown::Table { open_hands } => write_table(self.watch.table(), entry, open_hands, out),
        }
    }
}
