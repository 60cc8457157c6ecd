//! ExportGame.

use super::{
    Error,
    cache::{loader::Loader, memory::Charge},
    replay::Replay,
};
use crate::format::ExportWriter;

/// An export is in memory this many times over: in a buffer that doubles, and then in its reply.
const COPIES: usize = 3;

/// The game as it is when this is called, and what that takes of the memory.
pub async fn export(loader: &Loader, id: &str) -> Result<(Vec<u8>, Charge), Error> {
    let begin = loader.read(id, |game, state| {
        let ledger = loader.ledger(game, state)?;
        let (writer, versions, start) = (ExportWriter::new(ledger), ledger.table().version(), ledger.replay_to(0)?);
        Ok((writer, versions, Replay::new(loader, game, state, start)))
    });
    let ((mut writer, versions, mut replay), memory) = (begin.await?, loader.cache.memory());
    let mut charge = memory.charge(0);
    for version in 1..=versions {
        let entry = replay.next(loader).await?.ok_or(Error::Internal)?;
        let size =
            writer.push((version == 1).then(|| replay.table().setup()), &entry).ok_or(Error::TooLargeToExport)?;
        charge.set(COPIES * size);
        memory.check_room()?;
    }
    Ok((writer.finish(), charge))
}
