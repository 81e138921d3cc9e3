//! What generated Rust stands on.

#[cfg(any(feature = "compiler", feature = "runtime"))]
mod reply;
mod support;

#[cfg(any(feature = "compiler", feature = "runtime"))]
pub(crate) use reply::ReplyKind;
#[doc(hidden)]
pub use serde;
pub use serde_json::{Value, json};
pub use support::{Nullable, Tool, ToolInfo};
