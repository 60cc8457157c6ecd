//! One round of Golf: where the cards lie, what follows from that, and how events move them.

use super::{
    Event, Options, SLOTS, Slot,
    events::AfterDiscard,
    face::{Face, Tally},
    grid::Grid,
    scoring,
};
use crate::{
    cards::Card,
    games::FaceDown,
    seating::{BySeat, MAX_SEATS, Seat, SeatSet, Seating},
};

#[derive(Clone, Debug, PartialEq)]
pub struct Round {
    pub stage: Stage,
    /// A closed seat's grid stays here, out of play.
    pub grids: BySeat<Option<Grid>>,
    /// Top card last, as in `pile`.
    pub stock: Vec<Card>,
    pub pile: Vec<Card>,
    /// Drawn cards that left play with their holder, and the grids of seats that have been forgotten.
    pub set_aside: Vec<Card>,
    pub last_turns: Option<LastTurns>,
    pub turns: u32,
    pub reshuffles: u32,
    pub memory: Memory,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stage {
    AwaitingDeal,
    Dealing,
    Flipping,
    Turn(Seat, Step),
    /// Never outlasts a change: a consequence always follows.
    TurnOver(Seat),
    Over,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Step {
    Choosing,
    Holding(Card),
    OwesFlip { optional: bool },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LastTurns {
    /// This seat may since have closed.
    pub finisher: Seat,
    /// Those whose last turn has not started.
    pub owed: SeatSet,
}

/// What a spectator who counts cards knows of the hidden ones.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Memory {
    /// The cards that have never been face up in this deal.
    pub unseen: Tally,
    /// After a reshuffle, the stock's cards that have not been face up since.
    pub restocked: Option<Tally>,
}

impl Memory {
    pub fn saw_from_stock(&mut self, card: Card) {
        self.restocked.as_mut().unwrap_or(&mut self.unseen).remove(card);
    }
}

impl Round {
    pub fn new(pack: &[Card]) -> Self {
        Self {
            stage: Stage::Dealing,
            grids: BySeat::default(),
            stock: pack.iter().rev().copied().collect(),
            pile: Vec::new(),
            set_aside: Vec::new(),
            last_turns: None,
            turns: 0,
            reshuffles: 0,
            memory: Memory { unseen: Tally::of(pack), restocked: None },
        }
    }

    pub fn awaiting_deal() -> Self {
        Self { stage: Stage::AwaitingDeal, ..Self::new(&[]) }
    }

    /// The grids in play.
    pub fn grids(&self, seating: Seating) -> impl Iterator<Item = (Seat, Grid)> {
        seating.open().iter().filter_map(|seat| Some((seat, self.grids[seat]?)))
    }

    pub fn drawn(&self) -> Option<(Seat, Card)> {
        match self.stage {
            Stage::Turn(seat, Step::Holding(card)) => Some((seat, card)),
            _ => None,
        }
    }

    pub fn finisher(&self, seating: Seating) -> Option<Seat> {
        self.last_turns.map(|last| last.finisher).filter(|&seat| seating.open().contains(seat))
    }

    pub fn waiting_for(&self, options: &Options, seating: Seating) -> SeatSet {
        match self.stage {
            Stage::Flipping => {
                let owes_flip = |grid: &Grid| SLOTS - grid.down_count() < usize::from(options.initial_flips);
                self.grids(seating).filter(|(_, grid)| owes_flip(grid)).map(|(seat, _)| seat).collect()
            }
            Stage::Turn(seat, _) => SeatSet::from_iter([seat]),
            Stage::AwaitingDeal | Stage::Dealing | Stage::TurnOver(_) | Stage::Over => SeatSet::EMPTY,
        }
    }

    pub fn consequence(&self, options: &Options, seating: Seating) -> Option<Event> {
        match self.stage {
            Stage::Dealing => Some(Event::GridsDealt(self.deal(seating))),
            Stage::Flipping if self.pile.is_empty() => self.stock.last().map(|&card| Event::PileStarted { card }),
            Stage::Flipping => {
                let all_flipped = self.waiting_for(options, seating).is_empty();
                all_flipped.then(|| Event::TurnStarted { seat: seating.first_to_act() })
            }
            Stage::TurnOver(seat) => Some(self.after_turn(options, seating, seat)),
            Stage::AwaitingDeal | Stage::Turn(..) | Stage::Over => None,
        }
    }

    fn after_turn(&self, options: &Options, seating: Seating, seat: Seat) -> Event {
        // A turn also ends when its player leaves, and then nothing of theirs is turned up.
        let grid = self.grids[seat].filter(|_| seating.open().contains(seat));
        let Some(LastTurns { owed, .. }) = self.last_turns else {
            return match grid {
                Some(grid) if grid.down_count() == 0 => Event::WentOut { seat },
                _ => Event::TurnStarted { seat: seating.next(seat) },
            };
        };
        if let Some(reveal) = grid.and_then(|grid| reveals(seat, grid).next()) {
            return reveal;
        }
        if let Some(seat) = owed.next_after(seat) {
            return Event::TurnStarted { seat };
        }
        let grids = self.grids(seating).map(|(seat, grid)| (seat, grid.cards().map(Face::from)));
        Event::RoundScored(scoring::score_round(options, grids, self.finisher(seating)))
    }

    pub fn evolve(&mut self, seating: Seating, event: &Event) {
        match *event {
            Event::GridsDealt(ref grids) => {
                for (seat, cards) in grids {
                    self.stock.truncate(self.stock.len().saturating_sub(cards.count()));
                    self.grids[*seat] = cards.0[..].try_into().ok().map(Grid::face_down);
                }
                self.stage = Stage::Flipping;
            }
            Event::PileStarted { card } => {
                self.stock.pop();
                self.memory.saw_from_stock(card);
                self.pile.push(card);
            }
            Event::TurnStarted { seat } => {
                self.stage = Stage::Turn(seat, Step::Choosing);
                self.turns = self.turns.saturating_add(1);
                self.strike_off(seat);
            }
            Event::Flipped { seat, slot, card } => {
                self.place(seat, slot, card);
                if self.stage != Stage::Flipping {
                    self.stage = Stage::TurnOver(seat);
                }
            }
            Event::Reshuffled { ref stock } => {
                self.stock = stock.0.iter().rev().copied().collect();
                self.pile.drain(..self.pile.len().saturating_sub(1));
                self.reshuffles = self.reshuffles.saturating_add(1);
                self.memory.restocked = Some(Tally::of(&self.stock));
            }
            Event::Drew(drawn) => {
                self.stock.pop();
                self.stage = Stage::Turn(drawn.seat, Step::Holding(drawn.card));
            }
            Event::Swapped { seat, slot, card, discarded } => {
                self.memory.saw_from_stock(card);
                self.exchange(seat, slot, card, discarded);
            }
            Event::TookDiscard { seat, slot, card, discarded } => {
                self.pile.pop();
                self.exchange(seat, slot, card, discarded);
            }
            Event::Discarded { seat, card, then } => {
                self.memory.saw_from_stock(card);
                self.pile.push(card);
                self.stage = match then {
                    AfterDiscard::Done => Stage::TurnOver(seat),
                    _ => Stage::Turn(seat, Step::OwesFlip { optional: then == AfterDiscard::MayFlip }),
                };
            }
            Event::SkippedFlip { seat } | Event::Knocked { seat } => self.stage = Stage::TurnOver(seat),
            Event::Revealed { seat, slot, card } => self.place(seat, slot, card),
            Event::WentOut { seat } => {
                self.last_turns = Some(LastTurns { finisher: seat, owed: seating.open().without(seat) });
            }
            Event::RoundScored(_) => self.stage = Stage::Over,
            Event::PackEnlarged { .. } => {}
        }
    }

    /// If the turn was the leaver's it is over, and a card that they had drawn goes with them.
    pub fn close_seat(&mut self, seat: Seat) {
        self.strike_off(seat);
        if matches!(self.stage, Stage::Turn(mover, _) if mover == seat) {
            self.stop(Stage::TurnOver(seat));
        }
    }

    /// Between rounds, so that the grids which are still on show stay with their players.
    pub fn close_ranks(&mut self, open: SeatSet) {
        let closed = SeatSet::first(MAX_SEATS).except(open).iter().filter_map(|seat| self.grids[seat]);
        self.set_aside.extend(Vec::from_iter(closed.flat_map(|grid| grid.cards())));
        self.grids.close_ranks(open);
        let finisher = self.last_turns.and_then(|last| open.after_closing_ranks(last.finisher));
        self.last_turns = finisher.map(|finisher| LastTurns { finisher, owed: SeatSet::EMPTY });
    }

    /// Cuts the turn short, without showing a drawn card to anybody.
    pub fn stop(&mut self, then: Stage) {
        self.set_aside.extend(self.drawn().map(|(_, card)| card));
        self.stage = then;
    }

    /// One card at a time, round the table, until each seat has six.
    fn deal(&self, seating: Seating) -> Vec<(Seat, FaceDown)> {
        let players = seating.open().len();
        let grid = |nth: usize| self.stock.iter().rev().skip(nth).step_by(players).take(SLOTS).copied().collect();
        seating.dealing_order().take(players).enumerate().map(|(nth, seat)| (seat, FaceDown::new(grid(nth)))).collect()
    }

    fn exchange(&mut self, seat: Seat, slot: Slot, card: Card, discarded: Card) {
        self.place(seat, slot, card);
        self.pile.push(discarded);
        self.stage = Stage::TurnOver(seat);
    }

    /// Whether it is turned up or thrown out, the card that lay at `slot` is seen.
    fn place(&mut self, seat: Seat, slot: Slot, card: Card) {
        if let Some(grid) = &mut self.grids[seat] {
            if !grid.is_up(slot) {
                self.memory.unseen.remove(grid.card(slot));
            }
            grid.place(slot, card);
        }
    }

    fn strike_off(&mut self, seat: Seat) {
        if let Some(last) = &mut self.last_turns {
            last.owed = last.owed.without(seat);
        }
    }
}

/// Turns up each face-down card of a grid.
pub fn reveals(seat: Seat, grid: Grid) -> impl Iterator<Item = Event> {
    grid.down().map(move |slot| Event::Revealed { seat, slot, card: grid.card(slot) })
}
