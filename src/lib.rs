//! A compiler from OpenAPI specs to MCP tools, and a server for them.
//!
//! | To | Use | Feature |
//! |---|---|---|
//! | Compile specs and write the output | `Compiler`, `Output` | `compiler` |
//! | Do that from a `build.rs` | `build` | `compiler` |
//! | Extend the compiler | `Transformer`, `Validator`, `ServiceNamer`, `emit::Emitter` | `compiler` |
//! | Read a generated folder | [`Compiled::open`] | |
//! | Call the tools | `runtime` | `runtime` |
//! | Serve them over MCP | `server` | `server` |

#![cfg_attr(
    not(feature = "cli"),
    allow(
        dead_code,
        unused_imports,
        reason = "features share code, and the full build finds what none uses"
    )
)]

// What every feature shares.
mod compiled;
mod config;
mod diagnostic;
#[cfg(any(feature = "compiler", feature = "server"))]
mod discovery;
mod error;
pub mod graph;
mod headers;
#[cfg(any(feature = "remote", feature = "runtime"))]
mod http;
pub mod ir;
mod media;
mod paging;
mod pointer;
mod schema;
#[cfg(feature = "server")]
mod search;
mod stored;
mod text;
mod tool;
pub mod typed;
mod variables;
#[cfg(any(feature = "compiler", feature = "runtime"))]
mod view;

// From tools to calls.
#[cfg(feature = "runtime")]
pub mod runtime;
#[cfg(feature = "server")]
pub mod server;

// From specs to files.
#[cfg(feature = "compiler")]
pub mod build;
#[cfg(feature = "compiler")]
mod compiler;
#[cfg(any(feature = "compiler", feature = "server"))]
pub mod emit;
#[cfg(feature = "compiler")]
mod extend;
#[cfg(feature = "compiler")]
mod fresh;
#[cfg(feature = "compiler")]
mod load;
#[cfg(feature = "compiler")]
mod lower;
#[cfg(feature = "compiler")]
mod output;
#[cfg(feature = "compiler")]
mod resolve;
#[cfg(feature = "compiler")]
mod shape;
#[cfg(any(feature = "compiler", feature = "server"))]
mod tokens;
#[cfg(feature = "compiler")]
mod vendor;

#[cfg(feature = "cli")]
mod audit;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
#[cfg(feature = "cli")]
mod diff;
#[cfg(feature = "cli")]
mod identity;
#[cfg(feature = "cli")]
mod install;
#[cfg(feature = "cli")]
mod mock;

#[cfg(feature = "cli")]
mod upstream;
#[cfg(feature = "cli")]
mod verify;

pub use compiled::Compiled;
#[cfg(feature = "compiler")]
pub use compiler::Compiler;
#[cfg(feature = "compiler")]
pub(crate) use compiler::Detail;
pub use config::Config;
pub use diagnostic::{Diagnostic, Location, Severity};
#[cfg(feature = "compiler")]
pub use emit::Format;
pub use error::Error;
#[cfg(feature = "compiler")]
pub use extend::{ServiceNamer, Transformer, Validator};
#[cfg(feature = "compiler")]
pub use fresh::assert_fresh;
#[cfg(feature = "compiler")]
pub use output::{ChangeKind, Changes, Output};
