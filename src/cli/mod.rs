//! The subcommands that talk to an engine. They are clients of its API, and nothing more.

mod output;

mod connection;

mod setup;

mod games;
mod looking;

mod play;
mod review;

use std::path::PathBuf;

use clap::Subcommand;
pub use connection::Remote;
pub use output::Failure;

use self::{looking::Seen, output::Output};

#[derive(Subcommand)]
pub enum Command {
    /// Play a game against bots. With no --address, it runs an engine of its own
    Play(play::Play),
    /// Start a game, and print its id. The engine deals each round by itself
    Start(games::Start),
    /// Print a game's table
    Show {
        #[command(flatten)]
        seen: Seen,
        /// An earlier version
        #[arg(long, value_name = "VERSION")]
        at: Option<i32>,
    },
    /// Print a game's table, and then each change as it comes
    Watch(Seen),
    /// Print a whole game, a line a move
    Replay(Seen),
    /// Make a move in words, such as: play AH
    Move {
        /// The game
        id: String,
        /// Who moves
        player: String,
        /// The move
        #[arg(required = true, value_name = "WORD", allow_negative_numbers = true)]
        words: Vec<String>,
        #[command(flatten)]
        remote: Remote,
    },
    /// Print a player's costliest moves, each with the better one
    Review(review::Review),
    /// List the games
    List(games::List),
    /// Write a game, with every hidden card, to standard output
    Export {
        /// The game
        id: String,
        #[command(flatten)]
        remote: Remote,
    },
    /// Put an exported game in the engine, and print its id
    Import {
        /// What export wrote, or - for standard input
        file: PathBuf,
        /// Another id, for a copy
        #[arg(long)]
        id: Option<String>,
        /// The version to cut it back to
        #[arg(long, value_name = "VERSION")]
        at: Option<i32>,
        #[command(flatten)]
        remote: Remote,
    },
}

impl Command {
    /// Its settings, if it is to be given an engine of its own.
    pub fn wants_engine(&mut self) -> Option<&mut Remote> {
        match self {
            Self::Play(play) if play.remote.is_unset() => Some(&mut play.remote),
            _ => None,
        }
    }

    pub async fn run(self) -> Result<(), Failure> {
        let out = &mut Output::new();
        match self {
            Self::Play(play) => play.run(out).await,
            Self::Start(start) => start.run(out).await,
            Self::Show { seen, at } => seen.show(at, out).await,
            Self::Watch(seen) => seen.watch(out).await,
            Self::Replay(seen) => seen.replay(out).await,
            Self::Move { id, player, words, remote } => {
                games::make_move(remote.connect().await?, id, player, words.join(" "), out).await
            }
            Self::Review(review) => review.run(out).await,
            Self::List(list) => list.run(out).await,
            Self::Export { id, remote } => games::export(remote.connect().await?, id, out).await,
            Self::Import { file, id, at, remote } => games::import(remote.connect().await?, &file, id, at, out).await,
        }
    }
}
