//! Search by sampling: guess the hidden cards, try a move, and play the round out by habit or at random.

use rand::{Rng, SeedableRng, rngs::Xoshiro256PlusPlus};

use super::guess::Guesser;
use crate::{
    cards::below,
    games::{
        kit::{
            board::{Board, BySide, add_up},
            game::{Code, Habit},
            moves::Move,
            sight::Sight,
            table::{Ending, Mode, Table},
            view::View,
        },
        search::Playouts,
    },
    seating::{Seat, SeatSet},
};

/// A playout that has not ended its round after so many moves counts as a round with no score.
const LONGEST: usize = 400;

pub(super) struct Position<'a> {
    pub me: Seat,
    pub code: Code,
    guesser: Guesser<'a>,
    pub guess: Board,
    pub rng: Xoshiro256PlusPlus,
    /// Each move is played out with the same luck, so that they differ by less noise.
    luck: Xoshiro256PlusPlus,
    pub effort: usize,
}

impl<'a> Position<'a> {
    pub fn new(sight: &'a Sight, me: Seat, code: Code, rng: &mut impl Rng) -> Option<Self> {
        let (guesser, rng) = (Guesser::new(sight, me, code, rng)?, Xoshiro256PlusPlus::from_rng(rng));
        Some(Self { me, code, guesser, guess: sight.board.clone(), luck: rng.clone(), rng, effort: 0 })
    }

    /// The table at the end of the round, under the latest guess.
    pub fn play_out(&mut self, play: Move) -> Table<'static> {
        let mut table = Table::new(self.guess.clone(), Mode::Playout(self.luck.clone()));
        self.code.play(&mut table, self.me, play);
        self.effort += 5 + play_on(&mut table, self.code, self.code.habit, &mut self.luck.clone());
        table
    }

    /// By how much the round left this side better off than its rivals are on average. Winning or losing the game
    /// counts for half of the largest total besides.
    fn judge(&self, mut table: Table<'_>) -> f32 {
        let (plan, round) = (&self.guess.plan, add_up(BySide::default(), &table.points));
        let (ours, all) = (round[plan.side_of(self.me)] as f32, round.iter().map(|&score| score as f32).sum::<f32>());
        let gain = ours - (all - ours) / (plan.sides - 1).max(1) as f32;
        table.board.end_round(&table.points);
        let stake = table.scorecard.totals.iter().map(|total| total.unsigned_abs() as f32 / 2.0).fold(1.0, f32::max);
        let verdict = self.code.winners(&table, SeatSet::first(plan.players));
        let verdict = verdict.map_or(0.0, |winners| if winners.contains(self.me) { stake } else { -stake });
        verdict + if plan.layout.lowest_wins { -gain } else { gain }
    }
}

impl Playouts for Position<'_> {
    type Move = Move;

    fn guess(&mut self) {
        self.guesser.guess(&mut self.guess, &mut self.rng);
        self.luck = Xoshiro256PlusPlus::from_rng(&mut self.rng);
        self.effort += 10;
    }

    fn worth(&mut self, play: Move) -> f32 {
        let table = self.play_out(play);
        if table.ending == Some(Ending::Scored) { self.judge(table) } else { 0.0 }
    }

    fn effort(&self) -> usize {
        self.effort
    }
}

/// Plays to the end of the round. Returns the effort that it took, which is 1 for most moves.
pub(super) fn play_on(table: &mut Table<'_>, code: Code, habit: Option<Habit>, rng: &mut impl Rng) -> usize {
    let mut effort = 0;
    for _ in 0..LONGEST {
        let acting = table.acting;
        let seat = match acting.lowest() {
            Some(seat) if acting == seat.into() => Some(seat),
            _ => acting.iter().nth(below(acting.len(), rng)),
        };
        let Some(seat) = seat.filter(|_| table.ending.is_none()) else { break };
        let moves = code.due_moves(table, seat);
        let usual = habit.and_then(|habit| habit(&View::new(table, seat), &moves)).filter(|&play| moves.contains(play));
        let Some(play) = usual.or_else(|| moves.pick(rng)) else { break };
        code.play(table, seat, play);
        effort += moves.effort();
    }
    effort
}

/// Plays a round out at random, as a bot would in a guess, and returns how many moves that took.
#[allow(dead_code, reason = "it is for the benchmark of the rules")]
pub fn play_out(board: &Board, rng: &mut Xoshiro256PlusPlus) -> usize {
    let mut table = Table::new(board.clone(), Mode::Playout(rng.clone()));
    board.plan.code.map_or(0, |code| play_on(&mut table, code, None, rng))
}
