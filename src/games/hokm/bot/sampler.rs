//! Guessing the other hands.
//!
//! A guess never gives a seat a suit that it has failed to follow. Among those that fit, one is
//! likelier the better it explains the play so far: a Hakem is long in trump, and somebody who let a
//! trick go probably could not win it. With two players, the cards that the other threw away are guessed
//! as one more hand, which holds few of the good ones.

use rand::{Rng, RngExt};

use super::{drawing, normal, remembered};
use crate::{
    cards::{Card, CardSet, below},
    games::{
        Hands,
        hokm::{Board, Trump, View},
    },
    seating::{BySeat, Seat, Sides},
};

const SEATS: usize = Sides::MAX_PLAYERS;
/// The odds of a play that the normal bot would not have made. Well above zero, since people are not that bot.
const SURPRISE: f32 = 0.1;
/// How often the normal bot names a suit from its first five cards, by how many of it are in all thirteen.
const NAMES_TRUMP: [f32; 14] = [0.01, 0.01, 0.08, 0.2, 0.35, 0.51, 0.64, 0.78, 0.87, 0.94, 0.99, 1.0, 1.0, 1.0];
/// Of two cards that a player saw in the draw, how much likelier a good one is to be in their hand.
const KEPT: f32 = 8.0;
/// The walk starts afresh for each run of samples, settles for a while, and then takes some steps between samples.
const RUN: usize = 40;
const SETTLING: usize = 120;
const STRIDE: usize = 6;
const DEAD_ENDS: usize = 50;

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
    /// Each card that a seat has played, with the board that it was played to.
    plays: BySeat<Vec<(Board, Card)>, SEATS>,
}

impl Sampler {
    pub fn new(view: &View, seat: Seat, board: &Board) -> Self {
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
        let mut past = remembered(view, Board::new(board.trump, hakem, sides));
        for (player, card) in view.tricks.iter().chain([&board.trick]).flat_map(|trick| trick.plays()) {
            if past.trick.is_complete() {
                past.settle(player);
            }
            plays[player].push((past, card));
            past.play(card);
        }
        Self { seat, hand, hakem, trump: board.trump, sides, holders, sizes, lacks: board.lacks, unseen, plays }
    }

    /// About `count` guesses, by a Metropolis walk that exchanges two cards at a time.
    pub fn samples(&self, count: usize, rng: &mut impl Rng) -> Vec<Hands> {
        let mut samples = Vec::with_capacity(count);
        for _ in 0..count.div_ceil(RUN) {
            let Some(mut hands) = (0..DEAD_ENDS).find_map(|_| self.deal(rng)) else { continue };
            let mut odds = BySeat::default();
            self.holders.iter().for_each(|&other| odds[other] = self.odds(other, hands[other]));
            for step in 1..=SETTLING + RUN * STRIDE {
                self.step(&mut hands, &mut odds, rng);
                if step > SETTLING && step % STRIDE == 0 {
                    samples.push(hands);
                }
            }
        }
        samples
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

    fn step(&self, hands: &mut Hands, odds: &mut BySeat<f32, SEATS>, rng: &mut impl Rng) -> Option<()> {
        let first = below(self.holders.len(), rng);
        let (one, other) = (self.holders[first], *self.holders.get(first + 1).unwrap_or(&self.holders[0]));
        let mut offer = |giver: Seat, taker: Seat| (hands[giver] - self.lacks[taker]).pick(rng).map(CardSet::from);
        let (given, taken) = (offer(one, other)?, offer(other, one)?);
        let exchanged = [(hands[one] - given) | taken, (hands[other] - taken) | given];
        let new_odds = [self.odds(one, exchanged[0]), self.odds(other, exchanged[1])];
        if rng.random::<f32>() * odds[one] * odds[other] <= new_odds[0] * new_odds[1] {
            [hands[one], hands[other]] = exchanged;
            [odds[one], odds[other]] = new_odds;
        }
        Some(())
    }

    /// How likely `seat` was to play as it did, if it still holds `hand`.
    fn odds(&self, seat: Seat, mut hand: CardSet) -> f32 {
        let mut odds = 1.0;
        for &(ref board, card) in self.plays[seat].iter().rev() {
            hand |= card.into();
            if normal::play(board, hand) != Some(card) {
                odds *= SURPRISE;
            }
        }
        match self.trump {
            _ if seat.number() >= self.sides.players() => odds,
            trump if self.sides.players() == 2 => odds * KEPT.powi((hand & drawing::wanted(trump)).len() as i32),
            Trump::Suit(suit) if seat == self.hakem => {
                let length = hand.of_suit(suit).len();
                odds * NAMES_TRUMP[if self.sides.players() == 3 { length * 13 / 17 } else { length }]
            }
            _ => odds,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        cards::{Key, Suit, notation::*},
        games::{Phase, hokm::Options},
    };

    #[test]
    fn no_sample_gives_a_seat_a_suit_that_it_has_failed_to_follow() {
        let [host, second, third, fourth] = [0, 1, 2, 3].map(|steps| Seat::HOST.after::<SEATS>(steps));
        let mut board = Board::new(Trump::Suit(Suit::Spades), host, Sides::new(4));
        cards("AH 2C 2H 2D").into_iter().for_each(|card| board.play(card));
        let trick = board.trick;
        board.settle(host);
        let view = View {
            options: Options::default(),
            sides: board.sides(),
            pack: CardSet::DECK,
            phase: Phase::Playing,
            hakem: host,
            trump: Some(board.trump),
            thrown: CardSet::EMPTY,
            offered: None,
            to_move: Some(host),
            hand: hand("KH QH JH TH AS KS QS AC KC AD KD QD"),
            hand_sizes: BySeat([12; SEATS]),
            deck_count: 0,
            board: Some(board),
            tricks: vec![trick],
            points: Default::default(),
        };
        let (sampler, mut rng) = (Sampler::new(&view, host, &board), Key::from_seed(1).stream(0));
        let samples = sampler.samples(200, &mut rng);
        assert_eq!(samples.len(), 200);
        for hands in samples {
            assert_eq!(hands[third].of_suit(Suit::Hearts), hand("3H 4H 5H 6H 7H 8H 9H"));
            assert_eq!(hands.0.map(CardSet::len), [12; SEATS]);
            assert_eq!(hands[host] | hands[second] | hands[third] | hands[fourth], CardSet::DECK - board.gone);
        }
    }
}
