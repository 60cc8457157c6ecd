//! The only way that an author's code changes a game.

use std::ops::Deref;

use rand::rngs::Xoshiro256PlusPlus;

use super::{
    board::Board,
    fault::fault,
    parts::{Each, Pile, Shown, Tally},
    steps::{Audience, Points, Step},
    value::{Valued, Word},
};
use crate::{
    cards::{Card, Cards, shuffle},
    games::{Chance, FaceDown},
    seating::{Seat, SeatSet},
};

/// How many changes one deal or move may make.
const MOST_STEPS: usize = 1_000;

/// The [`Board`], and the ways to change it. Each change becomes an event, which every client is sent.
///
/// A change that cannot be made, such as taking a card from a pile that lacks it, is a fault. It stops the code that
/// asked for it, and the whole deal or move fails with no effect.
pub struct Table<'a> {
    pub(super) board: Board,
    pub(super) mode: Mode<'a>,
    pub(super) ending: Option<Ending>,
    pub(super) points: Vec<Points>,
    pub(super) has_peeked: bool,
}

pub(super) enum Mode<'a> {
    Real(Record<'a>),
    /// In a bot's imagination, where nothing is recorded.
    Playout(Xoshiro256PlusPlus),
}

pub(super) struct Record<'a> {
    pub steps: Vec<Step>,
    pub chance: Chance<'a>,
    /// In this deal so far, after the pack's own.
    pub shuffles: u32,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Ending {
    Scored,
    ThrownIn,
}

/// Moving cards.
impl Table<'_> {
    /// Deals `count` cards to each seat from the [`STOCK`](crate::kit::STOCK), singly, starting after the dealer.
    pub fn deal(&mut self, piles: Each<Pile>, count: usize) {
        let (plan, part, dealer) = (self.plan.clone(), piles.0.number, self.dealer);
        self.check_none_is_buried_in_sight(0, plan.place(part, dealer), count);
        let flights = plan.dealing(part, dealer).take(count.saturating_mul(plan.players));
        let cards: FaceDown = flights.map(|(_, to)| self.shift_top(0, to)).collect();
        self.record(|| Step::Dealt { part, dealer, cards });
    }

    /// Moves `count` cards, one at a time, from the top of a stack, row or trick.
    #[inline]
    pub fn move_top(&mut self, from: Pile, to: Pile, count: usize) {
        let (from, to) = self.ends(from, to);
        let is_recorded = matches!(self.mode, Mode::Real(_));
        let from = self.ordered(from);
        self.check_none_is_buried_in_sight(from, to, count);
        let cards = (0..count).map(|_| self.shift_top(from, to));
        let cards: Vec<Card> = cards.filter(|_| is_recorded).collect();
        if count > 0 {
            self.record(|| Step::Moved { from, to, from_top: true, cards: FaceDown::new(cards) });
        }
    }

    /// Moves a card, or several in order of suit and rank, from wherever they lie in a pile.
    #[inline]
    pub fn move_cards(&mut self, from: Pile, to: Pile, cards: impl Into<Cards>) {
        let ((from, to), cards) = (self.ends(from, to), cards.into());
        if !cards.iter().all(|card| self.board.shift(from, to, card)) {
            self.fault_at(from, "lacks a card that was taken from it");
        }
        if !cards.is_empty() {
            self.record(|| Step::Moved { from, to, from_top: false, cards: cards.iter().collect() });
        }
    }

    /// Moves a whole pile: from the top, one card at a time, if it has an order.
    #[inline]
    pub fn move_all(&mut self, from: Pile, to: Pile) {
        let (source, target) = self.ends(from, to);
        if matches!(self.mode, Mode::Playout(_)) && !self.plan.pile(target).lay.has_order() {
            self.board.sweep(source, target);
        } else if self.plan.pile(source).lay.has_order() {
            self.move_top(from, to, self.count(from));
        } else {
            self.move_cards(from, to, self.contents(from));
        }
    }

    /// Shuffles a stack or row that nobody sees, such as the stock. Whatever anybody knew of its order is gone.
    pub fn shuffle(&mut self, pile: Pile) {
        let pile = self.ordered(self.place(pile.number, pile.seat) as u8);
        if self.plan.pile(pile).shown != Shown::ToNobody {
            self.fault_at(pile, "can be seen, and was shuffled; move its cards to a hidden pile first");
        }
        // The order that it starts from is one that a player can work out, to check the deal.
        let mut cards = self.piles[usize::from(pile)].cards.as_pack();
        match &mut self.mode {
            Mode::Playout(rng) => shuffle(&mut cards, rng),
            Mode::Real(Record { chance, shuffles, .. }) => {
                *shuffles += 1;
                cards = chance.reshuffle(*shuffles, cards);
            }
        }
        self.board.restack(pile, &cards);
        self.record(|| Step::Shuffled { pile, cards: FaceDown::new(cards) });
    }
}

/// The only ways to read hidden cards.
impl Table<'_> {
    /// Shows everybody a pile's cards for a moment, and returns them.
    pub fn show(&mut self, pile: Pile) -> Cards {
        let cards = self.contents(pile);
        self.show_cards(pile, cards);
        cards
    }

    /// Shows everybody some of a pile's cards for a moment, such as a meld that stays in the hand.
    pub fn show_cards(&mut self, pile: Pile, cards: impl Into<Cards>) {
        self.display(pile, cards.into(), Cards::NONE, Audience::Everybody);
    }

    /// Shows everybody all of a pile's cards that are among `wanted`, such as its queens, and returns them. There may be none.
    pub fn show_only(&mut self, pile: Pile, wanted: impl Into<Cards>) -> Cards {
        let wanted = wanted.into().distinct();
        let cards = self.contents(pile).only(wanted);
        self.display(pile, cards, wanted, Audience::Everybody);
        cards
    }

    /// Shows one seat a pile's cards for a moment.
    pub fn show_to(&mut self, seat: Seat, pile: Pile) {
        self.display(pile, self.contents(pile), Cards::NONE, Audience::Only(seat.into()));
    }

    /// Tells everybody whether a pile holds any of `among`, and returns that.
    pub fn tell(&mut self, pile: Pile, among: impl Into<Cards>) -> bool {
        let (pile, among) = (self.place(pile.number, pile.seat) as u8, among.into().distinct());
        let holds = self.piles[usize::from(pile)].cards.has(among);
        self.record(|| Step::Told { pile, among, holds });
        holds
    }

    /// Reads a hidden pile without showing it, to score it or to find a misdeal. The same deal or move must call
    /// [`Self::end_round`] or [`Self::redeal`], since whatever came next could betray those cards.
    pub fn peek(&mut self, pile: Pile) -> Cards {
        self.has_peeked = true;
        self.contents(pile)
    }
}

/// Tallies, turns and scores.
impl Table<'_> {
    /// Sets a tally.
    #[inline]
    pub fn set<T: Valued>(&mut self, tally: Tally<T>, value: T) {
        let (place, value) = (self.place(tally.number, tally.seat), value.into_value());
        if std::mem::replace(&mut self.board.tallies[place], value) != value {
            self.record(|| Step::TallySet { tally: place as u8, value });
        }
    }

    /// Adds to a tally.
    #[inline]
    pub fn add(&mut self, tally: Tally<i32>, more: i32) {
        self.set(tally, self.get(tally).saturating_add(more));
    }

    /// Names the part of the round that is being played, such as the bidding.
    pub fn set_stage(&mut self, stage: Word) {
        self.board.stage = stage;
        self.record(|| Step::StageSet(stage));
    }

    /// Starts a turn, with a fresh clock. It lasts for any number of moves, until it is given to somebody again.
    #[inline]
    pub fn give_turn(&mut self, seat: Seat) {
        self.start_turn(seat.into());
    }

    /// Starts a turn in which all of `seats` may move, in any order. Each must have a legal move.
    #[inline]
    pub fn give_turn_to_all(&mut self, seats: impl IntoIterator<Item = Seat>) {
        self.start_turn(seats.into_iter().inspect(|_| self.uses.count()).collect());
    }

    /// Ends one seat's part in a turn that several share. Returns whether all have now finished.
    pub fn finish_turn(&mut self, seat: Seat) -> bool {
        self.board.acting = self.acting.without(seat);
        self.record(|| Step::TurnFinished(seat));
        self.acting.is_empty()
    }

    /// Gives the side of `seat` a part of its score for the round, under a name that clients can show. The same deal
    /// or move must call [`Self::end_round`]; until then, keep points in a tally.
    pub fn score(&mut self, seat: Seat, name: Word, points: i32) {
        self.uses.count();
        let side = self.plan.side_of(seat) as u8;
        match self.points.iter_mut().find(|part| (part.side, part.name) == (side, name)) {
            Some(part) => part.points = part.points.saturating_add(points),
            None if points != 0 => self.points.push(Points { side, name, points }),
            None => {}
        }
    }

    /// Ends the round, with what has been [scored](Self::score), once this deal or move is done.
    pub fn end_round(&mut self) {
        self.ending = Some(Ending::Scored);
    }

    /// Throws the cards in, once this deal or move is done. The same dealer deals the same round again.
    pub fn redeal(&mut self) {
        self.ending = Some(Ending::ThrownIn);
    }
}

impl<'a> Table<'a> {
    pub(super) fn new(board: Board, mode: Mode<'a>) -> Self {
        Self { board, mode, ending: None, points: Vec::new(), has_peeked: false }
    }

    /// What has been recorded, and how the round has ended, if it has.
    pub(super) fn into_steps(self) -> Vec<Step> {
        let Mode::Real(Record { mut steps, .. }) = self.mode else { return Vec::new() };
        steps.extend(self.ending.map(|ending| match ending {
            Ending::Scored => Step::Scored(self.points),
            Ending::ThrownIn => Step::ThrownIn,
        }));
        steps
    }

    #[inline]
    fn record(&mut self, step: impl FnOnce() -> Step) {
        self.uses.count();
        if let Mode::Real(Record { steps, .. }) = &mut self.mode {
            if steps.len() >= MOST_STEPS {
                fault(format!("it never ends: it has changed the table {MOST_STEPS} times in one call"));
            }
            steps.push(step());
        }
    }

    /// Such a pile looks as if it hid all but its top card, so this mistake would otherwise go unnoticed.
    #[inline]
    fn check_none_is_buried_in_sight(&self, from: u8, to: u8, count: usize) {
        if count > 1 && self.plan.pile(to).shown == Shown::TopCard && self.plan.pile(from).shown == Shown::ToNobody {
            self.fault_at(
                to,
                "would show everybody each card that was dealt to it; keep all but one in a hidden stack",
            );
        }
    }

    #[inline]
    fn start_turn(&mut self, seats: SeatSet) {
        if !seats.except(SeatSet::first(self.players())).is_empty() {
            fault("it gave the turn to a seat that the table lacks");
        }
        self.board.acting = seats;
        self.record(|| Step::TurnGiven(seats));
    }

    #[inline(always)]
    fn ends(&self, from: Pile, to: Pile) -> (u8, u8) {
        let (from, to) = (self.place(from.number, from.seat) as u8, self.place(to.number, to.seat) as u8);
        if from == to {
            self.fault_at(from, "had cards moved to itself");
        }
        (from, to)
    }

    #[inline]
    fn shift_top(&mut self, from: u8, to: u8) -> Card {
        let Some(card) = self.laid_in(from).next_back().map(|top| top.card) else {
            self.fault_at(from, "lacks a card that was taken from it: it has run out");
        };
        self.board.shift(from, to, card);
        card
    }

    fn display(&mut self, pile: Pile, cards: Cards, all_of: Cards, audience: Audience) {
        let pile = self.place(pile.number, pile.seat) as u8;
        if !(cards - self.piles[usize::from(pile)].cards).is_empty() {
            self.fault_at(pile, "lacks a card that was shown from it");
        }
        self.record(|| Step::Shown { pile, cards: cards.iter().collect(), all_of, audience });
    }
}

impl Deref for Table<'_> {
    type Target = Board;

    #[inline]
    fn deref(&self) -> &Board {
        &self.board
    }
}
