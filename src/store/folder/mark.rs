//! A note, outside SQLite, of how far the log has got, and of when the process was last alive.
//!
//! SQLite takes a damaged frame of its WAL for the end of it, and quietly drops every commit from there on.
//! The mark is how that is noticed. It is written after each commit and never synced, so it is exact after
//! a kill, and after a power cut it may be behind but never ahead. A clean shutdown removes it.

use std::{
    fs::{self, File},
    io::{self, Read, Seek, Write},
    path::{Path, PathBuf},
};

use super::log::Log;
use crate::table::Time;

pub struct Mark {
    file: File,
    path: PathBuf,
    /// The end of the log and the time, as the last process left them.
    found: Option<(i64, Time)>,
}

impl Mark {
    pub const NAME: &str = "games.db-mark";

    /// Unless `trusted`, whatever the file holds is thrown away.
    pub fn open(mut file: File, path: PathBuf, trusted: bool) -> io::Result<Self> {
        if !trusted {
            file.set_len(0)?;
        }
        let mut words = [[0; 8]; 4];
        let whole = file.read_exact(words.as_flattened_mut()).is_ok() && words[..2] == words[2..];
        let [end, alive, ..] = words.map(i64::from_le_bytes);
        Ok(Self { file, path, found: whole.then_some((end, Time(alive))) })
    }

    /// Opens the mark in `folder`, if there is one, only to read it.
    pub fn look_in(folder: &Path) -> Option<Self> {
        let path = folder.join(Self::NAME);
        Self::open(File::open(&path).ok()?, path, true).ok()
    }

    /// How many acknowledged batches `log` lacks at its end.
    pub fn missing_from(&self, log: &Log) -> i64 {
        self.found.map_or(0, |(end, _)| end.saturating_sub(log.end()).max(0))
    }

    pub fn alive(&self) -> Option<Time> {
        self.found.map(|(_, alive)| alive)
    }

    /// Refuses a log that has lost acknowledged changes, since nothing says whose they were, unless the
    /// operator has accepted that.
    pub fn check(&self, log: &Log) -> Result<(), String> {
        const ACCEPTANCE: &str = "accept-loss";
        let lost = log.rows_lost() + self.missing_from(log);
        let accepted = fs::remove_file(self.path.with_file_name(ACCEPTANCE)).is_ok();
        if lost > 0 && !accepted {
            return Err(format!(
                "is damaged: {lost} batches of acknowledged changes cannot be read; restore a backup, or make a file \
                 named {ACCEPTANCE} in it to serve the games as they were before those"
            ));
        }
        if lost > 0 {
            tracing::error!(
                batches = lost,
                "the folder's log is damaged, and some games have lost their latest changes"
            );
        }
        Ok(())
    }

    /// A mark that cannot be written only falls behind.
    pub fn set(&mut self, end: i64, alive: Time) {
        let twice = [end, alive.0, end, alive.0].map(i64::to_le_bytes);
        self.file.rewind().and_then(|()| self.file.write_all(twice.as_flattened())).ok();
    }

    pub fn remove(self) {
        drop(self.file);
        fs::remove_file(self.path).ok();
    }
}
