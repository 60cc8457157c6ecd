//! The law that a move betrays no card that it keeps hidden.
//!
//! Until the round ends, a game's code can read a hidden pile only by showing or telling what it finds. What it can read
//! unseen is the move that it is given. So two moves that look alike to somebody must also do the same in their eyes.

use super::{Card, Cards, Seat};
use crate::{
    games::kit::{Event, Plan, Seen, Step},
    seating::SeatSet,
};

/// What would let somebody other than `mover` tell two moves apart that they were not shown, if anything.
pub(super) fn leak(plan: &Plan, mover: Seat, events: [&Event; 2]) -> Option<String> {
    if events.iter().all(|Event(steps)| matches!(steps.last(), Some(Step::Scored(_) | Step::ThrownIn))) {
        return None;
    }
    let shown = |Event(steps): &Event, viewer| Vec::from_iter(steps.iter().map(|step| step.shown_to(plan, viewer)));
    let [own, others_own] = events.map(|event| Cards::from_iter(cards_in(&shown(event, Some(mover))[..1])));
    let mut viewers = SeatSet::first(plan.players).without(mover).iter().map(Some).chain([None]);
    viewers.find_map(|viewer| {
        let [one, other] = events.map(|event| shown(event, viewer));
        let turns_up = |steps: &[Step<Seen>], cards: Cards| cards_in(steps).iter().any(|&card| cards.has(card));
        if one[0] != other[0] || turns_up(&one, own - others_own) || turns_up(&other, others_own - own) {
            return None;
        }
        let parting = (0..one.len().max(other.len())).find(|&nth| one.get(nth) != other.get(nth))?;
        match (one.get(parting), other.get(parting)) {
            (Some(one), Some(other)) if is_declared(plan, one, other) => None,
            (one, other) => Some(describe(plan, one.into_iter().chain(other))),
        }
    })
}

fn cards_in(steps: &[Step<Seen>]) -> Vec<Card> {
    let cards = steps.iter().filter_map(|step| match step {
        Step::MoveMade { cards, .. } | Step::Moved { cards, .. } | Step::Shown { cards, .. } => Some(cards),
        _ => None,
    });
    cards.flatten().flatten().copied().collect()
}

/// Whether two steps differ only in what the rules openly show or tell of hidden cards.
fn is_declared(plan: &Plan, one: &Step<Seen>, other: &Step<Seen>) -> bool {
    match (one, other) {
        (Step::Told { pile, among, .. }, Step::Told { pile: same, among: alike, .. }) => (pile, among) == (same, alike),
        (Step::Shown { pile, all_of, .. }, Step::Shown { pile: same, all_of: alike, .. }) => {
            (pile, all_of) == (same, alike)
        }
        (Step::Dealt { part, cards, .. }, Step::Dealt { part: same, cards: others, .. }) => {
            (part, cards.len()) == (same, others.len())
        }
        (Step::Moved { from, to, cards, .. }, Step::Moved { from: source, to: end, cards: others, .. }) => {
            (from, to, cards.len()) == (source, end, others.len()) && !plan.pile(*from).shown.is_public()
        }
        _ => false,
    }
}

/// Names what differs, by the likeliest culprit of the two `steps`.
fn describe<'a>(plan: &Plan, steps: impl Iterator<Item = &'a Step<Seen>>) -> String {
    let pile = |place: u8| plan.layout.name_of(plan.pile(place).part);
    let names = steps.map(|step| match *step {
        Step::TallySet { tally, .. } => {
            (0, format!("the tally {:?}", plan.tally(tally).map_or("", |tally| plan.layout.name_of(tally.part))))
        }
        Step::Moved { from, to, .. } => (1, format!("what goes from {:?} to {:?}", pile(from), pile(to))),
        Step::StageSet(_) => (1, "the stage".into()),
        Step::TurnGiven(_) | Step::TurnFinished(_) => (2, "whose turn it is".into()),
        _ => (3, "what happens next".into()),
    });
    names.min().map_or_else(String::new, |(_, name)| format!("a hidden card leaks: {name}"))
}
