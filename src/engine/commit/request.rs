//! A caller's request for a change.

use crate::table::{Actor, Command, Receipt, Table, TableRefusal};

pub struct Request {
    pub command: Command,
    pub actor: Actor,
    pub receipt: Option<Receipt>,
    pub expected: Expected,
}

/// Where the caller takes the game to be. The change is refused if it is anywhere else.
#[derive(Clone, Copy, Debug, Default)]
pub struct Expected {
    pub version: Option<u32>,
    pub turn: Option<u32>,
}

impl Expected {
    pub fn check(self, table: &Table) -> Result<(), TableRefusal> {
        let other_than = |expected: Option<u32>, actual: u32| expected.filter(|&it| it != actual).zip(Some(actual));
        if let Some((expected, actual)) = other_than(self.version, table.version()) {
            return Err(TableRefusal::VersionMismatch { expected, actual });
        }
        other_than(self.turn, table.turns())
            .map_or(Ok(()), |(expected, actual)| Err(TableRefusal::TurnPassed { expected, actual }))
    }
}
