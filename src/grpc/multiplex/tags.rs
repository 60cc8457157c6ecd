//! The tags that are in use on a stream.

use std::{
    collections::{HashMap, hash_map::Entry},
    sync::Arc,
};

use prost::Message;
use tokio::sync::oneshot;
use tonic::{Code, Status};

use super::{
    commands::{Command, Kind},
    halts::Pass,
    request::Asked,
};
use crate::{
    engine::contain,
    grpc::wire::{requests::ChangeRequest, status},
    proto::{MultiplexCommand, multiplex_command as asked},
};

/// How many tags a stream keeps room for, however few are in use.
const SPARE: usize = 1_024;

#[derive(Default)]
pub struct Tags {
    /// For a watch: its game and the sender that cancels it, until a cancel takes them.
    live: HashMap<i64, Option<Cancel>>,
    /// Those whose last reply is in the batch that is being made.
    ending: Vec<i64>,
}

type Cancel = (Arc<str>, oneshot::Sender<()>);

fn in_use(tag: i64) -> Status {
    status(Code::InvalidArgument, "TAG_IN_USE", format!("tag {tag} is in use; a tag is free only after its last reply"))
}

impl Tags {
    /// Whether a request may claim all of these. If not, none of it is carried out.
    pub fn check(&self, mut wanted: Vec<i64>) -> Result<(), Status> {
        wanted.sort_unstable();
        let taken = wanted.chunk_by(i64::eq).find(|same| same.len() > 1 || self.live.contains_key(&same[0]));
        taken.map_or(Ok(()), |same| Err(in_use(same[0])))
    }

    /// Gives a command its tag. `None` for a cancel that has nothing to cancel.
    pub fn claim(&mut self, Asked { command, objection }: Asked) -> Result<Option<Command>, Status> {
        let bytes = 2 * size_of::<Command>() + command.encoded_len();
        let (MultiplexCommand { tag, kind, resume }, mut pass) = (command, None);
        let watch = |game: &str| {
            let (game, (cancel, cancelled)) = (Arc::<str>::from(game), oneshot::channel());
            (game.clone(), Some((game, cancel)), cancelled)
        };
        let (game, cancel, kind) = match kind {
            Some(asked::Kind::Cancel(_)) => {
                let cancel = self.live.get_mut(&tag).and_then(Option::take);
                return Ok(cancel.map(|(game, watch)| Command { tag, game, kind: Kind::Cancel(watch), pass, bytes }));
            }
            Some(asked::Kind::MakeMove(request)) => {
                pass = Some(Pass::new(&request.request_id, resume));
                let parsed = contain(|| objection.map_or_else(|| request.parse().map(|(_, parsed)| parsed), Err));
                let parsed = parsed.map_err(Status::from).and_then(|parsed| Ok(parsed?));
                (request.game_id.into(), None, Kind::Move(parsed))
            }
            Some(asked::Kind::WatchGame(request)) => {
                let (game, cancel, cancelled) = watch(&request.game_id);
                (game, cancel, Kind::WatchGame(request, cancelled))
            }
            Some(asked::Kind::WatchTable(request)) => {
                let (game, cancel, cancelled) = watch(&request.game_id);
                (game, cancel, Kind::WatchTable(request, cancelled))
            }
            None => (Arc::default(), None, Kind::Unknown),
        };
        let Entry::Vacant(place) = self.live.entry(tag) else { return Err(in_use(tag)) };
        place.insert(cancel);
        Ok(Some(Command { tag, bytes: bytes + game.len(), game, kind, pass }))
    }

    /// `tag` has been given its last reply.
    pub fn end(&mut self, tag: i64) {
        self.ending.push(tag);
    }

    /// The batch is on its way, so the tags that it ends are free.
    pub fn release(&mut self) {
        self.ending.drain(..).for_each(|tag| drop(self.live.remove(&tag)));
        if self.live.len() < self.live.capacity() / 8 {
            self.live.shrink_to(SPARE);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.live.is_empty()
    }
}
