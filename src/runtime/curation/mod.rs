//! The steps of a call that a team's config adds: defaults, hidden names, redaction, confirmation.

pub(super) mod arguments;
pub(super) mod confirm;
pub(super) mod journal;
mod recorded;
pub(super) mod redact;
mod strip;
