//! The tokens that a page has left.

use crate::support::tokens::estimate;

/// A page is filled in the order of what matters most, until its budget is used up.
pub(super) struct TokenBudget(usize);

impl TokenBudget {
    pub(super) fn new(tokens: usize) -> Self {
        Self(tokens)
    }

    pub(super) fn left(&self) -> usize {
        self.0
    }

    /// Counts text that goes in whether it fits or not.
    pub(super) fn spend(&mut self, text: &str) {
        self.0 = self.0.saturating_sub(estimate(text));
    }

    /// Counts `text` if it fits, and says whether it did.
    pub(super) fn take(&mut self, text: &str) -> bool {
        self.0.checked_sub(estimate(text)).map(|left| self.0 = left).is_some()
    }

    /// Adds `text` to `part` if it fits.
    pub(super) fn append(&mut self, part: &mut String, text: &str) -> bool {
        let fits = self.take(text);
        if fits {
            part.push_str(text);
        }
        fits
    }

    /// Puts `text` in the place of `part`, which was counted, if the difference fits.
    pub(super) fn replace(&mut self, part: &mut String, text: String) -> bool {
        let left = (self.0 + estimate(part)).checked_sub(estimate(&text));
        left.map(|left| (self.0, *part) = (left, text)).is_some()
    }
}
