//! A map whose entries expire.

use std::collections::HashMap;
use std::time::{Duration, Instant};

/// Longer than any process runs, and short enough for any clock.
const MAX_LIFE: Duration = Duration::from_secs(10 * 365 * 86_400);

pub(crate) struct Expiring<V> {
    entries: HashMap<String, (V, Instant)>,
    /// The size at which dead entries are dropped. It doubles, so an insert takes constant time.
    sweep_at: usize,
}

impl<V> Default for Expiring<V> {
    fn default() -> Self {
        Self { entries: HashMap::new(), sweep_at: 0 }
    }
}

impl<V> Expiring<V> {
    /// A value, and the time that it has left.
    pub(crate) fn get(&mut self, key: &str) -> Option<(&mut V, Duration)> {
        let (value, ends) = self.entries.get_mut(key)?;
        Some((value, ends.checked_duration_since(Instant::now())?))
    }

    pub(crate) fn insert(&mut self, key: &str, value: V, life: Duration) {
        let now = Instant::now();
        if self.entries.len() >= self.sweep_at {
            self.entries.retain(|_, (_, ends)| *ends > now);
            self.sweep_at = (self.entries.len() * 2).max(16);
        }
        self.entries.insert(key.to_owned(), (value, now + life.min(MAX_LIFE)));
    }

    pub(crate) fn remove(&mut self, key: &str) -> Option<V> {
        let (value, ends) = self.entries.remove(key)?;
        (ends > Instant::now()).then_some(value)
    }
}
