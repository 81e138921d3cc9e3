//! The backend of another MCP server's tool.

mod connection;
mod http;
pub(crate) mod listings;
mod values;

use std::sync::Arc;

use rmcp::model::{CallToolRequestParams, CallToolResponse, CallToolResult, ErrorCode};
use rmcp::{Peer, RoleClient, ServiceError};
use serde_json::{Value, json};
use tokio::sync::Mutex;

pub(crate) use self::connection::{Connection, Failure, START_TIMEOUT};
pub(in crate::runtime) use self::http::url_of_secrets;
pub(crate) use self::values::Values;
use crate::model::ir::{Place, Upstream};
use crate::runtime::arguments::Checked;
use crate::runtime::{Arguments, CallError, Category, Content, Reply, Runtime, Target};
use crate::support::text;

/// The session with a service's server. It is opened by the first call, and again if it ends.
#[derive(Default)]
pub(in crate::runtime) struct Session(Mutex<Connection>);

impl Runtime {
    /// Stops the servers that calls have started.
    pub(crate) async fn close(&self) {
        let states = self.0.states.iter();
        let closing = states.map(|state| async { state.session.0.lock().await.close().await });
        futures::future::join_all(closing).await;
    }
}

pub(super) async fn call(target: Target<'_>, checked: Checked<'_>) -> Result<Reply, CallError> {
    let upstream = target.service.upstream.as_ref();
    let upstream = upstream.ok_or_else(|| CallError::system("the service names no MCP server"))?;
    let (session, timeout) = (&target.state.session, target.timeout());
    let (peer, start) = session.peer(upstream).await?;
    let tool = target.operation.operation_id.clone().unwrap_or_default();
    let request = CallToolRequestParams::new(tool).with_arguments(arguments_of(&checked));
    let late = |_| CallError::system(format!("no answer came in {} s", timeout.as_secs_f64()));
    // If this is dropped, at the timeout or with the whole call, the server is told to stop.
    let outcome =
        tokio::time::timeout(timeout, peer.call_tool_once(request)).await.map_err(late)?;
    let mut connection = session.0.lock().await;
    let error = match outcome {
        Ok(CallToolResponse::Complete(result)) if result.is_error == Some(true) => {
            let blocks = blocks_of(result);
            let said = blocks.iter().filter_map(Content::as_text).collect::<Vec<_>>().join("\n");
            let said = connection.secrets.mask(said);
            CallError::user(text::shorten(&said, target.settings.result_budget))
        }
        Ok(CallToolResponse::Complete(result)) => {
            let reply = Reply::of_blocks(Arc::clone(&checked.call), blocks_of(result));
            return Ok(Reply { secrets: connection.secrets.clone(), ..reply });
        }
        Ok(_) => CallError::system("the tool asks its client for more, which is not passed on"),
        Err(why) => failure(why, &mut connection, start).await,
    };
    Err(CallError { message: connection.secrets.mask(error.message), ..error })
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
        ServiceError::TransportSend(error) => match http::transient_status(error) {
            Some(status) => {
                let message = format!("the server answered {status}");
                let error = CallError::new(Category::of_status(status), message);
                return CallError { status: Some(status), ..error };
            }
            None => http::cause(error),
        },
        ServiceError::TransportClosed => why.to_string(),
        _ => return CallError::system(why.to_string()),
    };
    let log = if connection.starts() == start { connection.close().await } else { String::new() };
    CallError::system(format!("the server was lost during the call ({cause}). {log}"))
        .with_help("The next call connects again. This one may have had its effect.")
}

impl Session {
    /// The other end, and the number of the start that it comes from.
    async fn peer(&self, upstream: &Upstream) -> Result<(Peer<RoleClient>, usize), CallError> {
        let mut connection = self.0.lock().await;
        if connection.peer().is_none() {
            connection.close().await;
            match connection.open_and_list(upstream, START_TIMEOUT).await {
                Ok(listing) => listings::store(upstream, &listing),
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
fn blocks_of(result: CallToolResult) -> Vec<Content> {
    let block = |block| match json!(block) {
        block if block["type"] == "text" => {
            Content::Text(block["text"].as_str().unwrap_or_default().into())
        }
        other => Content::Other(other),
    };
    let mut blocks: Vec<_> = result.content.into_iter().map(block).collect();
    if blocks.is_empty() {
        blocks.extend(result.structured_content.map(|data| Content::Text(data.to_string())));
    }
    blocks
}
