//! A request's commands, decoded one at a time. All at once, they could take forty times the memory of their bytes.

use std::sync::LazyLock;

use prost::{
    DecodeError, Message,
    bytes::Bytes,
    encoding::{self, DecodeContext, decode_key, skip_field},
};
use tonic::Status;

use crate::{
    grpc::{
        codec::{Readable, not_protobuf},
        wire::{Invalid, Shape},
    },
    proto::{MultiplexCommand, multiplex_command::Kind},
};

/// The number of `MultiplexRequest.commands`.
const COMMANDS: u32 = 1;

/// What is left of a `MultiplexRequest`.
#[derive(Clone, Default)]
pub struct Commands(Bytes);

pub struct Asked {
    pub command: MultiplexCommand,
    /// Why it must be refused, if it is a move with a field that this release does not know.
    pub objection: Option<Invalid>,
}

impl Readable for Commands {
    fn read(bytes: Bytes) -> Result<Self, Status> {
        Ok(Self(bytes))
    }
}

#[cfg(any(test, fuzzing))]
impl From<crate::proto::MultiplexRequest> for Commands {
    fn from(request: crate::proto::MultiplexRequest) -> Self {
        Self(request.encode_to_vec().into())
    }
}

impl Commands {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The tags that its commands will claim. A cancel claims none.
    pub fn tags(&self) -> Result<Vec<i64>, Status> {
        /// The fields of a `MultiplexCommand` that say which tag it claims.
        #[derive(Message)]
        struct Head {
            #[prost(int64, tag = 1)]
            tag: i64,
            #[prost(message, optional, tag = 5)]
            cancel: Option<()>,
        }

        let (mut rest, mut tags) = (self.clone(), Vec::new());
        while let Some(bytes) = rest.next_command().map_err(not_protobuf)? {
            let Head { tag, cancel } = Head::decode(bytes).map_err(not_protobuf)?;
            if cancel.is_none() {
                tags.push(tag);
            }
        }
        Ok(tags)
    }

    pub fn take(&mut self) -> Result<Option<Asked>, Status> {
        static SHAPE: LazyLock<Shape> = LazyLock::new(|| Shape::of("MultiplexCommand"));
        let Some(bytes) = self.next_command().map_err(not_protobuf)? else { return Ok(None) };
        let command = MultiplexCommand::decode(&bytes[..]).map_err(not_protobuf)?;
        let objection = if matches!(command.kind, Some(Kind::MakeMove(_))) { SHAPE.check(&bytes).err() } else { None };
        Ok(Some(Asked { command, objection }))
    }

    fn next_command(&mut self) -> Result<Option<Bytes>, DecodeError> {
        let mut command = None;
        while command.is_none() && !self.is_empty() {
            match decode_key(&mut self.0)? {
                (COMMANDS, wire_type) => {
                    encoding::bytes::merge(
                        wire_type,
                        command.insert(Bytes::new()),
                        &mut self.0,
                        DecodeContext::default(),
                    )?;
                }
                (other, wire_type) => skip_field(wire_type, other, &mut self.0, DecodeContext::default())?,
            }
        }
        // Even when it is empty, a slice keeps the whole of its buffer.
        if self.is_empty() {
            self.0 = Bytes::new();
        }
        Ok(command)
    }
}
