//! Write your own card game, and serve it with all that the engine gives its own.
//!
//! A game says which piles there are and who sees them, which moves are legal, and what each does. It writes no
//! messages, views, storage or bots. `docs/your-own-game.md` is the tutorial.
//!
//! - [`layout!`] declares its [`Word`]s, [`Pile`]s, [`Tally`]s and [`Setting`]s.
//! - [`Game`] has its rules. They read a [`Board`] or a seat's [`View`], and change the [`Table`].
//! - [`tricks`] has what games of tricks share.
//! - [`check`] plays it against the laws, and [`TestGame`] plays out a position of your choosing.
//! - [`Program`](crate::Program) serves it.

pub(crate) mod check;
mod secrecy;
mod test_game;
pub mod tricks;

pub use check::check;
pub use test_game::TestGame;

#[doc(inline)]
pub use crate::__kit_layout as layout;
pub use crate::{
    cards::{Card, Cards, Rank, Suit},
    games::kit::{
        Board, Each, Game, Habit, Move, Moves, Part, Pile, STOCK, Setting, Table, Tally, Totals, Valued, View, Word,
    },
    seating::Seat,
};
