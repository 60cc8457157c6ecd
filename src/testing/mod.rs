//! What tests the whole engine from inside. None of it is in the program.

pub mod fuzzing;
#[cfg(test)]
mod laws;
