//! The engines.

use std::sync::Arc;

use parking_lot::Mutex;
use rand::RngExt;

use crate::{
    engine::{Engine, Limits, Retention},
    store::{Inventory, Storage},
    system::clock::Clock,
    testing::{
        Rng,
        scripted_store::{Database, ScriptedStore},
    },
};

pub struct Cluster {
    pub database: Arc<Mutex<Database>>,
    /// Three if the store is shared, and else one.
    engines: Mutex<Vec<(Arc<Engine>, Arc<ScriptedStore>)>>,
    shared: bool,
    clock: Clock,
    limits: Limits,
}

impl Cluster {
    pub fn new(seed: u64, shared: bool, cache_games: usize, keep: Retention) -> Self {
        let limits = Limits { cache_games, keep, ..Limits::NONE };
        let cluster =
            Self { database: Database::new(seed), engines: Mutex::default(), shared, clock: Clock::start(), limits };
        *cluster.engines.lock() = (0..if shared { 3 } else { 1 }).map(|_| cluster.start_engine()).collect();
        cluster
    }

    fn start_engine(&self) -> (Arc<Engine>, Arc<ScriptedStore>) {
        let store = Arc::new(ScriptedStore::new(&self.database));
        let (storage, inventory) = match self.shared {
            true => (Storage::Shared(store.clone()), Inventory::default()),
            false => (Storage::Exclusive(store.clone()), self.database.lock().inventory()),
        };
        (Engine::start(storage, inventory, self.clock.clone(), self.limits), store)
    }

    pub fn engine(&self, nth: usize) -> Arc<Engine> {
        let engines = self.engines.lock();
        engines[nth % engines.len()].0.clone()
    }

    pub fn any_engine(&self, rng: &mut Rng) -> Arc<Engine> {
        self.engine(rng.random_range(0..3))
    }

    /// Kills an engine in the middle of whatever it is doing, and starts another in its place.
    pub fn restart(&self, nth: usize) {
        let mut engines = self.engines.lock();
        let nth = nth % engines.len();
        let (engine, store) = engines[nth].clone();
        store.cut();
        engine.halt();
        tokio::spawn(async move { engine.shut_down().await });
        engines[nth] = self.start_engine();
    }

    /// The latest version that the store has taken.
    pub fn stored_version(&self, id: &str) -> u32 {
        let database = self.database.lock();
        database.games.get(id).or(database.deleted.get(id)).map_or(0, |game| game.appends.len() as u32)
    }
}
