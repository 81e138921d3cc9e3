//! How a folder differs from the output of a run.

use std::fmt;

/// The files that a run wrote or removed or, in a check, would have.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Changes {
    pub(crate) changed: Vec<(String, ChangeKind)>,
    pub(crate) unchanged: usize,
    /// Of all the files of the run.
    pub(crate) hash: std::num::Wrapping<u64>,
}

/// What happens to one file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum ChangeKind {
    /// It was not there.
    Added,
    /// It was there with another text.
    Modified,
    /// It is no longer part of the output.
    Removed,
}

impl Changes {
    /// Whether the folder was up to date.
    pub fn is_empty(&self) -> bool {
        self.changed.is_empty()
    }

    /// Each file that differs, by its path within the folder, in order.
    pub fn iter(&self) -> impl Iterator<Item = (&str, ChangeKind)> {
        self.changed.iter().map(|(path, kind)| (path.as_str(), *kind))
    }
}

/// What is wrong with the folder, a line for each of the first files.
impl fmt::Display for Changes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const MOST: usize = 50;
        for (path, kind) in self.iter().take(MOST) {
            let state = match kind {
                ChangeKind::Added => "missing",
                ChangeKind::Modified => "differs",
                ChangeKind::Removed => "stale",
            };
            writeln!(f, "  {state:8} {path}")?;
        }
        match self.changed.len().saturating_sub(MOST) {
            0 => Ok(()),
            more => writeln!(f, "  and {more} more"),
        }
    }
}
