//! Remembers which files each service gave, so that an unchanged service is not rendered again.
//!
//! An entry is one digest of all that a service's files come from and of the files themselves.
//! It is trusted only if the service and the folder still give that digest, so a damaged cache or
//! a file edited by hand costs time and nothing else.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::hash::{Hash, Hasher};
use std::io::BufWriter;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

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
    pub(super) definition_sizes: Vec<usize>,
    /// Of the service and its part of the graph. It spares reading the files of one that changed.
    input: u64,
    digest: u64,
}

pub(super) fn hash_file(bytes: &[u8]) -> u64 {
    xxh3_64(bytes)
}

impl Cache {
    pub(super) fn open(cache: &Path, output: &Path, formats: &BTreeSet<Format>) -> Self {
        let output = std::path::absolute(output).unwrap_or_default();
        let file = cache
            .join(format!("{:02x}.json", xxh3_64(output.as_os_str().as_encoded_bytes()) % SLOTS));
        // Two builds of one version can differ, as they do while mcpgen itself is worked on.
        let program = std::env::current_exe()
            .and_then(fs::metadata)
            .ok()
            .map(|program| (program.len(), program.modified().ok()));
        let mut seed = Xxh3::new();
        (env!("CARGO_PKG_VERSION"), program, formats).hash(&mut seed);
        let entries = fs::read(&file)
            .ok()
            .and_then(|bytes| serde_json::from_slice(&bytes).ok())
            .unwrap_or_default();
        Self { file, seed: seed.finish(), entries }
    }

    /// Hashes the finished IR, so it covers specs, referenced files, overlays and the config alike.
    pub(super) fn input(&self, compiled: &Compiled, service: &Service) -> u64 {
        let mut state = Xxh3::with_seed(self.seed);
        // Neither the IR's serialization nor a hasher can fail.
        let _ = serde_json::to_writer(BufWriter::new(&mut state), service);
        compiled.graph().hash_service(service, &mut state);
        state.finish()
    }

    /// A service's entry, if the folder already holds the files that `input` gives.
    pub(super) fn fresh(&self, service: &str, input: u64, folder: &Folder<'_>) -> Option<&Entry> {
        let entry = self.entries.get(service).filter(|entry| entry.input == input)?;
        let hashed = |path: &String| Some((path.clone(), hash_file(&folder.read(path)?)));
        let files = entry.paths.par_iter().map(hashed).collect::<Option<_>>()?;
        (Entry::new(input, files, entry.definition_sizes.clone()) == *entry).then_some(entry)
    }

    /// A cache that cannot be written only costs the next run some time.
    pub(super) fn save(&self, entries: &BTreeMap<String, Entry>) {
        if *entries != self.entries {
            let _ = self.file.parent().map(fs::create_dir_all);
            let _ = fs::write(&self.file, serde_json::to_vec(entries).unwrap_or_default());
        }
    }
}

impl Entry {
    /// `files` has each path with the hash of its text.
    pub(super) fn new(input: u64, files: Vec<(String, u64)>, definition_sizes: Vec<usize>) -> Self {
        let mut digest = Xxh3::with_seed(input);
        (&files, &definition_sizes).hash(&mut digest);
        Self {
            paths: files.into_iter().map(|(path, _)| path).collect(),
            definition_sizes,
            input,
            digest: digest.finish(),
        }
    }
}
