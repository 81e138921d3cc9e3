//! Remembers which files each service gave, so that an unchanged service is not rendered again.
//!
//! An entry is one digest of all that a service's files come from and of the files themselves.
//! It is trusted only if the service and the folder still give that digest, so a damaged cache or
//! a file edited by hand costs time and nothing else.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::hash::{Hash, Hasher};
use std::num::Wrapping;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{Xxh3, xxh3_64, xxh3_64_with_seed};

use super::folder::Folder;
use crate::ir::Service;
use crate::{Compiled, Format};

/// Output folders share this many cache files, which bounds the cache without any clean-up.
const SLOTS: u64 = 256;

pub(super) struct Cache {
    file: PathBuf,
    /// What holds for the whole run: the build of mcpgen, and the formats.
    seed: u64,
    entries: BTreeMap<String, Entry>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Entry {
    pub(super) paths: Vec<String>,
    pub(super) files: Wrapping<u64>,
    pub(super) definition_sizes: Vec<usize>,
    /// Of the service and its part of the graph. It spares reading the files of one that changed.
    input: u64,
    digest: u64,
}

/// The hashes of files add up to one for a whole folder, in any order.
pub(super) fn hash_file(path: &str, bytes: &[u8]) -> Wrapping<u64> {
    Wrapping(xxh3_64_with_seed(bytes, xxh3_64(path.as_bytes())))
}

/// A file of the cache for an output folder, and a hash of this build of mcpgen.
pub(crate) fn slot(cache: &Path, output: &Path, kind: &str) -> (PathBuf, u64) {
    let output = std::path::absolute(output).unwrap_or_default();
    let number = xxh3_64(output.as_os_str().as_encoded_bytes()) % SLOTS;
    // Two builds of one version can differ, as they do while mcpgen itself is worked on.
    let program = std::env::current_exe().and_then(fs::metadata).ok();
    let mut build = Xxh3::new();
    (env!("CARGO_PKG_VERSION"), program.map(|file| (file.len(), file.modified().ok())))
        .hash(&mut build);
    (cache.join(format!("{number:02x}-{kind}.json")), build.finish())
}

/// A cache that cannot be written only costs the next run some time.
pub(crate) fn store(file: &Path, value: &impl Serialize) {
    let _ = file.parent().map(fs::create_dir_all);
    let _ = fs::write(file, serde_json::to_vec(value).unwrap_or_default());
}

pub(crate) fn recall<T: DeserializeOwned>(file: &Path) -> Option<T> {
    serde_json::from_slice(&fs::read(file).ok()?).ok()
}

impl Cache {
    pub(super) fn open(cache: &Path, output: &Path, formats: &BTreeSet<Format>) -> Self {
        let (file, build) = slot(cache, output, "services");
        let mut seed = Xxh3::with_seed(build);
        formats.hash(&mut seed);
        Self { entries: recall(&file).unwrap_or_default(), seed: seed.finish(), file }
    }

    /// A hash of all that a service's files come from, where that is known.
    pub(super) fn input(&self, compiled: &Compiled, service: &Service) -> Option<u64> {
        let mut state = Xxh3::with_seed(self.seed ^ compiled.digests.get(&service.name)?);
        compiled.graph().hash_service(service, &mut state);
        Some(state.finish())
    }

    /// A service's entry, if the folder already holds the files that `input` gives.
    pub(super) fn fresh(&self, service: &str, input: u64, folder: &Folder<'_>) -> Option<&Entry> {
        let entry = self.entries.get(service).filter(|entry| entry.input == input)?;
        let files = folder.hash(&entry.paths)?;
        (Entry::new(input, entry.paths.clone(), files, entry.definition_sizes.clone()) == *entry)
            .then_some(entry)
    }

    pub(super) fn save(&self, entries: &BTreeMap<String, Entry>) {
        if *entries != self.entries {
            store(&self.file, entries);
        }
    }
}

impl Entry {
    pub(super) fn new(
        input: u64,
        paths: Vec<String>,
        files: Wrapping<u64>,
        definition_sizes: Vec<usize>,
    ) -> Self {
        let mut digest = Xxh3::with_seed(input);
        (files, &definition_sizes).hash(&mut digest);
        Self { paths, files, definition_sizes, input, digest: digest.finish() }
    }
}
