//! `show`, `watch` and `replay`.

use clap::Args;
use futures_util::{StreamExt, TryStreamExt, stream::BoxStream};
use tonic::Status;

use super::{
    connection::{Client, Remote},
    output::{Failure, Output},
};
use crate::{grpc::wire::text, proto::*};

#[derive(Args)]
pub struct Seen {
    /// The game
    id: String,
    /// See it as this player does [default: as a spectator]
    #[arg(long = "as", value_name = "PLAYER")]
    viewer: Option<String>,
    /// See every hidden card
    #[arg(long, conflicts_with = "viewer")]
    open_hands: bool,
    #[command(flatten)]
    remote: Remote,
}

struct Version {
    state: GameState,
    events: Vec<Event>,
    hidden: Option<HiddenCards>,
}

impl Version {
    fn print_table(&self, out: &mut Output) -> Result<(), Failure> {
        out.write(text::table(&self.state, out.style))?;
        self.print_hidden(out)
    }

    fn print_hidden(&self, out: &mut Output) -> Result<(), Failure> {
        self.hidden.as_ref().map_or(Ok(()), |hidden| out.write(text::hidden_cards(hidden, out.style)))
    }

    /// Hidden cards follow each deal.
    fn print_change(&self, out: &mut Output) -> Result<(), Failure> {
        out.line(format!("{:4}  {}", self.state.version, text::story(&self.events, &self.state, out.style)))?;
        let deals = |event: &Event| {
            use event::Kind::{CardsDealt, Kit};
            matches!(event.kind, Some(CardsDealt(_) | Kit(KitEvent { kind: Some(kit_event::Kind::CardsDealt(_)) })))
        };
        if self.events.iter().any(deals) { self.print_hidden(out) } else { Ok(()) }
    }
}

impl Seen {
    async fn versions(
        &self,
        client: &mut Client,
        after_version: Option<i32>,
    ) -> Result<BoxStream<'static, Result<Version, Status>>, Status> {
        let game_id = self.id.clone();
        if self.open_hands {
            let request = WatchTableRequest { game_id, after_version, open_hands: true, ..Default::default() };
            let version = |WatchTableResponse { views, hidden }| {
                let View { state, events } = views.into_iter().next().unwrap_or_default();
                Version { state: state.unwrap_or_default(), events, hidden }
            };
            return Ok(client.watch_table(request).await?.into_inner().map_ok(version).boxed());
        }
        let request = WatchGameRequest {
            game_id,
            player_id: self.viewer.clone().unwrap_or_default(),
            after_version,
            ..Default::default()
        };
        let version =
            |WatchGameResponse { state, events }| Version { state: state.unwrap_or_default(), events, hidden: None };
        Ok(client.watch_game(request).await?.into_inner().map_ok(version).boxed())
    }

    async fn state(&self, client: &mut Client, player_id: String, version: Option<i32>) -> Result<GameState, Status> {
        let request = GetStateRequest { game_id: self.id.clone(), player_id, version, as_text: false };
        Ok(client.get_state(request).await?.into_inner().state.unwrap_or_default())
    }

    pub(super) async fn show(self, at: Option<i32>, out: &mut Output) -> Result<(), Failure> {
        let mut client = self.remote.connect().await?;
        let state = self.state(&mut client, self.viewer.clone().unwrap_or_default(), at).await?;
        let mut hidden = None;
        if self.open_hands {
            hidden = self
                .versions(&mut client, Some(state.version - 1))
                .await?
                .try_next()
                .await?
                .and_then(|version| version.hidden);
        }
        Version { state, events: Vec::new(), hidden }.print_table(out)
    }

    pub(super) async fn watch(self, out: &mut Output) -> Result<(), Failure> {
        let mut versions = self.versions(&mut self.remote.connect().await?, None).await?;
        while let Some(version) = versions.try_next().await? {
            if !version.events.is_empty() {
                version.print_change(out)?;
            }
            if version.events.is_empty() || !version.state.legal_moves.is_empty() {
                version.print_table(out)?;
            }
        }
        Ok(())
    }

    /// Of a game in play, as far as it has got.
    pub(super) async fn replay(self, out: &mut Output) -> Result<(), Failure> {
        let mut client = self.remote.connect().await?;
        let latest = self.state(&mut client, String::new(), None).await?.version;
        let mut versions = self.versions(&mut client, Some(0)).await?.take(latest as usize);
        while let Some(version) = versions.try_next().await? {
            version.print_change(out)?;
        }
        Ok(())
    }
}
