//! Calls with typed arguments and typed replies.

use std::fmt;
use std::hash::BuildHasher;
use std::pin::Pin;
use std::task::{Context, Poll};

use foldhash::HashSet;
use futures::stream::{self, BoxStream, Stream, StreamExt};
use serde::de::{DeserializeOwned, IntoDeserializer, value};
use serde_json::Value;

use crate::model::typed::{ReplyKind, Tool};
use crate::runtime::{Call, CallError, Reply, Runtime};

/// Calls any tool with its argument struct. Each generated `Client` wraps one.
#[derive(Clone, Debug)]
pub struct Client {
    pub(super) runtime: Runtime,
    /// The call on whose behalf this client acts, which may bring its caller's credential.
    pub(super) caller: Call,
}

/// The pages of a reply, each fetched when it is asked for. It ends after a failure.
#[must_use]
pub struct Pages<T: Tool>(BoxStream<'static, Result<T::Reply, CallError>>);

impl Client {
    /// A client that makes its calls with this runtime.
    pub fn new(runtime: Runtime) -> Self {
        Self { runtime, caller: Call::default() }
    }

    /// Calls a tool and reads the reply. A status of 400 or more is an error.
    pub async fn call<T: Tool>(&self, arguments: T) -> Result<T::Reply, CallError> {
        let reply = self.send(arguments).await?.error_for_status()?;
        self.read(reply)
    }

    /// Calls a tool and gives the reply as it came, with its status and headers.
    pub async fn send<T: Tool>(&self, arguments: T) -> Result<Reply, CallError> {
        let call = self.call_of(arguments)?;
        self.runtime.send(call).await
    }

    /// The replies of a tool that pages. Any other tool has one.
    pub fn pages<T: Tool>(&self, arguments: T) -> Pages<T> {
        let start = (self.clone(), Some(self.call_of(arguments)), HashSet::default());
        let pages = stream::try_unfold(start, |(client, call, mut seen)| async move {
            let Some(call) = call.transpose()? else { return Ok(None) };
            let reply = client.runtime.send(call).await?.error_for_status()?;
            // An API that ignores the page's argument, or links in a circle, would never end.
            let page = seen.hasher().hash_one((&reply.body, reply.headers.get("link")));
            if !seen.insert(page) {
                return Ok(None);
            }
            let next = client.runtime.next_page(&reply).map(Ok);
            Ok(Some((client.read(reply)?, (client, next, seen))))
        });
        Pages(pages.boxed())
    }

    pub(super) fn call_of<T: Tool>(&self, arguments: T) -> Result<Call, CallError> {
        match serde_json::to_value(arguments) {
            Ok(Value::Object(arguments)) => Ok(self.caller.forward(T::NAME, arguments)),
            _ => Err(CallError::user(format!("the arguments of `{}` are no JSON object", T::NAME))),
        }
    }

    fn read<R: DeserializeOwned>(&self, reply: Reply) -> Result<R, CallError> {
        let (tool, status) = (reply.call().tool.clone(), reply.status.as_u16());
        let kind =
            self.runtime.tool(&tool).map_or(ReplyKind::Json, |(_, tool)| ReplyKind::of(tool));
        decode(kind, &reply.body).map_err(|_| {
            // The message quotes the body, so it is made from one without secrets.
            let why = decode::<R>(kind, &reply.masked().body).err().unwrap_or_default();
            let error =
                CallError::system(format!("the reply of `{tool}` is not as its spec says: {why}"));
            let mut error =
                error.with_help("mend the spec with an overlay, or read the reply with `send`");
            error.status = Some(status);
            error
        })
    }
}

fn decode<R: DeserializeOwned>(kind: ReplyKind, body: &[u8]) -> Result<R, String> {
    let text = || Value::from(String::from_utf8_lossy(body));
    let value = match kind {
        ReplyKind::Bytes => {
            let bytes = body.to_vec().into_deserializer();
            return R::deserialize(bytes).map_err(|why: value::Error| why.to_string());
        }
        ReplyKind::Text => text(),
        ReplyKind::Json if !body.is_empty() => {
            serde_json::from_slice(body).unwrap_or_else(|_| text())
        }
        ReplyKind::Json | ReplyKind::Nothing => Value::Null,
    };
    serde_path_to_error::deserialize(value).map_err(|why| why.to_string())
}

impl<T: Tool> Pages<T> {
    /// The next page, if there is one. With this, a loop needs no crate for streams.
    pub async fn next_page(&mut self) -> Result<Option<T::Reply>, CallError> {
        self.0.next().await.transpose()
    }
}

impl<T: Tool> Stream for Pages<T> {
    type Item = Result<T::Reply, CallError>;

    fn poll_next(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        self.0.poll_next_unpin(context)
    }
}

impl<T: Tool> fmt::Debug for Pages<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Pages").field(&T::NAME).finish()
    }
}
