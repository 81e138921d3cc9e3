//! Keeps each server's tools in the cache, so that listing them starts no server.

use super::Values;
use crate::model::ir::{Listing, Upstream};
use crate::support::cache::{self, Cache, Entry};
use crate::support::json;

pub(crate) fn store(upstream: &Upstream, listing: &Listing) {
    let is_new = |_: &Entry| load(upstream).as_ref() != Some(listing);
    entry("server", upstream).filter(is_new).inspect(|entry| entry.store_json(listing));
}

pub(crate) fn load(upstream: &Upstream) -> Option<Listing> {
    entry("server", upstream)?.load_json()
}

/// Remembers that a server did not answer in time, so that later starts do not wait as long.
pub(crate) fn note_silence(upstream: &Upstream) {
    entry("silence", upstream).inspect(|entry| entry.store(Vec::new()));
}

pub(crate) fn was_silent(upstream: &Upstream) -> bool {
    entry("silence", upstream).is_some_and(|entry| entry.load().is_some())
}

/// A hash of how a server is reached, with its variables as they are now: `${HOST}` may be
/// another server tomorrow, and another token may see other tools.
pub(super) fn key(upstream: &Upstream) -> u64 {
    let Upstream { command, env, url, headers, only_origins, folder, .. } = upstream;
    let mut values = Values::new(upstream);
    let texts = command.iter().chain(env.values()).chain(url).chain(headers.values());
    let filled: Vec<_> = texts.map(|text| values.fill(text)).collect();
    cache::hash(&(filled, folder, json::to_text(&(env, headers, only_origins))))
}

/// Only the servers of a config have a folder, and only those are kept.
fn entry(kind: &str, upstream: &Upstream) -> Option<Entry> {
    let (cache, key) = (Cache::of_user(upstream.folder.as_ref()?)?, key(upstream));
    Some(cache.entry(kind, key as usize % cache::SLOTS, &key))
}
