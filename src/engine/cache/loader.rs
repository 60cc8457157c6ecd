//! Reading a game: from the cache where that is known to be current, and else through it from the store.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use super::{
    Cache, GameLock,
    game::{CachedGame, Content, State},
};
use crate::{
    engine::{Error, error::contain},
    format::{self, Block, Head, Unreadable, Versions},
    games::kit::Registry,
    store::{Storage, Tail},
    system::clock::Clock,
    table::Ledger,
};

/// Up to this many bytes take less time to decode than to hand to another thread.
const DECODED_IN_PLACE: usize = 2_048;
/// A damaged game may have been repaired in a shared store, and is read again this often at most.
const REREAD_DAMAGED: Duration = Duration::from_secs(60);

pub struct Loader {
    pub cache: Arc<Cache>,
    pub storage: Storage,
    pub clock: Clock,
    pub games: Arc<Registry>,
}

impl Loader {
    /// Whether a game that holds `content` has every acknowledged change, without asking the store.
    pub fn is_current(&self, content: &Content) -> bool {
        match self.storage {
            Storage::Memory { .. } => true,
            Storage::Exclusive(_) => content.is_loaded(),
            Storage::Shared(_) => false,
        }
    }

    /// A cached game, with its clock made good after any outage.
    pub fn ledger<'a>(&self, game: &CachedGame, state: &'a mut State) -> Result<&'a Ledger, Error> {
        state.used = true;
        let ledger = state.content.ledger(&game.id)?;
        ledger.allow_for(&self.storage.health().downtime(), || self.clock.now());
        Ok(ledger)
    }

    /// Calls `look` on a game that has every change acknowledged so far, by any replica.
    pub async fn read<T>(
        &self,
        id: &str,
        look: impl FnOnce(&Arc<CachedGame>, &mut State) -> Result<T, Error>,
    ) -> Result<T, Error> {
        if let Some(game) = self.cache.get(id) {
            let mut state = game.state.lock();
            if self.is_current(&state.content) {
                return look(&game, &mut state);
            }
        } else if self.storage.store().is_none() {
            return Err(Error::GameNotFound(id.into()));
        }
        let arrived = Instant::now();
        let lock = self.cache.lock(id).await;
        // A crowd of readers shares one look at the store, so that moves do not queue behind one each.
        if lock.state.lock().checked.is_none_or(|checked| checked <= arrived) {
            self.make_current(&lock).await?;
        }
        look(&lock, &mut lock.state.lock())
    }

    pub async fn make_current(&self, lock: &GameLock) -> Result<(), Error> {
        if !self.is_current(&lock.state.lock().content) {
            // Boxed, since it is large and most calls never need it.
            Box::pin(self.catch_up(lock)).await?;
        }
        Ok(())
    }

    /// Asks the store, whatever is cached. Returns whether the cache was behind.
    pub async fn catch_up(&self, lock: &GameLock) -> Result<bool, Error> {
        let Some(store) = self.storage.store() else { return Ok(false) };
        let position = || {
            let state = lock.state.lock();
            state.content.head().map(|head| (state.serial, head))
        };
        let (asked, before) = (Instant::now(), position());
        let tail = match self.storage.shared().zip(before) {
            Some((shared, (serial, head))) => match shared.load_after(&lock.id, serial, head.version).await? {
                Some(tail) if tail.serial == serial => match self.extend(lock, head, tail).await? {
                    true => None,
                    false => Some(store.load(&lock.id).await?),
                },
                other_game => Some(other_game),
            },
            None => Some(store.load(&lock.id).await?),
        };
        if let Some(whole) = tail {
            self.replace(lock, whole).await?;
        }
        lock.state.lock().checked = Some(asked);
        Ok(position() != before)
    }

    /// Adds what follows `head` to a cached game. Returns whether that was enough. If the two do not
    /// join, the cache may be what is wrong: a failover can lose writes that it holds.
    async fn extend(&self, lock: &GameLock, head: Head, tail: Tail) -> Result<bool, Error> {
        match &mut lock.state.lock().content {
            Content::Unreadable { why: Unreadable::NeedsNewerRelease { .. }, head, .. }
                if head.version <= tail.head.version =>
            {
                *head = tail.head;
                return Ok(true);
            }
            Content::Unreadable { found, .. } => return Ok(head == tail.head && found.elapsed() < REREAD_DAMAGED),
            _ if head == tail.head => return Ok(true),
            _ => {}
        }
        let (id, end) = (lock.id.clone(), tail.head);
        let versions = decode(tail.blocks, move |blocks| Versions::between(&id, head, blocks, end)).await?;
        let mut state = lock.state.lock();
        match versions {
            Ok(versions) => {
                self.cache.grow(&mut state, |ledger| versions.append_to(ledger));
                (state.standby, state.failures) = (true, 0);
                lock.changed.notify_waiters();
            }
            Err(why @ Unreadable::NeedsNewerRelease { .. }) => self.set_unreadable(lock, &mut state, why, end),
            Err(Unreadable::Damaged { .. }) => return Ok(false),
        }
        Ok(true)
    }

    /// Puts a whole game, or its absence, in place of whatever is cached.
    async fn replace(&self, lock: &GameLock, whole: Option<Tail>) -> Result<(), Error> {
        let Some(Tail { serial, head, blocks }) = whole else {
            self.cache.set(lock, &mut lock.state.lock(), Content::Empty);
            return Ok(());
        };
        let (id, games) = (lock.id.clone(), self.games.clone());
        let ledger = decode(blocks, move |blocks| format::restore_to_play(&id, blocks, Some(head), &games)).await?;
        let mut state = lock.state.lock();
        if state.serial == serial && ledger.is_ok() {
            state.rewinds = state.rewinds.wrapping_add(1);
        }
        (state.serial, state.standby) = (serial, self.storage.shared().is_some());
        match ledger {
            Ok(ledger) => self.cache.set(lock, &mut state, Content::Game(ledger.into())),
            Err(why) => self.set_unreadable(lock, &mut state, why, head),
        }
        Ok(())
    }

    fn set_unreadable(&self, game: &CachedGame, state: &mut State, why: Unreadable, head: Head) {
        match why {
            _ if matches!(&state.content, Content::Unreadable { why: known, .. } if *known == why) => {}
            Unreadable::Damaged { .. } => {
                tracing::error!(game = ?game.id, damage = %why, "a stored game is damaged, and cannot be played");
            }
            Unreadable::NeedsNewerRelease { .. } => {
                tracing::warn!(game = ?game.id, cause = %why, "a stored game is left to a newer release");
            }
        }
        self.cache.set(game, state, Content::Unreadable { why, head, found: Instant::now() });
    }
}

/// Runs `read` off the runtime's threads, unless there is next to nothing to read.
async fn decode<T: Send + 'static>(
    blocks: Vec<Block>,
    read: impl FnOnce(&[Block]) -> T + Send + 'static,
) -> Result<T, Error> {
    if blocks.iter().map(|block| block.bytes.len()).sum::<usize>() <= DECODED_IN_PLACE {
        return contain(|| read(&blocks));
    }
    Ok(tokio::task::spawn_blocking(move || read(&blocks)).await?)
}
