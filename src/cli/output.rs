//! Standard output, and the ways that a subcommand can fail.

use std::{
    error::Error,
    io::{self, IsTerminal, Write},
};

use tonic::Status;

use crate::grpc::wire::text::{Style, harmless};

pub enum Failure {
    /// In one line.
    Cause(String),
    /// Whatever was reading the output has had enough, as `head` does.
    Unread,
}

impl From<String> for Failure {
    fn from(cause: String) -> Self {
        Self::Cause(harmless(&cause))
    }
}

impl From<Status> for Failure {
    fn from(status: Status) -> Self {
        match status.source() {
            Some(_) => format!("the engine did not answer: {}", root_cause(&status)).into(),
            None => status.message().to_owned().into(),
        }
    }
}

pub fn root_cause(error: &dyn Error) -> String {
    error.source().map_or_else(|| error.to_string(), root_cause)
}

pub struct Output {
    pub style: Style,
    pub is_terminal: bool,
}

impl Output {
    pub fn new() -> Self {
        let is_terminal = io::stdout().is_terminal();
        let wants_colour = std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
        Self { style: if is_terminal && wants_colour { Style::Terminal } else { Style::Plain }, is_terminal }
    }

    /// Whatever came from the engine must have been made harmless.
    pub fn line(&mut self, text: impl AsRef<str>) -> Result<(), Failure> {
        self.write(format!("{}\n", text.as_ref()))
    }

    pub fn write(&mut self, bytes: impl AsRef<[u8]>) -> Result<(), Failure> {
        let mut out = io::stdout().lock();
        out.write_all(bytes.as_ref()).and_then(|()| out.flush()).map_err(|error| match error.kind() {
            io::ErrorKind::BrokenPipe => Failure::Unread,
            _ => format!("the output cannot be written: {error}").into(),
        })
    }
}
