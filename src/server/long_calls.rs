//! What goes on around a call while it runs: progress, cancellation, and its turning into a task.

use std::future::pending;

use axum::http::request::Parts;
use rmcp::model::{CallToolRequestParams, CallToolResponse};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer};

use super::tasks::{PATIENCE, Tasks, Work};
use super::{Handler, Server, confirm, http, progress};
use crate::runtime::Progress;

pub(super) async fn run(
    server: &Server,
    request: CallToolRequestParams,
    mut context: RequestContext<RoleServer>,
) -> Result<CallToolResponse, ErrorData> {
    let parts = context.extensions.get::<Parts>();
    let tasks = Tasks::of(server, &context);
    let cancellation = parts.and_then(|parts| http::cancellation(parts, &context.id));
    let takes_tasks = context.protocol_version().is_some_and(|it| !it.has_initialize())
        && context.client_capabilities().is_some_and(|all| all.supports_tasks())
        && !confirm::may_ask_late(&tasks.runtime, &request);
    let (peer, token) = (context.peer.clone(), context.meta.get_progress_token());
    // A task outlives its request, so the call gets a token of its own.
    let request_ended = std::mem::take(&mut context.ct);
    let (cancel, (reporter, messages)) = (context.ct.clone(), Progress::channel());
    let handler = Handler(server.clone());
    let mut answer = Box::pin(async move { handler.answer(request, context, reporter).await });

    let heeding = async {
        let asked = async {
            match cancellation {
                Some(cancellation) => cancellation.asked(tasks.runtime.store()).await,
                None => pending().await,
            }
        };
        request_ended.run_until_cancelled(asked).await;
        cancel.cancel();
        pending().await
    };
    let is_slow = async {
        tokio::time::sleep(PATIENCE).await;
        tasks.create().await
    };
    let task = tokio::select! {
        biased;
        answer = &mut answer => return answer,
        never = heeding => return never,
        never = progress::notify(messages.clone(), peer, token) => match never {},
        Some(task) = is_slow, if takes_tasks => task,
    };
    Ok(tasks.start(task, Work { answer, messages, cancel }, server.stopping.clone()))
}
