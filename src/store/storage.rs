//! What `--store` chose.

use std::{fmt, path::Path, sync::Arc};

use super::{
    Environment, Inventory, MemoryResults, ResultLog, SharedStore, Store, StoreHealth, Unavailable,
    copy::{Outcome, Source, Target, Totals},
    folder, postgres,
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

/// What a store's name stands for. Its `Display` never holds a password.
#[derive(Clone, Copy)]
enum Location<'a> {
    Memory,
    Folder(&'a Path),
    Postgres(&'a str),
}

impl<'a> Location<'a> {
    fn of(name: &'a str) -> Result<Self, &'static str> {
        if name == MEMORY {
            Ok(Self::Memory)
        } else if name.starts_with("postgres://") || name.starts_with("postgresql://") {
            Ok(Self::Postgres(name))
        } else if looks_like_a_connection_string(name) {
            // It is not quoted, since it may hold a password.
            Err(
                "it looks like a connection string; give memory, a URL that begins postgres://, or a folder's path, such as ./games",
            )
        } else {
            Ok(Self::Folder(Path::new(name)))
        }
    }
}

impl Location<'_> {
    fn is_within(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Postgres(url), Self::Postgres(other)) => url == other,
            (Self::Folder(path), Self::Folder(other)) if let Ok(other) = other.canonicalize() => {
                let existing = Path::new(".").join(path).ancestors().find_map(|folder| folder.canonicalize().ok());
                existing.is_some_and(|folder| folder.starts_with(other))
            }
            _ => false,
        }
    }
}

impl fmt::Display for Location<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Memory => f.write_str("the memory store"),
            Self::Folder(path) => write!(f, "the folder {path:?}"),
            Self::Postgres(_) => f.write_str("PostgreSQL"),
        }
    }
}

/// Copies a stopped store into an empty one. It blocks its thread for much of the time.
pub async fn copy(from: &str, to: &str, environment: Environment<'_>) -> Result<Totals, String> {
    const NOT_DURABLE: &str = "ends with its process; give a folder's path or a postgres:// URL";
    let from = Location::of(from).map_err(|problem| format!("FROM: {problem}"))?;
    let to = Location::of(to).map_err(|problem| format!("TO: {problem}"))?;
    if to.is_within(&from) {
        return Err("TO is FROM, or lies inside it; copy to another place".into());
    }
    let source: Outcome<Box<dyn Source>> = match from {
        Location::Memory => Err(NOT_DURABLE.into()),
        Location::Folder(path) => folder::Reader::open(path).map(|reader| Box::new(reader) as _),
        Location::Postgres(url) => postgres::Reader::open(url, environment).await.map(|reader| Box::new(reader) as _),
    };
    let source = source.map_err(|problem| format!("FROM: {from} {problem}"))?;
    let target: Outcome<Box<dyn Target>> = match to {
        Location::Memory => Err(NOT_DURABLE.into()),
        Location::Folder(path) => folder::Writer::open(path).map(|writer| Box::new(writer) as _),
        Location::Postgres(url) => postgres::Writer::open(url, environment).await.map(|writer| Box::new(writer) as _),
    };
    super::copy::run(&*source, target.map_err(|problem| format!("TO: {to} {problem}"))?).await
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
        match Location::of(name)? {
            Location::Memory => {
                let health = Arc::new(StoreHealth::working());
                let pulse = Pulse::start(health.clone(), clock)
                    .map_err(|error| format!("a thread cannot be started: {error}"))?;
                Ok((Self::memory_with(health, Some(pulse), max_memory), Inventory::default()))
            }
            location @ Location::Postgres(url) => {
                let store = postgres::Postgres::open(url, environment, clock).await;
                Ok((
                    Self::Shared(Arc::new(store.map_err(|problem| format!("{location} {problem}"))?)),
                    Inventory::default(),
                ))
            }
            location @ Location::Folder(path) => {
                let path = path.to_owned();
                let opened = tokio::task::spawn_blocking(move || folder::Folder::open(&path, clock, max_memory)).await;
                let (store, inventory) =
                    opened.map_err(|error| error.to_string())?.map_err(|problem| format!("{location} {problem}"))?;
                Ok((Self::Exclusive(Arc::new(store)), inventory))
            }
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
