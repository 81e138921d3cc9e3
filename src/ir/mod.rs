//! The intermediate representation: plain data that every later stage reads.
//!
//! Nothing here knows which version of OpenAPI it came from. A [`Service`] serializes to the
//! `schemas/<service>.json` of a generated folder, so a new field needs a default and an
//! existing one keeps its name.

mod operation;
mod requires;
mod schema;
mod schemas;
mod security;
mod service;
mod types;
mod upstream;

pub use operation::{
    Argument, Body, Encoding, Hints, Link, Media, Operation, Pinned, Place, Response, Style,
};
pub(crate) use requires::Unlocks;
pub use requires::{Addon, Requires};
pub use schema::{Additional, Condition, Details, Discriminator, Limits, Schema, SchemaId, Xml};
pub use schemas::{Resolved, Schemas};
pub use security::{KeyPlace, Requirement, SecurityScheme, Variable};
pub(crate) use service::RustCode;
pub use service::{Budget, Server, Service};
pub use types::Types;
pub(crate) use upstream::Guide;
pub use upstream::Upstream;

/// A map that keeps the order of the spec.
pub type Map<V> = indexmap::IndexMap<String, V, foldhash::fast::RandomState>;

/// The `x-*` fields of one object in a spec. They are there for transformers and dropped after.
pub type Extensions = Vec<(String, serde_json::Value)>;

/// The version of everything that a generated folder stores.
pub(crate) const FORMAT_VERSION: u32 = 1;

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
