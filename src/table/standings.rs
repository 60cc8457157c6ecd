//! Where everybody who held a seat finished, and the result that outlives the game.

use std::{borrow::Cow, cmp::Reverse, ops::Range, sync::Arc};

use super::{
    EndReason, Ending, Exit, Labels, Summary, Table, Time,
    attendance::Attendance,
    players::{Chair, Departure, is_stand_in},
    verdict::Moment,
};
use crate::{
    games::Skill,
    seating::{Seat, SeatSet},
};

/// `game.proto` says what each field means.
#[derive(Clone, Debug, PartialEq)]
pub struct Standing {
    pub id: Arc<str>,
    pub bot: Option<Skill>,
    pub side: u32,
    pub score: i32,
    pub rank: u32,
    pub exit: Exit,
    pub timeouts: u32,
    pub turns: u32,
    pub turns_away: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct GameResult {
    pub id: Arc<str>,
    pub game: Cow<'static, str>,
    pub labels: Labels,
    pub version: u32,
    pub started: Time,
    pub ended: Time,
    pub reason: EndReason,
    pub winners: Vec<Arc<str>>,
    pub standings: Vec<Standing>,
    pub waiting_for: Vec<Arc<str>>,
    pub paused: bool,
}

impl GameResult {
    /// For a damaged game that is deleted, of which only its line in the lists is known, if that. `None` if it had ended.
    pub fn of_unreadable(id: &Arc<str>, version: u32, summary: Option<Summary>, life: Range<Time>) -> Option<Self> {
        let (game, labels) = match summary {
            Some(summary) if summary.is_over() => return None,
            Some(summary) => (summary.game, summary.roster.labels),
            None => Default::default(),
        };
        Some(Self {
            id: id.clone(),
            game,
            labels,
            version,
            started: life.start,
            ended: life.end,
            reason: EndReason::Deleted,
            winners: Vec::new(),
            standings: Vec::new(),
            waiting_for: Vec::new(),
            paused: false,
        })
    }
}

/// What decides a rank. The least is the best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Finish {
    Won,
    Lost {
        badness: i64,
    },
    /// Only releases 1 and 2 put those whose side resigned below the rest.
    Gone {
        resigned: bool,
        at: Reverse<Moment>,
    },
    /// A stand-in, which has no rank.
    Unranked,
}

/// A standing that has yet to be given its side's number and its rank.
type Line = (Finish, Chair, Standing);

fn standing(id: &Arc<str>, bot: Option<Skill>, score: i32, exit: Exit, attendance: &Attendance) -> Standing {
    let [timeouts, turns, turns_away] = [attendance.timeouts, attendance.turns, attendance.turns_away].map(u32::from);
    Standing { id: id.clone(), bot, side: 0, score, rank: 0, exit, timeouts, turns, turns_away }
}

impl Ending {
    fn absent(&self) -> SeatSet {
        self.departures.as_ref().map_or(SeatSet::EMPTY, |departures| departures.absent)
    }

    /// For somebody who did not win, and went out of the game `at` this moment, if at all.
    fn finish(&self, id: &str, resigned: bool, at: Option<Moment>, badness: i64) -> Finish {
        match at {
            _ if self.departures.is_some() && is_stand_in(id) => Finish::Unranked,
            Some(at) => Finish::Gone { resigned: resigned && self.departures.is_none(), at: Reverse(at) },
            None => Finish::Lost { badness },
        }
    }
}

impl Table {
    fn line_of_seat(&self, ending: &Ending, seat: Seat) -> Line {
        let (holder, score) = (self.players.holder(seat), self.game.score(seat));
        let exit = match ending.reason {
            EndReason::PlayedOut if ending.absent().contains(seat) => Exit::Absent,
            EndReason::Deserted if ending.absent().contains(seat) => Exit::Left,
            _ => holder.record.exit,
        };
        let (id, resigned) = (&holder.player.id, holder.record.resigned_at.is_some());
        let finish = match ending.winners.contains(seat) {
            true => Finish::Won,
            false => ending.finish(id, resigned, self.gone_at(seat, ending.absent()), self.badness(seat)),
        };
        (finish, self.side_of(seat), standing(id, holder.bot(), score, exit, self.register.of(seat)))
    }

    fn line_of_departure(&self, ending: &Ending, gone: &Departure) -> Line {
        let heir = self.seating.open().iter().find(|&seat| self.side_of(seat) == gone.parting.side);
        let score = heir.map(|seat| self.game.score(seat)).or(gone.closed_on).unwrap_or(gone.parting.score);
        let finish = match ending.departed_winners().contains(&gone.id) {
            true => Finish::Won,
            false => ending.finish(&gone.id, gone.record.resigned_at.is_some(), Some(gone.gone_at()), 0),
        };
        (finish, gone.parting.side, standing(&gone.id, gone.bot, score, gone.record.exit, &gone.parting.attendance))
    }

    /// Best first. If nobody won, every rank is 0.
    pub fn standings(&self, ending: &Ending) -> Vec<Standing> {
        let seated = self.seating.open().iter().map(|seat| self.line_of_seat(ending, seat));
        let departed = self.players.departed().iter().map(|gone| self.line_of_departure(ending, gone));
        let mut lines: Vec<Line> = seated.chain(departed).collect();
        lines.sort_by_key(|&(finish, side, _)| (finish, side));

        // Partners take one place between them; tied sides take one each, and share the best of those.
        let mut places: Vec<(Finish, Chair)> = lines.iter().map(|&(finish, side, _)| (finish, side)).collect();
        places.dedup();
        let mut sides: Vec<Chair> = places.iter().map(|&(_, side)| side).collect();
        sides.sort_unstable();
        sides.dedup();
        let anybody_won = places.first().is_some_and(|&(best, _)| best == Finish::Won);
        let number = |(finish, side, standing): Line| Standing {
            side: sides.partition_point(|&earlier| earlier < side) as u32,
            rank: match anybody_won && finish != Finish::Unranked {
                true => 1 + places.partition_point(|&(better, _)| better < finish) as u32,
                false => 0,
            },
            ..standing
        };
        lines.into_iter().map(number).collect()
    }

    /// Those who are seated, in order of play, and then any who have left.
    pub fn winner_ids<'a>(&'a self, ending: &'a Ending) -> impl Iterator<Item = &'a Arc<str>> {
        ending.winners.iter().map(|seat| &self.player(seat).id).chain(ending.departed_winners())
    }

    /// `None` until the game is over.
    pub fn result(&self) -> Option<GameResult> {
        self.ending().map(|ending| self.result_for(ending, self.updated()))
    }

    /// The result of a game that is taken away at `now`. `None` if it is over, and so has had one.
    pub fn result_if_cut_short(&self, reason: EndReason, now: Time) -> Option<GameResult> {
        (!self.is_over()).then(|| self.result_for(&self.cut_short(reason), now))
    }

    fn result_for(&self, ending: &Ending, ended: Time) -> GameResult {
        GameResult {
            id: self.id().clone(),
            game: self.game_name(),
            labels: self.setup.labels.clone(),
            version: self.version,
            started: self.started,
            ended,
            reason: ending.reason,
            winners: self.winner_ids(ending).cloned().collect(),
            standings: self.standings(ending),
            waiting_for: self.to_move().iter().map(|seat| self.player(seat).id.clone()).collect(),
            paused: self.is_paused(),
        }
    }
}
