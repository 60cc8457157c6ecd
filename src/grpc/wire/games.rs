//! Hands each message to its game's own file. A new game adds its name to the list at the end.

use super::{Viewpoint, status::Invalid, writer::Writer};
use crate::{
    games::{Game, GameEvent, Move, Options, View},
    proto::{self, r#move, start_game_request::Rules},
};

macro_rules! wire {
    ($($game:ident in $file:ident),+) => {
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

        /// The field of `GameState` that holds the game's own state.
        pub fn state_field(view: &View) -> u32 {
            match view { $(View::$game(_) => super::$file::STATE),+ }
        }

        /// The fields of that state which are the same for every viewer.
        pub fn write_public(at: Viewpoint<'_>, view: &View, out: &mut Writer) {
            match view { $(View::$game(view) => super::$file::write_public(at, view, out)),+ }
        }

        /// The rest.
        pub fn write_private(view: &View, out: &mut Writer) {
            match view { $(View::$game(view) => super::$file::write_private(view, out)),+ }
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

wire!(Golf in golf, Hokm in hokm, Pasur in pasur);
