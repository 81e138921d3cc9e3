//! What is fetched once, for all the calls that wait for it.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use tokio::time::Instant;

use crate::model::ir::Map;
use crate::runtime::{CallError, Category};

/// A value for each key. The call that holds a slot's lock fills it, and the others find it filled.
pub(super) struct Slots<T>(Mutex<Map<Arc<tokio::sync::Mutex<Option<T>>>>>);

impl<T> Slots<T> {
    pub(super) fn slot(&self, key: String) -> Arc<tokio::sync::Mutex<Option<T>>> {
        Arc::clone(self.0.lock().unwrap_or_else(PoisonError::into_inner).entry(key).or_default())
    }
}

impl<T> Default for Slots<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

/// The last attempt to get a credential.
pub(super) struct Kept {
    outcome: Result<String, CallError>,
    at: Instant,
}

/// How long the outcome of an attempt stands.
pub(super) struct Lifetimes {
    pub(super) credential: Duration,
    pub(super) refusal: Duration,
}

impl Slots<Kept> {
    /// The credential that is kept, or the one from `fetch` if that is old or has been `refused`.
    pub(super) async fn kept(
        &self,
        key: String,
        refused: Option<&str>,
        lifetimes: Lifetimes,
        fetch: impl Future<Output = Result<String, CallError>>,
    ) -> Result<String, CallError> {
        let (asked_at, slot) = (Instant::now(), self.slot(key));
        let mut slot = slot.lock().await;
        let stands = |Kept { outcome, at }: &&Kept| match outcome {
            _ if *at > asked_at => true,
            Ok(secret) => refused != Some(secret) && at.elapsed() < lifetimes.credential,
            Err(error) => error.category == Category::Auth && at.elapsed() < lifetimes.refusal,
        };
        if let Some(kept) = slot.as_ref().filter(stands) {
            return kept.outcome.clone();
        }
        slot.insert(Kept { outcome: fetch.await, at: Instant::now() }).outcome.clone()
    }
}
