//! SuggestMove, for now or for a past version.

use super::{Error, cache::loader::Loader, chores::thinker::Thinker, replay::Replay};
use crate::{
    games::{
        Choice, Move, Refusal, Skill,
        kit::{self, Fault},
    },
    seating::Seat,
    table::{Sequel, Table, TableRefusal},
};

pub struct Hint {
    pub version: u32,
    /// The strong bot's.
    pub play: Move,
    /// Empty if the bot has failed.
    pub choices: Vec<Choice>,
}

pub async fn hint(thinker: &Thinker, id: &str, player: &str, version: Option<u32>) -> Result<Hint, Error> {
    let (table, seat, made) = position(&thinker.loader, id, player, version).await?;
    let (thought, appraisal) = ((thinker.bot)(&table, seat, Skill::Strong), table.appraisal(seat, made));
    let advice = thinker.pool.hint(move || thought().map(|best| (best, kit::contain(|| appraisal(best))))).await?;
    let version = table.version();
    let (play, choices) = match advice {
        Some((play, Ok(choices))) => (play, choices.unwrap_or_default()),
        Some((play, Err(Fault(cause)))) => {
            tracing::error!(game = ?id, version, ?cause, "a bot has met a fault; its move is suggested with no choices");
            (play, Vec::new())
        }
        None => {
            tracing::error!(game = ?id, version, "a bot has failed; any legal move is suggested in its place");
            let stuck = TableRefusal::from(Refusal::IllegalMove("no move can be made; abandon the round"));
            (table.view(Some(seat)).legal_moves().first().copied().ok_or(stuck)?, Vec::new())
        }
    };
    Ok(Hint { version, play, choices })
}

/// The table at which `player` was to move, their seat, and the move that they went on to make.
async fn position(
    loader: &Loader,
    id: &str,
    player: &str,
    version: Option<u32>,
) -> Result<(Table, Seat, Option<Move>), Error> {
    let open = loader.read(id, |game, state| {
        let ledger = loader.ledger(game, state)?;
        let cursor = version.map_or(Ok(ledger.latest()), |version| ledger.cursor_at(version))?;
        let seat = cursor.table().seat_to_move(player).map_err(|refusal| cursor.table().explain(refusal))?;
        Ok((seat, Replay::new(loader, game, state, cursor)))
    });
    let (seat, mut replay) = open.await?;
    let table = replay.table().clone();
    let mut before = table.clone();
    while version.is_some()
        && let Some(entry) = replay.next(loader).await?
    {
        match before.sequel(player, &entry) {
            Sequel::Made(play) => return Ok((table, seat, Some(play))),
            Sequel::NoMove => break,
            Sequel::StillToMove => before.apply(&entry),
        }
    }
    Ok((table, seat, None))
}
