//! A compiler from OpenAPI specs to MCP tools, and a server for them.

mod compiled;
mod diagnostic;
#[cfg(any(feature = "compiler", feature = "server"))]
pub mod emit;
pub mod graph;
pub mod ir;
mod media;
mod paging;
mod pointer;
mod text;
#[cfg(any(feature = "compiler", feature = "server"))]
mod tokens;
pub mod typed;

pub use compiled::Compiled;
pub use diagnostic::{Diagnostic, Location, Severity};
