//! A compiler from OpenAPI specs to MCP tools, and a server for them.
//!
//! ```
//! let compiled = mcpgen::Compiler::new().input("specs/shop.yaml").compile()?.ok()?;
//! let (_, tool) = compiled.tool("shop_create_order").unwrap();
//! assert_eq!(tool.route(), "POST /orders");
//! # Ok::<(), mcpgen::Error>(())
//! ```
//!
//! | To | Use | Feature |
//! |---|---|---|
//! | Compile specs and write the output | [`Compiler`], [`Output`] | `compiler` |
//! | Do that from a `build.rs`, and use the result | [`build`], [`main!`], [`typed`] | `compiler`, `server` |
//! | Extend the compiler | [`Transformer`], [`Validator`], [`ServiceNamer`], [`emit::Emitter`] | `compiler` |
//! | Read a generated folder | [`Compiled::open`], [`ir`], [`graph`] | none |
//! | Call the tools | [`runtime`] | `runtime` |
//! | Serve them over MCP | [`server`] | `server` |
//!
//! The default feature, `cli`, has all of these and the program, so a library's user turns it off.
//! The examples here read the `specs` and `generated` folders of mcpgen's repository.

// The features share code, of which each uses a part. The full build finds what none uses.
#![cfg_attr(not(feature = "cli"), allow(dead_code, rustdoc::broken_intra_doc_links))]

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
#[cfg_attr(not(feature = "cli"), allow(unused_imports))]
pub mod ir;
mod media;
mod paging;
mod pointer;
#[cfg_attr(not(feature = "cli"), allow(unused_imports))]
mod schema;
#[cfg(feature = "server")]
mod search;
mod stored;
mod text;
#[cfg_attr(not(feature = "cli"), allow(unused_imports))]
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
mod cache;
#[cfg(feature = "compiler")]
mod compiler;
#[cfg(any(feature = "compiler", feature = "server"))]
pub mod emit;
#[cfg(feature = "compiler")]
mod extend;
#[cfg(feature = "compiler")]
mod fresh;
#[cfg(feature = "compiler")]
#[cfg_attr(not(feature = "cli"), allow(unused_imports))]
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

// The program.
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
