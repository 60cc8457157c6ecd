//! Who holds each seat.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Time;
use crate::{games::Skill, seating::Seat};

/// How the ids of the engine's own making begin.
pub const ENGINE_PREFIX: &str = "croupier:";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Player {
    pub id: Arc<str>,
    pub name: Box<str>,
    pub bot: Option<Skill>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Players {
    /// By seat; never empty. A closed seat keeps its last holder, so that events can still name them.
    holders: Vec<Holder>,
    /// Those who have given up a seat since the last deal. They have seen its cards, so they may take no other.
    former: Vec<(Arc<str>, Seat)>,
}

#[derive(Clone, Debug, Default, PartialEq)]
struct Holder {
    player: Player,
    /// Stays true while a person is on autopilot.
    person: bool,
    /// When a bot took over the seat, if one has and the change has been given its time.
    bot_since: Option<Time>,
}

impl Players {
    pub fn new(players: &[Player]) -> Self {
        let seated = players.iter().map(|player| Holder {
            player: player.clone(),
            person: player.bot.is_none(),
            bot_since: player.bot.map(|_| Time::default()),
        });
        let mut holders: Vec<Holder> = seated.collect();
        holders.resize_with(holders.len().max(1), Holder::default);
        Self { holders, former: Vec::new() }
    }

    /// A seat that the table lacks, which only a damaged store can name, is taken for its last.
    fn index(&self, seat: Seat) -> usize {
        seat.number().min(self.holders.len() - 1)
    }

    pub fn at(&self, seat: Seat) -> &Player {
        &self.holders[self.index(seat)].player
    }

    pub fn is_person(&self, seat: Seat) -> bool {
        self.holders[self.index(seat)].person
    }

    pub fn former_seat(&self, id: &str) -> Option<Seat> {
        self.former.iter().find(|(former, _)| **former == *id).map(|&(_, seat)| seat)
    }

    pub fn vacate(&mut self, seat: Seat) {
        self.former.push((self.at(seat).id.clone(), seat));
    }

    pub fn replace(&mut self, seat: Seat, successor: &Player) {
        let same = self.at(seat).id == successor.id;
        if !same {
            self.vacate(seat);
        }
        let person = successor.bot.is_none() || same && self.is_person(seat);
        let index = self.index(seat);
        let bot_since = successor.bot.and(self.holders[index].bot_since);
        self.holders[index] = Holder { player: successor.clone(), person, bot_since };
    }

    pub fn stamp_new_bots(&mut self, now: Time) {
        for holder in self.holders.iter_mut().filter(|holder| holder.player.bot.is_some()) {
            holder.bot_since.get_or_insert(now);
        }
    }

    pub fn bot_since(&self, seat: Seat) -> Option<Time> {
        self.holders[self.index(seat)].bot_since
    }

    pub fn has_former(&self) -> bool {
        !self.former.is_empty()
    }

    pub fn forget_former(&mut self) {
        self.former = Vec::new();
    }
}
