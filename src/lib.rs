//! A compiler from OpenAPI specs to MCP tools, and a server for them.

mod compiled;
mod diagnostic;
#[cfg(feature = "compiler")]
pub mod emit;
pub mod graph;
pub mod ir;
mod media;
mod paging;
mod pointer;
mod text;
pub mod typed;

pub use compiled::Compiled;
pub use diagnostic::{Diagnostic, Location, Severity};
