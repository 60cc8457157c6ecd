//! What can go wrong with a statement, and how far it reaches.

use std::{error::Error, fmt};

use tokio::time::error::Elapsed;
use tokio_postgres::error::SqlState;

#[derive(Debug)]
pub enum Failure {
    Driver(tokio_postgres::Error),
    NoAnswer,
    Other(String),
}

impl Failure {
    fn code(&self) -> Option<&SqlState> {
        if let Self::Driver(error) = self { error.code() } else { None }
    }

    /// Whether the statement waited too long or lost a race, and has been rolled back, so that it can be run again.
    pub fn is_blocked(&self) -> bool {
        let codes = [
            SqlState::LOCK_NOT_AVAILABLE,
            SqlState::QUERY_CANCELED,
            SqlState::T_R_DEADLOCK_DETECTED,
            SqlState::T_R_SERIALIZATION_FAILURE,
        ];
        self.code().is_some_and(|code| codes.contains(code))
    }

    /// Whether every other write would fail in the same way.
    pub fn is_outage(&self) -> bool {
        let codes = [
            SqlState::DISK_FULL,
            SqlState::IO_ERROR,
            SqlState::READ_ONLY_SQL_TRANSACTION,
            SqlState::INSUFFICIENT_PRIVILEGE,
            SqlState::UNDEFINED_TABLE,
            SqlState::UNDEFINED_COLUMN,
        ];
        self.code().is_some_and(|code| codes.contains(code))
    }
}

impl From<tokio_postgres::Error> for Failure {
    fn from(error: tokio_postgres::Error) -> Self {
        Self::Driver(error)
    }
}

impl From<Elapsed> for Failure {
    fn from(_: Elapsed) -> Self {
        Self::NoAnswer
    }
}

impl Error for Failure {}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoAnswer => f.write_str("no answer came in time"),
            Self::Other(cause) => f.write_str(cause),
            // The message alone: an error's detail may quote a row, cards and all.
            Self::Driver(error) => match (error.as_db_error(), error.source()) {
                (Some(refusal), _) => f.write_str(refusal.message()),
                (None, Some(cause)) => write!(f, "{error}: {cause}"),
                (None, None) => error.fmt(f),
            },
        }
    }
}
