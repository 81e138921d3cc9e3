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
//! | Let a model's script call them, with `--code` | [`runtime::script_engine`] | `scripts` |
//!
//! The default feature, `cli`, has all of these and the program, so a library's user turns it off.
//! The examples here read the `specs` and `generated` folders of mcpgen's repository.

// The features share code, of which each uses a part. The full build finds what none uses.
#![cfg_attr(
    not(feature = "cli"),
    allow(dead_code, unused_imports, rustdoc::broken_intra_doc_links)
)]

// The layers, from the bottom up. `docs/architecture.md` is their map.
mod support;

mod model;

mod present;

#[cfg(feature = "compiler")]
mod compile;
#[cfg(feature = "runtime")]
pub mod runtime;

#[cfg(any(feature = "compiler", feature = "server"))]
pub mod emit;
#[cfg(feature = "server")]
pub mod server;

#[cfg(feature = "cli")]
mod commands;

#[cfg(feature = "compiler")]
pub use compile::{Compiler, ServiceNamer, Transformer, Validator};
#[cfg(feature = "compiler")]
pub use emit::Format;
#[cfg(feature = "compiler")]
pub use emit::fresh::assert_fresh;
#[cfg(feature = "compiler")]
pub use emit::output::{ChangeKind, Changes, Output};
pub use model::{Compiled, Config, Diagnostic, Error, Location, Severity, graph, ir};

#[cfg(feature = "compiler")]
pub mod build {
    //! Compiles specs from a `build.rs`, so that the tools are inside the program.
    //!
    //! ```no_run
    //! // In the `main` of build.rs:
    //! mcpgen::build::compile("specs/pets.yaml");
    //! ```
    //!
    //! The crate then takes the result with [`main!`](crate::main) or [`include_api!`](crate::include_api).

    pub use crate::emit::build::{Builder, compile};
}

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli {
    pub use crate::commands::{command, main};
}

pub mod typed {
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

    #[doc(hidden)]
    pub use serde;
    #[doc(no_inline)]
    pub use serde_json::{Value, json};

    pub use crate::model::typed::{Api, Base64, Nullable, Tool, ToolInfo};
    #[cfg(feature = "runtime")]
    pub use crate::runtime::typed::{Client, Context, Pages};
}
