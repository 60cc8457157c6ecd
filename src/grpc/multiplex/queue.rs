//! The commands that have been read and not yet started. Each waits only for those of its own game.

use std::{
    collections::{HashMap, VecDeque},
    sync::Arc,
};

use super::commands::Command;

/// About what 7,000 ordinary commands take.
const FULL: usize = 4_000_000;
/// The same, while the engine is short of memory.
const FULL_WHEN_SHORT: usize = 40_000;

#[derive(Default)]
pub struct Queue {
    /// The command that was read last, if no other of its game is waiting or under way.
    arrived: Option<Command>,
    /// For each game that has had to wait for a command, those that came after it.
    behind: HashMap<Arc<str>, VecDeque<Command>>,
    /// Of those games, the ones whose next command may start.
    ready: VecDeque<Arc<str>>,
    /// Whether a ready game has the next turn, or else an arrival. They alternate.
    ready_first: bool,
    bytes: usize,
}

impl Queue {
    /// Whether to read another command: not while the last is still to be started, or too much is held back.
    pub fn has_room(&self, memory_has_room: bool) -> bool {
        self.arrived.is_none() && self.bytes < if memory_has_room { FULL } else { FULL_WHEN_SHORT }
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Call it only when [`Self::has_room`].
    pub fn push(&mut self, command: Command) {
        self.bytes += command.bytes;
        match self.behind.get_mut(&command.game) {
            Some(line) => line.push_back(command),
            None => self.arrived = Some(command),
        }
    }

    /// Whether [`Self::pop`] has a command to give.
    pub fn has_next(&self) -> bool {
        self.arrived.is_some() || !self.ready.is_empty()
    }

    /// A command that may start. Unless [`Self::finished`] follows at once, [`Self::hold`] must.
    pub fn pop(&mut self) -> Option<Command> {
        self.ready_first = !self.ready_first;
        let command = match self.ready_first {
            true => self.pop_ready().or_else(|| self.arrived.take()),
            false => self.arrived.take().or_else(|| self.pop_ready()),
        };
        command.inspect(|command| self.bytes -= command.bytes)
    }

    fn pop_ready(&mut self) -> Option<Command> {
        self.behind.get_mut(&self.ready.pop_front()?)?.pop_front()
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

#[cfg(test)]
mod tests {
    use super::{
        super::{request::Asked, tags::Tags},
        *,
    };
    use crate::proto::{MakeMoveRequest, MultiplexCommand, multiplex_command::Kind};

    /// How many moves with such a `player_id` are taken, while their game is held.
    fn room_for(player_id: &str) -> i64 {
        let (mut queue, mut tags, mut tag) = (Queue::default(), Tags::default(), 0);
        queue.hold("game".into());
        while queue.has_room(true) && tag < 100_000 {
            let request = MakeMoveRequest { game_id: "game".into(), player_id: player_id.into(), ..Default::default() };
            let command = MultiplexCommand { tag, kind: Some(Kind::MakeMove(request)), resume: false };
            queue.push(tags.claim(Asked { command, objection: None }).unwrap().unwrap());
            assert!(queue.pop().is_none());
            tag += 1;
        }
        tag
    }

    #[test]
    fn what_is_held_back_is_bounded_in_bytes() {
        assert_eq!(room_for("north") / 1_000, 7);
        assert_eq!(room_for(&"x".repeat(250_000)), 16);
    }
}
