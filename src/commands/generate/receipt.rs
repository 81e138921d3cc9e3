//! Proof that the last run had these very inputs and left this very output, so nothing is to do.
//!
//! Inputs are hashed before they are compiled, so an edit during a run shows in the next one.
//! Files that only a `$ref` names are learnt from one run and hashed from the next on.

use std::collections::BTreeSet;
use std::fs::File;
use std::hash::Hasher;
use std::num::Wrapping;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

use super::summary::Summary;
use crate::compile::load::MAX_BYTES;
use crate::emit::{Changes, Format, Output};
use crate::model::diagnostic::Excerpt;
use crate::model::{Compiled, Config, Diagnostic};
use crate::support::cache::{self, Cache, Entry};

/// The state of a run's inputs, and what the last run left.
pub(super) struct Receipt {
    entry: Entry,
    hashed: BTreeSet<PathBuf>,
    inputs: u64,
    last: Option<Stored>,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    files_read: BTreeSet<PathBuf>,
    summary: Summary,
    /// Of each diagnostic, which does not store its own.
    excerpts: Vec<Excerpt>,
    /// None while not every input was hashed.
    inputs: Option<u64>,
    output: Wrapping<u64>,
}

impl Receipt {
    /// Nothing where an input is on the web, or a folder of overlays could gain a file unseen.
    pub(super) fn open(
        cache: &Cache,
        sources: Vec<(String, PathBuf)>,
        config: &Config,
        formats: &[Format],
    ) -> Option<Self> {
        let listed = config
            .services
            .values()
            .flat_map(|it| it.overlays.iter().chain(&it.workflows).chain(&it.operations));
        let named: Vec<_> = listed
            .chain(config.templates.iter().map(|each| &each.template))
            .chain(&config.path)
            .collect();
        // A file past the limit on size is refused without being read.
        let is_too_large = |path: &Path| path.metadata().is_ok_and(|file| file.len() > MAX_BYTES);
        if !config.allow_refs.iter().all(|bound| bound.exists())
            || !named.iter().all(|path| path.is_file())
            || sources.iter().any(|(_, path)| is_too_large(path))
        {
            return None;
        }
        let entry = cache.entry("run", 0, &());
        let last: Option<Stored> = entry.load_json();
        let earlier = last.iter().flat_map(|last| &last.files_read).filter(|path| path.is_file());
        let hashed: BTreeSet<PathBuf> =
            sources.iter().map(|(_, path)| path).chain(named).chain(earlier).cloned().collect();
        let contents: Vec<_> = hashed.par_iter().map(|path| (path, hash_file(path))).collect();
        let inputs = cache::hash(&(&sources, contents, config.digest(), formats));
        Some(Self { entry, hashed, inputs, last })
    }

    /// What the last run said, if this one would say and write the same.
    pub(super) fn replay(&self, output: &Output) -> Option<Summary> {
        let last = self.last.as_ref().filter(|last| last.inputs == Some(self.inputs))?;
        let mut summary = (output.hash_in_place()? == last.output).then(|| last.summary.clone())?;
        for (diagnostic, excerpt) in summary.diagnostics.iter_mut().zip(&last.excerpts) {
            diagnostic.location.excerpt = excerpt.clone();
        }
        Some(summary)
    }

    pub(super) fn save(&self, compiled: &Compiled, summary: &Summary, changes: &Changes) {
        let files_read: BTreeSet<_> = compiled.files_read.iter().cloned().collect();
        // A file that is missing now cannot be watched for, and kept output is not from these inputs.
        let is_open = |fault: &Diagnostic| {
            fault.is_error() || matches!(&*fault.code, "broken-reference" | "outside-input")
        };
        let is_complete = files_read.is_subset(&self.hashed)
            && !summary.diagnostics.iter().any(is_open)
            && compiled.left_alone.is_empty();
        let excerpts = summary.diagnostics.iter().map(|fault| fault.location.excerpt.clone());
        self.entry.store_json(&Stored {
            files_read,
            summary: summary.clone(),
            excerpts: excerpts.collect(),
            inputs: is_complete.then_some(self.inputs),
            output: changes.hash,
        });
    }
}

fn hash_file(path: &Path) -> Option<u64> {
    let mut state = Xxh3::new();
    let mut file = std::io::BufReader::with_capacity(1 << 16, File::open(path).ok()?);
    std::io::copy(&mut file, &mut state).ok().map(|_| state.finish())
}
