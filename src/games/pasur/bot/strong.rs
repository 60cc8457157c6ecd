//! Search by sampling: guess the other hands and the deck, try each move in each guess, and let normal bots
//! play on until a little after the hands are empty. What comes later hardly depends on the move.

use rand::{Rng, RngExt};

use super::{normal, stakes};
use crate::{
    cards::{Card, CardSet, below},
    games::{
        Hands,
        pasur::{Move, View, board::Board, deal::FOUR},
        search::{self, Measure, Playouts},
    },
    seating::Seat,
};

/// How many moves the normal bots weigh for one choice. A count and not a time, so that a seeded game repeats.
const EFFORT: usize = 50_000;
/// Only the moves that look best are tried, since a large pool can offer hundreds.
const TRIED: usize = 8;
/// The odds of a play that the normal bot would not have made. Well above zero, since people are not that bot.
const SURPRISE: f32 = 0.15;
/// How many guesses are proposed for each that is played out.
const PROPOSALS: usize = 3;
/// How many cards of the next batch each player plays.
const BEYOND: usize = 1;

pub fn play(view: &View, rng: &mut impl Rng) -> Option<Move> {
    let player = normal::Player::new(&view.board, view.hand);
    let mut moves = view.legal_moves();
    moves.sort_by(|&one, &other| player.worth(other).total_cmp(&player.worth(one)));
    let mut position = Position::new(view, Measure::Worth, rng);
    Some(search::choose(&mut position, *moves.first()?, moves.into_iter().take(TRIED), EFFORT))
}

pub fn win_chances(view: &View, moves: &[Move], rng: &mut impl Rng) -> Vec<f32> {
    search::means(&mut Position::new(view, Measure::WinChance, rng), moves, EFFORT)
}

struct Position<'a, R> {
    view: &'a View,
    measure: Measure,
    unseen: Vec<Card>,
    guess: Guess,
    effort: usize,
    rng: &'a mut R,
}

impl<'a, R> Position<'a, R> {
    fn new(view: &'a View, measure: Measure, rng: &'a mut R) -> Self {
        let unseen = (CardSet::DECK - view.board.seen() - view.hand).into_iter().collect();
        Self { view, measure, unseen, guess: Guess::default(), effort: 0, rng }
    }
}

impl<R: Rng> Playouts for Position<'_, R> {
    type Move = Move;

    /// A Metropolis walk, so that a guess is played out as often as it explains this batch's play.
    fn guess(&mut self) {
        for _ in 0..PROPOSALS {
            let proposal = Guess::new(self.view, &mut self.unseen, self.rng, &mut self.effort);
            if self.rng.random::<f32>() * self.guess.odds <= proposal.odds {
                self.guess = proposal;
            }
        }
    }

    fn worth(&mut self, play: Move) -> f32 {
        let (board, mut hands) = (self.view.board, self.guess.hands);
        hands[board.turn] -= play.card.into();
        let end = play_on(board.after(play), [hands, self.guess.next_batch], &mut self.effort);
        stakes::worth(self.view, &end, self.measure)
    }

    fn effort(&self) -> usize {
        self.effort
    }
}

#[derive(Default)]
struct Guess {
    hands: Hands,
    next_batch: Hands,
    /// How likely the others were to play as they have in this batch.
    odds: f32,
}

impl Guess {
    fn new(view: &View, unseen: &mut [Card], rng: &mut impl Rng, effort: &mut usize) -> Self {
        let (me, sides, mut left) = (view.board.turn, view.board.sides, unseen.len());
        let mut deal = |count: usize| -> CardSet {
            let draw = |_| {
                let place = below(left, rng);
                left = left.checked_sub(1)?;
                unseen.swap(place, left);
                Some(unseen[left])
            };
            (0..count).map_while(draw).collect()
        };
        let seats = (0..sides.players()).map(|steps| sides.after(me, steps));
        let mut guess = Self { odds: 1.0, ..Self::default() };
        for seat in seats.clone() {
            guess.hands[seat] = if seat == me { view.hand } else { deal(view.hand_sizes[seat]) };
        }
        seats.for_each(|seat| guess.next_batch[seat] = deal(FOUR));
        guess.weigh(view, me, effort);
        *effort += 1;
        guess
    }

    fn weigh(&mut self, view: &View, me: Seat, effort: &mut usize) {
        let (mut board, mut hands, moves) = (view.batch.start, self.hands, &view.batch.moves);
        moves.iter().fold(board.turn, |seat, play| {
            hands[seat] |= play.card.into();
            board.sides.after(seat, 1)
        });
        for &play in moves {
            let hand = &mut hands[board.turn];
            if board.turn != me && normal::play(&board, *hand, effort).is_none_or(|habit| habit.card != play.card) {
                self.odds *= SURPRISE;
            }
            *hand -= play.card.into();
            board = board.after(play);
        }
    }
}

/// Plays out the first of `batches` and the start of the second; or all of that, if it ends the round.
fn play_on(mut board: Board, batches: [Hands; 2], effort: &mut usize) -> Board {
    for (mut hands, turns) in batches.into_iter().zip([FOUR, BEYOND]) {
        for _ in 0..board.sides.players() * if board.is_last_batch() { FOUR } else { turns } {
            let Some(play) = normal::play(&board, hands[board.turn], effort) else { break };
            hands[board.turn] -= play.card.into();
            board = board.after(play);
        }
    }
    board
}
