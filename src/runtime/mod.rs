//! Calls the API: arguments become a request, and the reply becomes a result.
//!
//! ```
//! use mcpgen::Compiled;
//! use mcpgen::runtime::{Call, Runtime, ToolResult};
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let runtime = Runtime::builder(Compiled::open("generated")?)
//!     .base_url("http://127.0.0.1:4010")
//!     .variable("SHOP_API_KEY", "made-up")
//!     .handler("shop_list_orders", |_, _| async { ToolResult::text("[]") })
//!     .build()?;
//!
//! // What a call would send.
//! let call = Call::new("shop_get_order", serde_json::from_str(r#"{"order_id": "7"}"#)?);
//! assert_eq!(runtime.preview(call)?.url.as_str(), "http://127.0.0.1:4010/orders/7");
//!
//! // A call. Here the handler answers it; with none, the API does.
//! assert_eq!(runtime.call("shop_list_orders", Default::default()).await.to_text(), "[]");
//! # Ok(()) }
//! ```

mod arguments;
mod aside;
pub(crate) mod auth;
pub(crate) mod backend;
mod builder;
mod call;
pub(crate) mod caller;
mod curation;
mod environment;
mod error;
mod files;
mod mask;
mod origins;
pub(crate) mod outbound;
mod pins;
mod pipeline;
mod progress;
pub(crate) mod record;
mod render;
mod reply;
mod request;
mod result;
mod routes;
#[cfg(feature = "scripts")]
pub(crate) mod script;
mod select;
mod sniff;
mod state;
pub(crate) mod store;
pub(crate) mod typed;

use std::fmt;
use std::sync::{Arc, OnceLock};

pub use builder::{Builder, CustomTool};
#[cfg(feature = "server")]
pub(crate) use call::CallContext;
pub use call::{Arguments, Call};
pub use curation::confirm::Question;
#[cfg(feature = "server")]
pub(crate) use curation::{
    confirm::User,
    journal::{Journal, Record},
};
pub use error::{CallError, Category};
pub use reply::Reply;
pub use request::Request;
#[doc(no_inline)]
pub use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
#[doc(no_inline)]
pub use reqwest::{Method, StatusCode, Url};
pub use result::{Content, ToolResult};
#[cfg(feature = "scripts")]
pub use script::script_engine;

use self::builder::{Handler, Settings};
#[cfg(feature = "server")]
pub(crate) use self::environment::Environment;
#[cfg(feature = "server")]
pub(crate) use self::origins::Blanket;
use self::pipeline::Reader;
#[cfg(feature = "server")]
pub(crate) use self::progress::Progress;
pub(crate) use self::render::View;
#[cfg(feature = "cli")]
pub(crate) use self::reply::UNFINISHED;
use self::state::ServiceState;
use crate::model::ir::{Map, Operation, Service};
use crate::model::{Compiled, Error};
use crate::support::text;

/// Makes the calls of a set of tools. Clones share connections, tokens and rate limits.
#[derive(Clone)]
pub struct Runtime(Arc<Shared>);

struct Shared {
    compiled: Arc<Compiled>,
    settings: Arc<Settings>,
    /// One for each service, in the same order.
    states: Vec<ServiceState>,
    /// For each name and alias, the index of its service and of its operation.
    index: OnceLock<Map<(usize, usize)>>,
    may_ask: OnceLock<bool>,
    custom_tools: Vec<CustomTool>,
    /// The headers in which callers bring credentials for single services.
    credential_headers: Vec<String>,
    /// The runtime of all tools, if this one has only those of a role.
    whole: Option<Runtime>,
    routes: OnceLock<routes::Routes>,
}

/// An operation, with all that a call to it draws on.
#[derive(Clone, Copy)]
struct Target<'a> {
    runtime: &'a Runtime,
    settings: &'a Settings,
    state: &'a ServiceState,
    service: &'a Service,
    operation: &'a Operation,
}

impl Shared {
    fn new(compiled: Arc<Compiled>, settings: Arc<Settings>) -> Result<Self, Error> {
        let services = || compiled.services().iter();
        let states = services().map(|service| ServiceState::new(service, &settings));
        Ok(Self {
            states: states.collect::<Result<_, _>>()?,
            index: OnceLock::new(),
            may_ask: OnceLock::new(),
            routes: OnceLock::new(),
            custom_tools: settings.custom_tools.clone(),
            credential_headers: services()
                .filter_map(Service::credential_header)
                .cloned()
                .collect(),
            whole: None,
            compiled,
            settings,
        })
    }
}

impl Runtime {
    /// Starts to set up a runtime for these tools.
    pub fn builder(compiled: impl Into<Arc<Compiled>>) -> Builder {
        Builder::new(compiled.into())
    }

    fn new(compiled: Arc<Compiled>, settings: Arc<Settings>) -> Result<Self, Error> {
        let runtime = Self(Arc::new(Shared::new(compiled, settings)?));
        runtime.0.settings.blanket().map_or(Ok(()), |what| runtime.check_one_origin(what))?;
        Ok(runtime)
    }

    /// A runtime for other tools, with the same settings, handlers and OAuth tokens.
    pub(crate) fn with_tools(&self, compiled: impl Into<Arc<Compiled>>) -> Result<Self, Error> {
        Self::new(compiled.into(), Arc::clone(&self.0.settings))
    }

    /// The tools that came from specs.
    pub fn compiled(&self) -> &Arc<Compiled> {
        &self.0.compiled
    }

    /// The tools that [`Builder::tool`] added.
    pub(crate) fn custom_tools(&self) -> &[CustomTool] {
        &self.0.custom_tools
    }

    /// What outlives a request and a reload, and what replicas share.
    pub(crate) fn store(&self) -> &store::Store {
        &self.0.settings.store
    }

    /// The operation with this name or alias.
    pub fn tool(&self, name: &str) -> Option<(&Service, &Operation)> {
        self.target(name).map(|target| (target.service, target.operation))
    }

    /// Whether a call by this name reaches an operation or a custom tool.
    pub(crate) fn has_tool(&self, name: &str) -> bool {
        self.target(name).is_some() || self.custom_tools().iter().any(|tool| tool.name() == name)
    }

    /// Fails, naming the variables to set, if a service needs credentials and has none.
    pub fn check_credentials(&self) -> Result<(), Error> {
        let services = self.0.compiled.services().iter().zip(&self.0.states);
        auth::check(services, &self.0.settings).map_err(Error::Usage)
    }

    /// What each service lacks. It fails only if that leaves no service to call.
    #[cfg(feature = "server")]
    pub(crate) fn lacking_credentials(&self) -> Result<Vec<(&str, String)>, Error> {
        let services = self.0.compiled.services().iter().zip(&self.0.states);
        let services = services.filter(|(service, _)| service.all_operations().next().is_some());
        let lacking = services.clone().filter_map(|one| {
            let why = auth::check([one].into_iter(), &self.0.settings).err()?;
            Some((one.0.name.as_str(), why))
        });
        let lacking = Vec::from_iter(lacking);
        if lacking.len() == services.count() {
            self.check_credentials()?;
        }
        Ok(lacking)
    }

    /// Calls a tool, as a model does. A failure is a result too. Drop the future to cancel.
    pub async fn call(&self, tool: &str, arguments: Arguments) -> ToolResult {
        self.run(Call::new(tool, arguments)).await
    }

    /// As [`call`](Self::call), for a [`Call`] that is at hand.
    pub async fn run(&self, call: Call) -> ToolResult {
        match self.handler_of(&call.tool) {
            Some(handler) => self.hand_over(call, handler).await.unwrap_or_else(ToolResult::from),
            None => self.call_api(call).await,
        }
    }

    /// As [`run`](Self::run), but past the tool's handler. A handler wraps its tool with this.
    pub async fn call_api(&self, call: Call) -> ToolResult {
        #[cfg(feature = "scripts")]
        if call.context.wants_whole {
            return script::uncut(self, call).await;
        }
        let rendered = async { self.execute(call, Reader::Model).await?.render().await };
        rendered.await.unwrap_or_else(ToolResult::from)
    }

    /// Makes one request, with its retries, and gives the whole reply, whatever its status.
    ///
    /// Handlers, `_select` and `_max_pages` play no part, and secrets are not masked.
    pub async fn send(&self, call: Call) -> Result<Reply, CallError> {
        self.execute(call, Reader::Program).await?.reply.whole()
    }

    /// The whole reply of a model's call, masked, and the notes on it.
    #[cfg(feature = "cli")]
    pub(crate) async fn call_whole(&self, call: Call) -> Result<(Vec<u8>, Arguments), CallError> {
        let reply = self.execute(call, Reader::Model).await?.reply.error_for_status()?;
        Ok((reply.body, reply.notes))
    }

    /// What a model is told of `--files`, after a space, if it is on.
    #[cfg(feature = "server")]
    pub(crate) fn about_files(&self) -> &'static str {
        self.0.settings.files.as_ref().map_or("", |_| {
            " Upload a file as `file:PATH`. A call of the API takes `_save: PATH`, which writes its reply to a file."
        })
    }

    /// The call that gets the page after this reply, if there is one.
    pub fn next_page(&self, reply: &Reply) -> Option<Call> {
        let known = reply.following.as_deref().cloned();
        known.or_else(|| backend::http::next_page(self.target(&reply.call.tool)?, reply))
    }

    /// Whether results say how an MCP App should show them.
    #[cfg(feature = "server")]
    pub(crate) fn has_views(&self) -> bool {
        self.0.settings.views
    }

    /// The error for a name that is no tool's, with the nearest that is.
    pub(crate) fn unknown_tool(&self, name: &str) -> CallError {
        let custom = self.custom_tools().iter().map(CustomTool::name);
        let known = self.0.compiled.tools().map(|(_, tool)| tool.name.as_str()).chain(custom);
        let name = text::shorten(name, 200);
        let hint = text::nearest(&name, known).map(|near| format!("; did you mean `{near}`?"));
        CallError::user(format!("there is no tool `{name}`{}", hint.unwrap_or_default()))
    }

    fn handler_of(&self, tool: &str) -> Option<&Handler> {
        let operation = self.target(tool).map(|target| target.operation);
        let others = operation.into_iter().flat_map(|tool| tool.aliases.iter().chain([&tool.name]));
        others.map(String::as_str).chain([tool]).find_map(|name| self.0.settings.handlers.get(name))
    }

    fn find(&self, name: &str) -> Result<Target<'_>, CallError> {
        self.target(name).ok_or_else(|| self.unknown_tool(name))
    }

    /// What a workflow's step calls, which may be an operation that is no tool.
    fn callee(&self, name: &str) -> Result<Target<'_>, CallError> {
        let unlisted = self.0.compiled.services().iter().enumerate().find_map(|(at, service)| {
            let operation = service.unlisted.iter().find(|operation| operation.name == name)?;
            Some(self.target_at(at, operation))
        });
        unlisted.map_or_else(|| self.find(name), Ok)
    }

    /// An operation of the service at this place.
    fn target_at<'a>(&'a self, at: usize, operation: &'a Operation) -> Target<'a> {
        let Shared { compiled, settings, states, .. } = &*self.0;
        let (state, service) = (&states[at], &compiled.services()[at]);
        Target { runtime: self, settings, state, service, operation }
    }

    fn target(&self, name: &str) -> Option<Target<'_>> {
        let Shared { compiled, index, .. } = &*self.0;
        let &(at, position) = index.get_or_init(|| index_of(compiled)).get(name)?;
        Some(self.target_at(at, &compiled.services()[at].operations[position]))
    }
}

fn index_of(compiled: &Compiled) -> Map<(usize, usize)> {
    let mut index = Map::default();
    for (at, service) in compiled.services().iter().enumerate() {
        for (position, operation) in service.operations.iter().enumerate() {
            index.insert(operation.name.clone(), (at, position));
            for alias in &operation.aliases {
                index.entry(alias.clone()).or_insert((at, position));
            }
        }
    }
    index
}

impl fmt::Debug for Runtime {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Runtime").field("services", &self.0.states.len()).finish_non_exhaustive()
    }
}
