//! Takes in each request whole, within the limits, and knows which are still being answered.

use std::time::Duration;

use axum::Json;
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use futures::StreamExt;
use tokio_util::task::TaskTracker;

use crate::server::oversize::Incoming;

/// How long the last answers get to reach their callers, if a connection does not close by itself.
const LAST_WRITES: Duration = Duration::from_secs(5);

/// The requests that have arrived whole, and are not answered yet.
#[derive(Clone, Default)]
pub(super) struct InFlight(TaskTracker);

impl InFlight {
    /// Ends once all that is left is a connection with half a request, or one that reads nothing.
    pub(super) async fn drained(&self) {
        self.0.close();
        loop {
            self.0.wait().await;
            tokio::time::sleep(LAST_WRITES).await;
            if self.0.is_empty() {
                return;
            }
        }
    }
}

pub(super) async fn take(State(calls): State<InFlight>, request: Request, next: Next) -> Response {
    let (mut head, body) = request.into_parts();
    let (mut chunks, mut message) = (body.into_data_stream(), Incoming::default());
    while let Some(chunk) = chunks.next().await {
        let Ok(chunk) = chunk else { return StatusCode::BAD_REQUEST.into_response() };
        message.push(&chunk);
    }
    let text = match message.finish() {
        Ok(text) => text,
        Err(refusal) => return (StatusCode::PAYLOAD_TOO_LARGE, Json(refusal)).into_response(),
    };
    // One lasts until the answer starts. The other goes with a call that answers as a stream.
    let _answering = calls.0.token();
    head.extensions.insert(calls.0.token());
    next.run(Request::from_parts(head, text.into())).await
}
