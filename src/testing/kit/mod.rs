//! The kit itself. Its three games are tested from outside the crate, in `tests/api/kit/`.

#[path = "../../../examples/own-game/src/crazy_eights.rs"]
mod crazy_eights;
mod guesses;
mod mistakes;
#[path = "../../../tests/api/kit/toys.rs"]
mod toys;
