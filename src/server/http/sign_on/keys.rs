//! The issuer's keys, read again when they are old or a token names another.

use std::sync::{Arc, PoisonError, RwLock};
use std::time::{Duration, Instant};

use tokio::sync::{Mutex, OwnedMutexGuard};

use super::jwt::{Jwt, Key};
use crate::runtime::{Arguments, Runtime};
use crate::server::http::denial::Denial;

/// However many tokens no key fits, the issuer is asked no more often than this.
const MIN_INTERVAL: Duration = Duration::from_secs(10);
/// So a key that the issuer has withdrawn soon stops working.
const MAX_AGE: Duration = Duration::from_secs(300);

pub(super) struct Keys {
    runtime: Runtime,
    /// The keys and when they were read. They stay while the issuer is down.
    known: RwLock<Option<(Arc<[Key]>, Instant)>>,
    /// When a token last caused a read. It is locked while one runs.
    asked: Arc<Mutex<Option<Instant>>>,
}

impl Keys {
    pub(super) fn start(runtime: Runtime) -> Arc<Self> {
        let keys = Arc::new(Self { runtime, known: RwLock::default(), asked: Arc::default() });
        if let Ok(turn) = Arc::clone(&keys.asked).try_lock_owned() {
            tokio::spawn(Arc::clone(&keys).read(turn));
        }
        // Or an idle replica would take its next token on keys of any age.
        let weak = Arc::downgrade(&keys);
        tokio::spawn(async move {
            loop {
                tokio::time::sleep(MAX_AGE).await;
                let Some(keys) = weak.upgrade() else { return };
                keys.read_if_due(Arc::clone(&keys.asked).lock_owned().await);
            }
        });
        keys
    }

    pub(super) async fn verify(self: &Arc<Self>, token: &Jwt<'_>) -> Result<Arguments, Denial> {
        if let Some((keys, read_at)) = self.known() {
            if read_at.elapsed() > MAX_AGE
                && let Ok(turn) = Arc::clone(&self.asked).try_lock_owned()
            {
                self.read_if_due(turn);
            }
            if let Some(claims) = token.claims(&keys) {
                return Ok(claims);
            }
        }
        let waiting_since = Instant::now();
        let turn = Arc::clone(&self.asked).lock_owned().await;
        if self.known().is_some_and(|(_, read_at)| read_at >= waiting_since) {
            drop(turn);
        } else if let Some(reading) = self.read_if_due(turn) {
            let _ = reading.await;
        }
        let (keys, _) = self.known().ok_or(Denial::Unavailable)?;
        token.claims(&keys).ok_or(Denial::BadToken("no key of the issuer's has signed the token"))
    }

    fn known(&self) -> Option<(Arc<[Key]>, Instant)> {
        self.known.read().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// In a task of its own, or a caller could use up each turn by hanging up.
    fn read_if_due(
        self: &Arc<Self>,
        mut turn: OwnedMutexGuard<Option<Instant>>,
    ) -> Option<tokio::task::JoinHandle<()>> {
        turn.is_none_or(|asked| asked.elapsed() >= MIN_INTERVAL).then(|| {
            *turn = Some(Instant::now());
            tokio::spawn(Arc::clone(self).read(turn))
        })
    }

    async fn read(self: Arc<Self>, _turn: OwnedMutexGuard<Option<Instant>>) {
        match async { self.runtime.issuer()?.keys().await }.await {
            Ok(all) => {
                let keys = all.as_array().into_iter().flatten().filter_map(Key::of).collect();
                *self.known.write().unwrap_or_else(PoisonError::into_inner) =
                    Some((keys, Instant::now()));
            }
            Err(error) => tracing::error!(%error, "cannot read the issuer's keys"),
        }
    }
}
