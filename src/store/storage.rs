//! What `--store` chose.

use std::{
    fmt,
    path::{Path, PathBuf},
    sync::Arc,
};

use super::{
    Environment, Inventory, MemoryResults, ResultLog, SharedStore, Store, StoreHealth, Unavailable, folder, postgres,
    pulse::Pulse,
};
use crate::{system::clock::Clock, table::Time};

/// What `--store` calls the memory store.
pub const MEMORY: &str = "memory";

pub enum Storage {
    /// No store: the engine's cache holds every game, and they end with the process.
    Memory { health: Arc<StoreHealth>, pulse: Option<Arc<Pulse>>, secret: [u8; 32], results: MemoryResults },
    /// A store that this process has to itself, so that a cached game is never stale. A write to it that
    /// has failed must not turn up later, unless after a restart.
    Exclusive(Arc<dyn Store>),
    /// A store that other replicas write to, so that a cached game may be.
    Shared(Arc<dyn SharedStore>),
}

/// Such as `host=db`, `app@db/games`, `db:5432/games`, or a `$(DATABASE_URL)` that nothing has expanded. A path that
/// begins at the root or with a dot is always a path.
fn looks_like_a_connection_string(name: &str) -> bool {
    let is_plainly_a_path = name.starts_with('.') || Path::new(name).is_absolute();
    !is_plainly_a_path
        && (name.contains(['=', '@', '$']) || name.split('/').next().is_some_and(|host| host.contains(':')))
}

impl Storage {
    /// It does not watch for freezes, since a test's paused clock would look like one.
    #[cfg(any(test, fuzzing))]
    pub fn memory(max_memory: u64) -> Self {
        Self::memory_with(StoreHealth::working().into(), None, max_memory)
    }

    fn memory_with(health: Arc<StoreHealth>, pulse: Option<Arc<Pulse>>, max_memory: u64) -> Self {
        Self::Memory { health, pulse, secret: rand::random(), results: MemoryResults::new(max_memory) }
    }

    /// Opens the store that `--store` names.
    pub async fn open(
        name: &str,
        environment: Environment<'_>,
        clock: Clock,
        max_memory: u64,
    ) -> Result<(Self, Inventory), String> {
        if name == MEMORY {
            let health = Arc::new(StoreHealth::working());
            let pulse =
                Pulse::start(health.clone(), clock).map_err(|error| format!("a thread cannot be started: {error}"))?;
            Ok((Self::memory_with(health, Some(pulse), max_memory), Inventory::default()))
        } else if name.starts_with("postgres://") || name.starts_with("postgresql://") {
            let store = postgres::Postgres::open(name, environment, clock)
                .await
                .map_err(|problem| format!("PostgreSQL {problem}"))?;
            Ok((Self::Shared(Arc::new(store)), Inventory::default()))
        } else if looks_like_a_connection_string(name) {
            // It is not quoted, since it may hold a password.
            Err("it looks like a connection string; give memory, a URL that begins postgres://, or a folder's path, such as ./games".into())
        } else {
            let path = PathBuf::from(name);
            let opened = tokio::task::spawn_blocking(move || folder::Folder::open(&path, clock, max_memory)).await;
            let (store, inventory) = opened
                .map_err(|error| error.to_string())?
                .map_err(|problem| format!("the folder {name:?} {problem}"))?;
            Ok((Self::Exclusive(Arc::new(store)), inventory))
        }
    }

    pub fn store(&self) -> Option<&dyn Store> {
        match self {
            Self::Memory { .. } => None,
            Self::Exclusive(store) => Some(&**store),
            Self::Shared(store) => Some(&**store),
        }
    }

    pub fn shared(&self) -> Option<&Arc<dyn SharedStore>> {
        if let Self::Shared(store) = self { Some(store) } else { None }
    }

    pub fn results(&self) -> &dyn ResultLog {
        match self {
            Self::Memory { results, .. } => results,
            Self::Exclusive(store) => &**store,
            Self::Shared(store) => &**store,
        }
    }

    pub fn health(&self) -> &StoreHealth {
        match self {
            Self::Memory { health, .. } => health,
            Self::Exclusive(store) => store.health(),
            Self::Shared(store) => store.health(),
        }
    }

    /// Whether every outage up to `now` is known. Until it is, no clock may run out and no game expire.
    pub fn check_outages_are_known(&self, now: Time) -> Result<(), Unavailable> {
        if let Self::Memory { pulse: Some(pulse), .. } = self {
            pulse.check();
        }
        self.health().check_lease(now)
    }

    pub fn secret(&self) -> &[u8] {
        match self {
            Self::Memory { secret, .. } => secret,
            Self::Exclusive(store) => store.secret(),
            Self::Shared(store) => store.secret(),
        }
    }
}

impl fmt::Display for Storage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.store() {
            Some(store) => store.fmt(f),
            None => f.write_str("games are kept in memory, and end with the process"),
        }
    }
}
