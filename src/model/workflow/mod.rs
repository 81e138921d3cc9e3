//! What checking a workflow and running one share: its small languages, and what it may call.

pub(crate) mod condition;
pub(crate) mod expression;
pub(crate) mod reach;
