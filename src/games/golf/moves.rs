//! Golf's moves: when each is allowed, and what it causes.

use super::{
    Event, FlipMode, Options, Slot,
    events::AfterDiscard,
    grid::Grid,
    round::{Round, Stage, Step, reveals},
};
use crate::{
    games::{Chance, FaceDown, Private, Refusal},
    seating::{Seat, Seating},
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Move {
    Flip(Slot),
    Draw,
    TakeDiscard(Slot),
    Swap(Slot),
    Discard,
    SkipFlip,
    Knock,
}

impl Move {
    pub fn all() -> impl Iterator<Item = Self> {
        let placing = [Self::TakeDiscard, Self::Swap, Self::Flip].into_iter().flat_map(|kind| Slot::all().map(kind));
        [Self::Draw].into_iter().chain(placing).chain([Self::Discard, Self::SkipFlip, Self::Knock])
    }

    /// Why this move may not be made at `step` of a turn, by a player with these slots face `down`.
    /// It is the one rule behind both `legal_moves` and refusals, and needs no hidden card.
    pub fn objection(self, options: &Options, step: Step, down: impl Fn(Slot) -> bool) -> Option<&'static str> {
        match (step, self) {
            (Step::Holding(_), Self::Swap(_) | Self::Discard) => None,
            (Step::Holding(_), _) => Some("you hold a drawn card; swap it in or discard it"),

            (Step::Choosing, Self::Flip(_)) if !options.flip_as_action => {
                Some("a flip is not a turn without flip_as_action; draw, or take the discard")
            }
            (_, Self::Flip(slot)) => (!down(slot)).then_some("that card is already face up; flip another"),

            (Step::OwesFlip { optional: true }, Self::SkipFlip) => None,
            (Step::OwesFlip { optional: true }, _) => Some("flip a face-down card, or skip the flip"),
            (Step::OwesFlip { optional: false }, _) => Some("you must flip a face-down card"),

            (Step::Choosing, Self::Draw | Self::TakeDiscard(_)) => None,
            (Step::Choosing, Self::Swap(_) | Self::Discard) => Some("you hold no drawn card; draw one first"),
            (Step::Choosing, Self::SkipFlip) => Some("there is no flip to skip; draw, or take the discard"),
            (Step::Choosing, Self::Knock) if !options.knock_early => {
                Some("there is no knocking without knock_early; draw, or take the discard")
            }
            (Step::Choosing, Self::Knock) => {
                let down = Slot::all().filter(|&slot| down(slot)).count();
                (!(1..=2).contains(&down)).then_some("you may knock only with one or two cards face down")
            }
        }
    }
}

impl Round {
    /// What is asked of whoever may move. An opening flip is a flip that is owed.
    pub fn step(&self) -> Option<Step> {
        match self.stage {
            Stage::Flipping => Some(Step::OwesFlip { optional: false }),
            Stage::Turn(_, step) => Some(step),
            Stage::AwaitingDeal | Stage::Dealing | Stage::TurnOver(_) | Stage::Over => None,
        }
    }

    pub fn decide(
        &self,
        options: &Options,
        seating: Seating,
        seat: Seat,
        play: Move,
        chance: Chance<'_>,
    ) -> Result<Vec<Event>, Refusal> {
        let not_now = if self.stage == Stage::AwaitingDeal { Refusal::NotDealt } else { Refusal::RoundOver };
        let step = self.step().ok_or(not_now)?;
        if self.stage == Stage::Flipping && !matches!(play, Move::Flip(_)) {
            return Err(Refusal::WrongPhase("play starts once everybody has made the opening flips"));
        }
        let may_move = self.waiting_for(options, seating).contains(seat);
        let grid = self.grids[seat].filter(|_| may_move).ok_or(Refusal::NotYourTurn)?;
        if let Some(objection) = play.objection(options, step, |slot| !grid.is_up(slot)) {
            return Err(Refusal::IllegalMove(objection));
        }
        let events = self.outcome(options, seating, (seat, grid), play, chance);
        events.ok_or(Refusal::IllegalMove("there is no card to take"))
    }

    /// `None` only if the cards have run out, which no pack that the options allow can do.
    fn outcome(
        &self,
        options: &Options,
        seating: Seating,
        (seat, grid): (Seat, Grid),
        play: Move,
        chance: Chance<'_>,
    ) -> Option<Vec<Event>> {
        let drawn = self.drawn().map(|(_, card)| card);
        Some(match play {
            Move::Flip(slot) => vec![Event::Flipped { seat, slot, card: grid.card(slot) }],
            Move::Draw => return self.draw(seat, chance),
            Move::TakeDiscard(slot) => {
                vec![Event::TookDiscard { seat, slot, card: *self.pile.last()?, discarded: grid.card(slot) }]
            }
            Move::Swap(slot) => vec![Event::Swapped { seat, slot, card: drawn?, discarded: grid.card(slot) }],
            Move::Discard => {
                let fewest_down = || self.grids(seating).map(|(_, grid)| grid.down_count()).min().unwrap_or(0);
                let then = after_discard(options, grid.down_count(), fewest_down);
                vec![Event::Discarded { seat, card: drawn?, then }]
            }
            Move::SkipFlip => vec![Event::SkippedFlip { seat }],
            Move::Knock => [Event::Knocked { seat }].into_iter().chain(reveals(seat, grid)).collect(),
        })
    }

    fn draw(&self, seat: Seat, chance: Chance<'_>) -> Option<Vec<Event>> {
        if let Some(&card) = self.stock.last() {
            return Some(vec![Event::Drew(Private { seat, card })]);
        }
        let (_, under_top) = self.pile.split_last()?;
        let stock = chance.reshuffle(self.reshuffles.saturating_add(1), under_top.to_vec());
        let card = *stock.first()?;
        Some(vec![Event::Reshuffled { stock: FaceDown::new(stock) }, Event::Drew(Private { seat, card })])
    }
}

/// For a player with `down` cards face down, at a table where nobody has fewer than `fewest_down`.
pub fn after_discard(options: &Options, down: usize, fewest_down: impl FnOnce() -> usize) -> AfterDiscard {
    match options.flip_mode {
        FlipMode::Always if down > 0 => AfterDiscard::MustFlip,
        FlipMode::Endgame if down > 0 && fewest_down() <= 1 => AfterDiscard::MayFlip,
        _ => AfterDiscard::Done,
    }
}
