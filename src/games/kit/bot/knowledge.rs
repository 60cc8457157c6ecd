//! What one seat can know of where the cards are.
//!
//! Each card at the table fills a *slot*, which follows it from pile to pile and has the set of cards that it may be.
//! Whatever is learnt narrows those sets, and whatever mixes cards up unseen pools them. The true layout always fits.

use crate::{
    cards::{Card, Cards},
    games::kit::{
        board::{Board, Contents},
        plan::Plan,
        steps::{Seen, Step},
    },
    seating::Seat,
};

/// A bit for each card of the pack, so that two copies of a card are told apart.
pub(super) type Bits = u128;

#[derive(Clone, Copy, Debug)]
pub(super) struct Slot {
    pub pile: u8,
    pub may_be: Bits,
    by: Option<Seat>,
}

#[derive(Clone, Debug)]
pub(super) struct Knowledge<'a> {
    plan: &'a Plan,
    pub pack: Vec<Card>,
    /// In order of arrival in their piles, so a pile's top is its last.
    pub slots: Vec<Slot>,
}

/// The number of each bit that is set.
pub(super) fn each(mut bits: Bits) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lowest
    })
}

impl<'a> Knowledge<'a> {
    /// As a deal begins, when any card may be anywhere in the stock.
    pub fn new(plan: &'a Plan) -> Self {
        let pack = plan.pack.as_pack();
        let slot = Slot { pile: 0, may_be: (1 << pack.len()) - 1, by: None };
        Self { plan, slots: vec![slot; pack.len()], pack }
    }

    /// Every copy of each of `cards`.
    pub fn bits(&self, cards: Cards) -> Bits {
        self.pack.iter().enumerate().filter(|&(_, &card)| cards.has(card)).map(|(number, _)| 1 << number).sum()
    }

    /// The card in `slot`, if that is certain.
    pub fn known(&self, slot: Slot) -> Option<Card> {
        slot.may_be.is_power_of_two().then(|| self.pack[slot.may_be.trailing_zeros() as usize])
    }

    fn slots_of(&self, pile: u8) -> Vec<usize> {
        (0..self.slots.len()).filter(|&slot| self.slots[slot].pile == pile).collect()
    }

    /// All that a pile may hold.
    pub fn may_hold(&self, pile: u8) -> Bits {
        self.slots.iter().filter(|slot| slot.pile == pile).fold(0, |all, slot| all | slot.may_be)
    }

    /// Fills the piles of `board`. A slot with no `card` is only counted.
    pub fn lay_out(&self, board: &mut Board, card: impl Fn(usize, Slot) -> Option<Card>) {
        board.piles.fill(Contents::default());
        board.laid.clear();
        for (number, &slot) in self.slots.iter().enumerate() {
            match card(number, slot) {
                Some(card) => board.put(slot.pile, card, slot.by),
                None => board.piles[usize::from(slot.pile)].count += 1,
            }
        }
    }

    /// `None` if the step contradicts what was known.
    pub fn follow(&mut self, step: &Step<Seen>) -> Option<()> {
        match *step {
            Step::Dealt { part, dealer, ref cards } => {
                let mut flights = self.plan.dealing(part, dealer).zip(cards);
                flights.try_for_each(|((_, to), &card)| self.move_top(0, to, card))
            }
            Step::Moved { from, to, from_top: true, ref cards } => {
                cards.iter().try_for_each(|&card| self.move_top(from, to, card))
            }
            Step::Moved { from, to, from_top: false, ref cards } => self.pick_out(from, to, cards),
            Step::Shown { pile, ref cards, all_of, .. } => self.see_in(pile, cards, all_of),
            Step::Told { pile, among, holds: true } => self.holds_one_of(pile, self.bits(among)),
            Step::Told { pile, among, holds: false } => self.holds_none_of(pile, self.bits(among)),
            Step::Shuffled { pile, .. } => {
                self.mix(pile);
                Some(())
            }
            _ => Some(()),
        }
    }

    fn carry(&mut self, slot: usize, to: u8) -> Option<()> {
        let Slot { pile, may_be, .. } = self.slots.remove(slot);
        self.slots.push(Slot { pile: to, may_be, by: self.plan.pile(pile).owners.lowest() });
        self.plan.piles.get(usize::from(to)).map(drop)
    }

    fn move_top(&mut self, from: u8, to: u8, seen: Option<Card>) -> Option<()> {
        let top = self.slots.iter().rposition(|slot| slot.pile == from)?;
        if let Some(card) = seen {
            self.identify(&[top], card)?;
        }
        self.carry(top, to)
    }

    fn pick_out(&mut self, from: u8, to: u8, cards: &Seen) -> Option<()> {
        let is_whole_lot = cards.len() == self.slots_of(from).len() && !self.plan.pile(to).lay.has_order();
        match cards.iter().all(Option::is_some) {
            true => self.forget_order(from),
            false if !is_whole_lot => self.mix(from),
            false => {}
        }
        cards.iter().try_for_each(|&seen| {
            let slots = self.slots_of(from);
            let slot = seen.map_or(slots.last().copied(), |card| self.identify(&slots, card))?;
            self.carry(slot, to)
        })
    }

    fn see_in(&mut self, pile: u8, cards: &Seen, all_of: Cards) -> Option<()> {
        self.forget_order(pile);
        let mut slots = self.slots_of(pile);
        for &card in cards.iter().flatten() {
            let found = self.identify(&slots, card)?;
            slots.retain(|&slot| slot != found);
        }
        let ruled_out = self.bits(all_of);
        slots.into_iter().for_each(|slot| self.slots[slot].may_be &= !ruled_out);
        self.forget_order(pile);
        Some(())
    }

    /// For when a card turns up in a pile, and nothing says where in its order. A pile that is in sight has no such doubt.
    fn forget_order(&mut self, pile: u8) {
        let plan = self.plan.pile(pile);
        let is_in_sight = || plan.owners.iter().map(Some).chain([None]).any(|viewer| plan.is_seen_by(viewer));
        let is_known = || self.slots_of(pile).iter().all(|&slot| self.slots[slot].may_be.is_power_of_two());
        if plan.lay.has_order() && !(is_in_sight() && is_known()) {
            self.mix(pile);
        }
    }

    /// Any card of the pile may now be in any of its slots.
    fn mix(&mut self, pile: u8) {
        let all = self.may_hold(pile);
        self.slots.iter_mut().filter(|slot| slot.pile == pile).for_each(|slot| slot.may_be = all);
    }

    pub fn holds_none_of(&mut self, pile: u8, cards: Bits) -> Option<()> {
        self.slots.iter_mut().filter(|slot| slot.pile == pile).for_each(|slot| slot.may_be &= !cards);
        self.slots.iter().all(|slot| slot.may_be != 0).then_some(())
    }

    pub fn holds_one_of(&mut self, pile: u8, cards: Bits) -> Option<()> {
        let slots = self.slots_of(pile);
        if !self.plan.pile(pile).lay.has_order() && slots.iter().all(|&slot| self.slots[slot].may_be & !cards != 0) {
            let possible = self.may_hold(pile) & cards;
            let slot = self.narrowest(&slots, cards)?;
            self.slots[slot].may_be = possible;
            if possible.is_power_of_two() {
                self.pin(slot, possible);
            }
        }
        Some(())
    }

    /// One of `slots` has one of `cards`. This picks the slot of which most is known, which leaves the most open. Since
    /// the truth may be another, each of the others may now be whatever that one could have been.
    fn narrowest(&mut self, slots: &[usize], cards: Bits) -> Option<usize> {
        let able = Vec::from_iter(slots.iter().copied().filter(|&slot| self.slots[slot].may_be & cards != 0));
        let chosen = able.iter().copied().rev().min_by_key(|&slot| self.slots[slot].may_be.count_ones())?;
        let was = self.slots[chosen].may_be;
        able.into_iter().for_each(|slot| self.slots[slot].may_be |= was);
        Some(chosen)
    }

    /// One of `slots` turns out to be `card`. Returns that slot.
    fn identify(&mut self, slots: &[usize], card: Card) -> Option<usize> {
        let copies = self.bits(card.into());
        let possible = slots.iter().fold(0, |all, &slot| all | self.slots[slot].may_be) & copies;
        let slot = self.narrowest(slots, copies)?;
        let copy: Bits = 1 << (self.slots[slot].may_be & copies).trailing_zeros();
        // It may have been another copy, which would then be wherever this one could have been.
        self.slots.iter_mut().filter(|other| other.may_be & copy != 0).for_each(|other| other.may_be |= possible);
        self.pin(slot, copy);
        Some(slot)
    }

    fn pin(&mut self, slot: usize, card: Bits) {
        self.slots.iter_mut().for_each(|other| other.may_be &= !card);
        self.slots[slot].may_be = card;
    }
}
