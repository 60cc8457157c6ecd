//! Who holds each seat, and who has held one.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Millis, attendance::Attendance, verdict::Moment};
use crate::{
    games::{Skill, Slate},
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
    /// Seated when the game was played out, but away for most of it.
    Absent,
}

/// Whether `id` is a bot of the engine's own, in the seat of somebody who has gone.
pub(super) fn is_stand_in(id: &str) -> bool {
    id.starts_with(ENGINE_PREFIX)
}

impl Player {
    pub fn is_stand_in(&self) -> bool {
        is_stand_in(&self.id)
    }
}

/// A seat's identity for the whole game. A [`Seat`] is not one, since seats are numbered afresh when somebody joins.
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
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Holder {
    pub player: Player,
    /// Stays true while a person is on autopilot.
    person: bool,
    /// Whether this seat has ever had a person.
    pub had_person: bool,
    /// What the table's clock read when a bot last took over the seat.
    pub bot_since: Millis,
    pub chair: Chair,
    pub record: Record,
}

/// What goes into an id's standing.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Record {
    starter: bool,
    pub exit: Exit,
    /// The version at which their side resigned, if they were in it.
    pub resigned_at: Option<u32>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Departure {
    pub id: Arc<str>,
    pub bot: Option<Skill>,
    pub record: Record,
    pub chair: Chair,
    pub parting: Parting,
    /// Their side's score as its seat closed, once it has.
    pub closed_on: Option<i32>,
}

/// How things stood as somebody gave up their seat.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Parting {
    pub version: u32,
    pub laps: u16,
    /// The first chair of their side.
    pub side: Chair,
    pub score: i32,
    pub slate: Slate,
    pub attendance: Attendance,
}

impl Departure {
    pub(super) fn gone_at(&self) -> Moment {
        Moment::at(self.record.resigned_at.unwrap_or(self.parting.version))
    }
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
            had_person: player.bot.is_none(),
            bot_since: 0,
            chair,
            record: Record { starter: true, ..Record::default() },
        });
        let mut holders: Vec<Holder> = seated.collect();
        holders.resize_with(holders.len().max(1), Holder::default);
        Self { chairs: holders.len() as Chair, holders, former: Vec::new(), departed: Vec::new() }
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

    pub fn on_autopilot(&self, among: SeatSet) -> SeatSet {
        among.iter().filter(|&seat| self.holder(seat).person && self.holder(seat).player.bot.is_some()).collect()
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

    /// How many seats the table has ever had.
    pub fn chairs(&self) -> usize {
        self.chairs.into()
    }

    pub fn vacate(&mut self, seat: Seat, exit: Exit, parting: Parting) {
        let holder = self.holder(seat);
        let (id, bot, chair, mut record) = (holder.player.id.clone(), holder.bot(), holder.chair, holder.record);
        // Somebody whose side has resigned keeps that exit.
        if record.resigned_at.is_none() {
            record.exit = exit;
        }
        self.former.push((id.clone(), chair));
        self.departed.push(Departure { id, bot, record, chair, parting, closed_on: None });

        let latecomers = || self.departed.iter().enumerate().filter(|(_, departure)| !departure.record.starter);
        if latecomers().count() > DEPARTURES_REMEMBERED {
            let least_missed = latecomers().min_by_key(|(_, Departure { record, .. })| {
                (record.exit == Exit::Resigned, record.exit != Exit::Replaced)
            });
            self.departed.remove(least_missed.map_or(0, |(nth, _)| nth));
        }
    }

    pub fn close(&mut self, side: Chair, score: i32) {
        let of_side = self.departed.iter_mut().filter(|departure| departure.parting.side == side);
        of_side.for_each(|departure| departure.closed_on = Some(score));
    }

    /// If the id is another, the seat must have been vacated. `now` is the reading of the table's clock.
    pub fn replace(&mut self, seat: Seat, successor: &Player, now: Millis) {
        let old = self.holder(seat).clone();
        let mut new = if old.player.id == successor.id {
            Holder { player: successor.clone(), person: old.person || successor.bot.is_none(), ..old }
        } else {
            self.arrive(successor, old.chair)
        };
        new.record.resigned_at = old.record.resigned_at;
        new.had_person = old.had_person || new.person;
        new.bot_since = if old.player.bot.is_some() { old.bot_since } else { now };
        *self.holder_mut(seat) = new;
    }

    /// Keeps the seats that are `open`, and opens one more after them.
    pub fn add(&mut self, open: SeatSet, player: &Player) {
        let newcomer = self.arrive(player, self.chairs);
        self.chairs = self.chairs.saturating_add(1);
        self.holders = open.iter().map(|seat| self.holder(seat).clone()).chain([newcomer]).collect();
    }

    fn arrive(&mut self, player: &Player, chair: Chair) -> Holder {
        let before = self.departed.extract_if(.., |departure| departure.id == player.id).next();
        let person = player.bot.is_none();
        let record = Record { starter: before.is_some_and(|before| before.record.starter), ..Record::default() };
        Holder { player: player.clone(), person, had_person: person, chair, record, bot_since: 0 }
    }

    pub fn resign(&mut self, seat: Seat, side: SeatSet, version: u32) {
        side.iter().for_each(|seat| self.holder_mut(seat).record.resigned_at = Some(version));
        self.holder_mut(seat).record.exit = Exit::Resigned;
    }

    pub fn footprint(&self) -> usize {
        size_of_val(&self.former[..]) + size_of_val(&self.departed[..])
    }

    pub fn has_former(&self) -> bool {
        !self.former.is_empty()
    }

    pub fn forget_former(&mut self) {
        self.former = Vec::new();
    }
}
