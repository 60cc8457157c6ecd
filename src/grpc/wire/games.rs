//! Hands each message to its game's own file. A new game adds its name to the list at the end.

use super::{Viewpoint, encoded::encode, status::Invalid};
use crate::{
    games::{Game, GameEvent, Move, Options, View},
    proto::{self, game_state, r#move, start_game_request::Rules},
};

macro_rules! wire {
    ($($game:ident in $file:ident at $field:literal),+) => {
        pub fn parse_rules(request: &proto::StartGameRequest) -> Result<Options, Invalid> {
            match request.rules {
                $(Some(Rules::$game(rules)) => super::$file::parse_rules(rules, request).map(Options::$game),)+
                None => Err(Invalid::field("rules", format!("are required; set one of {}", Game::NAMES.join(", ")))),
            }
        }

        #[cfg(any(test, fuzzing))]
        pub fn render_rules(options: &Options) -> Rules {
            match options { $(Options::$game(options) => Rules::$game(super::$file::render_rules(options))),+ }
        }

        pub fn parse_move(play: Option<&proto::Move>) -> Result<Move, Invalid> {
            match play.and_then(|play| play.game.as_ref()) {
                $(Some(r#move::Game::$game(play)) => super::$file::parse_move(play).map(Move::$game),)+
                None => Err(Invalid::field("move", "is required; send one of legal_moves")),
            }
        }

        pub fn render_move(play: Move) -> proto::Move {
            let game = match play { $(Move::$game(play) => r#move::Game::$game(super::$file::render_move(play))),+ };
            proto::Move { game: Some(game) }
        }

        pub fn render_state(at: Viewpoint<'_>, view: &View) -> game_state::Game {
            match view { $(View::$game(view) => game_state::Game::$game(super::$file::render_state(at, view))),+ }
        }

        /// The number of the field that holds `state`, and its bytes.
        pub fn encode_state(state: game_state::Game) -> (u32, Vec<u8>) {
            match state { $(game_state::Game::$game(state) => ($field, encode(&state))),+ }
        }

        /// The fields of the game's state that a spectator's lacks.
        pub fn encode_own_cards(view: &View) -> Vec<u8> {
            match view { $(View::$game(view) => encode(&super::$file::own_cards(view))),+ }
        }

        /// Whether some viewer is shown more of `event` than a spectator is.
        pub fn is_private(event: &GameEvent) -> bool {
            match event { $(GameEvent::$game(event) => super::$file::is_private(event)),+ }
        }

        pub fn render_event(at: Viewpoint<'_>, event: &GameEvent) -> proto::event::Kind {
            match event { $(GameEvent::$game(event) => super::$file::render_event(at, event)),+ }
        }
    };
}

// Each number is that of the game's field in `GameState`.
wire!(Golf in golf at 30, Hokm in hokm at 31, Pasur in pasur at 32);
