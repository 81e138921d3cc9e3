//! What generated Rust stands on: the tools inside a program, typed calls and typed handlers.
//!
//! A generated module has a [`Tool`] for each tool. This one is written out, to show what it is:
//!
//! ```
//! use mcpgen::runtime::{CallError, Runtime, ToolResult};
//! use mcpgen::typed::{Context, Tool, Value};
//!
//! #[derive(serde::Serialize, serde::Deserialize)]
//! struct GetOrder {
//!     order_id: String,
//! }
//!
//! impl Tool for GetOrder {
//!     const NAME: &'static str = "shop_get_order";
//!     type Reply = Value;
//! }
//!
//! async fn get_order(order: GetOrder, context: Context) -> Result<ToolResult, CallError> {
//!     match order.order_id.as_str() {
//!         "0" => Ok(ToolResult::text("Orders are counted from 1.")),
//!         _ => context.forward(order).await,
//!     }
//! }
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let builder = Runtime::builder(mcpgen::Compiled::open("generated")?);
//! let runtime = builder.base_url("http://127.0.0.1:4010").typed_handler(get_order).build()?;
//! let result = runtime.call("shop_get_order", serde_json::from_str(r#"{"order_id": "0"}"#)?).await;
//! assert_eq!(result.to_text(), "Orders are counted from 1.");
//! # Ok(()) }
//! ```
//!
//! `examples/library` is a whole crate, with a `build.rs` and the typed client.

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
#[doc(no_inline)]
pub use serde_json::{Value, json};
pub use support::{Base64, Nullable, Tool, ToolInfo};

/// Includes what `mcpgen::build` wrote: the static `API`, and with types a module per service.
#[macro_export]
macro_rules! include_api {
    () => {
        include!(concat!(env!("OUT_DIR"), "/mcpgen/rust/mod.rs"));
    };
}
