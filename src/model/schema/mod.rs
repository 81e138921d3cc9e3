//! What can be done with the IR's schemas: check a value, and make one.

mod arguments;
mod example;
mod pattern;
mod scalars;
mod validate;
mod violation;

pub(crate) use arguments::{example_arguments, unknown_arguments, validate_arguments};
pub(crate) use example::example;
pub(crate) use validate::validate;
pub(crate) use violation::Violation;

use crate::model::ir::{Resolved, Schema};

/// Each property of an object, and whether it is required.
pub(crate) fn properties(object: &Schema) -> impl Iterator<Item = (&str, &Schema, bool)> {
    let mut required = vec![false; object.properties.len()];
    for index in object.required.iter().filter_map(|name| object.properties.get_index_of(name)) {
        required[index] = true;
    }
    let all = object.properties.iter().zip(required);
    all.map(|((name, schema), required)| (name.as_str(), schema, required))
}

/// Which way a value travels, which decides whether read-only or write-only properties belong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Direction {
    Request,
    Reply,
}

impl Direction {
    pub(crate) fn omits(self, property: &Resolved<'_>) -> bool {
        match self {
            Self::Request => property.read_only,
            Self::Reply => property.write_only,
        }
    }
}
