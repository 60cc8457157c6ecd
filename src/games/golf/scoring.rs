//! What cards, columns and rounds are worth, and the scorecard that keeps them.

use std::{array, sync::Arc};

use serde::{Deserialize, Serialize};

use super::{
    Jokers, Options, SLOTS,
    face::Face,
    grid::{COLUMNS, Showing},
};
use crate::{
    cards::Rank,
    seating::{BySeat, Seat, SeatSet},
};

pub const BLACKJACK: i8 = 21;
pub const KNOCK_PENALTY: i8 = 10;
pub const KNOCK_BONUS: i8 = -5;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum HouseRule {
    Wolfpack,
    FourOfAKind,
    Blackjack,
    KnockPenalty,
    KnockBonus,
    UnderdogBonus,
    TiedShame,
}

/// One player's round, item by item.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Score {
    pub seat: Seat,
    pub columns: [i8; COLUMNS],
    pub adjustments: Vec<(HouseRule, i8)>,
    pub won: bool,
}

impl Score {
    pub fn total(&self) -> i32 {
        self.columns.iter().chain(self.adjustments.iter().map(|(_, points)| points)).map(|&n| i32::from(n)).sum()
    }
}

pub fn card_value(options: &Options, face: Face) -> i8 {
    match face.rank() {
        Rank::JOKER if options.eagle_eye => 2,
        Rank::JOKER if options.jokers == Jokers::LuckySwing => -5,
        Rank::JOKER | Rank::TWO => -2,
        Rank::KING if options.super_kings => -2,
        Rank::KING => 0,
        Rank::ACE => 1,
        Rank::TEN if options.ten_penny => 1,
        Rank::JACK if options.one_eyed_jacks && face == Face::ONE_EYED_JACK => 0,
        Rank::JACK | Rank::QUEEN => 10,
        pips => pips.number() as i8,
    }
}

pub fn column_value(options: &Options, top: Face, bottom: Face) -> i8 {
    let sum = card_value(options, top) + card_value(options, bottom);
    if top.rank() != bottom.rank() {
        sum
    } else if options.eagle_eye && top.rank() == Rank::JOKER {
        -4
    } else if options.negative_pairs_keep_value {
        sum.min(0)
    } else {
        0
    }
}

/// What the face-up cards of a grid count.
pub fn showing_value(options: &Options, grid: &Showing) -> i32 {
    let column = |top: usize| match (grid[top], grid[top + COLUMNS]) {
        (Some(top), Some(bottom)) => column_value(options, top.into(), bottom.into()),
        (Some(card), None) | (None, Some(card)) => card_value(options, card.into()),
        (None, None) => 0,
    };
    (0..COLUMNS).map(column).map(i32::from).sum()
}

/// The bonuses for two columns of one rank. A column with a card face down is no pair.
pub fn set_bonuses(options: &Options, grid: &[Face; SLOTS]) -> impl Iterator<Item = (HouseRule, i8)> + use<> {
    let [first, second, third] = array::from_fn(|top| {
        let (one, other) = (grid[top], grid[top + COLUMNS]);
        (one.rank() == other.rank() && one != Face::DOWN && other != Face::DOWN).then_some(one.rank())
    });
    let set = first.filter(|_| first == second || first == third).or(second.filter(|_| second == third));
    let wolfpack = (options.wolfpack && set == Some(Rank::JACK)).then_some((HouseRule::Wolfpack, -20));
    wolfpack.into_iter().chain((options.four_of_a_kind && set.is_some()).then_some((HouseRule::FourOfAKind, -20)))
}

fn score_grid(options: &Options, seat: Seat, grid: [Face; SLOTS]) -> Score {
    let adjustments = set_bonuses(options, &grid).collect();
    let columns = array::from_fn(|top| column_value(options, grid[top], grid[top + COLUMNS]));
    Score { seat, columns, adjustments, won: false }
}

pub fn score_round(
    options: &Options,
    grids: impl Iterator<Item = (Seat, [Face; SLOTS])>,
    finisher: Option<Seat>,
) -> Vec<Score> {
    let mut scores: Vec<Score> = grids.map(|(seat, grid)| score_grid(options, seat, grid)).collect();
    let steps = [
        (options.blackjack, HouseRule::Blackjack, -BLACKJACK),
        (options.knock_penalty, HouseRule::KnockPenalty, KNOCK_PENALTY),
        (options.knock_bonus, HouseRule::KnockBonus, KNOCK_BONUS),
        (options.underdog_bonus, HouseRule::UnderdogBonus, -3),
        (options.tied_shame, HouseRule::TiedShame, 5),
    ];
    for (_, rule, points) in steps.into_iter().filter(|&(in_force, ..)| in_force) {
        // Each step sees the scores that the one before left, and none of its own changes.
        let totals: Vec<i32> = scores.iter().map(Score::total).collect();
        for (score, &total) in scores.iter_mut().zip(&totals) {
            let beaten = totals.iter().any(|&other| other < total);
            let applies = match rule {
                HouseRule::Blackjack => total == i32::from(BLACKJACK),
                HouseRule::KnockPenalty => finisher == Some(score.seat) && beaten,
                HouseRule::KnockBonus => finisher == Some(score.seat),
                HouseRule::UnderdogBonus => !beaten,
                HouseRule::TiedShame => totals.iter().filter(|&&other| other == total).count() > 1,
                HouseRule::Wolfpack | HouseRule::FourOfAKind => false,
            };
            score.adjustments.extend(applies.then_some((rule, points)));
        }
    }
    let lowest = scores.iter().map(Score::total).min();
    for score in &mut scores {
        score.won = Some(score.total()) == lowest;
    }
    scores
}

/// The rounds that have ended. Shared, so that a move costs no more in round 99 than in round 1.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scorecard(Option<Arc<Lines>>);

#[derive(Clone, Debug, Default, PartialEq)]
struct Lines {
    scores: BySeat<Vec<i32>>,
    totals: BySeat<i32>,
    rounds_won: BySeat<u8>,
    /// Of each round, whoever has left since; `None` if it was abandoned.
    worst: Vec<Option<i16>>,
}

impl Scorecard {
    pub fn start_on(&mut self, seat: Seat, score: i32) {
        Arc::make_mut(self.0.get_or_insert_default()).totals[seat] = score;
    }

    /// Adds a line; with no `scores`, that of an abandoned round.
    pub fn add(&mut self, scores: &[Score], seats: SeatSet) {
        let lines = Arc::make_mut(self.0.get_or_insert_default());
        lines.worst.push(scores.iter().map(|score| score.total() as i16).max());
        for seat in seats.iter() {
            let score = scores.iter().find(|score| score.seat == seat);
            let points = score.map_or(0, Score::total);
            lines.scores[seat].push(points);
            lines.totals[seat] = lines.totals[seat].saturating_add(points);
            lines.rounds_won[seat] = lines.rounds_won[seat].saturating_add(score.is_some_and(|score| score.won).into());
        }
    }

    /// The newcomer's line has 0 for each round missed, but `score` for the last.
    pub fn open_seat(&mut self, open: SeatSet, seat: Seat, score: i32) {
        let Lines { scores, totals, rounds_won, .. } = Arc::make_mut(self.0.get_or_insert_default());
        scores.close_ranks(open);
        totals.close_ranks(open);
        rounds_won.close_ranks(open);
        scores[seat] = vec![0; scores[Seat::HOST].len()];
        if let Some(last) = scores[seat].last_mut() {
            *last = score;
        }
        totals[seat] = score;
    }

    pub fn scores(&self, seat: Seat) -> &[i32] {
        self.0.as_ref().map_or(&[], |lines| &lines.scores[seat])
    }

    pub fn worst_scores(&self) -> &[Option<i16>] {
        self.0.as_ref().map_or(&[], |lines| &lines.worst)
    }

    pub fn total(&self, seat: Seat) -> i32 {
        self.0.as_ref().map_or(0, |lines| lines.totals[seat])
    }

    pub fn rounds_won(&self, seat: Seat) -> u8 {
        self.0.as_ref().map_or(0, |lines| lines.rounds_won[seat])
    }

    /// The lowest totals among `seats`; nobody if no round was scored.
    pub fn leaders(&self, seats: SeatSet) -> SeatSet {
        let any_scored = self.worst_scores().iter().any(Option::is_some);
        let lowest = seats.iter().map(|seat| self.total(seat)).min().filter(|_| any_scored);
        seats.iter().filter(|&seat| Some(self.total(seat)) == lowest).collect()
    }
}
