//! Guessing the other three hands.
//!
//! A guess never gives a seat a suit that it has failed to follow. Among those that fit, one is
//! likelier the better it explains the play so far: a Hakem is long in trump, and somebody who let a
//! trick go probably could not win it.

use rand::{Rng, RngExt};

use super::normal;
use crate::{
    cards::{Card, CardSet, Suit, below},
    games::hokm::{Board, Hands, SEATS, View},
    seating::{BySeat, Seat},
};

/// The odds of a play that the normal bot would not have made. Well above zero, since people are not that bot.
const SURPRISE: f32 = 0.1;
/// How often the normal bot names a suit from its first five cards, by how many of it are in all thirteen.
const NAMES_TRUMP: [f32; 14] = [0.01, 0.01, 0.08, 0.2, 0.35, 0.51, 0.64, 0.78, 0.87, 0.94, 0.99, 1.0, 1.0, 1.0];
/// The walk starts afresh for each run of samples, settles for a while, and then takes some steps between samples.
const RUN: usize = 40;
const SETTLING: usize = 120;
const STRIDE: usize = 6;
const DEAD_ENDS: usize = 50;

pub struct Sampler {
    seat: Seat,
    hand: CardSet,
    hakem: Seat,
    trump: Suit,
    sizes: BySeat<usize, SEATS>,
    lacks: Hands,
    /// Cards that few seats can hold come first, to be dealt while those seats still have room.
    unseen: Vec<Card>,
    /// Each card that a seat has played, with the board that it was played to.
    plays: BySeat<Vec<(Board, Card)>, SEATS>,
}

impl Sampler {
    pub fn new(view: &View, seat: Seat, board: &Board) -> Self {
        let mut unseen: Vec<Card> = (CardSet::DECK - board.gone - view.hand).into_iter().collect();
        unseen.sort_by_key(|&card| others(seat).iter().filter(|&&other| !board.lacks[other].contains(card)).count());
        let mut plays: BySeat<Vec<_>, SEATS> = BySeat::default();
        let mut past = Board::new(board.trump, view.hakem);
        for (player, card) in view.tricks.iter().chain([&board.trick]).flat_map(|trick| trick.plays()) {
            if past.trick.is_complete() {
                past.settle(player);
            }
            plays[player].push((past, card));
            past.play(card);
        }
        let View { hand, hakem, hand_sizes: sizes, .. } = *view;
        Self { seat, hand, hakem, trump: board.trump, sizes, lacks: board.lacks, unseen, plays }
    }

    /// About `count` guesses, by a Metropolis walk that exchanges two cards at a time.
    pub fn samples(&self, count: usize, rng: &mut impl Rng) -> Vec<Hands> {
        let mut samples = Vec::with_capacity(count);
        for _ in 0..count.div_ceil(RUN) {
            let Some(mut hands) = (0..DEAD_ENDS).find_map(|_| self.deal(rng)) else { continue };
            let mut odds = BySeat::default();
            others(self.seat).into_iter().for_each(|other| odds[other] = self.odds(other, hands[other]));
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
        let (others, mut hands, mut room) = (others(self.seat), Hands::default(), self.sizes);
        hands[self.seat] = self.hand;
        for &card in &self.unseen {
            let odds = others.map(|other| if self.lacks[other].contains(card) { 0 } else { room[other] });
            let lot = below(Some(odds.iter().sum()).filter(|&total| total > 0)?, rng);
            let holder = others[usize::from(lot >= odds[0]) + usize::from(lot >= odds[0] + odds[1])];
            hands[holder] |= card.into();
            room[holder] -= 1;
        }
        Some(hands)
    }

    fn step(&self, hands: &mut Hands, odds: &mut BySeat<f32, SEATS>, rng: &mut impl Rng) -> Option<()> {
        let first = below(SEATS - 1, rng);
        let [one, other] = [first, first + 1].map(|nth| others(self.seat)[nth % (SEATS - 1)]);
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
        if seat == self.hakem { odds * NAMES_TRUMP[hand.of_suit(self.trump).len()] } else { odds }
    }
}

fn others(seat: Seat) -> [Seat; SEATS - 1] {
    [1, 2, 3].map(|steps| seat.after::<SEATS>(steps))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        cards::{Key, notation::*},
        games::hokm::Options,
    };

    #[test]
    fn no_sample_gives_a_seat_a_suit_that_it_has_failed_to_follow() {
        let [host, second, third, fourth] = [0, 1, 2, 3].map(|steps| Seat::HOST.after::<SEATS>(steps));
        let mut board = Board::new(Suit::Spades, host);
        cards("AH 2C 2H 2D").into_iter().for_each(|card| board.play(card));
        let trick = board.trick;
        board.settle(host);
        let view = View {
            options: Options::default(),
            hakem: host,
            to_move: Some(host),
            hand: hand("KH QH JH TH AS KS QS AC KC AD KD QD"),
            hand_sizes: BySeat([12; SEATS]),
            deck_count: 0,
            board: Some(board),
            tricks: vec![trick],
            points: [0; 2],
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
