//! The vectors that are known, by the hash of their text, and their entry in the cache.

use std::sync::Arc;

use foldhash::HashMap;

use crate::support::cache::Entry;

pub(super) struct Vectors {
    by_key: HashMap<u64, Arc<[f32]>>,
    entry: Option<Entry>,
    has_new: bool,
}

impl Vectors {
    pub(super) fn kept_in(entry: Option<Entry>) -> Self {
        Self { by_key: HashMap::default(), entry, has_new: false }
    }

    pub(super) fn get(&self, key: u64) -> Option<Arc<[f32]>> {
        self.by_key.get(&key).cloned()
    }

    pub(super) fn add(&mut self, made: impl Iterator<Item = (u64, Vec<f32>)>) {
        self.by_key.extend(made.map(|(key, vector)| (key, vector.into())));
        self.has_new = true;
    }

    /// Reads the cache, unless some vectors are known already.
    pub(super) fn load(&mut self) {
        let entry = self.entry.as_ref().filter(|_| self.by_key.is_empty());
        let bytes = entry.and_then(Entry::load).unwrap_or_default();
        let mut rest = bytes.as_slice();
        self.by_key.extend(std::iter::from_fn(|| take(&mut rest)));
    }

    /// Writes these to the cache, if any vector is new. Those of texts that are gone are left out.
    pub(super) fn store(&mut self, keys: &[u64]) {
        let Some(entry) = self.entry.as_ref().filter(|_| self.has_new) else { return };
        let mut bytes = Vec::new();
        for (key, vector) in keys.iter().filter_map(|key| self.by_key.get_key_value(key)) {
            bytes.extend([*key, vector.len() as u64].map(u64::to_le_bytes).as_flattened());
            bytes.extend(vector.iter().flat_map(|number| number.to_le_bytes()));
        }
        entry.store(bytes);
        self.has_new = false;
    }
}

/// Reads a key, a length and that many numbers.
fn take(bytes: &mut &[u8]) -> Option<(u64, Arc<[f32]>)> {
    let mut number = || Some(u64::from_le_bytes(bytes.split_off(..8)?.try_into().ok()?));
    let (key, length) = (number()?, number()?);
    let (numbers, _) = bytes.split_off(..length as usize * size_of::<f32>())?.as_chunks();
    Some((key, numbers.iter().copied().map(f32::from_le_bytes).collect()))
}
