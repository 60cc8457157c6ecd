//! Errors as clients get them: a code, a message for people, and a stable reason for programs.

use std::{collections::HashMap, fmt::Display};

use tonic::{Code, Status};
use tonic_types::{ErrorDetails, StatusExt};

use super::cursor;
use crate::{
    engine::Error,
    format::BadExport,
    games::{Refusal, kit::Missing},
    table::TableRefusal,
};

fn details(reason: &str) -> ErrorDetails {
    ErrorDetails::with_error_info(reason, "croupier", HashMap::new())
}

pub fn status(code: Code, reason: &str, message: impl Display) -> Status {
    Status::with_error_details(code, message.to_string(), details(reason))
}

/// What is wrong with a request's own form.
#[derive(Debug)]
pub struct Invalid {
    reason: &'static str,
    field: String,
    problem: String,
}

impl Invalid {
    pub fn field(field: impl Into<String>, problem: impl Into<String>) -> Self {
        Self { reason: "INVALID_FIELD", field: field.into(), problem: problem.into() }
    }

    pub fn because(self, reason: &'static str) -> Self {
        Self { reason, ..self }
    }

    /// Puts the message that holds the field in front of its name.
    pub fn within(self, parent: impl Display) -> Self {
        Self { field: format!("{parent}.{}", self.field), ..self }
    }
}

impl From<Invalid> for Status {
    fn from(Invalid { reason, field, problem }: Invalid) -> Self {
        let message = format!("{field} {problem}");
        let mut details = details(reason);
        details.add_bad_request_violation(field, problem);
        Self::with_error_details(Code::InvalidArgument, message, details)
    }
}

impl From<Error> for Status {
    fn from(error: Error) -> Self {
        let (code, reason) = match &error {
            Error::GameNotFound(_) => (Code::NotFound, "GAME_NOT_FOUND"),
            Error::GameExists(_) | Error::GameStartedBefore(_) => (Code::AlreadyExists, "GAME_EXISTS"),
            Error::GameDamaged(..) | Error::ResultsDamaged { .. } => (Code::DataLoss, "GAME_DAMAGED"),
            Error::CursorExpired => (Code::OutOfRange, "CURSOR_EXPIRED"),
            Error::NeedsNewerRelease(..) | Error::ResultNeedsNewerRelease => (Code::Unavailable, "NEEDS_NEWER_RELEASE"),
            Error::BadExport(BadExport::NeedsNewerRelease) => (Code::Unavailable, "NEEDS_NEWER_RELEASE"),
            Error::BadExport(problem) => {
                return Invalid::field("game", problem.to_string()).because("INVALID_EXPORT").into();
            }
            Error::OriginalInPlay(_) => (Code::FailedPrecondition, "ORIGINAL_IN_PLAY"),
            Error::LimitReached(_) | Error::TooLargeToExport => (Code::ResourceExhausted, "LIMIT_REACHED"),
            Error::StoreUnavailable(_) => (Code::Unavailable, "STORE_UNAVAILABLE"),
            Error::ShuttingDown => (Code::Unavailable, "SHUTTING_DOWN"),
            Error::Internal => (Code::Internal, "INTERNAL"),
            Error::Refused(refusal) => classify(refusal),
        };
        match &error {
            Error::Refused(TableRefusal::Rules(refusal)) if let Some(advice) = advice(refusal) => {
                status(code, reason, format_args!("{error}; {advice}"))
            }
            Error::Refused(TableRefusal::NotAWholeSide(_)) => Invalid::field("winner_ids", error.to_string()).into(),
            &Error::ResultsDamaged { last, .. } => status(
                code,
                reason,
                format_args!("{error}; to go on without them, resume after {}", cursor::render(last)),
            ),
            _ => status(code, reason, error),
        }
    }
}

fn classify(refusal: &TableRefusal) -> (Code, &'static str) {
    let reason = match refusal {
        TableRefusal::RequestIdReused => return (Code::InvalidArgument, "REQUEST_ID_REUSED"),
        TableRefusal::VersionMismatch { .. } => return (Code::Aborted, "VERSION_MISMATCH"),
        TableRefusal::TurnPassed { .. } => return (Code::Aborted, "TURN_PASSED"),
        TableRefusal::NotAWholeSide(_) => return (Code::InvalidArgument, "INVALID_FIELD"),
        TableRefusal::VersionAhead { .. } => return (Code::OutOfRange, "VERSION_AHEAD"),
        TableRefusal::HistoryChanged(_) => return (Code::OutOfRange, "HISTORY_CHANGED"),
        TableRefusal::PlayerNotFound(_) => return (Code::NotFound, "PLAYER_NOT_FOUND"),
        TableRefusal::PlayerExists(_) | TableRefusal::AlreadySeated(_) | TableRefusal::HasResigned(_) => {
            return (Code::AlreadyExists, "PLAYER_EXISTS");
        }
        TableRefusal::RulesFault(_) | TableRefusal::Rules(Refusal::Fault(_)) => return (Code::Internal, "INTERNAL"),
        TableRefusal::Rules(Refusal::RulesMissing(Missing::TooNew)) => {
            return (Code::Unavailable, "NEEDS_NEWER_RELEASE");
        }
        TableRefusal::Rules(Refusal::RulesMissing(Missing::Retired)) => "RULES_RETIRED",
        TableRefusal::GameOver => "GAME_OVER",
        TableRefusal::Paused => "GAME_PAUSED",
        TableRefusal::TableFull(_) => "TABLE_FULL",
        TableRefusal::AlreadyPaused
        | TableRefusal::NotPaused
        | TableRefusal::NotBetweenRounds
        | TableRefusal::NotVerifiable
        | TableRefusal::CutTooLate
        | TableRefusal::SideResigned(_) => "WRONG_PHASE",
        TableRefusal::Rules(Refusal::WrongGame(_)) => "WRONG_GAME",
        TableRefusal::Rules(
            Refusal::NotDealt
            | Refusal::AlreadyDealt
            | Refusal::RoundOver
            | Refusal::RoundNotOver
            | Refusal::WrongPhase(_),
        ) => "WRONG_PHASE",
        TableRefusal::NotAmong { why, .. } => return classify(&why.clone().into()),
        TableRefusal::Rules(Refusal::NotYourTurn) | TableRefusal::WaitingFor(_) => "NOT_YOUR_TURN",
        TableRefusal::Rules(Refusal::CardNotInHand(_)) => "CARD_NOT_IN_HAND",
        TableRefusal::Rules(Refusal::MustFollowSuit { .. }) => "MUST_FOLLOW_SUIT",
        TableRefusal::Rules(Refusal::IllegalMove(_)) | TableRefusal::AlreadyCut => "ILLEGAL_MOVE",
    };
    (Code::FailedPrecondition, reason)
}

/// What to do about a refusal, in the API's names, which the rules do not know.
fn advice(refusal: &Refusal) -> Option<&'static str> {
    match refusal {
        Refusal::WrongGame(_) => Some("choose from legal_moves"),
        Refusal::NotDealt => Some("DealFirstBatch deals them"),
        Refusal::AlreadyDealt => Some("set redeal to throw the hand in"),
        Refusal::RoundOver => Some("StartNextRound opens the next"),
        Refusal::RoundNotOver => Some("finish it, or set abandon_round"),
        Refusal::RulesMissing(Missing::TooNew) => Some("repeat the call on a replica that has them"),
        Refusal::RulesMissing(Missing::Retired) => Some("EndGame ends it"),
        Refusal::WrongPhase(_)
        | Refusal::NotYourTurn
        | Refusal::Fault(_)
        | Refusal::CardNotInHand(_)
        | Refusal::MustFollowSuit { .. }
        | Refusal::IllegalMove(_) => None,
    }
}
