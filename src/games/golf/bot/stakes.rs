//! What a round's scores do to a seat's chance of winning the game.

use crate::{
    games::{
        golf::{View, scoring::Score},
        search::{Measure, chance_of_winning},
    },
    seating::{BySeat, Seat, SeatSet},
};

/// The variance of what one round adds to a lead.
const ROUND_VARIANCE: f32 = 60.0;

pub struct Stakes {
    seat: Seat,
    rivals: SeatSet,
    totals: BySeat<f32>,
    later_rounds: usize,
    measure: Measure,
}

impl Stakes {
    pub fn of(view: &View, seat: Seat, measure: Measure) -> Self {
        let mut totals = BySeat::default();
        view.seating.open().iter().for_each(|seat| totals[seat] = view.scorecard.total(seat) as f32);
        let later_rounds = usize::from(view.options.rounds).saturating_sub(view.scorecard.scores(seat).len() + 1);
        Self { seat, rivals: view.seating.contenders().without(seat), totals, later_rounds, measure }
    }

    /// If the round is scored just so.
    pub fn worth_of_result(&self, result: &[Score]) -> f32 {
        let mut scores = BySeat::default();
        result.iter().for_each(|score| scores[score.seat] = score.total() as f32);
        self.worth(&scores, 0.0)
    }

    /// If the round scores `scores`, give or take a `variance` in each lead. A lone player just wants a low score.
    pub fn worth(&self, scores: &BySeat<f32>, variance: f32) -> f32 {
        let total = |seat: Seat| self.totals[seat] + scores[seat];
        let leads = self.rivals.iter().map(|rival| total(rival) - total(self.seat));
        let deviation = (variance + ROUND_VARIANCE * self.later_rounds as f32).sqrt();
        let others = self.rivals.iter().map(|rival| scores[rival]).sum::<f32>() / self.rivals.len().max(1) as f32;
        chance_of_winning(leads, deviation) + self.measure.margin(others - scores[self.seat])
    }
}
