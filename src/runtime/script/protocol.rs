//! What the server and a script's engine tell each other, as a line of JSON each.

use std::fmt::Display;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::runtime::Arguments;
use crate::support::text::shorten;

/// The most that the arguments of one call may be, as JSON.
pub(super) const MAX_ARGUMENT_BYTES: usize = 16 << 20;

/// The most of a log that is kept, where a result has no budget.
pub(super) const MAX_LOG_CHARACTERS: usize = 16 << 20;

/// The server's first line. Each further one answers a call, and `prelude.js` reads it.
#[derive(Serialize, Deserialize)]
pub(super) struct Start {
    pub(super) code: String,
    pub(super) cpu: Duration,
    pub(super) time: Duration,
    pub(super) memory_bytes: usize,
    pub(super) concurrency: usize,
    /// The characters that a result may have.
    pub(super) budget: usize,
    /// When its clock starts, if it may have to be run again and to do the same then.
    pub(super) epoch: Option<Duration>,
}

/// A line from the engine.
#[derive(Serialize, Deserialize)]
pub(super) enum Message {
    Call(Request),
    /// The start of a line of the log, and how many characters the whole has.
    Log(String, usize),
    End(Result<Returned, Failure>),
}

#[derive(Serialize, Deserialize)]
pub(super) struct Request {
    pub(super) id: u32,
    pub(super) tool: String,
    /// Whether it is for the items of every page.
    pub(super) all: bool,
    /// Whether a `Uint8Array` was among the arguments, which have it in base64.
    pub(super) has_bytes: bool,
    pub(super) arguments: Box<RawValue>,
}

/// What a script returned, cut to leave room for the log.
#[derive(Serialize, Deserialize)]
pub(super) struct Returned {
    pub(super) json: Box<RawValue>,
    pub(super) notes: Arguments,
}

/// Why a script failed. It has the fields of a call's error, which may be its cause.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Failure {
    pub(super) category: Box<str>,
    pub(super) status: Option<u16>,
    pub(super) message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) line: Option<u32>,
    /// The code on that line.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) source: Option<Box<str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) help: Option<Box<str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) retry_after: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) body: Option<Box<RawValue>>,
}

impl Failure {
    pub(super) fn user(message: impl Into<String>) -> Self {
        Self { category: "user".into(), message: message.into(), ..Self::default() }
    }

    /// Of a script that went past a limit.
    pub(super) fn past(limit: impl Display) -> Self {
        Self::user(format!("the script was stopped at its limit of {limit}"))
    }

    /// With its longer parts cut to about this many characters in all.
    pub(super) fn within(mut self, room: usize) -> Self {
        self.message = shorten(&self.message, room / 3).into();
        self.help = self.help.map(|help| shorten(&help, room / 3).into());
        self.body.take_if(|body| body.get().len() > room / 3);
        self
    }

    /// Of an engine that cannot go on, whatever the script.
    pub(super) fn broken(why: impl Display) -> Self {
        let message = format!("the script's process failed: {why}");
        Self { category: "system".into(), message, ..Self::default() }
    }
}
