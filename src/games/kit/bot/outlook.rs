//! The chance of winning a game of which nothing is known but its rules. The round is played out as a bot would play it. Later
//! rounds are only scores, drawn from a few that were dealt and played for the purpose, until the rules say that the game is over.

use rand::{Rng, SeedableRng, rngs::Xoshiro256PlusPlus};

use super::playout::{Position, play_on};
use crate::{
    cards::{below, shuffle},
    games::{
        kit::{
            board::{Board, BySide, add_up},
            moves::Move,
            table::{Ending, Mode, Table},
        },
        search::Playouts,
    },
    seating::SeatSet,
};

const SAMPLE_ROUNDS: usize = 64;
/// How many ways the rest of the game is run after each playout.
const FUTURES: usize = 8;
/// A game that is still going after so many more rounds is given to whoever leads.
const MOST_ROUNDS: usize = 60;

pub(super) struct Outlook<'a> {
    position: Position<'a>,
    contenders: SeatSet,
    rounds: Vec<BySide>,
    /// Each move meets the same futures.
    luck: u64,
}

impl<'a> Outlook<'a> {
    pub fn new(mut position: Position<'a>, contenders: SeatSet) -> Self {
        let (sides, swing) = (position.guess.plan.sides, position.code.swing);
        let rounds = (0..SAMPLE_ROUNDS).filter_map(|_| fresh_round(&mut position));
        let rounds = rounds.map(|scores| spread(scores, sides, swing)).collect();
        Self { position, contenders, rounds, luck: 0 }
    }

    /// This side's share of the win, in one way that the game may go from the end of a round.
    fn finish(&mut self, mut board: Board, rng: &mut impl Rng) -> f32 {
        let (me, sides) = (self.position.me, board.plan.sides);
        for _ in 0..MOST_ROUNDS {
            self.position.effort += 1;
            if self.rounds.is_empty() || self.position.code.winners(&board, self.contenders).is_some() {
                break;
            }
            // Any side is as likely as another to have any of a round's scores.
            let mut scores = self.rounds[below(self.rounds.len(), rng)];
            scores[..sides].rotate_left(below(sides, rng));
            board.add_scores(scores);
        }
        let badness = |seat| i64::from(board.total(seat)) * if board.plan.layout.lowest_wins { 1 } else { -1 };
        let best = self.contenders.iter().map(badness).min();
        let leaders = board.sides().filter(|&seat| self.contenders.contains(seat) && Some(badness(seat)) == best);
        if Some(badness(me)) == best { 1.0 / leaders.count().max(1) as f32 } else { 0.0 }
    }
}

/// The scores of a round that is dealt afresh; `None` if it is thrown in, or never ends.
fn fresh_round(position: &mut Position<'_>) -> Option<BySide> {
    let Position { code, guess, rng, .. } = position;
    let (mut board, mut pack) = (Board { dealer: guess.dealer, ..guess.cleared() }, guess.plan.pack.as_pack());
    shuffle(&mut pack, rng);
    board.restack(0, &pack);
    let mut table = Table::new(board, Mode::Playout(Xoshiro256PlusPlus::from_rng(rng)));
    (code.deal)(&mut table);
    play_on(&mut table, *code, code.habit, rng);
    (table.ending == Some(Ending::Scored)).then(|| add_up(BySide::default(), &table.points))
}

/// Moves each side's score to `percent` of its distance from their mean.
fn spread(mut scores: BySide, sides: usize, percent: u16) -> BySide {
    let mean = scores[..sides].iter().map(|&score| f64::from(score)).sum::<f64>() / sides as f64;
    for score in &mut scores[..sides] {
        *score = (mean + (f64::from(*score) - mean) * f64::from(percent) / 100.0).round() as i32;
    }
    scores
}

impl Playouts for Outlook<'_> {
    type Move = Move;

    fn guess(&mut self) {
        self.position.guess();
        self.luck = self.position.rng.next_u64();
    }

    fn worth(&mut self, play: Move) -> f32 {
        let Table { mut board, ending, points, .. } = self.position.play_out(play);
        if ending == Some(Ending::Scored) {
            board.end_round(&points);
        }
        let futures = (0..FUTURES as u64)
            .map(|nth| self.finish(board.clone(), &mut Xoshiro256PlusPlus::seed_from_u64(self.luck.wrapping_add(nth))));
        futures.sum::<f32>() / FUTURES as f32
    }

    fn effort(&self) -> usize {
        self.position.effort
    }
}
