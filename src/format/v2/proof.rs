//! The steps of a verifiable deal, as they are stored.

use prost::Message;

use super::values::{Problem, Stored, array, restore, restore_cards, store_cards};
use crate::{cards::sha256, table};

#[derive(Clone, PartialEq, Message)]
pub struct Cut {
    #[prost(string, tag = 1)]
    pub player: String,
    #[prost(bytes = "vec", tag = 2)]
    pub bytes: Vec<u8>,
}

#[derive(Clone, PartialEq, Message)]
pub struct DeckCut {
    #[prost(uint32, tag = 1)]
    pub seat: u32,
    #[prost(message, optional, tag = 2)]
    pub cut: Option<Cut>,
}

/// Only a whole one is ever stored.
#[derive(Clone, PartialEq, Message)]
pub struct Proof {
    #[prost(bytes = "vec", tag = 1)]
    pub key: Vec<u8>,
    #[prost(message, repeated, tag = 2)]
    pub cuts: Vec<Cut>,
    #[prost(bytes = "vec", tag = 3)]
    pub pack: Vec<u8>,
}

impl Stored for table::Cut {
    type As = Cut;

    fn store(&self) -> Cut {
        Cut { player: self.player.to_string(), bytes: self.bytes.to_vec() }
    }

    fn restore(Cut { player, bytes }: Cut) -> Result<Self, Problem> {
        Ok(Self { player: player.into(), bytes: bytes.into() })
    }
}

impl Stored for table::Proof {
    type As = Proof;

    fn store(&self) -> Proof {
        let Self { commitment: _, cuts, key, pack } = self;
        Proof {
            key: key.map(Vec::from).unwrap_or_default(),
            cuts: cuts.store(),
            pack: store_cards(pack.iter().copied()),
        }
    }

    fn restore(Proof { key, cuts, pack }: Proof) -> Result<Self, Problem> {
        let pack = restore_cards(pack)?;
        Ok(Self { commitment: sha256([&key]), cuts: restore(cuts)?, key: Some(array(key)?), pack })
    }
}
