//! `--watch`: waits for a change to what a compilation read.
//!
//! It polls, which also works on the mounted and network folders where change events do not come.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use crate::model::Compiled;

const INTERVAL: Duration = Duration::from_millis(200);

/// When a file or folder was last changed, and its size. Nothing if it is not there.
type Stamp = Option<(SystemTime, u64)>;

#[derive(Default)]
pub(super) struct Watch(BTreeMap<PathBuf, Stamp>);

impl Watch {
    /// Watches these inputs too. Earlier ones stay, as a broken spec hides the files it refers to.
    pub(super) fn add(&mut self, compiled: &Compiled) {
        for path in compiled.files_read.iter().chain(&compiled.folders_read) {
            self.0.entry(path.clone()).or_insert_with(|| stamp(path));
        }
    }

    /// Returns once something has changed and then stayed still, so that no half-written file is read.
    pub(super) fn wait(&mut self) {
        while !self.poll() {}
        while self.poll() {}
    }

    fn poll(&mut self) -> bool {
        std::thread::sleep(INTERVAL);
        let mut has_changed = false;
        for (path, known) in &mut self.0 {
            has_changed |= std::mem::replace(known, stamp(path)) != *known;
        }
        has_changed
    }
}

fn stamp(path: &Path) -> Stamp {
    let metadata = path.metadata().ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}
