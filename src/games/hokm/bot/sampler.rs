//! Guessing the other hands.
//!
//! A guess never gives a seat a suit that it has failed to follow. Among those that fit, one is
//! likelier the better it explains the play so far: a Hakem is long in trump, and somebody who let a
//! trick go probably could not win it. With two players, the cards that the other threw away are guessed
//! as one more hand, which holds few of the good ones. Where no hand explains a seat's play, it is
//! taken to be playing at random, and little is read into it.

use rand::{Rng, RngExt};

use super::{habit, opening, reading::Reading};
use crate::{
    cards::{Card, CardSet, below},
    games::{
        Hands,
        hokm::{Board, Trump, View},
    },
    seating::{BySeat, Seat, SeatSet, Sides},
};

const SEATS: usize = Sides::MAX_PLAYERS;
/// How often a sensible stranger strays from the normal bot. People differ most in what they lead.
const STRAYS_IN_LEADING: f32 = 0.25;
const STRAYS_IN_FOLLOWING: f32 = 0.1;
/// Before they have played, the chance that somebody plays with no plan at all.
const ERRATIC: f32 = 0.05;
/// How often the normal bot names a suit from its first five cards, by how many of it are in all thirteen.
const NAMES_TRUMP: [f32; 14] = [0.01, 0.01, 0.08, 0.2, 0.35, 0.51, 0.64, 0.78, 0.87, 0.94, 0.99, 1.0, 1.0, 1.0];
/// Of two cards that a player saw in the draw, how much likelier a good one is to be in their hand.
const KEPT: f32 = 8.0;
const USUALLY_KEPT: i32 = 7;
/// The walk starts afresh after so many guesses, and first takes so many steps to settle.
const WALK: usize = 60;
const SETTLING: usize = 60;
const DEAD_ENDS: usize = 50;

#[derive(Clone, Copy, Default)]
pub struct Guess {
    pub hands: Hands,
    /// The seats that play at random.
    pub erratic: SeatSet,
    /// The seed of whatever else is unknown about how the others play.
    pub play_seed: u64,
}

/// How likely a seat was to play as it did, if it is sensible and if it is erratic.
#[derive(Clone, Copy, Default)]
struct Odds {
    sensible: f32,
    erratic: f32,
}

impl Odds {
    fn total(self) -> f32 {
        self.sensible + self.erratic
    }
}

pub struct Sampler {
    seat: Seat,
    hand: CardSet,
    hakem: Seat,
    trump: Trump,
    sides: Sides,
    /// The other seats; with two players, also an empty one that stands for the cards thrown away.
    holders: Vec<Seat>,
    sizes: BySeat<usize, SEATS>,
    lacks: Hands,
    /// Cards that few seats can hold come first, to be dealt while those seats still have room.
    unseen: Vec<Card>,
    /// Each card that a seat has played, with what it was played to.
    plays: BySeat<Vec<(Board, Reading, Card)>, SEATS>,
    /// Where the walk is.
    hands: Hands,
    odds: BySeat<Odds, SEATS>,
    guesses: usize,
    /// In cards played and rated.
    pub effort: usize,
}

impl Sampler {
    /// It also returns the reading of the play so far.
    pub fn new(view: &View, seat: Seat, board: &Board) -> (Self, Reading) {
        let View { hand, hakem, sides, hand_sizes: mut sizes, .. } = *view;
        let mut unseen: Vec<Card> = (CardSet::DECK - board.gone - hand).into_iter().collect();
        let mut holders: Vec<Seat> = (1..sides.players()).map(|steps| sides.after(seat, steps)).collect();
        if let [other] = holders[..] {
            let thrown = Seat::HOST.after::<SEATS>(2);
            sizes[thrown] = unseen.len().saturating_sub(sizes[other]);
            holders.push(thrown);
        }
        unseen.sort_by_key(|&card| holders.iter().filter(|&&other| !board.lacks[other].contains(card)).count());
        let mut plays: BySeat<Vec<_>, SEATS> = BySeat::default();
        let reading =
            Reading::of(view, board, |past, &reading, card| plays[past.trick.turn()].push((*past, reading, card)));
        let (trump, lacks, (hands, odds, guesses, effort)) = (board.trump, board.lacks, Default::default());
        (
            Self {
                seat,
                hand,
                hakem,
                trump,
                sides,
                holders,
                sizes,
                lacks,
                unseen,
                plays,
                hands,
                odds,
                guesses,
                effort,
            },
            reading,
        )
    }

    /// The next guess of a Metropolis walk that exchanges two cards at a time.
    pub fn guess(&mut self, rng: &mut impl Rng) -> Guess {
        // Early in a hand there is more to stir, and a step is cheap, with little play to explain.
        let mut steps = (self.unseen.len() / (2 + self.plays[self.holders[0]].len())).max(2);
        if self.guesses.is_multiple_of(WALK) {
            self.hands = (0..DEAD_ENDS).find_map(|_| self.deal(rng)).unwrap_or(self.hands);
            for other in self.holders.clone() {
                self.odds[other] = self.odds_of(other, self.hands[other]);
            }
            steps += SETTLING;
        }
        for _ in 0..steps {
            self.step(rng);
        }
        self.guesses += 1;
        self.effort += steps;
        let is_erratic = |&other: &Seat| rng.random::<f32>() * self.odds[other].total() < self.odds[other].erratic;
        let erratic = self.holders.iter().copied().filter(is_erratic).collect();
        Guess { hands: self.hands, erratic, play_seed: rng.random() }
    }

    /// Gives each card to a seat that may hold it, with odds by the room in that hand. `None` at a dead end.
    fn deal(&self, rng: &mut impl Rng) -> Option<Hands> {
        let (mut hands, mut room) = (Hands::default(), self.sizes);
        hands[self.seat] = self.hand;
        for &card in &self.unseen {
            let odds = |&other: &Seat| if self.lacks[other].contains(card) { 0 } else { room[other] };
            let lot = below(Some(self.holders.iter().map(odds).sum()).filter(|&total| total > 0)?, rng);
            let mut so_far = 0;
            let holder = *self.holders.iter().find(|other| {
                so_far += odds(other);
                lot < so_far
            })?;
            hands[holder] |= card.into();
            room[holder] -= 1;
        }
        Some(hands)
    }

    fn step(&mut self, rng: &mut impl Rng) -> Option<()> {
        let (first, hands) = (below(self.holders.len(), rng), self.hands);
        let (one, other) = (self.holders[first], *self.holders.get(first + 1).unwrap_or(&self.holders[0]));
        let mut offer = |giver: Seat, taker: Seat| (hands[giver] - self.lacks[taker]).pick(rng).map(CardSet::from);
        let (given, taken) = (offer(one, other)?, offer(other, one)?);
        let exchanged = [(hands[one] - given) | taken, (hands[other] - taken) | given];
        let odds = [self.odds_of(one, exchanged[0]), self.odds_of(other, exchanged[1])];
        if rng.random::<f32>() * self.odds[one].total() / odds[0].total() <= odds[1].total() / self.odds[other].total()
        {
            [self.hands[one], self.hands[other]] = exchanged;
            [self.odds[one], self.odds[other]] = odds;
        }
        Some(())
    }

    /// If `seat` still holds `hand`.
    fn odds_of(&mut self, seat: Seat, mut hand: CardSet) -> Odds {
        let mut odds = Odds { sensible: 1.0 - ERRATIC, erratic: ERRATIC };
        for (board, reading, card) in self.plays[seat].iter().rev() {
            hand |= (*card).into();
            let at_random = 1.0 / board.trick.playable(hand).len() as f32;
            let strays = if board.trick.played() == 0 { STRAYS_IN_LEADING } else { STRAYS_IN_FOLLOWING };
            let by_habit = habit::chance_of(*card, board, reading, hand, &mut self.effort);
            self.effort += 1;
            odds.sensible *= (1.0 - strays) * by_habit + strays * at_random;
            odds.erratic *= at_random;
        }
        // How a hand came about: by the draw, or with a choice of trump. Both are scaled so that a usual hand has odds of 1.
        odds.sensible *= match self.trump {
            _ if seat.number() >= self.sides.players() => 1.0,
            trump if self.sides.players() == 2 => {
                KEPT.powi((hand & opening::wanted(trump)).len() as i32 - USUALLY_KEPT)
            }
            Trump::Suit(suit) if seat == self.hakem => {
                let length = hand.of_suit(suit).len();
                4.0 * NAMES_TRUMP[if self.sides.players() == 3 { length * 13 / 17 } else { length }.min(13)]
            }
            _ => 1.0,
        };
        odds
    }
}
