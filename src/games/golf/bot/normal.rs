//! A club player's judgement: price every grid for the time that the round has left, and make the move that leaves
//! ours lowest beside the rivals'.

use std::array;

use super::{
    Asked,
    prices::{ByFace, Odds, Prices, least},
    sight::{Faces, Sight, down},
};
use crate::games::golf::{
    Move, Options, SLOTS, Slot,
    face::{FACES, Face},
    scoring::{BLACKJACK, KNOCK_BONUS, KNOCK_PENALTY, set_bonuses},
};

/// A column's chance of being offered a card, for each step of the time that is left.
const HOPE: f32 = 0.7;
/// What turning a card up is worth in itself, and what going out gives up, beyond what the prices say.
const PROGRESS: f32 = 0.4;
const FINALITY: f32 = 1.0;
/// How much of what a discard saves the next player is counted against it.
const GIFT: f32 = 0.5;
/// Nobody goes out this far above a rival, until the round has dragged on.
const FAR_BEHIND: f32 = 7.0;
/// A swap that adds more than `SPOILS` to a grid is charged `SPOILING` extra, so that it is made only to avoid something worse.
const SPOILS: f32 = 2.0;
const SPOILING: f32 = 6.0;
/// The cost of a move that is made only if there is no other.
const NEVER: f32 = 100.0;

pub struct Normal {
    pub options: Options,
    /// For a face-down card, and for one that is drawn. They differ once the stock has been made from the pile.
    hidden: Odds,
    pub stock: Odds,
    /// By the time left: for a grid that is final; for one last turn; and while the fewest cards that anybody has down are 1, 2, or more.
    prices: [Prices; 5],
    shown: Prices,
}

/// What each way of ending a turn costs: our grid's price, less the mean of the rivals'.
struct Costs {
    /// Putting each face in each slot.
    placing: [ByFace; SLOTS],
    /// Turning each hidden card up.
    flipping: [f32; SLOTS],
    /// Leaving the grid as it is.
    standing: f32,
}

impl Normal {
    pub fn new(options: Options, hidden: Odds, stock: Odds) -> Self {
        let mut prices = Prices::at_the_end(&options, &hidden);
        let shown = prices.as_shown(&options);
        let prices = array::from_fn(|time| {
            if time > 0 {
                prices = prices.hoping(&stock, HOPE);
            }
            prices.clone()
        });
        Self { options, hidden, stock, prices, shown }
    }

    pub fn choose(&self, sight: &Sight, asked: Asked) -> Move {
        let mut best = (Move::SkipFlip, f32::INFINITY);
        self.weigh(sight, asked, |play, cost| best = if cost < best.1 { (play, cost) } else { best });
        best.0
    }

    /// Calls `each` with every legal move, and what it costs in points.
    #[inline]
    pub fn weigh(&self, sight: &Sight, asked: Asked, mut each: impl FnMut(Move, f32)) {
        let (grid, Costs { placing, flipping, standing }) = (sight.own(), &self.costs(sight));
        let flips = || down(grid).map(|slot| (Move::Flip(slot), flipping[slot.index()]));
        if let Asked::Flip { optional } = asked {
            let skip = optional.then_some((Move::SkipFlip, *standing));
            return flips().chain(skip).for_each(|(play, cost)| each(play, cost));
        }
        let best_flip = || flips().map(|(_, cost)| cost).fold(f32::INFINITY, least);
        let after_discard = match sight.after_discard(&self.options) {
            Some(Asked::Flip { optional: true }) => least(best_flip(), *standing),
            Some(_) => best_flip(),
            None => *standing,
        };

        let gifts = self.gifts(sight);
        let place = |slot: Slot, face: usize| placing[slot.index()][face] + gifts[grid[slot.index()].index()];
        if let Asked::Place(face) = asked {
            each(Move::Discard, after_discard + gifts[face.index()]);
            return Slot::all().for_each(|slot| each(Move::Swap(slot), place(slot, face.index())));
        }
        let drawing = Slot::all().fold(gifts.map(|gift| after_discard + gift), |best: ByFace, slot| {
            array::from_fn(|face| least(best[face], place(slot, face)))
        });
        each(Move::Draw, self.stock.mean(&drawing));
        Slot::all().for_each(|slot| each(Move::TakeDiscard(slot), place(slot, sight.top.index())));
        if self.options.flip_as_action {
            flips().for_each(|(play, cost)| each(play, cost + gifts[sight.top.index()]));
        }
        if self.options.knock_early && (1..=2).contains(&sight.down_count(sight.seat)) && sight.last_turns.is_none() {
            each(Move::Knock, self.going_out(sight)(self.score(grid)) + gifts[sight.top.index()]);
        }
    }

    /// What a grid is expected to score as it stands.
    pub fn score(&self, grid: &Faces) -> f32 {
        let score = self.prices[0].grid(grid) + self.bonuses(grid);
        if self.options.blackjack && score == f32::from(BLACKJACK) && !grid.contains(&Face::DOWN) { 0.0 } else { score }
    }

    /// Whether going out on `score` would be out of the question.
    pub fn is_far_behind(&self, sight: &Sight, score: f32) -> bool {
        sight.last_turns.is_none() && score - self.to_beat(sight) > FAR_BEHIND
    }

    /// Whether `face` would make a grid plainly worse in place of the card at `slot`, with no bonus to show for it.
    pub fn spoils(&self, sight: &Sight, slot: Slot, face: Face) -> bool {
        let grid = sight.own();
        let adds = self.adds(grid[slot.mate().index()], grid[slot.index()])[face.index()];
        adds > SPOILS && self.score(&sight.own_with(slot, face)) > self.score(grid) - SPOILING
    }

    /// What each face adds in place of `old`: to what shows, or else to what a hidden card would have counted.
    fn adds(&self, mate: Face, old: Face) -> ByFace {
        if old == Face::DOWN { &self.prices[0] } else { &self.shown }.change(mate, old)
    }

    fn to_beat(&self, sight: &Sight) -> f32 {
        sight.rivals().map(|grid| self.score(grid)).reduce(least).unwrap_or(f32::MAX)
    }

    fn bonuses(&self, grid: &Faces) -> f32 {
        if !self.options.four_of_a_kind && !self.options.wolfpack {
            return 0.0;
        }
        set_bonuses(&self.options, grid).map(|(_, points)| f32::from(points)).sum()
    }

    fn prices(&self, fewest_down: usize) -> &Prices {
        &self.prices[1 + fewest_down.min(3)]
    }

    fn costs(&self, sight: &Sight) -> Costs {
        let (grid, hidden, fewest_down) = (sight.own(), sight.down_count(sight.seat), sight.fewest_down());
        let is_last_turn = sight.last_turns.is_some();
        let outlook = |fewest_down: usize| {
            let (prices, rivals) = (self.prices(fewest_down), sight.seats.len().saturating_sub(1).max(1) as f32);
            let theirs = sight.rivals().map(|grid| prices.grid(grid)).sum::<f32>() / rivals;
            let ours = if is_last_turn { &self.prices[0] } else { prices };
            (ours, ours.grid(grid) - theirs)
        };
        // Turning a card up may bring the end nearer, which suits whoever has less left to hope for.
        let (now, nearer) = (outlook(fewest_down), outlook(fewest_down.min(hidden.saturating_sub(1))));
        let dawdling = NEVER * f32::from(sight.out_of_patience() && !is_last_turn);

        let has_bonuses = self.options.four_of_a_kind || self.options.wolfpack;
        let (mut placing, mut flipping) = ([[0.0; FACES]; SLOTS], [0.0; SLOTS]);
        for (slot, costs) in Slot::all().zip(&mut placing) {
            let (old, mate) = (grid[slot.index()], grid[slot.mate().index()]);
            let adds = self.adds(mate, old);
            if old == Face::DOWN && hidden == 1 && !is_last_turn {
                let (going_out, score) = (self.going_out(sight), self.prices[0].grid(grid));
                *costs = array::from_fn(|face| going_out(score + adds[face]));
                if has_bonuses || self.options.blackjack {
                    Face::all()
                        .for_each(|face| costs[face.index()] = going_out(self.score(&sight.own_with(slot, face))));
                }
                flipping[slot.index()] = self.hidden.mean(costs);
                continue;
            }
            let (prices, cost) =
                if old == Face::DOWN { (nearer.0, nearer.1 - PROGRESS) } else { (now.0, now.1 + dawdling) };
            let mut changes = prices.change(mate, old);
            if has_bonuses {
                Face::all().for_each(|face| changes[face.index()] += self.bonuses(&sight.own_with(slot, face)));
            }
            if old == Face::DOWN {
                flipping[slot.index()] = cost + self.hidden.mean(&changes);
            }
            *costs = array::from_fn(|face| cost + changes[face] + if adds[face] > SPOILS { SPOILING } else { 0.0 });
        }
        Costs { placing, flipping, standing: now.1 + dawdling + self.bonuses(grid) }
    }

    /// The cost of going out, by our final score. The rivals have one more turn.
    fn going_out(&self, sight: &Sight) -> impl Fn(f32) -> f32 + use<> {
        let theirs = || sight.rivals().map(|grid| self.prices(0).grid(grid));
        let mean = theirs().sum::<f32>() / sight.seats.len().saturating_sub(1).max(1) as f32;
        let to_beat = self.to_beat(sight);
        let bonus = f32::from(self.options.knock_bonus) * f32::from(KNOCK_BONUS);
        let penalty = f32::from(self.options.knock_penalty) * f32::from(KNOCK_PENALTY);
        let far_behind = if sight.out_of_patience() { f32::INFINITY } else { FAR_BEHIND };
        move |score| {
            let behind = score - to_beat;
            let beaten = (0.6 + behind / 12.0).clamp(0.0, 1.0);
            score - mean + bonus + penalty * beaten + FINALITY + if behind > far_behind { NEVER } else { 0.0 }
        }
    }

    /// What leaving each face on the pile gives the next player, over and above a draw. A hidden card gives the mean.
    fn gifts(&self, sight: &Sight) -> ByFace {
        let takers = sight.last_turns.map_or(sight.seats.without(sight.seat), |last| last.owed);
        let Some(next) = takers.next_after(sight.seat) else { return [0.0; FACES] };
        let (grid, prices) = (&sight.grids[next], self.prices(sight.fewest_down()));
        let changes = Slot::all().fold([0.0; FACES], |best: ByFace, slot| {
            let changes = prices.change(grid[slot.mate().index()], grid[slot.index()]);
            array::from_fn(|face| least(best[face], changes[face]))
        });
        let (by_drawing, share) = (self.stock.mean(&changes), GIFT / (sight.seats.len() - 1) as f32);
        let mut gifts = changes.map(|change| -share * least(0.0, change - by_drawing));
        gifts[Face::DOWN.index()] = self.hidden.mean(&gifts);
        gifts
    }
}
