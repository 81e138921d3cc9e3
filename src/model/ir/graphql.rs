//! What the calls of a GraphQL tool need.

use serde::{Deserialize, Serialize};

use super::Map;

/// The argument that holds the selection within a field.
pub(crate) const FIELDS: &str = "_fields";

/// What is selected of a connection, so that its pages can be followed.
pub(crate) const PAGE_INFO: &str = "pageInfo { hasNextPage endCursor }";

/// What a GraphQL tool sends. Its arguments are variables, and its method is the operation's type.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum GraphQl {
    /// A field of the query or the mutation type. The tool's path is its name.
    Field(RootField),
    /// An operation that the user wrote, with its fragments.
    Document(String),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct RootField {
    /// The type of each argument, such as `[ID!]`.
    #[serde(skip_serializing_if = "Map::is_empty")]
    pub(crate) variables: Map<String>,
    /// What is selected if the caller does not say. It is empty for a scalar.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(crate) selection: String,
}
