//! A backend for each kind of tool. It turns a checked call into the whole reply, and no more.

#[cfg(feature = "graphql")]
pub(crate) mod graphql;
mod guide;
pub(super) mod http;
#[cfg(feature = "cli")]
pub(crate) mod mcp;
pub(super) mod workflow;

use futures::future::{BoxFuture, ready};

use super::arguments::Checked;
use super::{CallError, Reply, Request, Target};
use crate::model::ir::Kind;

/// A reply with the status of a failure is a reply too.
pub(super) fn call<'a>(
    target: Target<'a>,
    checked: Checked<'a>,
) -> BoxFuture<'a, Result<Reply, CallError>> {
    match target.operation.kind {
        Kind::Http | Kind::GraphQl(_) => Box::pin(http::call(target, checked)),
        #[cfg(feature = "cli")]
        Kind::Mcp => {
            super::record::note_sent();
            Box::pin(mcp::call(target, checked))
        }
        #[cfg(not(feature = "cli"))]
        Kind::Mcp => Box::pin(ready(Err(CallError::system(
            "only the mcpgen program calls other MCP servers",
        )))),
        Kind::Guide => Box::pin(ready(guide::call(target, &checked))),
        Kind::Workflow(ref steps) => workflow::call(target, steps, checked),
    }
}

/// The request for a kind of tool that travels over HTTP.
fn write_request(target: Target<'_>, checked: &Checked<'_>) -> Result<Request, CallError> {
    match &target.operation.kind {
        #[cfg(feature = "graphql")]
        Kind::GraphQl(tool) => graphql::request(target, checked, tool),
        #[cfg(not(feature = "graphql"))]
        Kind::GraphQl(_) => Err(CallError::system("the tool needs mcpgen's `graphql` feature")),
        _ => http::encode::request(target, checked),
    }
}

/// What the answer to that request means for the kind of tool.
fn read_reply(target: Target<'_>, reply: Reply) -> Reply {
    match target.operation.kind {
        #[cfg(feature = "graphql")]
        Kind::GraphQl(_) => graphql::read(reply),
        _ => reply,
    }
}

/// The request that [`call`] would send first, with its secrets masked.
pub(super) fn preview(target: Target<'_>, checked: &Checked<'_>) -> Result<Request, CallError> {
    match target.operation.kind {
        Kind::Http | Kind::GraphQl(_) => http::preview(target, checked),
        Kind::Workflow(ref steps) => workflow::preview(target, steps, checked),
        Kind::Mcp | Kind::Guide => {
            Err(CallError::user("the tool is not an API's, so it makes no HTTP request"))
        }
    }
}
