//! The data that the layers above share: the IR, its stored form, the config and the graph.

pub(crate) mod compiled;
pub(crate) mod config;
pub(crate) mod diagnostic;
mod error;
pub mod graph;
pub mod ir;
pub(crate) mod limits;
pub(crate) mod paging;
pub(crate) mod schema;
pub(crate) mod stored;
pub(crate) mod typed;
pub(crate) mod workflow;

pub use self::compiled::Compiled;
pub use self::config::Config;
pub use self::diagnostic::{Diagnostic, Location, Severity};
pub use self::error::Error;
