//! Drives the release program over loopback with real games: `cargo bench --bench server -- [NAME...]`.
//!
//! Whatever two things are compared take turns within one run, since a machine's speed drifts.
//! It reads `/proc`, so it needs Linux. `docs/performance.md` has the method and the results.

mod abuse;
mod crowd;
mod feeds;
mod floor;
mod link;
mod load;
mod process;
mod scenarios;
mod script;
mod stores;
#[path = "../../src/server/transport.rs"]
mod transport;
mod watches;

use croupier::proto;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const BY_DEFAULT: [&str; 14] = [
    "calls",
    "watches",
    "kit",
    "memory",
    "watchers",
    "many",
    "long",
    "bots",
    "stores",
    "restart",
    "archive",
    "summaries",
    "results",
    "finding",
];

fn main() {
    let mut names: Vec<String> = std::env::args().skip(1).filter(|arg| arg != "--bench").collect();
    if let [role, canned] = &names[..]
        && role == "--floor"
    {
        return floor::serve(canned);
    }
    if names.is_empty() {
        names = BY_DEFAULT.map(String::from).into();
    }
    // One thread, which leaves the rest of the machine to the server.
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().expect("a runtime");
    runtime.block_on(async {
        for name in names {
            println!("\n## {name}");
            match name.as_str() {
                "calls" => scenarios::calls().await,
                "watches" => watches::watches().await,
                "kit" => watches::kit().await,
                "memory" => scenarios::memory().await,
                "watchers" => watches::memory().await,
                "many" => scenarios::many_games().await,
                "long" => scenarios::long_game().await,
                "bots" => scenarios::beside_bots().await,
                "stores" => stores::stores().await,
                "restart" => stores::restart().await,
                "archive" => stores::archive().await,
                "copy" => stores::copy().await,
                "crowd" => crowd::crowd().await,
                "baseline" => stores::against_baseline().await,
                "summaries" => feeds::summaries().await,
                "results" => feeds::results().await,
                "finding" => feeds::finding().await,
                "neighbours" => abuse::neighbours().await,
                "overload" => abuse::overload().await,
                "soak" => abuse::soak().await,
                _ => panic!("choose from {BY_DEFAULT:?}, copy, crowd, baseline, neighbours, overload and soak"),
            }
        }
    });
}
