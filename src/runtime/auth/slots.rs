//! What is fetched once, for all the calls that wait for it.

use std::sync::{Arc, Mutex, PoisonError};

use crate::model::ir::Map;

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
