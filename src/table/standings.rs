//! Where everybody who held a seat finished, and the result that outlives the game.

use std::{borrow::Cow, cmp::Reverse, ops::Range, sync::Arc};

use super::{
    EndReason, Exit, Labels, Summary, Table, Time,
    players::{Chair, Record},
};
use crate::{games::Skill, seating::SeatSet};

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
    Lost { badness: i64 },
    Left(Reverse<usize>),
    Resigned(Reverse<u16>),
}

impl Table {
    /// Best first. Until somebody has won, every rank is 0.
    pub fn standings(&self) -> Vec<Standing> {
        let winners = self.ending.map_or(SeatSet::EMPTY, |ending| ending.winners);
        let line = |id: &Arc<str>, bot, side: Chair, score, record: Record, finish| {
            let Record { exit, timeouts, resignation, .. } = record;
            let standing = Standing { id: id.clone(), bot, side: 0, score, rank: 0, exit, timeouts: timeouts.into() };
            (resignation.map_or(finish, |nth| Finish::Resigned(Reverse(nth))), side, standing)
        };
        let seated = self.seating.open().iter().map(|seat| {
            let (holder, score) = (self.players.holder(seat), self.game.score(seat));
            let finish =
                if winners.contains(seat) { Finish::Won } else { Finish::Lost { badness: self.game.badness(score) } };
            line(&holder.player.id, holder.bot(), self.side_of(seat), score, holder.record, finish)
        });
        let departed = self.players.departed().iter().enumerate().map(|(nth, gone)| {
            let heir = self.seating.open().iter().find(|&seat| self.side_of(seat) == gone.side);
            let score = heir.map(|seat| self.game.score(seat)).or(gone.closed_on).unwrap_or(gone.left_on);
            line(&gone.id, gone.bot, gone.side, score, gone.record, Finish::Left(Reverse(nth)))
        });
        let mut lines: Vec<_> = seated.chain(departed).collect();
        lines.sort_by_key(|&(finish, side, _)| (finish, side));

        // Partners take one place between them; tied sides take one each, and share the best of those.
        let mut places: Vec<(Finish, Chair)> = lines.iter().map(|&(finish, side, _)| (finish, side)).collect();
        places.dedup();
        let mut sides: Vec<Chair> = places.iter().map(|&(_, side)| side).collect();
        sides.sort_unstable();
        sides.dedup();
        let number = |(finish, side, standing): (Finish, Chair, Standing)| Standing {
            side: sides.partition_point(|&earlier| earlier < side) as u32,
            rank: if winners.is_empty() {
                0
            } else {
                1 + places.partition_point(|&(better, _)| better < finish) as u32
            },
            ..standing
        };
        lines.into_iter().map(number).collect()
    }

    /// `None` until the game is over.
    pub fn result(&self) -> Option<GameResult> {
        self.ending.map(|ending| self.result_for(ending.reason, self.updated))
    }

    /// The result of a game that is taken away at `now`. `None` if it is over, and so has had one.
    pub fn result_if_cut_short(&self, reason: EndReason, now: Time) -> Option<GameResult> {
        (!self.is_over()).then(|| self.result_for(reason, now))
    }

    fn result_for(&self, reason: EndReason, ended: Time) -> GameResult {
        let ids = |seats: SeatSet| seats.iter().map(|seat| self.player(seat).id.clone()).collect();
        GameResult {
            id: self.id().clone(),
            game: self.game_name().into(),
            labels: self.setup.labels.clone(),
            version: self.version,
            started: self.started,
            ended,
            reason,
            winners: ids(self.ending.map_or(SeatSet::EMPTY, |ending| ending.winners)),
            standings: self.standings(),
            waiting_for: ids(self.to_move()),
            paused: self.is_paused(),
        }
    }
}
