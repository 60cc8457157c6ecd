//! `start`, `move`, `list`, `export` and `import`.

use std::{io::Read, path::Path};

use clap::Args;

use super::{
    connection::{Client, Remote},
    output::{Failure, Output},
    setup::{Setup, skill},
};
use crate::{
    format::LARGEST_EXPORT,
    grpc::wire::text::{self, harmless, spoken},
    proto::*,
};

#[derive(Args)]
pub struct Start {
    #[command(flatten)]
    setup: Setup,
    /// Their ids in order of play, the dealer first. For a bot, add =easy, =normal or =strong
    #[arg(required = true, value_name = "PLAYER")]
    players: Vec<String>,
    /// The game's id [default: a random one]
    #[arg(long)]
    id: Option<String>,
    #[command(flatten)]
    remote: Remote,
}

impl Start {
    pub(super) async fn run(self, out: &mut Output) -> Result<(), Failure> {
        let player = |text: &String| {
            let (id, bot) = text
                .rsplit_once('=')
                .and_then(|(id, name)| Some((id, skill(name).ok()?)))
                .unwrap_or((text, Bot::Unspecified));
            Player { id: id.into(), bot: bot.into(), ..Default::default() }
        };
        let mut client = self.remote.connect().await?;
        let request = StartGameRequest {
            game_id: self.id.unwrap_or_default(),
            players: self.players.iter().map(player).collect(),
            auto_advance: Some(Default::default()),
            ..self.setup.request(&mut client).await?.1
        };
        let GameState { game_id, .. } = client.start_game(request).await?.into_inner().state.unwrap_or_default();
        // Whatever comes next must find the cards dealt.
        let mut versions =
            client.watch_game(WatchGameRequest { game_id: game_id.clone(), ..Default::default() }).await?.into_inner();
        while versions
            .message()
            .await?
            .and_then(|version| version.state)
            .is_some_and(|state| state.phase() == Phase::AwaitingDeal)
        {}
        out.line(harmless(&game_id))
    }
}

pub fn in_words(game_id: String, player_id: String, words: String) -> MakeMoveRequest {
    MakeMoveRequest {
        game_id,
        player_id,
        r#move: Some(Move { game: Some(r#move::Game::Text(words)) }),
        ..Default::default()
    }
}

pub async fn make_move(
    mut client: Client,
    id: String,
    player: String,
    words: String,
    out: &mut Output,
) -> Result<(), Failure> {
    let MakeMoveResponse { state, events } = client.make_move(in_words(id, player, words)).await?.into_inner();
    let state = state.unwrap_or_default();
    out.line(text::story(&events, &state, out.style))?;
    out.write(text::table(&state, out.style))
}

#[derive(Args)]
pub struct List {
    /// Only games in which this player is seated
    #[arg(long)]
    player: Option<String>,
    /// Only games with this label
    #[arg(long = "label", value_name = "KEY=VALUE")]
    labels: Vec<String>,
    /// Only games that are over, or only those that are not
    #[arg(long, value_name = "true|false", num_args = 0..=1, default_missing_value = "true")]
    finished: Option<bool>,
    #[command(flatten)]
    remote: Remote,
}

impl List {
    pub(super) async fn run(self, out: &mut Output) -> Result<(), Failure> {
        let label = |text: &String| {
            text.split_once('=').map_or((text.clone(), String::new()), |(key, value)| (key.into(), value.into()))
        };
        let (labels, player_id) = (self.labels.iter().map(label).collect(), self.player.unwrap_or_default());
        let mut request =
            ListGamesRequest { player_id, labels, finished: self.finished, page_size: 1_000, ..Default::default() };
        let mut client = self.remote.connect().await?;
        loop {
            let page = client.list_games(request.clone()).await?.into_inner();
            for game in &page.games {
                let players = Vec::from_iter(game.players.iter().map(|player| &player.id[..])).join(" ");
                let phase = spoken(game.phase().as_str_name(), "PHASE_");
                let columns = [&game.game_id, &game.game, &format!("round {}", game.round), &phase, &players];
                out.line(columns.map(|column| harmless(column)).join("\t"))?;
            }
            if page.next_page_token.is_empty() {
                return Ok(());
            }
            request.page_token = page.next_page_token;
        }
    }
}

pub async fn export(mut client: Client, game_id: String, out: &mut Output) -> Result<(), Failure> {
    if out.is_terminal {
        return Err("an export is not text; send it to a file, with > FILE".to_owned().into());
    }
    out.write(client.export_game(ExportGameRequest { game_id }).await?.into_inner().game)
}

pub async fn import(
    mut client: Client,
    file: &Path,
    id: Option<String>,
    version: Option<i32>,
    out: &mut Output,
) -> Result<(), Failure> {
    let read = |source: &mut dyn Read| {
        let mut bytes = Vec::new();
        source.take(LARGEST_EXPORT as u64 + 1).read_to_end(&mut bytes).map(|_| bytes)
    };
    let game = if file == "-" {
        read(&mut std::io::stdin())
    } else {
        std::fs::File::open(file).and_then(|mut file| read(&mut file))
    };
    let game = game.map_err(|error| format!("{file:?} cannot be read: {error}"))?;
    if game.len() > LARGEST_EXPORT {
        return Err(format!("{file:?} is longer than an export can be; the most is {LARGEST_EXPORT} bytes").into());
    }
    let request = ImportGameRequest { game, game_id: id.unwrap_or_default(), version, ..Default::default() };
    out.line(harmless(&client.import_game(request).await?.into_inner().state.unwrap_or_default().game_id))
}
