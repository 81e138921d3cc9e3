//! Keeps each server's tools in the cache, so that listing them starts no server.

use crate::model::ir::{Listing, Upstream};
use crate::support::cache::{Cache, Entry};
use crate::support::json;

pub(crate) fn store(upstream: &Upstream, listing: &Listing) {
    if let Some(entry) = entry(upstream).filter(|_| load(upstream).as_ref() != Some(listing)) {
        entry.store_json(listing);
    }
}

pub(crate) fn load(upstream: &Upstream) -> Option<Listing> {
    entry(upstream)?.load_json()
}

/// Only the servers of a config have a folder, and only those are kept.
fn entry(upstream: &Upstream) -> Option<Entry> {
    let key = json::to_text(&(upstream, upstream.folder.as_ref()?, &upstream.withheld));
    Some(Cache::of_user(key.as_ref())?.entry("server", 0, &key))
}
