//! `play`: one person at a table of bots.

use std::io::{self, IsTerminal};

use clap::Args;
use tonic::Code;

use super::{
    connection::{Client, Remote},
    games::in_words,
    output::{Failure, Output},
    setup::{Setup, skill},
};
use crate::{
    grpc::wire::text::{self, harmless},
    proto::*,
};

const YOU: &str = "you";
const DOCUMENTED: [&str; 6] = ["golf", "hearts", "hokm", "pasur", "shelem", "spades"];
const BOTS: [&str; 5] = ["basil", "clove", "fennel", "juniper", "sumac"];
/// So that a person can follow the bots' moves.
const BOT_PAUSE_NANOS: i32 = 400_000_000;
const HELP: &str =
    "Type a move, or just its card. Enter alone takes the hint, ? shows every move's chance, and quit leaves.";

#[derive(Args)]
pub struct Play {
    #[command(flatten)]
    setup: Setup,
    /// How many play, you included [default: 4, or as near as the game allows]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=6))]
    players: Option<u8>,
    /// How well the bots play: easy, normal or strong
    #[arg(long, value_name = "SKILL", default_value = "normal", value_parser = skill)]
    bots: Bot,
    /// Give a hint only when ? asks for one
    #[arg(long)]
    no_hints: bool,
    #[command(flatten)]
    pub(super) remote: Remote,
}

struct Session<'a> {
    client: Client,
    game_id: String,
    gives_hints: bool,
    out: &'a mut Output,
}

impl Play {
    pub(super) async fn run(self, out: &mut Output) -> Result<(), Failure> {
        let mut client = self.remote.connect().await?;
        let (game, request) = self.setup.request(&mut client).await?;
        let count = self.players.map_or(game.max_players.min(4).max(game.min_players) as usize, usize::from);
        let bot = |id: &&str| Player { id: (*id).into(), bot: self.bots.into(), ..Default::default() };
        let mut players = Vec::from_iter(BOTS.iter().take(count.saturating_sub(1)).map(bot));
        // The seat after the dealer's acts first.
        players.insert(players.len().min(1), Player { id: YOU.into(), ..Default::default() });
        let bot_delay =
            Some(prost_types::Duration { seconds: 0, nanos: if out.is_terminal { BOT_PAUSE_NANOS } else { 0 } });
        let started = client.start_game(StartGameRequest { players, bot_delay, ..request }).await?;
        let game_id = started.into_inner().state.unwrap_or_default().game_id;

        if DOCUMENTED.contains(&&*game.name) {
            out.line(format!("The rules are in docs/rules/{}.md.", game.name))?;
        }
        let mut session = Session { client, game_id, gives_hints: !self.no_hints, out };
        let outcome = tokio::select! {
            outcome = session.play() => outcome,
            Ok(()) = tokio::signal::ctrl_c() => session.out.line(""),
        };
        // This ends a game that was left, which would otherwise wait for ever in somebody's store.
        let leave = RemovePlayerRequest { game_id: session.game_id, player_id: YOU.into(), ..Default::default() };
        session.client.remove_player(leave).await.ok();
        outcome
    }
}

impl Session<'_> {
    async fn play(&mut self) -> Result<(), Failure> {
        self.out.line(HELP)?;
        let game_id = self.game_id.clone();
        let watch = WatchGameRequest {
            game_id: game_id.clone(),
            player_id: YOU.into(),
            after_version: Some(0),
            ..Default::default()
        };
        let (mut versions, mut own_version) = (self.client.watch_game(watch).await?.into_inner(), 0);
        while let Some(WatchGameResponse { state: Some(state), events }) = versions.message().await? {
            self.out.line(text::story(&events, &state, self.out.style))?;
            match state.phase() {
                // Others may have moved at the same time, and their versions come before that of the person's move.
                _ if state.version < own_version => {}
                Phase::AwaitingDeal => {
                    self.client
                        .deal_first_batch(DealFirstBatchRequest { game_id: game_id.clone(), ..Default::default() })
                        .await?;
                }
                Phase::RoundOver => {
                    self.show(&state)?;
                    if self.ask("Press Enter for the next round: ").await?.is_none() {
                        break;
                    }
                    self.client
                        .start_next_round(StartNextRoundRequest { game_id: game_id.clone(), ..Default::default() })
                        .await?;
                }
                Phase::GameOver => self.show(&state)?,
                _ if state.legal_moves.is_empty() => {}
                _ => {
                    let Some(version) = self.take_turn(&state).await? else { break };
                    own_version = version;
                }
            }
        }
        Ok(())
    }

    fn show(&mut self, state: &GameState) -> Result<(), Failure> {
        self.out.write(format!("\n{}", text::table(state, self.out.style)))
    }

    /// Returns the version that the move made; `None` if the person has left.
    async fn take_turn(&mut self, state: &GameState) -> Result<Option<i32>, Failure> {
        let request =
            SuggestMoveRequest { game_id: self.game_id.clone(), player_id: YOU.into(), version: Some(state.version) };
        let hint = self.client.suggest_move(request).await?.into_inner();
        let style = self.out.style;
        let weighed = |Choice { r#move: play, win_chance }: &Choice| {
            format!(
                "{}, with a {:.0}% chance of winning",
                style.words(&play.clone().unwrap_or_default()),
                100.0 * win_chance
            )
        };
        self.show(state)?;
        if let Some(best) = hint.choices.first().filter(|_| self.gives_hints) {
            self.out.line(format!("Hint: {}", weighed(best)))?;
        }
        while let Some(typed) = self.ask("Your move: ").await? {
            let in_words = in_words(self.game_id.clone(), YOU.into(), typed.clone());
            let request = match &*typed.to_lowercase() {
                "" if self.gives_hints => MakeMoveRequest { r#move: hint.r#move.clone(), ..in_words },
                "?" | "hint" => {
                    hint.choices.iter().try_for_each(|choice| self.out.line(weighed(choice)))?;
                    continue;
                }
                "" | "h" | "help" => {
                    self.out.line(HELP)?;
                    continue;
                }
                _ => in_words,
            };
            match self.client.make_move(request).await {
                Ok(reply) => return Ok(reply.into_inner().state.map(|state| state.version)),
                Err(refusal) if matches!(refusal.code(), Code::FailedPrecondition | Code::InvalidArgument) => {
                    self.out.line(style.cards_in(refusal.message()))?;
                }
                Err(failure) => return Err(failure.into()),
            }
        }
        Ok(None)
    }

    /// `None` at the end of the input, or for `quit`.
    async fn ask(&mut self, prompt: &str) -> Result<Option<String>, Failure> {
        self.out.write(prompt)?;
        let read = tokio::task::spawn_blocking(|| io::stdin().lines().next()).await.ok().flatten();
        let line = read.transpose().map_err(|error| format!("the input cannot be read: {error}"))?;
        // A terminal has shown what was typed.
        if line.is_none() || !(self.out.is_terminal && io::stdin().is_terminal()) {
            self.out.line(harmless(line.as_deref().unwrap_or_default()))?;
        }
        Ok(line.map(|line| line.trim().to_owned()).filter(|line| !["quit", "exit"].contains(&&*line.to_lowercase())))
    }
}
