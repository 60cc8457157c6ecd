//! Search by sampling: guess the other hands and the deck, try each move in each guess, and let normal bots
//! play on until a little after the hands are empty. What comes later hardly depends on the move.

use rand::{Rng, RngExt};

use super::{habit, reading::Reading, stakes};
use crate::{
    cards::{Card, CardSet, below},
    games::{
        Hands, network,
        pasur::{Move, View, board::Board, deal::FOUR},
        search::{self, Measure, Playouts},
    },
    seating::SeatSet,
};

/// How many moves the network rates for one choice. A count and not a time, so that a seeded game repeats.
const EFFORT: usize = 26_000;
/// Only the moves that look best are tried, since a large pool can offer hundreds.
const TRIED: usize = 6;
/// A move that the network rates this far below its first choice looks foolish.
const FOOLISH: f32 = 8.0 * network::SCALE;
/// The odds of a play that the network would never make. Well above zero, since people are not that network.
const SURPRISE: f32 = 0.05;
/// How many guesses are proposed for each that is played out.
const PROPOSALS: usize = 3;
/// How many cards of the next batch each player plays.
const BEYOND: usize = 1;

/// `rated` is every legal move with its rating, best first.
pub fn play(view: &View, rated: &[(Move, i32)], rng: &mut impl Rng) -> Option<Move> {
    let &(habit, best) = rated.first()?;
    let doubts = rated.iter().take(TRIED).map(|&(play, rating)| (play, (best - rating) as f32 / FOOLISH));
    Some(search::choose(&mut Position::new(view, Measure::Worth, rng), habit, doubts, EFFORT))
}

pub fn win_chances(view: &View, moves: &[Move], rng: &mut impl Rng) -> Vec<f32> {
    search::means(&mut Position::new(view, Measure::WinChance, rng), moves, EFFORT)
}

struct Position<'a, R> {
    view: &'a View,
    network: &'a habit::Network,
    measure: Measure,
    reading: Reading,
    /// The others' moves in this batch, latest first, with what each was made at.
    past: Vec<(Board, Reading, Move)>,
    unseen: Vec<Card>,
    guess: Guess,
    effort: usize,
    rng: &'a mut R,
}

#[derive(Default)]
struct Guess {
    hands: Hands,
    next_batch: Hands,
    /// How likely the others were to play as they have in this batch.
    odds: f32,
}

impl<'a, R: Rng> Position<'a, R> {
    fn new(view: &'a View, measure: Measure, rng: &'a mut R) -> Self {
        let unseen = (CardSet::DECK - view.board.seen() - view.hand).into_iter().collect();
        let mut past = Vec::new();
        let reading = Reading::of(view, |&board, &reading, play| past.insert(0, (board, reading, play)));
        past.retain(|(board, ..)| board.turn != view.board.turn);
        let network = habit::network(view.board.sides);
        Self { view, network, measure, reading, past, unseen, guess: Guess::default(), effort: 0, rng }
    }

    /// Deals the unseen cards at random: to the hands as they are, and to the next batch.
    fn deal(&mut self) -> [Hands; 2] {
        let (me, sides, mut left) = (self.view.board.turn, self.view.board.sides, self.unseen.len());
        let mut deal = |count: usize| -> CardSet {
            let draw = |_| {
                let place = below(left, self.rng);
                left = left.checked_sub(1)?;
                self.unseen.swap(place, left);
                Some(self.unseen[left])
            };
            (0..count).map_while(draw).collect()
        };
        let (seats, [mut hands, mut next_batch]) = (SeatSet::first(sides.players()), [Hands::default(); 2]);
        hands[me] = self.view.hand;
        seats.without(me).iter().for_each(|seat| hands[seat] = deal(self.view.hand_sizes[seat]));
        seats.iter().for_each(|seat| next_batch[seat] = deal(FOUR));
        [hands, next_batch]
    }

    /// The odds of the others' play, had they been left with `hands`. It gives up once they are under `least`.
    fn odds_of(&mut self, mut hands: Hands, least: f32) -> Option<f32> {
        self.past.iter().try_fold(1.0, |odds, (board, reading, made)| {
            hands[board.turn] |= made.card.into();
            let (mut own, mut all) = (0.0, f32::MIN_POSITIVE);
            let mut first = None;
            habit::rate(self.network, board, reading, hands[board.turn], |play, rating| {
                let odds = network::odds(rating, *first.get_or_insert(rating));
                (own, all) = (if play.card == made.card { own + odds } else { own }, all + odds);
                self.effort += 1;
            });
            Some(odds * (SURPRISE + (1.0 - SURPRISE) * own / all)).filter(|&odds| odds >= least)
        })
    }
}

impl<R: Rng> Playouts for Position<'_, R> {
    type Move = Move;
    const RUN: usize = 4;

    /// A Metropolis walk, so that a guess is played out as often as it explains this batch's play.
    fn guess(&mut self) {
        for _ in 0..PROPOSALS {
            let ([hands, next_batch], least) = (self.deal(), self.rng.random::<f32>() * self.guess.odds);
            if let Some(odds) = self.odds_of(hands, least) {
                self.guess = Guess { hands, next_batch, odds };
            }
        }
        self.effort += PROPOSALS;
    }

    /// Plays out this batch and the start of the next; or all of that, if it ends the round.
    fn worth(&mut self, play: Move) -> f32 {
        let (mut board, mut reading, mut hands) = (self.view.board, self.reading, self.guess.hands);
        hands[board.turn] -= play.card.into();
        reading.note(&board, play);
        board = board.after(play);
        for (mut hands, turns) in [(hands, FOUR), (self.guess.next_batch, BEYOND)] {
            for _ in 0..board.sides.players() * if board.is_last_batch() { FOUR } else { turns } {
                let hand = &mut hands[board.turn];
                let Some(play) = habit::play(self.network, &board, &reading, *hand, &mut self.effort) else { break };
                *hand -= play.card.into();
                reading.note(&board, play);
                board = board.after(play);
            }
        }
        self.effort += 1;
        stakes::worth(self.view, &board, self.measure)
    }

    fn effort(&self) -> usize {
        self.effort
    }
}
