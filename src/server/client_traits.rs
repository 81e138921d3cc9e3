//! Fits a result to the client that asked for it.

use axum::http::request::Parts;
use rmcp::RoleServer;
use rmcp::model::{ClientCapabilities, Implementation, InitializeRequestParams};
use rmcp::service::RequestContext;
use serde_json::{Value, json};

use super::Client;
use crate::runtime::{Content, ToolResult};

const APPS_EXTENSION: &str = "io.modelcontextprotocol/ui";
const APPS_MARK: &str = ".apps";
const GEMINI_MARK: &str = ".gemini";

/// What a client has said of itself, as far as results depend on it.
#[derive(Clone, Copy)]
pub(super) struct ClientTraits {
    shows_apps: bool,
    is_gemini: bool,
}

impl ClientTraits {
    /// `named` is the client that the server was told to expect.
    pub(super) fn of(context: &RequestContext<RoleServer>, named: Option<Client>) -> Self {
        let said =
            Self::new(context.client_info().as_ref(), context.client_capabilities().as_ref());
        let http = context.extensions.get::<Parts>();
        let session = http.and_then(|http| http.headers.get("mcp-session-id")?.to_str().ok());
        let is_marked = |mark| session.is_some_and(|session| session.contains(mark));
        Self {
            shows_apps: said.shows_apps || is_marked(APPS_MARK),
            is_gemini: said.is_gemini || is_marked(GEMINI_MARK) || named == Some(Client::Gemini),
        }
    }

    /// The end of the session id that answers this `initialize`.
    ///
    /// Over HTTP, such a client says who it is only once, and the server keeps nothing.
    pub(super) fn marks_for(initialize: &[u8]) -> String {
        #[derive(serde::Deserialize)]
        struct Initialize {
            params: InitializeRequestParams,
        }
        let Ok(Initialize { params }) = serde_json::from_slice(initialize) else {
            return String::new();
        };
        let said = Self::new(Some(&params.client_info), Some(&params.capabilities));
        let marks = [said.shows_apps.then_some(APPS_MARK), said.is_gemini.then_some(GEMINI_MARK)];
        marks.into_iter().flatten().collect()
    }

    fn new(about: Option<&Implementation>, capabilities: Option<&ClientCapabilities>) -> Self {
        let extensions = capabilities.and_then(|all| all.extensions.as_ref());
        Self {
            shows_apps: extensions.is_some_and(|all| all.contains_key(APPS_EXTENSION)),
            is_gemini: about.is_some_and(|about| about.name.starts_with("gemini-cli")),
        }
    }

    pub(super) fn fit(self, result: &mut ToolResult) {
        if let Some(view) = result.view.as_mut().filter(|_| !self.shows_apps) {
            // With no App to take the uncut reply, a client may hand it to its model.
            view.reply = None;
        }
        if self.is_gemini && result.structured_content.is_none() {
            result.structured_content = wrapped_json(result);
        }
    }
}

/// Where there is no `structuredContent`, Gemini CLI parses the first block as that, and then
/// refuses all but an object. Other clients get none, since some show it in place of the notes.
fn wrapped_json(result: &ToolResult) -> Option<Value> {
    let text = result.content.first().and_then(Content::as_text)?;
    let value: Value = serde_json::from_str(Some(text).filter(|it| !it.starts_with('{'))?).ok()?;
    Some(json!({ "result": value }))
}
