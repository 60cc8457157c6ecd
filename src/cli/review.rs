//! `review`.

use clap::Args;

use super::{
    connection::Remote,
    output::{Failure, Output},
};
use crate::{
    grpc::wire::text::{self, harmless},
    proto::*,
};

/// A smaller difference in the chance of winning is noise.
const NOTICEABLE: f64 = 0.01;

#[derive(Args)]
pub struct Review {
    /// The game
    id: String,
    /// Whose moves
    player: String,
    /// How many to print, at most
    #[arg(long, value_name = "N", default_value_t = 5)]
    top: usize,
    #[command(flatten)]
    remote: Remote,
}

impl Review {
    pub(super) async fn run(self, out: &mut Output) -> Result<(), Failure> {
        let (mut client, Self { id: game_id, player: player_id, .. }) = (self.remote.connect().await?, &self);
        let now = client.get_state(GetStateRequest { game_id: game_id.clone(), ..Default::default() }).await?;
        let latest = now.into_inner().state.unwrap_or_default().version;
        let replay = WatchGameRequest {
            game_id: game_id.clone(),
            player_id: player_id.clone(),
            after_version: Some(0),
            ..Default::default()
        };
        let mut versions = client.watch_game(replay).await?.into_inner();
        let (mut before, mut weighed, mut costly) = (GameState::default(), 0, Vec::new());
        while before.version < latest
            && let Some(WatchGameResponse { state, events }) = versions.message().await?
        {
            let made = text::move_made(&events).filter(|(mover, _)| mover == player_id && before.legal_moves.len() > 1);
            if let Some((_, made)) = made {
                let request = SuggestMoveRequest {
                    game_id: game_id.clone(),
                    player_id: player_id.clone(),
                    version: Some(before.version),
                };
                let choices = client.suggest_move(request).await?.into_inner().choices;
                weighed += 1;
                costly.extend(cost(&before, &choices, &made, out));
            }
            before = state.unwrap_or_default();
        }
        costly.sort_by(|one, other| other.0.total_cmp(&one.0));
        out.line(format!(
            "{} had {weighed} choices to make, and {} cost 1% or more of the chance of winning.",
            harmless(player_id),
            costly.len()
        ))?;
        costly.into_iter().take(self.top).try_for_each(|(_, line)| out.line(line))
    }
}

/// What `made` cost, with a line that says so, if that is noticeable.
fn cost(state: &GameState, choices: &[Choice], made: &Move, out: &Output) -> Option<(f64, String)> {
    let words = |choice: &Choice| choice.r#move.as_ref().map(|play| out.style.words(play)).unwrap_or_default();
    let (best, made) = (choices.first()?, choices.iter().find(|choice| words(choice) == out.style.words(made))?);
    let [played, better] = [made, best].map(|choice| format!("{} ({:.0}%)", words(choice), 100.0 * choice.win_chance));
    let cost = best.win_chance - made.win_chance;
    (cost >= NOTICEABLE)
        .then(|| (cost, format!("Version {}, round {}: {played}. Better: {better}", state.version, state.round)))
}
