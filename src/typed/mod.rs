//! What generated Rust stands on: the tools inside a program, typed calls and typed handlers.
//!
//! `docs/rust.md` shows them at work.

mod api;
#[cfg(feature = "runtime")]
mod client;
#[cfg(feature = "runtime")]
mod handlers;
#[cfg(any(feature = "compiler", feature = "runtime"))]
mod reply;
#[cfg(feature = "server")]
mod serve;
mod support;

pub use api::Api;
#[cfg(feature = "runtime")]
pub use client::{Client, Pages};
#[cfg(feature = "runtime")]
pub use handlers::Context;
#[cfg(any(feature = "compiler", feature = "runtime"))]
pub(crate) use reply::ReplyKind;
#[doc(hidden)]
pub use serde;
pub use serde_json::{Value, json};
pub use support::{Base64, Nullable, Tool, ToolInfo};

/// Includes what `mcpgen::build` wrote: the static `API`, and with types a module per service.
#[macro_export]
macro_rules! include_api {
    () => {
        include!(concat!(env!("OUT_DIR"), "/mcpgen/rust/mod.rs"));
    };
}
