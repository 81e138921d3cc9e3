//! Has the client open the link by which a caller connects an account (URL elicitation).

use rmcp::RoleServer;
use rmcp::model::{ElicitRequest, InputRequest, InputRequiredResult};
use rmcp::service::RequestContext;
use serde_json::json;

use crate::runtime::auth::identity::link_in;
use crate::runtime::{Runtime, ToolResult};

/// What to answer in place of a result that has such a link.
///
/// A client from before MCP 2026-07-28 names its abilities only when it starts, which no replica
/// remembers. It gets the result.
pub(super) fn elicit(
    result: &ToolResult,
    runtime: &Runtime,
    context: &RequestContext<RoleServer>,
) -> Option<InputRequiredResult> {
    let url = link_in(result, runtime)?;
    context.protocol_version().filter(|version| !version.has_initialize())?;
    context.client_capabilities()?.elicitation?.url?;
    let message = "Connect your account, so that calls are made as you.";
    let params = serde_json::from_value(json!({"mode": "url", "message": message, "url": url}));
    let request = InputRequest::Elicitation(ElicitRequest::new(params.ok()?));
    Some(InputRequiredResult::from_input_requests([("connect".into(), request)].into()))
}
