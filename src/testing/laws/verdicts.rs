//! The laws of turns, pauses and standings.

use std::collections::{BTreeMap, BTreeSet};

use crate::table::{Actor, Change, ENGINE_PREFIX, EndReason, Ending, Event, Exit, GameResult, Ledger};

/// The phases in which each kind of event has been seen, and in which play has.
#[derive(Debug, Default)]
pub struct Tried {
    phases: BTreeSet<String>,
    events: BTreeMap<&'static str, BTreeSet<String>>,
}

impl Tried {
    pub fn assert_enough(&self) {
        for kind in ["resignation", "verdict", "pause"] {
            assert_eq!(self.events.get(kind), Some(&self.phases), "{kind}");
        }
        assert!(self.events.contains_key("absence"));
        assert_eq!(self.events.contains_key("arrival"), self.phases.contains("InitialFlip"));
    }
}

pub fn turns_and_pauses_are_sound(previous: &Change, Change { table, entry }: &Change, tried: &mut Tried) {
    let (before, had) = (&previous.table, previous.entry.clock);
    let new_turn = table.turns() - before.turns();
    assert!(new_turn <= 1 && (new_turn == 0 || entry.events.iter().any(Event::is_play)), "{entry:?}");
    let is_fresh = new_turn == 1 || [before, table].iter().any(|table| table.is_paused() && !table.is_held());
    // Only a new turn, or one at an empty table, has a fresh clock. Any other loses the time that passes, unless it has been stopped.
    if let Some(left) = entry.clock {
        let lost = if before.is_paused() { 0 } else { entry.elapsed };
        assert_eq!(Some(left), if is_fresh { Some(1_000) } else { had.map(|had| had - lost) });
        assert_eq!(table.deadline(), (!table.is_paused()).then(|| table.updated() + left));
    }
    assert!(!(table.is_over() && table.is_paused()));

    let phase = format!("{:?}", before.phase());
    for event in &entry.events {
        let kind = match event {
            Event::PlayerReplaced { .. } | Event::Resigned { .. } if entry.actor != Actor::Gateway => "absence",
            Event::Resigned { .. } => "resignation",
            Event::GameEnded(Ending { reason: EndReason::Declared, .. }) => "verdict",
            Event::Paused(_) => "pause",
            Event::PlayerAdded { .. } => "arrival",
            _ => continue,
        };
        tried.events.entry(kind).or_default().insert(phase.clone());
    }
    tried.phases.insert(phase);
}

pub fn the_standings_are_sound(ledger: &Ledger, changes: &[Change]) {
    let table = ledger.table();
    let result = table.result().or_else(|| table.result_if_cut_short(EndReason::Deleted, table.updated()));
    let GameResult { standings, winners, .. } = result.unwrap();
    let endings =
        changes.iter().flat_map(|change| &change.entry.events).filter(|event| matches!(event, Event::GameEnded(_)));
    assert_eq!(endings.count(), usize::from(table.is_over()));

    let mut ids = Vec::from_iter(standings.iter().map(|standing| &standing.id));
    ids.sort();
    let ever = BTreeSet::from_iter(changes.iter().flat_map(|change| change.table.seated()).map(|player| &player.id));
    assert_eq!(ids, Vec::from_iter(ever), "one for each id that held a seat");
    let sides = BTreeSet::from_iter(standings.iter().map(|standing| standing.side));
    assert!(sides.iter().copied().eq(0..sides.len() as u32), "{standings:?}");

    for standing in &standings {
        let is_unranked = winners.is_empty() || standing.id.starts_with(ENGINE_PREFIX);
        assert_eq!((standing.rank == 1, standing.rank == 0), (winners.contains(&standing.id), is_unranked));
        assert!(table.find(&standing.id).is_some() || standing.exit != Exit::Stayed);
    }
    assert!(standings.iter().map(|standing| standing.rank).filter(|&rank| rank > 0).is_sorted());
    assert_eq!(standings.iter().map(|standing| standing.timeouts).sum::<u32>(), table.timeouts());
}
