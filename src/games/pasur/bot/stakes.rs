//! What a round does to a side's chance of winning the game.

use crate::{
    cards::CardSet,
    games::{
        pasur::{
            Score, View,
            board::Board,
            scoring::{self, MOST_CLUBS, SUR},
        },
        search::{Measure, chance_of_winning},
    },
    seating::{BySide, Side},
};

/// About what a round gives all the sides together, and the variance of what it adds to a lead.
const ROUND_POINTS: f32 = 22.0;
const ROUND_VARIANCE: f32 = 200.0;

/// What `board` is worth to the viewer, whose turn it is in `view`. A side that has resigned is no rival.
pub fn worth(view: &View, board: &Board, measure: Measure) -> f32 {
    let (sides, side, round) = (board.sides, board.sides.of(view.board.turn), likely_points(board));
    let total = |side: Side| view.scorecard.points[side] as f32 + round[side];
    let rivals = sides.among(view.contenders).filter(|&other| other != side);
    let leads = rivals.clone().map(|rival| total(side) - total(rival));

    let unplayed = board.to_play as f32 / CardSet::DECK.len() as f32;
    let to_go = f32::from(view.options.target_points) - rivals.map(total).fold(total(side), f32::max);
    let later_rounds = match to_go * sides.count() as f32 / ROUND_POINTS - unplayed {
        // One point short of the target is a whole round short. Earlier in a round, it is less sure to be short at all.
        rounds if rounds > 0.0 => rounds.max(1.0 - unplayed),
        _ => 0.0,
    };
    let deviation = (ROUND_VARIANCE * (unplayed + later_rounds)).sqrt();
    chance_of_winning(leads.clone(), deviation) + measure.margin(leads.sum())
}

/// What each side has in the round so far, with the points for clubs shared by its chance of them.
pub fn likely_points(board: &Board) -> BySide<f32> {
    let (sides, clubs, mut points) = (board.sides, scoring::clubs(board), BySide::default());
    if board.to_play == 0 {
        sides.all().for_each(|side| points[side] = Score::of(board, side).total() as f32);
        return points;
    }
    // For two sides this is close to the chance of winning, if each club that is left were tossed for.
    let spread = (13.1 - f32::from(clubs.0.iter().sum::<u8>())).max(0.1).sqrt();
    let strength = |side: Side| (1.7 * f32::from(clubs[side]) / spread).exp();
    let all: f32 = sides.all().map(strength).sum();
    for side in sides.all() {
        let certain =
            f32::from(scoring::card_points(board.captured[side])) + f32::from(SUR) * f32::from(board.surs[side]);
        points[side] = certain + f32::from(MOST_CLUBS) * strength(side) / all;
    }
    points
}
