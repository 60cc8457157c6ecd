//! Hands each message to its game's own file. A game with messages of its own adds its name to the list at the end.

use tonic::Status;

use super::{
    Viewpoint,
    encoded::encode,
    kit::{self, EncodedPiles},
    status::Invalid,
};
use crate::{
    games::{Game, GameEvent, Move, Options, View, kit::Registry},
    proto::{self, event::Kind, game_state, r#move, start_game_request::Rules},
    table::Table,
};

/// The number of `GameState.kit`.
const KIT: u32 = 33;

/// A game's part of a spectator's state, encoded once for all of a table's viewers.
#[derive(Default)]
pub struct SharedState {
    /// The number of its field in `GameState`.
    pub field: u32,
    /// What every viewer gets.
    pub bytes: Vec<u8>,
    /// A kit game's piles are left out of those, since a viewer's own must take their places in the list.
    piles: EncodedPiles,
}

impl SharedState {
    /// What a spectator gets after the shared bytes.
    pub fn spectators_part(&self) -> &[u8] {
        self.piles.for_spectator()
    }
}

macro_rules! wire {
    ($($game:ident in $file:ident at $field:literal),+) => {
        pub fn parse_rules(request: &proto::StartGameRequest, games: &Registry) -> Result<Options, Status> {
            Ok(match &request.rules {
                $(Some(Rules::$game(rules)) => Options::$game(super::$file::parse_rules(*rules, request)?),)+
                Some(Rules::Kit(rules)) => Options::Kit(kit::parse_rules(rules, request.players.len(), games)?),
                None => Err(Invalid::field("rules", format!("are required; set one of {} or kit", Game::TYPED.join(", "))))?,
            })
        }

        #[cfg(any(test, fuzzing))]
        pub fn render_rules(options: &Options) -> Rules {
            match options {
                $(Options::$game(options) => Rules::$game(super::$file::render_rules(options)),)+
                Options::Kit(plan) => Rules::Kit(kit::render_rules(plan)),
            }
        }

        pub fn parse_move(play: Option<&proto::Move>) -> Result<Move, Invalid> {
            match play.and_then(|play| play.game.as_ref()) {
                $(Some(r#move::Game::$game(play)) => super::$file::parse_move(play).map(Move::$game),)+
                Some(r#move::Game::Kit(play)) => kit::parse_move(play).map(Move::Kit),
                Some(r#move::Game::Text(_)) | None => Err(Invalid::field("move", "is required; send one of legal_moves")),
            }
        }

        pub fn render_move(play: Move) -> proto::Move {
            let game = match play {
                $(Move::$game(play) => r#move::Game::$game(super::$file::render_move(play)),)+
                Move::Kit(play) => r#move::Game::Kit(kit::render_move(play)),
            };
            proto::Move { game: Some(game) }
        }

        pub fn render_state(at: Viewpoint<'_>, view: &View) -> game_state::Game {
            match view {
                $(View::$game(view) => game_state::Game::$game(super::$file::render_state(at, view)),)+
                View::Kit(sight) => game_state::Game::Kit(kit::render_state(at, sight)),
            }
        }

        impl SharedState {
            pub fn new(spectators: game_state::Game) -> Self {
                match spectators {
                    $(game_state::Game::$game(state) => Self { field: $field, bytes: encode(&state), ..Self::default() },)+
                    game_state::Game::Kit(mut state) => {
                        let piles = EncodedPiles::new(std::mem::take(&mut state.piles));
                        Self { field: KIT, bytes: encode(&state), piles }
                    }
                }
            }

            /// What a player gets after the shared bytes.
            pub fn players_part(&self, at: Viewpoint<'_>, view: &View) -> Vec<u8> {
                match view {
                    $(View::$game(view) => encode(&super::$file::own_cards(view)),)+
                    View::Kit(sight) => self.piles.for_viewer(at, sight),
                }
            }
        }

        /// Whether some viewer may be shown more of `event` than a spectator is.
        pub fn is_private(table: &Table, event: &GameEvent) -> bool {
            match (event, &table.setup().options) {
                $((GameEvent::$game(event), _) => super::$file::is_private(event),)+
                (GameEvent::Kit(event), Options::Kit(plan)) => event.is_private(plan),
                (GameEvent::Kit(_), _) => false,
            }
        }

        /// Passes `add` each event that clients get for `event`.
        pub fn render_events(at: Viewpoint<'_>, event: &GameEvent, mut add: impl FnMut(Kind)) {
            match (event, &at.table.setup().options) {
                $((GameEvent::$game(event), _) => add(super::$file::render_event(at, event)),)+
                (GameEvent::Kit(event), Options::Kit(plan)) => kit::render_events(at, plan, event).for_each(add),
                (GameEvent::Kit(_), _) => {}
            }
        }
    };
}

// Each number is that of the game's field in `GameState`.
wire!(Golf in golf at 30, Hokm in hokm at 31, Pasur in pasur at 32);
