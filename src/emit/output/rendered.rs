//! Remembers which files each service gave, so that an unchanged service is not rendered again.
//!
//! A record is trusted only if the service and the folder still give its hashes, so a file that
//! was edited by hand is found.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::Hasher;
use std::num::Wrapping;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

use super::folder::Folder;
use crate::emit::Format;
use crate::model::Compiled;
use crate::model::ir::Service;
use crate::support::cache::{Cache, Entry};

/// What the last run rendered, by service.
pub(super) struct Rendered {
    entry: Entry,
    records: BTreeMap<String, Record>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Record {
    /// What [`input_of`] gave.
    pub(super) input: u64,
    pub(super) paths: Vec<String>,
    pub(super) files: Wrapping<u64>,
    pub(super) definition_sizes: Vec<usize>,
}

/// A hash of all that a service's files come from, where that is known.
pub(super) fn input_of(compiled: &Compiled, service: &Service) -> Option<u64> {
    let mut state = Xxh3::with_seed(*compiled.digests.get(&service.name)?);
    compiled.graph().hash_service(service, &mut state);
    Some(state.finish())
}

impl Rendered {
    pub(super) fn load(cache: &Cache, formats: &BTreeSet<Format>) -> Self {
        let entry = cache.entry("services", 0, formats);
        Self { records: entry.load_json().unwrap_or_default(), entry }
    }

    /// A service's record, if the folder already holds the files that `input` gives.
    pub(super) fn fresh(&self, service: &str, input: u64, folder: &Folder<'_>) -> Option<&Record> {
        let record = self.records.get(service).filter(|record| record.input == input)?;
        (folder.hash(&record.paths)? == record.files).then_some(record)
    }

    pub(super) fn save(&self, records: &BTreeMap<String, Record>) {
        if *records != self.records {
            self.entry.store_json(records);
        }
    }
}
