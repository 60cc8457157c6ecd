//! Search by sampling: guess the hidden cards in many ways that fit what this seat has been shown,
//! try each move in each, and play the round out.

use rand::Rng;

use super::{
    Asked,
    normal::Normal,
    playout::{Playout, Sampler},
    sight::Sight,
    stakes::Stakes,
};
use crate::games::{
    golf::{Move, Slot, View, face::Face, scoring::card_value},
    search::{self, Measure, Playouts},
};

/// About how many moves are played out for one choice.
const BUDGET: usize = 36_000;
/// A move that the normal bot prices this many points above its own looks foolish.
const FOOLISH: f32 = 10.0;
/// With more cards down than this, nobody is racing to go out.
const YOUNG: usize = 3;
/// Guessing and scoring cost about as much as this many moves.
const OVERHEAD: usize = 2;
/// No playout is longer, even from a damaged table.
const LONGEST: usize = 1_000;

pub fn choose(view: &View, normal: &Normal, sight: Sight, asked: Asked, habit: Move, rng: &mut impl Rng) -> Move {
    let mut position = Position::new(view, normal, sight, asked, Measure::Worth, rng);
    let mut costs = Vec::new();
    normal.weigh(&sight, asked, |play, cost| costs.push((play, cost)));
    let usual = costs.iter().find(|&&(play, _)| play == habit).map_or(0.0, |&(_, cost)| cost);
    costs.retain(|&(play, _)| is_sensible(normal, &sight, asked, play));
    search::choose(&mut position, habit, costs.into_iter().map(|(play, cost)| (play, (cost - usual) / FOOLISH)), BUDGET)
}

pub fn win_chances(
    view: &View,
    normal: &Normal,
    sight: Sight,
    asked: Asked,
    moves: &[Move],
    rng: &mut impl Rng,
) -> Vec<f32> {
    search::means(&mut Position::new(view, normal, sight, asked, Measure::WinChance, rng), moves, BUDGET)
}

/// Whether a move is worth a search. It is not if it repeats one in an identical column, spoils the grid, goes out far behind,
/// or puts a card worth ten on a hidden one, for no pair, while the round is young.
pub fn is_sensible(normal: &Normal, sight: &Sight, asked: Asked, play: Move) -> bool {
    let (grid, one_down) = (*sight.own(), sight.down_count(sight.seat) == 1);
    let may_go_out = |score: f32| !normal.is_far_behind(sight, score);
    let (slot, face) = match (play, asked) {
        (Move::Swap(slot), Asked::Place(face)) => (slot, face),
        (Move::TakeDiscard(slot), _) => (slot, sight.top),
        (Move::Flip(slot), _) => (slot, Face::DOWN),
        (Move::Knock, _) => return may_go_out(normal.score(&grid)),
        (Move::Discard, _)
            if one_down && sight.after_discard(&normal.options) == Some(Asked::Flip { optional: false }) =>
        {
            return may_go_out(normal.score(&grid));
        }
        _ => return true,
    };
    let looks = |slot: Slot| (grid[slot.index()], grid[slot.mate().index()]);
    let is_sound = match grid[slot.index()] {
        Face::DOWN if sight.down_count(sight.seat) > YOUNG && is_high(normal, face, grid[slot.mate().index()]) => false,
        Face::DOWN => !one_down || may_go_out(normal.score(&sight.own_with(slot, face))),
        _ => !normal.spoils(sight, slot, face),
    };
    is_sound && Slot::all().find(|&other| looks(other) == looks(slot)) == Some(slot)
}

fn is_high(normal: &Normal, face: Face, mate: Face) -> bool {
    face != Face::DOWN && card_value(&normal.options, face) >= 10 && mate.rank() != face.rank()
}

struct Position<'a, R> {
    normal: &'a Normal,
    stakes: Stakes,
    sampler: Sampler,
    guess: Playout,
    playout: Playout,
    effort: usize,
    rng: &'a mut R,
}

impl<'a, R: Rng> Position<'a, R> {
    fn new(view: &View, normal: &'a Normal, sight: Sight, asked: Asked, measure: Measure, rng: &'a mut R) -> Self {
        let mut sampler = Sampler::new(view, sight, asked);
        let (guess, stakes) = (sampler.deal(rng), Stakes::of(view, sight.seat, measure));
        Self { normal, stakes, sampler, playout: guess.clone(), guess, effort: 0, rng }
    }
}

impl<R: Rng> Playouts for Position<'_, R> {
    type Move = Move;

    fn guess(&mut self) {
        self.guess = self.sampler.deal(self.rng);
        self.effort += OVERHEAD;
    }

    fn worth(&mut self, play: Move) -> f32 {
        let (playout, options, longest) = (&mut self.playout, &self.normal.options, self.effort + LONGEST);
        playout.reset_to(&self.guess);
        self.effort += OVERHEAD;
        let mut next = Some(play);
        while let Some(play) = next.filter(|_| self.effort < longest) {
            playout.share_luck(play);
            playout.play(options, play, self.rng);
            next = playout.asked.map(|asked| self.normal.choose(&playout.sight, asked));
            self.effort += 1;
        }
        self.stakes.worth_of_result(&playout.scores(options))
    }

    fn effort(&self) -> usize {
        self.effort
    }
}
