//! The store that keeps nothing.

use std::fmt;

use super::{Condition, Deletion, Reach, Serial, Store, Unavailable, Verdict};
use crate::table::{Change, Receipt};

pub struct Memory {
    condition: Condition,
    secret: [u8; 32],
}

impl Memory {
    pub fn new() -> Self {
        Self { condition: Condition::working(), secret: rand::random() }
    }
}

impl fmt::Display for Memory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("games are kept in memory, and end with the process")
    }
}

#[tonic::async_trait]
impl Store for Memory {
    fn reach(&self) -> Reach {
        Reach::Volatile
    }

    fn condition(&self) -> &Condition {
        &self.condition
    }

    fn secret(&self) -> &[u8] {
        &self.secret
    }

    async fn append(&self, _: Serial, _: &Change, _: Option<Receipt>) -> Result<Verdict, Unavailable> {
        Ok(Verdict::Done)
    }

    async fn delete(&self, _: Deletion) -> Result<Verdict, Unavailable> {
        Ok(Verdict::Done)
    }
}
