//! Keeping an author's mistake inside the one change that met it.

use std::{
    fmt,
    panic::{AssertUnwindSafe, catch_unwind, resume_unwind},
    sync::atomic::{AtomicU32, Ordering::Relaxed},
};

/// How often one call of an author's code may look at the table or change it.
const MOST_USES: u32 = 100_000;

/// What went wrong in a game's code. It is for the log and never for a player, since a panic's message can hold a card.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault(pub String);

/// Abandons the author's code that is running. It unwinds to [`contain`], so that authors need not pass errors on.
#[cold]
pub(super) fn fault(cause: impl Into<String>) -> ! {
    resume_unwind(Box::new(Fault(cause.into())))
}

/// Runs an author's code, which must be working on a copy.
pub fn contain<T>(code: impl FnOnce() -> T) -> Result<T, Fault> {
    catch_unwind(AssertUnwindSafe(code)).map_err(|payload| {
        let message = payload.downcast_ref::<&str>().copied().or(payload.downcast_ref::<String>().map(String::as_str));
        let panicked = || Fault(format!("it panicked: {}", message.unwrap_or("with no message")));
        payload.downcast_ref().cloned().unwrap_or_else(panicked)
    })
}

/// Counts the uses of a board in one call, to stop a loop that would never end. It is no part of the board's state.
///
/// It is atomic only so that a board can be shared between threads.
#[derive(Default)]
pub(super) struct Uses(AtomicU32);

impl Uses {
    #[inline]
    pub fn reset(&self) {
        self.0.store(0, Relaxed);
    }

    #[inline]
    pub fn count(&self) {
        let uses = self.0.load(Relaxed);
        if uses >= MOST_USES {
            fault(format!("it never ends: it has used the table {MOST_USES} times in one call"));
        }
        self.0.store(uses + 1, Relaxed);
    }
}

impl Clone for Uses {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl PartialEq for Uses {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl fmt::Debug for Uses {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Uses")
    }
}
