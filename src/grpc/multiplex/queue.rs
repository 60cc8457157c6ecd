//! The commands that have been read and not yet started. Each waits only for those of its own game.

use std::{
    collections::{HashMap, VecDeque},
    sync::Arc,
};

use super::commands::Command;

#[derive(Default)]
pub struct Queue {
    /// In the order sent.
    arrived: VecDeque<Command>,
    /// For each game that has had to wait for a command, those that came after it.
    behind: HashMap<Arc<str>, VecDeque<Command>>,
    /// Of those games, the ones whose next command may start.
    ready: VecDeque<Arc<str>>,
    /// Whether a ready game has the next turn, or else an arrival. They alternate.
    ready_first: bool,
    len: usize,
}

impl Queue {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn has_arrivals(&self) -> bool {
        !self.arrived.is_empty()
    }

    pub fn push(&mut self, command: Command) {
        self.arrived.push_back(command);
        self.len += 1;
    }

    /// A command that may start. Unless [`Self::finished`] follows at once, [`Self::hold`] must.
    pub fn pop(&mut self) -> Option<Command> {
        self.ready_first = !self.ready_first;
        let command = match self.ready_first {
            true => self.pop_ready().or_else(|| self.pop_arrival()),
            false => self.pop_arrival().or_else(|| self.pop_ready()),
        };
        command.inspect(|_| self.len -= 1)
    }

    fn pop_ready(&mut self) -> Option<Command> {
        self.behind.get_mut(&self.ready.pop_front()?)?.pop_front()
    }

    fn pop_arrival(&mut self) -> Option<Command> {
        loop {
            let command = self.arrived.pop_front()?;
            let Some(line) = self.behind.get_mut(&command.game) else { return Some(command) };
            line.push_back(command);
        }
    }

    /// Keeps a game's later commands back, while one of its commands waits.
    pub fn hold(&mut self, game: Arc<str>) {
        self.behind.entry(game).or_default();
    }

    pub fn finished(&mut self, game: Arc<str>) {
        match self.behind.get(&game) {
            Some(line) if line.is_empty() => drop(self.behind.remove(&game)),
            Some(_) => self.ready.push_back(game),
            None => {}
        }
    }
}
