//! Calls the tools that are not an API's: those of another MCP server, and those of skills.

use rmcp::model::{CallToolRequestParams, CallToolResponse, CallToolResult, ErrorCode};
use rmcp::{Peer, RoleClient, ServiceError};
use serde_json::{Value, json};
use tokio::sync::Mutex;

use super::arguments::Checked;
use super::render::{self, Selection};
use super::reply::Readable;
use super::{
    Arguments, Call, CallError, Category, Content, Runtime, Target, ToolResult, transport,
};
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
        Some(upstream) => forward(target, upstream, id, arguments_of(&checked)).await?,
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
fn arguments_of(checked: &Checked<'_>) -> Arguments {
    let mut arguments = Arguments::new();
    for (argument, value) in checked.filled() {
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
    let (gateway, timeout) = (&target.api.gateway, transport::timeout_of(target));
    let (peer, start) = gateway.peer(upstream).await?;
    // If this is dropped, at the timeout or with the whole call, the server is told to stop.
    let request = peer.call_tool_once(CallToolRequestParams::new(tool).with_arguments(arguments));
    let late = |_| CallError::system(format!("no answer came in {} s", timeout.as_secs_f64()));
    let outcome = tokio::time::timeout(timeout, request).await.map_err(late)?;
    let mut connection = gateway.0.lock().await;
    let error = match outcome {
        Ok(CallToolResponse::Complete(result)) => return Ok(converted(result, &connection)),
        Ok(_) => CallError::system("the tool asks its client for more, which is not passed on"),
        Err(why) => failure(why, &mut connection, start).await,
    };
    Err(CallError { message: connection.mask(error.message), ..error })
}

/// Ends the session too, if it is of no more use and is still the one that the call was made in.
async fn failure(why: ServiceError, connection: &mut Connection, start: usize) -> CallError {
    let cause = match &why {
        ServiceError::McpError(refusal) if refusal.code == ErrorCode::INVALID_PARAMS => {
            return CallError::user(&*refusal.message);
        }
        ServiceError::McpError(refusal) => return CallError::system(&*refusal.message),
        _ if why.is_authorization_required() => {
            return CallError::auth("the server refuses the credentials in its `headers`");
        }
        ServiceError::TransportSend(error) => match upstream::passing_status(error) {
            Some(status) => {
                let message = format!("the server answered {status}");
                let error = CallError::new(Category::of_status(status), message);
                return CallError { status: Some(status), ..error };
            }
            None => upstream::cause(error),
        },
        ServiceError::TransportClosed => why.to_string(),
        _ => return CallError::system(why.to_string()),
    };
    let log = if connection.starts() == start { connection.close().await } else { String::new() };
    CallError::system(format!("the server was lost during the call ({cause}). {log}"))
        .with_help("The next call connects again. This one may have had its effect.")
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
