//! The laws of text.

use super::script::{Script, any};
use crate::{
    games::find_move,
    grpc::wire::{
        Viewpoint,
        text::{self, Style},
    },
    table::{Change, Command, Table},
    testing::Rng,
};

pub fn every_move_reads_back_as_itself(table: &Table) {
    let Some(seat) = table.waiting_for().lowest() else { return };
    let moves = table.view(Some(seat)).legal_moves();
    for &play in &moves {
        assert_eq!(find_move(&play.to_string(), &moves), Some(play), "{play}");
    }
}

/// A table takes under 25 lines, with its viewer's moves. A change takes one, which begins with its move.
pub fn every_version_can_be_told(script: &Script, changes: &[Change], rng: &mut Rng) {
    for (command, [before, Change { table, entry }]) in script.commands.iter().zip(changes.array_windows()) {
        let mover = if let Command::Move { player, .. } = command { table.find(player) } else { None };
        let viewer = any(&[None, mover, mover, table.turn()], rng);
        let view = Viewpoint { table, viewer }.view(Some(entry));
        let state = view.state.unwrap();
        let (shown, story) = (text::table(&state, Style::Plain), text::story(&view.events, &state, Style::Plain));
        assert!(shown.lines().count() < 25 && !shown.contains('?'), "{shown}");
        assert!(story.lines().count() == 1 && !story.contains('?'), "{story} for {entry:?}");

        let legal =
            viewer.filter(|&seat| table.waiting_for().contains(seat)).map(|seat| table.view(Some(seat)).legal_moves());
        assert!(
            shown.ends_with(" more\n") || legal.iter().flatten().all(|play| shown.contains(&format!(" {play}"))),
            "{shown}"
        );
        if let Command::Move { player, play } = command
            && viewer.is_some()
            && viewer == before.table.find(player)
        {
            assert!(story.starts_with(player) && story.contains(&format!(": {play}")), "{story} for {play}");
        }
    }
}
