//! What a tool acts on, where its front end can tell.

use serde::{Deserialize, Serialize};

/// A tool's place in the graph. With none, the graph reads it from the tool's path.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Subject {
    /// A singular noun in snake case. An id refers to the resource by it.
    pub(crate) resource: String,
    pub(crate) action: Action,
}

/// What a tool does to its resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[expect(missing_docs, reason = "the names say it")]
pub enum Action {
    List,
    Get,
    Create,
    Update,
    Delete,
    Other,
}
