//! The piles, tallies and scores of a kit game.

use std::sync::Arc;

use super::{
    fault::{Uses, fault},
    parts::{Pile, Setting, Tally},
    plan::{PilePlan, Plan},
    steps::{Points, Step},
    value::{Value, Valued, Word},
};
use crate::{
    cards::{Card, Cards},
    seating::{MAX_SEATS, Seat, SeatSet},
};

/// What everybody at the table can see. A [`View`](crate::kit::View) and a [`Table`](crate::kit::Table) have all of its methods.
///
/// Reading the cards of a pile that is hidden is a fault, so nothing that is worked out from a board can betray one.
#[derive(Clone, Debug, PartialEq)]
pub struct Board {
    pub(super) plan: Arc<Plan>,
    /// By place, as are the tallies.
    pub(super) piles: Vec<Contents>,
    /// The cards of all the piles that have an order, as they arrived.
    pub(super) laid: Vec<Laid>,
    pub(super) tallies: Vec<Option<Value>>,
    pub(super) stage: Word,
    pub(super) acting: SeatSet,
    pub(super) dealer: Seat,
    pub(super) scorecard: Arc<Scorecard>,
    pub(super) uses: Uses,
}

/// In a viewer's board, a hidden pile has a count and no cards.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Contents {
    pub cards: Cards,
    pub count: u8,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Laid {
    pub pile: u8,
    pub card: Card,
    /// Whose pile it came from.
    pub by: Option<Seat>,
}

pub(super) type BySide = [i32; MAX_SEATS];

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Scorecard {
    pub rounds: Vec<BySide>,
    pub totals: BySide,
}

pub(super) fn add_up(mut scores: BySide, points: &[Points]) -> BySide {
    for part in points {
        let score = &mut scores[usize::from(part.side) % MAX_SEATS];
        *score = score.saturating_add(part.points);
    }
    scores
}

impl Board {
    /// How many are playing.
    #[inline]
    pub fn players(&self) -> usize {
        self.plan.players
    }

    /// Every seat, in order of play, starting after the dealer.
    #[inline]
    pub fn seats(&self) -> impl Iterator<Item = Seat> + Clone + use<> {
        let (players, dealer) = (self.players(), self.dealer);
        (1..=players).map(move |steps| dealer.among(players, steps))
    }

    /// Every other seat, in order of play, starting after `seat`.
    pub fn others(&self, seat: Seat) -> impl Iterator<Item = Seat> + Clone + use<> {
        let players = self.players();
        (1..players).map(move |steps| seat.among(players, steps))
    }

    /// One seat of each side.
    pub fn sides(&self) -> impl Iterator<Item = Seat> + Clone + use<> {
        SeatSet::first(self.plan.sides).iter()
    }

    /// Whether two seats score together.
    #[inline]
    pub fn are_partners(&self, one: Seat, other: Seat) -> bool {
        self.plan.side_of(one) == self.plan.side_of(other)
    }

    /// Who dealt this round. The chip passes to the next seat with each.
    #[inline]
    pub fn dealer(&self) -> Seat {
        self.dealer
    }

    /// The seat that plays after `seat`.
    #[inline]
    pub fn next(&self, seat: Seat) -> Seat {
        self.uses.count();
        self.plan.next(seat)
    }

    /// The seat that is `steps` further round the table.
    #[inline]
    pub fn after(&self, seat: Seat, steps: usize) -> Seat {
        self.uses.count();
        seat.among(self.players(), steps % self.players())
    }

    /// The round that is being played, from 1. In [`Game::is_over`](crate::kit::Game::is_over) it is the next.
    pub fn round(&self) -> usize {
        self.scorecard.rounds.len() + 1
    }

    /// What the side of `seat` has scored in earlier rounds, with any score that it started on.
    pub fn total(&self, seat: Seat) -> i32 {
        self.scorecard.totals[self.plan.side_of(seat)]
    }

    /// The stage that was last set in this deal.
    #[inline]
    pub fn stage(&self) -> Word {
        self.uses.count();
        self.stage
    }

    /// Those whose turn it is.
    #[inline]
    pub fn acting(&self) -> impl Iterator<Item = Seat> + Clone + use<> {
        self.uses.count();
        self.acting.iter()
    }

    /// The value that an option has in this game.
    #[inline]
    pub fn option<T: Valued>(&self, setting: Setting<T>) -> T {
        T::from_value(self.plan.settings.get(self.place(setting.number, Seat::HOST)).copied())
    }

    /// What a tally says.
    #[inline]
    pub fn get<T: Valued>(&self, tally: Tally<T>) -> T {
        T::from_value(self.tallies[self.place(tally.number, tally.seat)])
    }

    /// How many cards a pile has, hidden or not.
    #[inline]
    pub fn count(&self, pile: Pile) -> usize {
        self.piles[self.place(pile.number, pile.seat)].count.into()
    }

    /// The cards of a pile that everybody sees.
    #[inline]
    pub fn cards(&self, pile: Pile) -> Cards {
        self.piles[usize::from(self.readable(pile, None))].cards
    }

    /// The cards of a stack, row or trick that everybody sees, from the first to arrive to the top.
    #[inline]
    pub fn in_order(&self, pile: Pile) -> impl DoubleEndedIterator<Item = Card> + Clone {
        self.laid_in(self.ordered(self.readable(pile, None))).map(|laid| laid.card)
    }

    /// The top card of a stack, row or trick that everybody sees.
    #[inline]
    pub fn top(&self, pile: Pile) -> Option<Card> {
        self.in_order(pile).next_back()
    }

    /// Like [`Self::in_order`], with who played each card. One that came from no seat's pile counts as the dealer's.
    #[inline]
    pub fn played(&self, pile: Pile) -> impl DoubleEndedIterator<Item = (Seat, Card)> + Clone {
        self.laid_in(self.ordered(self.readable(pile, None))).map(|laid| (laid.by.unwrap_or(self.dealer), laid.card))
    }
}

/// The checks on an author's use of a board.
impl Board {
    #[inline]
    pub(super) fn place(&self, part: u8, seat: Seat) -> usize {
        self.uses.count();
        self.plan.place(part, seat).into()
    }

    /// Hidden or not.
    #[inline]
    pub(crate) fn contents(&self, pile: Pile) -> Cards {
        self.piles[self.place(pile.number, pile.seat)].cards
    }

    #[inline(always)]
    pub(super) fn readable(&self, pile: Pile, viewer: Option<Seat>) -> u8 {
        let place = self.place(pile.number, pile.seat) as u8;
        if !self.plan.pile(place).is_seen_by(viewer) {
            self.fault_at(place, "is hidden, and was read; use view.mine, table.show or table.tell");
        }
        place
    }

    #[inline]
    pub(super) fn ordered(&self, place: u8) -> u8 {
        if !self.plan.pile(place).lay.has_order() {
            self.fault_at(place, "has no order, and so no top; declare it as a stack, a row or a trick");
        }
        place
    }

    #[cold]
    pub(super) fn fault_at(&self, place: u8, problem: &str) -> ! {
        let pile = self.plan.pile(place);
        let whose = pile.owners.lowest().map_or("the".into(), |seat| format!("seat {}'s", seat.number()));
        fault(format!("{whose} pile {:?} {problem}", self.plan.layout.name_of(pile.part)))
    }
}

/// Changes. They cannot fail, and ignore what makes no sense, since a damaged store may feed them anything.
impl Board {
    pub(super) fn new(plan: Arc<Plan>) -> Self {
        Self {
            piles: vec![Contents::default(); plan.piles.len()],
            laid: Vec::new(),
            tallies: vec![None; plan.tallies.len()],
            stage: Word::default(),
            acting: SeatSet::EMPTY,
            dealer: Seat::HOST,
            scorecard: Arc::default(),
            uses: Uses::default(),
            plan,
        }
    }

    /// The board with only what outlasts a deal.
    pub(super) fn cleared(&self) -> Self {
        let kept =
            self.tallies.iter().zip(&self.plan.tallies).map(|(&value, tally)| value.filter(|_| tally.for_the_game));
        Self { tallies: kept.collect(), scorecard: self.scorecard.clone(), ..Self::new(self.plan.clone()) }
    }

    /// A board that has only the cards that `viewer` may see.
    pub(crate) fn shown_to(&self, viewer: Option<Seat>) -> Self {
        let seen = |(contents, pile): (&Contents, &PilePlan)| Contents {
            cards: if pile.is_seen_by(viewer) { contents.cards } else { Cards::NONE },
            count: contents.count,
        };
        Self {
            plan: self.plan.clone(),
            piles: self.piles.iter().zip(&self.plan.piles).map(seen).collect(),
            laid: self.laid.iter().filter(|laid| self.plan.pile(laid.pile).is_seen_by(viewer)).copied().collect(),
            tallies: self.tallies.clone(),
            stage: self.stage,
            acting: self.acting,
            dealer: self.dealer,
            scorecard: self.scorecard.clone(),
            uses: Uses::default(),
        }
    }

    #[cfg(test)]
    pub(crate) fn piles(&self) -> impl Iterator<Item = (PilePlan, Cards)> {
        self.plan.piles.iter().zip(&self.piles).map(|(&pile, contents)| (pile, contents.cards))
    }

    #[inline]
    pub(super) fn laid_in(&self, pile: u8) -> impl DoubleEndedIterator<Item = &Laid> + Clone {
        self.laid.iter().filter(move |laid| laid.pile == pile)
    }

    /// A pile's cards: from the top if it has an order, and otherwise by suit and rank.
    pub(super) fn list(&self, pile: u8) -> Vec<Card> {
        match self.plan.pile(pile).lay.has_order() {
            true => self.laid_in(pile).rev().map(|laid| laid.card).collect(),
            false => self.piles[usize::from(pile)].cards.iter().collect(),
        }
    }

    #[inline]
    pub(super) fn put(&mut self, pile: u8, card: Card, by: Option<Seat>) {
        let Some(contents) = self.piles.get_mut(usize::from(pile)) else { return };
        *contents =
            Contents { cards: contents.cards.saturating_add(card.into()), count: contents.count.saturating_add(1) };
        if self.plan.pile(pile).lay.has_order() {
            self.laid.push(Laid { pile, card, by });
        }
    }

    /// Puts `cards`, top card first, in place of whatever a pile has.
    pub(super) fn restack(&mut self, pile: u8, cards: &[Card]) {
        if let Some(contents) = self.piles.get_mut(usize::from(pile)) {
            *contents = Contents::default();
            self.laid.retain(|laid| laid.pile != pile);
            cards.iter().rev().for_each(|&card| self.put(pile, card, None));
        }
    }

    /// Moves the topmost copy of `card`. Returns whether there was one.
    #[inline]
    pub(super) fn shift(&mut self, from: u8, to: u8, card: Card) -> bool {
        let Some(contents) = self.piles.get_mut(usize::from(from)).filter(|contents| contents.cards.has(card)) else {
            return false;
        };
        *contents = Contents { cards: contents.cards - card, count: contents.count.saturating_sub(1) };
        let source = self.plan.pile(from);
        if source.lay.has_order()
            && let Some(at) = self.laid.iter().rposition(|laid| laid.pile == from && laid.card == card)
        {
            self.laid.remove(at);
        }
        self.put(to, card, source.owners.lowest());
        true
    }

    /// Moves a whole pile at once, to one that has no order. Playouts do this for every trick.
    #[inline]
    pub(super) fn sweep(&mut self, from: u8, to: u8) {
        let (taken, target) = (std::mem::take(&mut self.piles[usize::from(from)]), &mut self.piles[usize::from(to)]);
        *target = Contents { cards: target.cards.saturating_add(taken.cards), count: target.count + taken.count };
        self.laid.retain(|laid| laid.pile != from);
    }

    /// The part of a step that involves no cards and no score.
    pub(super) fn apply_public<C>(&mut self, step: &Step<C>) {
        match *step {
            Step::TallySet { tally, value } if let Some(old) = self.tallies.get_mut(usize::from(tally)) => *old = value,
            Step::StageSet(stage) => self.stage = stage,
            Step::TurnGiven(seats) => self.acting = seats.intersection(SeatSet::first(self.players())),
            Step::TurnFinished(seat) => self.acting = self.acting.without(seat),
            _ => {}
        }
    }

    pub(super) fn apply(&mut self, step: &Step) {
        match *step {
            Step::Dealt { part, dealer, ref cards } => {
                for ((_, to), &card) in self.plan.clone().dealing(part, dealer).zip(&cards.0) {
                    self.shift(0, to, card);
                }
            }
            Step::Moved { from, to, ref cards, .. } => {
                for &card in &cards.0 {
                    self.shift(from, to, card);
                }
            }
            Step::Shuffled { pile, ref cards } => self.restack(pile, &cards.0),
            Step::Scored(ref points) => self.end_round(points),
            Step::ThrownIn => self.acting = SeatSet::EMPTY,
            _ => self.apply_public(step),
        }
    }

    pub(super) fn end_round(&mut self, points: &[Points]) {
        self.add_scores(add_up(BySide::default(), points));
        self.acting = SeatSet::EMPTY;
    }

    pub(super) fn add_scores(&mut self, round: BySide) {
        let scorecard = Arc::make_mut(&mut self.scorecard);
        scorecard.rounds.push(round);
        scorecard.totals.iter_mut().zip(round).for_each(|(total, score)| *total = total.saturating_add(score));
    }
}
