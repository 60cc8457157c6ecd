//! Guessing the hidden cards, in a way that fits all that a seat knows.

use rand::Rng;

use super::{
    inference::recall,
    knowledge::{Bits, Knowledge, each},
};
use crate::{
    cards::{below, shuffle},
    games::kit::{board::Board, fault::contain, game::Code, sight::Sight},
    seating::Seat,
};

pub(super) struct Guesser<'a> {
    knowledge: Knowledge<'a>,
    /// The slots whose cards are not certain, those with the fewest possibilities first.
    open: Vec<usize>,
    /// By slot: the number of its card in the latest guess.
    cards: Vec<usize>,
}

impl<'a> Guesser<'a> {
    /// In a game where holding more cards can allow a move that fewer would not, reading the others' moves may go
    /// wrong. If it comes to a contradiction or a fault, the bot does without it. `None` only if a stored game was forged.
    pub fn new(sight: &'a Sight, me: Seat, code: Code, rng: &mut impl Rng) -> Option<Self> {
        [Some(code), None].into_iter().find_map(|code| Self::with(contain(|| recall(sight, me, code)).ok()??, rng))
    }

    /// `None` if no layout fits.
    pub fn with(knowledge: Knowledge<'a>, rng: &mut impl Rng) -> Option<Self> {
        let slots = &knowledge.slots;
        let mut open = Vec::from_iter((0..slots.len()).filter(|&slot| !slots[slot].may_be.is_power_of_two()));
        open.sort_by_key(|&slot| slots[slot].may_be.count_ones());
        let cards = slots.iter().map(|slot| slot.may_be.trailing_zeros() as usize).collect();
        let mut guesser = Self { knowledge, open, cards };
        guesser.deal(rng).then_some(guesser)
    }

    /// Gives each open slot a card that it may be. Returns whether that can be done.
    fn deal(&mut self, rng: &mut impl Rng) -> bool {
        let slots = &self.knowledge.slots;
        let certain =
            slots.iter().map(|slot| slot.may_be).filter(|card| card.is_power_of_two()).fold(0, |all, card| all | card);
        let mut spare = Vec::from_iter((0..slots.len()).filter(|card| certain >> card & 1 == 0));
        if spare.len() != self.open.len() {
            return false;
        }
        shuffle(&mut spare, rng);
        let mut holders = [None; Bits::BITS as usize];
        for nth in 0..self.open.len() {
            let (slot, may_be) = (self.open[nth], self.knowledge.slots[self.open[nth]].may_be);
            if let Some(at) = spare.iter().rposition(|card| may_be >> card & 1 == 1) {
                self.cards[slot] = spare.swap_remove(at);
                holders[self.cards[slot]] = Some(slot);
            } else if self.make_room(slot, &mut holders, &mut certain.clone()) {
                spare.retain(|&card| holders[card].is_none());
            } else {
                return false;
            }
        }
        true
    }

    /// Finds `slot` a card by having others give theirs up in turn, leaving out those already `tried`.
    fn make_room(&mut self, slot: usize, holders: &mut [Option<usize>], tried: &mut Bits) -> bool {
        for card in each(self.knowledge.slots[slot].may_be) {
            if *tried >> card & 1 == 0 {
                *tried |= 1 << card;
                if holders[card].is_none_or(|holder| self.make_room(holder, holders, tried)) {
                    (self.cards[slot], holders[card]) = (card, Some(slot));
                    return true;
                }
            }
        }
        false
    }

    /// Fills the piles of `board` with a fresh guess.
    pub fn guess(&mut self, board: &mut Board, rng: &mut impl Rng) {
        self.deal(rng);
        // Dealing slot by slot favours some layouts. Exchanging cards at random evens that out.
        for &one in &self.open {
            let other = self.open[below(self.open.len(), rng)];
            let allows = |slot: usize, holder: usize| self.knowledge.slots[slot].may_be >> self.cards[holder] & 1 == 1;
            if allows(one, other) && allows(other, one) {
                self.cards.swap(one, other);
            }
        }
        self.knowledge.lay_out(board, |slot, _| Some(self.knowledge.pack[self.cards[slot]]));
    }
}
