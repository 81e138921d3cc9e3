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

mod api;
mod arguments;
mod auth;
mod builder;
mod call;
mod environment;
mod error;
#[cfg(feature = "cli")]
mod gateway;
mod json;
mod pages;
mod render;
mod reply;
mod request;
mod result;
mod transport;
mod view;

use std::fmt;
use std::sync::{Arc, OnceLock};

pub use builder::{Builder, CustomTool};
pub use call::{Arguments, Call};
pub use error::{CallError, Category};
pub use reply::Reply;
pub use request::Request;
#[doc(no_inline)]
pub use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
#[doc(no_inline)]
pub use reqwest::{Method, StatusCode, Url};
pub use result::{Content, ToolResult};

use self::api::Api;
use self::arguments::Checked;
use self::builder::Settings;
#[cfg(feature = "server")]
pub(crate) use self::environment::Environment;
use self::transport::Exchange;
pub(crate) use self::view::Display;
use crate::ir::{Map, Operation, Service};
use crate::{Compiled, Error, text};

/// Makes the calls of a set of tools. Clones share connections, tokens and rate limits.
#[derive(Clone)]
pub struct Runtime(Arc<Shared>);

struct Shared {
    compiled: Arc<Compiled>,
    settings: Arc<Settings>,
    /// One for each service, in the same order.
    apis: Vec<Api>,
    /// For each name and alias, the index of its service and of its operation.
    index: OnceLock<Map<(usize, usize)>>,
}

/// An operation, with all that a call to it draws on.
#[derive(Clone, Copy)]
struct Target<'a> {
    settings: &'a Settings,
    api: &'a Api,
    service: &'a Service,
    operation: &'a Operation,
}

impl Runtime {
    /// Starts to set up a runtime for these tools.
    pub fn builder(compiled: impl Into<Arc<Compiled>>) -> Builder {
        Builder::new(compiled.into())
    }

    fn new(compiled: Arc<Compiled>, settings: Arc<Settings>) -> Result<Self, Error> {
        let apis = compiled.services().iter().map(|service| Api::new(service, &settings));
        let apis = apis.collect::<Result<Vec<_>, _>>()?;
        api::check_one_origin(&apis, compiled.services(), &settings)?;
        Ok(Self(Arc::new(Shared { compiled, settings, apis, index: OnceLock::new() })))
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
        &self.0.settings.custom_tools
    }

    /// The operation with this name or alias.
    pub fn tool(&self, name: &str) -> Option<(&Service, &Operation)> {
        self.find(name).map(|target| (target.service, target.operation))
    }

    /// Whether a call by this name reaches an operation or a custom tool.
    pub(crate) fn has_tool(&self, name: &str) -> bool {
        self.find(name).is_some() || self.custom_tools().iter().any(|tool| tool.name() == name)
    }

    /// Fails, naming the variables to set, if a service needs credentials and has none.
    pub fn check_credentials(&self) -> Result<(), Error> {
        let services = self.0.compiled.services().iter().zip(&self.0.apis);
        auth::check(services, &self.0.settings).map_err(Error::Usage)
    }

    /// Calls a tool, as a model does. A failure is a result too. Drop the future to cancel.
    pub async fn call(&self, tool: &str, arguments: Arguments) -> ToolResult {
        self.run(Call::new(tool, arguments)).await
    }

    /// As [`call`](Self::call), for a [`Call`] that is at hand.
    pub async fn run(&self, call: Call) -> ToolResult {
        let operation = self.find(&call.tool).map(|target| target.operation);
        let others = operation.into_iter().flat_map(|tool| tool.aliases.iter().chain([&tool.name]));
        let handler =
            others.chain([&call.tool]).find_map(|name| self.0.settings.handlers.get(name));
        match handler {
            Some(handler) => handler(self.clone(), call).await,
            None => self.call_api(call).await,
        }
    }

    /// As [`run`](Self::run), but past the tool's handler. A handler wraps its tool with this.
    pub async fn call_api(&self, call: Call) -> ToolResult {
        self.try_call_api(call).await.unwrap_or_else(ToolResult::from)
    }

    async fn try_call_api(&self, mut call: Call) -> Result<ToolResult, CallError> {
        let target = self.target(&call.tool)?;
        let wishes = arguments::take_wishes(target.operation, &mut call.arguments)?;
        #[cfg(feature = "cli")]
        if !target.service.is_api() {
            // Boxed, so that the future of an API's call stays small.
            return Box::pin(gateway::call(target, call, wishes.select.as_ref())).await;
        }
        let first = target.send(call).await?.error_for_status()?;
        let pages = pages::follow(target, first, wishes.max_pages).await;
        let display = target.settings.views.then(|| {
            Box::new(Display::of(target, &pages, wishes.max_pages, wishes.select.is_some()))
        });
        Ok(ToolResult { display, ..render::result(target, pages, wishes.select.as_ref()) })
    }

    /// Makes one request, with its retries, and gives the whole reply, whatever its status.
    ///
    /// Handlers, `_select` and `_max_pages` play no part, and secrets are not masked.
    pub async fn send(&self, call: Call) -> Result<Reply, CallError> {
        self.target(&call.tool)?.send(call).await
    }

    /// The call that gets the page after this reply, if there is one.
    pub fn next_page(&self, reply: &Reply) -> Option<Call> {
        pages::next(self.find(&reply.call.tool)?.operation, reply)?.call
    }

    /// The request that a call would send, with its secrets masked. Nothing is sent.
    pub fn preview(&self, mut call: Call) -> Result<Request, CallError> {
        let target = self.target(&call.tool)?;
        arguments::take_wishes(target.operation, &mut call.arguments)?;
        let mut request = target.request(&mut call)?;
        auth::Credentials::preview(target, &call)?.apply(&mut request)?;
        Ok(request)
    }

    /// A call's arguments, checked and mended as they are before a request is made.
    pub(crate) fn checked_arguments(&self, call: &Call) -> Result<Arguments, CallError> {
        let (target, mut given) = (self.target(&call.tool)?, call.arguments.clone());
        arguments::take_wishes(target.operation, &mut given)?;
        Ok(Checked::new(&target.service.schemas, target.operation, &mut given)?.values.into_owned())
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

    fn target(&self, name: &str) -> Result<Target<'_>, CallError> {
        self.find(name).ok_or_else(|| self.unknown_tool(name))
    }

    fn find(&self, name: &str) -> Option<Target<'_>> {
        let Shared { compiled, settings, apis, index } = &*self.0;
        let &(at, position) = index.get_or_init(|| index_of(compiled)).get(name)?;
        let service = &compiled.services()[at];
        Some(Target { settings, api: &apis[at], service, operation: &service.operations[position] })
    }
}

impl Target<'_> {
    /// Checks the arguments, which it may mend in place, and spells them out as HTTP.
    fn request(self, call: &mut Call) -> Result<Request, CallError> {
        if !self.service.is_api() {
            return Err(CallError::user("the tool is not an API's, so it makes no HTTP request"));
        }
        let checked = Checked::new(&self.service.schemas, self.operation, &mut call.arguments)?;
        let mut request = request::build(self, &checked)?;
        if let Some(link) = &call.link {
            request.follow_page_link(link);
        }
        Ok(request)
    }

    async fn send(self, mut call: Call) -> Result<Reply, CallError> {
        let request = self.request(&mut call)?;
        let mut reply = Exchange::new(self, call).await?.run(request).await?;
        self.settings.on_reply.iter().try_for_each(|intercept| intercept(&mut reply))?;
        Ok(reply)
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
        f.debug_struct("Runtime").field("services", &self.0.apis.len()).finish_non_exhaustive()
    }
}

/// A number between 0 and 2^64 that differs each time: for jitter, boundaries and request ids.
pub(crate) fn random() -> u64 {
    use std::hash::{BuildHasher, RandomState};
    RandomState::new().hash_one(())
}
