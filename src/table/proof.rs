//! A verifiable deal, from its commitment to its revelation. `docs/deals.md` says what that proves.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{
    cards::{Card, Digest, Key, Seed},
    games::FaceDown,
    seating::{Seat, SeatSet},
};

/// Who is said to have made the cut that the engine adds when nobody else has cut.
pub(super) const ENGINE_CUTTER: &str = "croupier:cut";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cut {
    pub player: Arc<str>,
    pub bytes: Box<[u8]>,
}

impl Cut {
    /// In bytes.
    pub const LONGEST: usize = 64;
}

/// What everybody has been shown of a deal.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Proof {
    pub commitment: Digest,
    /// In the order made.
    pub cuts: Vec<Cut>,
    /// Once the deal is over.
    pub key: Option<[u8; 32]>,
    /// Likewise, if it was dealt. Top card first.
    pub pack: Vec<Card>,
}

#[derive(Clone, Debug)]
pub(super) struct VerifiableDeal {
    pub shown: Proof,
    /// A seat has one cut, whoever holds it.
    pub cut_by: SeatSet,
    key: Key,
    /// Of the key and the cuts so far; `None` until there is a cut. It is kept, since every move is handed it.
    pub seed: Option<Seed>,
    /// Once it has been dealt.
    pack: Option<FaceDown>,
}

impl VerifiableDeal {
    pub fn new(key: &Key) -> Self {
        let shown = Proof { commitment: key.commitment(), cuts: Vec::new(), key: None, pack: Vec::new() };
        Self { shown, cut_by: SeatSet::EMPTY, key: key.clone(), seed: None, pack: None }
    }

    pub fn cut(&mut self, seat: Seat, cut: &Cut) {
        self.cut_by = self.cut_by.union(seat.into());
        self.shown.cuts.push(cut.clone());
        self.seed = self.key.seed(self.shown.cuts.iter().map(|cut| &*cut.bytes));
    }

    /// Only a deal that release 2 made can be without a cut by now.
    pub fn dealt(&mut self, pack: &FaceDown) {
        self.seed.get_or_insert(Seed::of_uncut_deal(self.shown.commitment));
        self.pack = Some(pack.clone());
    }

    /// The whole proof, unless it has been shown already. No card of the deal may be playable any more.
    pub fn revelation(&self) -> Option<Proof> {
        self.shown.key.is_none().then(|| Proof {
            key: Some(*self.key.expose()),
            pack: self.pack.as_ref().map_or_else(Vec::new, |pack| pack.expose().to_vec()),
            ..self.shown.clone()
        })
    }
}
