//! Calls the tools that are not an API's: those of another MCP server, and those of skills.

use std::time::Duration;

use rmcp::model::{
    CallToolRequest, CallToolRequestParams, CallToolResult, ClientRequest, ServerResult,
};
use rmcp::service::PeerRequestOptions;
use rmcp::{Peer, RoleClient, ServiceError};
use serde_json::{Value, json};
use tokio::sync::Mutex;

use super::arguments::Checked;
use super::render::{self, Selection};
use super::reply::Readable;
use super::{Arguments, Call, CallError, Content, Runtime, Target, ToolResult};
use crate::ir::{Place, Upstream};
use crate::upstream::{self, Connection, Patience};

/// The session with a service's server. It is opened by the first call, and again if it ends.
#[derive(Default)]
pub(super) struct Gateway(Mutex<Connection>);

impl Runtime {
    /// Stops the servers that calls have started.
    pub(crate) async fn close(&self) {
        let closing =
            self.0.apis.iter().map(|api| async { api.gateway.0.lock().await.close().await });
        futures::future::join_all(closing).await;
    }
}

pub(super) async fn call(
    target: Target<'_>,
    mut call: Call,
    select: Option<&Selection>,
) -> Result<ToolResult, CallError> {
    let checked = Checked::new(&target.service.schemas, target.operation, &mut call.arguments)?;
    let id = target.operation.operation_id.clone().unwrap_or_default();
    let result = match &target.service.upstream {
        Some(upstream) => {
            forward(target, upstream, id, arguments_of(target, &checked.values)).await?
        }
        None => read_guide(target, &id, checked.values.get("file").and_then(Value::as_str))?,
    };
    Ok(bounded(target, result, select))
}

fn read_guide(target: Target<'_>, name: &str, file: Option<&str>) -> Result<ToolResult, CallError> {
    let guide = target.service.guides.iter().find(|guide| guide.name == name);
    let text = guide
        .and_then(|guide| file.map_or_else(|| Some(guide.text.clone()), |file| guide.read(file)));
    text.map(ToolResult::text).ok_or_else(|| CallError::user("the file is gone, or is not text"))
}

/// The arguments as the server names them, with the pinned ones.
fn arguments_of(target: Target<'_>, values: &Arguments) -> Arguments {
    let given = target
        .operation
        .arguments
        .iter()
        .filter_map(|argument| Some((argument, values.get(&argument.key)?)));
    let pinned = target.operation.pinned.iter().map(|pinned| (&pinned.argument, &pinned.value));
    let mut arguments = Arguments::new();
    for (argument, value) in given.chain(pinned) {
        match (argument.place, value) {
            (Place::Body, Value::Object(whole)) => arguments.extend(whole.clone()),
            _ => _ = arguments.insert(argument.name.clone(), value.clone()),
        }
    }
    arguments
}

async fn forward(
    target: Target<'_>,
    upstream: &Upstream,
    tool: String,
    arguments: Arguments,
) -> Result<ToolResult, CallError> {
    if target.settings.per_caller {
        return Err(CallError::auth(
            "the tool runs with the server's own credentials, not a caller's",
        ));
    }
    let gateway = &target.api.gateway;
    let timeout = target.operation.timeout.map_or(target.settings.timeout, Duration::from_secs_f64);
    let (peer, start) = gateway.peer(upstream).await?;
    let outcome =
        request(&peer, CallToolRequestParams::new(tool).with_arguments(arguments), timeout).await;
    let mut connection = gateway.0.lock().await;
    let error = match outcome {
        Ok(result) => return Ok(converted(result, &connection)),
        Err(ServiceError::McpError(refusal)) => {
            CallError::user(connection.mask(refusal.message.into()))
        }
        Err(ServiceError::Timeout { .. }) => {
            CallError::system(format!("no answer came in {} s", timeout.as_secs_f64()))
        }
        Err(why @ (ServiceError::TransportClosed | ServiceError::TransportSend(_))) => {
            // Another call may have started the server again already.
            let log =
                if connection.starts() == start { connection.close().await } else { String::new() };
            CallError::system(
                connection.mask(format!("the server was lost during the call ({why}). {log}")),
            )
            .with_help("The next call connects again. This one may have had its effect.")
        }
        Err(why) => CallError::system(connection.mask(why.to_string())),
    };
    Err(error)
}

impl Gateway {
    /// The other end, and the number of the start that it comes from.
    async fn peer(&self, upstream: &Upstream) -> Result<(Peer<RoleClient>, usize), CallError> {
        let mut connection = self.0.lock().await;
        if connection.peer().is_none() {
            connection.close().await;
            match connection.open_and_list(upstream, Patience::default().timeout).await {
                Ok(listing) => upstream::remember(upstream, &listing),
                Err(failure) => {
                    let why = connection.explain(failure).await.message;
                    return Err(CallError::system(format!("the server did not start: {why}")));
                }
            }
        }
        let peer = connection.peer().map(|peer| (peer.clone(), connection.starts()));
        peer.ok_or_else(|| CallError::system("the server stopped at once"))
    }
}

async fn request(
    peer: &Peer<RoleClient>,
    params: CallToolRequestParams,
    timeout: Duration,
) -> Result<CallToolResult, ServiceError> {
    let request = ClientRequest::CallToolRequest(CallToolRequest::new(params));
    let options = PeerRequestOptions::with_timeout(timeout).reset_timeout_on_progress();
    let handle = peer.send_cancellable_request(request, options).await?;
    match handle.await_response().await? {
        ServerResult::CallToolResult(result) => Ok(result),
        _ => Err(ServiceError::UnexpectedResponse),
    }
}

/// Structured content counts only where there is no other, since it would pass the budget by.
fn converted(result: CallToolResult, connection: &Connection) -> ToolResult {
    let block = |block| match json!(block) {
        block if block["type"] == "text" => {
            Content::Text(connection.mask(block["text"].as_str().unwrap_or_default().into()))
        }
        other => Content::Other(other),
    };
    let mut content: Vec<_> = result.content.into_iter().map(block).collect();
    if content.is_empty() {
        content.extend(
            result.structured_content.map(|data| Content::Text(connection.mask(data.to_string()))),
        );
    }
    ToolResult { is_error: result.is_error == Some(true), ..ToolResult::new(content) }
}

/// Gives the text of a result the form, the `_select` and the budget of any other.
fn bounded(target: Target<'_>, result: ToolResult, select: Option<&Selection>) -> ToolResult {
    let text = result.to_text();
    if result.is_error {
        return CallError::user(crate::text::shorten(&text, target.settings.result_budget)).into();
    }
    if select.is_none()
        && text.len() <= target.settings.result_budget
        && !target.service.output_schema
    {
        return result;
    }
    let body = match super::json::compact(&text) {
        Some(json) => Readable::Json(json),
        None => Readable::Text(text),
    };
    let mut notes = Arguments::new();
    let body = render::trim(target, body, select, &mut notes);
    let structured_content =
        target.service.output_schema.then(|| render::structured(Some(&body), &notes));
    let (Readable::Json(text) | Readable::Text(text)) = body;
    let others = result.content.into_iter().filter(|block| block.as_text().is_none());
    let notes = (!notes.is_empty()).then(|| Content::Text(Value::from(notes).to_string()));
    let content =
        (!text.is_empty()).then_some(Content::Text(text)).into_iter().chain(others).chain(notes);
    ToolResult { structured_content, ..ToolResult::new(content.collect()) }
}
