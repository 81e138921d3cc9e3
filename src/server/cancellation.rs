//! Ends a call at the word of a later request, which may reach any replica.

use std::time::Duration;

use crate::runtime::CallError;
use crate::runtime::store::{Store, fingerprint};

/// How often a running call looks for the word. One that ends sooner never touches the store.
const PAUSE: Duration = Duration::from_millis(500);
/// How long the word waits for its call.
const LIFE: Duration = Duration::from_secs(10);

/// The name of one call among all those of all callers.
pub(super) struct Cancellation(String);

impl Cancellation {
    /// `call` tells the calls of `owner` apart.
    pub(super) fn of(owner: &str, call: &str) -> Self {
        Self(format!("cancel:{}:{}", fingerprint(owner), fingerprint(call)))
    }

    pub(super) async fn ask(&self, store: &Store) -> Result<(), CallError> {
        store.put(&self.0, &(), LIFE).await
    }

    /// Ends once someone has asked. While the store is down, the call goes on.
    pub(super) async fn asked(&self, store: &Store) {
        loop {
            tokio::time::sleep(PAUSE).await;
            if let Ok(Some(())) = store.take(&self.0).await {
                return;
            }
        }
    }
}
