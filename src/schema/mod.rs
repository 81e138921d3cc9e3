//! What can be done with the IR's schemas: check a value, and make one.

mod example;
mod pattern;
mod scalars;
mod validate;
mod violation;

pub(crate) use example::{example, example_arguments};
pub(crate) use validate::{validate, validate_arguments};
pub(crate) use violation::Violation;

/// Which way a value travels, which decides whether read-only or write-only properties belong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Direction {
    Request,
    Reply,
}

impl Direction {
    pub(crate) fn omits(self, property: &crate::ir::Resolved<'_>) -> bool {
        match self {
            Self::Request => property.read_only,
            Self::Reply => property.write_only,
        }
    }
}
