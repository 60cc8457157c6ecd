//! The engine, with Crazy Eights beside its own games.

mod crazy_eights;

fn main() -> std::process::ExitCode {
    croupier::Program::new().game::<crazy_eights::CrazyEights>().run()
}
