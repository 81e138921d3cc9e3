//! Puts the runtime's questions to the user, as MCP forms.

mod form;

use rmcp::RoleServer;
use rmcp::model::{ClientResult, ServerRequest};
use rmcp::service::RequestContext;

use crate::runtime::{CallError, Question, User};

/// The way to the user of a client from before MCP 2026-07-28, which has to have a session.
pub(super) fn user(context: &RequestContext<RoleServer>) -> Option<User> {
    let has_session = context.extensions.get::<axum::http::request::Parts>().is_none()
        && context.protocol_version().is_some_and(|version| version.has_initialize());
    if !has_session || !context.client_capabilities()?.elicitation?.supports_form() {
        return None;
    }
    let client = context.peer.clone();
    Some(User::new(move |question: Question| {
        let client = client.clone();
        async move {
            match client.send_request(ServerRequest::ElicitRequest(form::of(&question))).await {
                Ok(ClientResult::ElicitResult(answer)) => Ok(form::is_yes(&answer)),
                Ok(_) => Ok(false),
                Err(why) => Err(CallError::system(format!("the user could not be asked: {why}"))),
            }
        }
    }))
}
