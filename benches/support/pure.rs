//! The engine's pure modules, compiled into a benchmark, so that the library need not export them.

#![allow(unused, reason = "a benchmark uses only part of them")]

#[path = "../../src/cards/mod.rs"]
pub mod cards;
#[path = "../../src/games/mod.rs"]
pub mod games;
#[path = "../../src/seating/mod.rs"]
pub mod seating;
#[path = "../../src/table/mod.rs"]
pub mod table;
