//! How much a selection may read and make. Both grow with the reply, and with nothing else.

use std::cell::Cell;

const MIB: usize = 1 << 20;

pub(super) struct Budget {
    /// The bytes that may still be read.
    work: Cell<usize>,
    /// The bytes that may still be made. None is given back, so this bounds the peak too.
    memory: Cell<usize>,
}

impl Budget {
    pub(super) fn for_reply(bytes: usize) -> Self {
        Self {
            work: bytes.saturating_mul(128).saturating_add(8 * MIB).into(),
            memory: bytes.saturating_mul(3).saturating_add(16 * MIB).into(),
        }
    }

    pub(super) fn read(&self, bytes: usize) -> Result<(), String> {
        spend(&self.work, bytes, "it reads the reply too many times over")
    }

    pub(super) fn make(&self, bytes: usize) -> Result<(), String> {
        spend(&self.memory, bytes, "it makes far more than the reply holds")
    }

    pub(super) fn collect<T>(
        &self,
        items: impl Iterator<Item = Result<T, String>>,
    ) -> Result<Vec<T>, String> {
        // About what an allocation and its counts take.
        self.make(48)?;
        let mut all: Vec<T> =
            items.map(|item| self.make(size_of::<T>()).and(item)).collect::<Result<_, _>>()?;
        all.shrink_to_fit();
        Ok(all)
    }
}

fn spend(left: &Cell<usize>, bytes: usize, refusal: &str) -> Result<(), String> {
    left.get().checked_sub(bytes).map(|less| left.set(less)).ok_or_else(|| refusal.into())
}
