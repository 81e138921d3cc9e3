//! A backend for each kind of tool. It turns a checked call into the whole reply, and no more.

mod guide;
pub(super) mod http;
#[cfg(feature = "cli")]
pub(crate) mod mcp;
pub(super) mod workflow;

use super::arguments::Checked;
use super::{CallError, Reply, Request, Target};
use crate::model::ir::Kind;

/// A reply with the status of a failure is a reply too.
pub(super) async fn call(target: Target<'_>, checked: Checked<'_>) -> Result<Reply, CallError> {
    match target.operation.kind {
        Kind::Http => http::call(target, checked).await,
        // Boxed, so that the future of an API's call stays small.
        #[cfg(feature = "cli")]
        Kind::Mcp => Box::pin(mcp::call(target, checked)).await,
        #[cfg(not(feature = "cli"))]
        Kind::Mcp => Err(CallError::system("only the mcpgen program calls other MCP servers")),
        Kind::Guide => guide::call(target, &checked),
        Kind::Workflow(ref steps) => workflow::call(target, steps, checked).await,
    }
}

/// The request that [`call`] would send first, with its secrets masked.
pub(super) fn preview(target: Target<'_>, checked: &Checked<'_>) -> Result<Request, CallError> {
    match target.operation.kind {
        Kind::Http => http::preview(target, checked),
        Kind::Workflow(ref steps) => workflow::preview(target, steps, checked),
        Kind::Mcp | Kind::Guide => {
            Err(CallError::user("the tool is not an API's, so it makes no HTTP request"))
        }
    }
}
