//! What a model reads: tool definitions, the tools of each mode, skill pages and search results.

pub(crate) mod definitions;
#[cfg(any(feature = "compiler", feature = "server"))]
pub(crate) mod modes;
#[cfg(any(feature = "compiler", feature = "runtime"))]
pub(crate) mod reply_shape;
#[cfg(feature = "server")]
pub(crate) mod search;
#[cfg(any(feature = "compiler", feature = "server"))]
pub(crate) mod skills;
#[cfg(any(feature = "compiler", feature = "server"))]
pub(crate) mod vocabulary;
