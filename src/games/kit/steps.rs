//! What can happen in any kit game, and how much of it each viewer is shown.

use serde::{Deserialize, Serialize};

use super::{
    plan::Plan,
    value::{Choices, Value, Word},
};
use crate::{
    cards::{Card, Cards},
    games::FaceDown,
    seating::{Seat, SeatSet},
};

/// All that one call of an author's code did: a deal, or a move and what followed from it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Event(pub Vec<Step>);

/// Cards as one viewer has been shown them: `None` for each that they may not see.
pub type Seen = Vec<Option<Card>>;

/// Piles and tallies are named by their places in the [`Plan`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Step<C = FaceDown> {
    MoveMade {
        seat: Seat,
        action: Word,
        cards: C,
        choices: Choices,
        /// Of the cards. The rest of a move is public.
        audience: Audience,
    },
    /// From the stock to each seat's pile of one `part`, singly, starting after the `dealer`.
    Dealt {
        part: u8,
        dealer: Seat,
        cards: C,
    },
    /// One at a time, in this order. If not `from_top`, they were picked out.
    Moved {
        from: u8,
        to: u8,
        from_top: bool,
        cards: C,
    },
    Shown {
        pile: u8,
        cards: C,
        /// The pile holds none of these but those that are shown.
        all_of: Cards,
        audience: Audience,
    },
    /// Whether the pile holds any of `among`.
    Told {
        pile: u8,
        among: Cards,
        holds: bool,
    },
    /// The pile's new order, top card first.
    Shuffled {
        pile: u8,
        cards: C,
    },
    TallySet {
        tally: u8,
        value: Option<Value>,
    },
    StageSet(Word),
    /// It starts a fresh clock.
    TurnGiven(SeatSet),
    TurnFinished(Seat),
    Scored(Vec<Points>),
    ThrownIn,
}

/// A named part of a side's score for a round.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Points {
    pub side: u8,
    pub name: Word,
    pub points: i32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Audience {
    Everybody,
    Only(SeatSet),
}

impl Audience {
    /// Those who are in both.
    pub(super) fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::Everybody, both) | (both, Self::Everybody) => both,
            (Self::Only(one), Self::Only(other)) => Self::Only(one.intersection(other)),
        }
    }

    fn includes(self, viewer: Option<Seat>) -> bool {
        match self {
            Self::Everybody => true,
            Self::Only(seats) => viewer.is_some_and(|seat| seats.contains(seat)),
        }
    }
}

impl Step {
    /// Whether `viewer` is shown the cards that this moves or shows: that is, may see where they came from or went.
    fn shows(&self, plan: &Plan, viewer: Option<Seat>) -> bool {
        match *self {
            Self::MoveMade { audience, .. } | Self::Shown { audience, .. } => audience.includes(viewer),
            Self::Moved { from, to, .. } => plan.pile(from).is_seen_by(viewer) || plan.pile(to).is_seen_by(viewer),
            _ => false,
        }
    }

    /// Whether some viewer may be shown more of this than a spectator is.
    fn is_private(&self, plan: &Plan) -> bool {
        matches!(self, Self::MoveMade { .. } | Self::Dealt { .. } | Self::Moved { .. } | Self::Shown { .. })
            && !self.shows(plan, None)
    }

    /// The pile that this takes or shows `card` from, and who sees that; `None` if it does neither.
    pub(super) fn handling(&self, card: Card, plan: &Plan) -> Option<(u8, Audience)> {
        let (&Self::Moved { from: pile, ref cards, .. } | &Self::Shown { pile, ref cards, .. }) = self else {
            return None;
        };
        let seats = || SeatSet::first(plan.players).iter().filter(|&seat| self.shows(plan, Some(seat))).collect();
        let audience = || if self.shows(plan, None) { Audience::Everybody } else { Audience::Only(seats()) };
        cards.0.contains(&card).then(|| (pile, audience()))
    }

    /// The only way that a step's cards get to a viewer, or to a bot.
    pub fn shown_to(&self, plan: &Plan, viewer: Option<Seat>) -> Step<Seen> {
        let is_shown = self.shows(plan, viewer);
        let seen = |cards: &FaceDown| cards.0.iter().map(|&card| is_shown.then_some(card)).collect();
        match *self {
            Self::MoveMade { seat, action, ref cards, choices, audience } => {
                // Who else was shown them is not this viewer's business.
                let audience = if is_shown { audience } else { Audience::Only(SeatSet::EMPTY) };
                Step::MoveMade { seat, action, cards: seen(cards), choices, audience }
            }
            Self::Dealt { part, dealer, ref cards } => {
                let flights = plan.dealing(part, dealer).zip(&cards.0);
                let cards = flights.map(|((_, to), &card)| plan.pile(to).is_seen_by(viewer).then_some(card)).collect();
                Step::Dealt { part, dealer, cards }
            }
            Self::Moved { from, to, from_top, ref cards } => Step::Moved { from, to, from_top, cards: seen(cards) },
            Self::Shown { pile, ref cards, all_of, audience } => {
                Step::Shown { pile, cards: seen(cards), all_of, audience }
            }
            Self::Told { pile, among, holds } => Step::Told { pile, among, holds },
            Self::Shuffled { pile, ref cards } => Step::Shuffled { pile, cards: seen(cards) },
            Self::TallySet { tally, value } => Step::TallySet { tally, value },
            Self::StageSet(stage) => Step::StageSet(stage),
            Self::TurnGiven(seats) => Step::TurnGiven(seats),
            Self::TurnFinished(seat) => Step::TurnFinished(seat),
            Self::Scored(ref points) => Step::Scored(points.clone()),
            Self::ThrownIn => Step::ThrownIn,
        }
    }
}

impl Event {
    pub fn is_private(&self, plan: &Plan) -> bool {
        self.0.iter().any(|step| step.is_private(plan))
    }
}
