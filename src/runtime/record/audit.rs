//! The audit: a line of JSON for each call.
//!
//! The file is opened for each line, so it can be rotated by any means and with no signal.

use std::fs::{File, OpenOptions};
use std::io::{self, ErrorKind, Write};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use serde::Serialize;

use super::{Outcome, Record};
use crate::model::Error;
use crate::runtime::CallError;
use crate::support::json;

#[derive(Clone)]
pub(in crate::runtime) struct Audit(Arc<Log>);

struct Log {
    path: PathBuf,
    /// Whether the last line failed, as on a full disk.
    has_failed: AtomicBool,
    /// Whether the file ends in part of a line.
    is_torn: AtomicBool,
}

#[derive(Serialize)]
struct Line<'a> {
    time: String,
    caller: Option<&'a str>,
    tool: &'a str,
    method: Option<&'a str>,
    path: Option<&'a str>,
    status: Option<u16>,
    request_id: Option<&'a str>,
    outcome: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    within: Option<&'a str>,
}

impl Audit {
    pub(in crate::runtime) fn new(path: PathBuf) -> Result<Self, Error> {
        let log = Log { path, has_failed: false.into(), is_torn: false.into() };
        log.open().map_err(|why| Error::Usage(Error::io("write", &log.path)(why).to_string()))?;
        Ok(Self(Arc::new(log)))
    }

    /// Refuses a write whose line could not be kept. The line of that refusal tries the file again.
    pub(super) fn check(&self) -> Result<(), CallError> {
        let takes_lines = || self.0.open().and_then(|mut file| file.write(&[])).is_ok();
        if !self.0.has_failed.load(Relaxed) && takes_lines() {
            return Ok(());
        }
        Err(CallError::system("the server cannot write its audit, so it makes no changes")
            .with_help("Nothing was sent. Tools that only read still work."))
    }

    pub(super) fn append(&self, record: &Record, outcome: Outcome) {
        self.0.keep(line(record, outcome), false);
    }

    /// Returns once the line is on the disk.
    pub(super) async fn commit(&self, record: &Record, outcome: Outcome) -> Result<(), CallError> {
        let (log, line) = (Arc::clone(&self.0), line(record, outcome));
        if tokio::task::spawn_blocking(move || log.keep(line, true)).await.unwrap_or(false) {
            return Ok(());
        }
        let error = CallError::system("the call was made, but the server cannot write its audit")
            .with_help("The result is withheld. Check what the call did before you repeat it.");
        Err(CallError { status: record.facts().status, ..error })
    }
}

impl Log {
    fn open(&self) -> io::Result<File> {
        let mut options = OpenOptions::new();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o640);
        options.append(true).create(true).open(&self.path)
    }

    /// A line that the file does not take goes to the log, so that it is not lost.
    fn keep(&self, line: String, is_synced: bool) -> bool {
        let outcome = self.write(&line, is_synced);
        if let Err(error) = &outcome {
            tracing::error!(%error, line, "cannot write the audit");
        }
        self.has_failed.store(outcome.is_err(), Relaxed);
        outcome.is_ok()
    }

    fn write(&self, line: &str, is_synced: bool) -> io::Result<()> {
        let mut file = self.open()?;
        let text = [if self.is_torn.load(Relaxed) { "\n" } else { "" }, line, "\n"].concat();
        // One write, so that the lines of several threads or replicas do not mix.
        let is_torn = file.write(text.as_bytes())? < text.len();
        self.is_torn.store(is_torn, Relaxed);
        match is_synced.then(|| file.sync_data()) {
            _ if is_torn => Err(ErrorKind::StorageFull.into()),
            // A pipe has no disk to reach.
            Some(Err(error)) if error.kind() != ErrorKind::InvalidInput => Err(error),
            _ => Ok(()),
        }
    }
}

fn line(record: &Record, outcome: Outcome) -> String {
    let facts = record.facts();
    let request = facts.request.as_ref();
    json::to_text(&Line {
        time: format!("{:.3}", jiff::Timestamp::try_from(record.started).unwrap_or_default()),
        caller: record.caller.as_ref().map(|caller| &*caller.id),
        tool: &record.tool,
        method: request.map(|(method, _)| method.as_str()),
        path: request.map(|(_, path)| path.as_str()),
        status: facts.status,
        request_id: record.request_id.as_deref(),
        outcome: outcome.name(),
        within: record.parent.as_ref().map(|parent| &*parent.tool),
    })
}
