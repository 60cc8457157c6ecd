//! Who holds each seat, and who has held one.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Millis, Time};
use crate::{
    games::Skill,
    seating::{Seat, SeatSet},
};

/// How the ids of the engine's own making begin.
pub const ENGINE_PREFIX: &str = "croupier:";
/// How many who have gone are remembered, besides those who started the game.
const DEPARTURES_REMEMBERED: usize = 64;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Player {
    pub id: Arc<str>,
    pub name: Box<str>,
    pub bot: Option<Skill>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Exit {
    #[default]
    Stayed,
    Left,
    Resigned,
    Replaced,
}

/// Tells a seat from every other that the table has had, which its number may not. They count up as seats open.
pub(super) type Chair = u16;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Players {
    /// By seat; never empty. A closed seat keeps its last holder, so that events can still name them.
    holders: Vec<Holder>,
    /// Those who have given up a seat since the last deal. They have seen its cards, so they may take no other.
    former: Vec<(Arc<str>, Chair)>,
    /// In order of going. An id that has come back is not among them.
    departed: Vec<Departure>,
    chairs: Chair,
    resignations: u16,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Holder {
    pub player: Player,
    /// Stays true while a person is on autopilot.
    person: bool,
    /// When a bot took over the seat, if one has and the change has been given its time.
    bot_since: Option<Time>,
    pub chair: Chair,
    pub record: Record,
    /// How many of their latest turns went to the clock.
    pub timeouts_in_a_row: u16,
}

/// What goes into an id's standing.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Record {
    starter: bool,
    pub timeouts: u16,
    pub exit: Exit,
    /// If their side resigned while they were in it, how many had done so before.
    pub resignation: Option<u16>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Departure {
    pub id: Arc<str>,
    pub bot: Option<Skill>,
    pub record: Record,
    /// The first chair of their side.
    pub side: Chair,
    pub left_on: i32,
    /// Their side's score as its seat closed, once it has.
    pub closed_on: Option<i32>,
}

impl Holder {
    /// `None` for a person, on autopilot or not.
    pub fn bot(&self) -> Option<Skill> {
        self.player.bot.filter(|_| !self.person)
    }
}

impl Players {
    pub fn new(players: &[Player]) -> Self {
        let seated = players.iter().zip(0..).map(|(player, chair)| Holder {
            player: player.clone(),
            person: player.bot.is_none(),
            bot_since: player.bot.map(|_| Time::default()),
            chair,
            record: Record { starter: true, ..Record::default() },
            timeouts_in_a_row: 0,
        });
        let mut holders: Vec<Holder> = seated.collect();
        holders.resize_with(holders.len().max(1), Holder::default);
        Self { chairs: holders.len() as Chair, holders, former: Vec::new(), departed: Vec::new(), resignations: 0 }
    }

    /// A seat that the table lacks, which only a damaged store can name, is taken for its last.
    fn index(&self, seat: Seat) -> usize {
        seat.number().min(self.holders.len() - 1)
    }

    pub fn holder(&self, seat: Seat) -> &Holder {
        &self.holders[self.index(seat)]
    }

    fn holder_mut(&mut self, seat: Seat) -> &mut Holder {
        let index = self.index(seat);
        &mut self.holders[index]
    }

    pub fn is_person(&self, seat: Seat) -> bool {
        self.holder(seat).person
    }

    /// Whether `id` has held a seat other than this one since the last deal.
    pub fn has_seen_another(&self, id: &str, seat: Seat) -> bool {
        self.former
            .iter()
            .rfind(|(former, _)| **former == *id)
            .is_some_and(|&(_, chair)| chair != self.holder(seat).chair)
    }

    pub fn departed(&self) -> &[Departure] {
        &self.departed
    }

    pub fn departure(&self, id: &str) -> Option<&Departure> {
        self.departed.iter().find(|departure| *departure.id == *id)
    }

    /// The holder of `seat` goes, from the `side` that has this `score`.
    pub fn vacate(&mut self, seat: Seat, side: Chair, score: i32, exit: Exit) {
        let holder = self.holder(seat);
        let (id, bot, chair, mut record) = (holder.player.id.clone(), holder.bot(), holder.chair, holder.record);
        // Nobody walks out of a side that has resigned: they go with it.
        if record.resignation.is_none() {
            record.exit = exit;
        }
        self.former.push((id.clone(), chair));
        self.departed.push(Departure { id, bot, record, side, left_on: score, closed_on: None });

        let latecomers = || self.departed.iter().enumerate().filter(|(_, departure)| !departure.record.starter);
        if latecomers().count() > DEPARTURES_REMEMBERED {
            let least_missed = latecomers().min_by_key(|(_, Departure { record, .. })| {
                (record.exit == Exit::Resigned, record.exit != Exit::Replaced)
            });
            self.departed.remove(least_missed.map_or(0, |(nth, _)| nth));
        }
    }

    pub fn close(&mut self, side: Chair, score: i32) {
        let of_side = self.departed.iter_mut().filter(|departure| departure.side == side);
        of_side.for_each(|departure| departure.closed_on = Some(score));
    }

    /// If the id is another, the seat must have been vacated.
    pub fn replace(&mut self, seat: Seat, successor: &Player) {
        let old = self.holder(seat).clone();
        let mut new = if old.player.id == successor.id {
            // Somebody who comes back from autopilot starts afresh with the clock.
            let back = old.player.bot.is_some() && successor.bot.is_none();
            let timeouts_in_a_row = if back { 0 } else { old.timeouts_in_a_row };
            Holder {
                player: successor.clone(),
                person: old.person || successor.bot.is_none(),
                timeouts_in_a_row,
                ..old
            }
        } else {
            let mut new = self.arrive(successor, old.chair);
            new.record.resignation = old.record.resignation;
            new
        };
        new.bot_since = successor.bot.and(old.bot_since);
        *self.holder_mut(seat) = new;
    }

    /// Keeps the seats that are `open`, and opens one more after them.
    pub fn add(&mut self, open: SeatSet, player: &Player) {
        let newcomer = self.arrive(player, self.chairs);
        self.chairs = self.chairs.saturating_add(1);
        self.holders = open.iter().map(|seat| self.holder(seat).clone()).chain([newcomer]).collect();
    }

    /// Somebody who comes back keeps their timeouts.
    fn arrive(&mut self, player: &Player, chair: Chair) -> Holder {
        let before = self.departed.extract_if(.., |departure| departure.id == player.id).next();
        let Record { starter, timeouts, .. } = before.map(|departure| departure.record).unwrap_or_default();
        let record = Record { starter, timeouts, ..Record::default() };
        Holder { player: player.clone(), person: player.bot.is_none(), chair, record, ..Holder::default() }
    }

    pub fn resign(&mut self, seat: Seat, side: SeatSet) {
        let before = self.resignations;
        self.resignations = before.saturating_add(1);
        side.iter().for_each(|seat| self.holder_mut(seat).record.resignation = Some(before));
        self.holder_mut(seat).record.exit = Exit::Resigned;
    }

    pub fn count_timeout(&mut self, seat: Seat) {
        let Holder { record, timeouts_in_a_row, .. } = self.holder_mut(seat);
        record.timeouts = record.timeouts.saturating_add(1);
        *timeouts_in_a_row = timeouts_in_a_row.saturating_add(1);
    }

    pub fn end_run_of_timeouts(&mut self, seat: Seat) {
        self.holder_mut(seat).timeouts_in_a_row = 0;
    }

    pub fn stamp_new_bots(&mut self, now: Time) {
        for holder in self.holders.iter_mut().filter(|holder| holder.player.bot.is_some()) {
            holder.bot_since.get_or_insert(now);
        }
    }

    pub fn delay_bots(&mut self, length: Millis) {
        self.holders.iter_mut().flat_map(|holder| &mut holder.bot_since).for_each(|since| *since = *since + length);
    }

    pub fn bot_since(&self, seat: Seat) -> Option<Time> {
        self.holder(seat).bot_since
    }

    pub fn has_former(&self) -> bool {
        !self.former.is_empty()
    }

    pub fn forget_former(&mut self) {
        self.former = Vec::new();
    }
}
