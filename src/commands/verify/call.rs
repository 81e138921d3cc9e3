//! Makes a call through the runtime, and keeps what a check needs of it.

use std::time::{Duration, Instant};

use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::Tool;
use crate::model::Error;
use crate::runtime::{self, Arguments, Call, Runtime};
use crate::support::text;

/// One environment of the API.
pub(crate) struct Api(pub(super) Runtime);

pub(super) struct Exchange {
    pub(super) elapsed: Duration,
    pub(super) reply: Result<Reply, runtime::CallError>,
}

/// A reply, with secrets masked.
pub(super) struct Reply {
    pub(super) status: u16,
    pub(super) media_type: String,
    pub(super) body: Vec<u8>,
    pub(super) json: serde_json::Result<Value>,
    location: Option<String>,
}

impl Api {
    pub(crate) fn new(settings: runtime::Builder) -> Result<Self, Error> {
        let runtime = settings.build()?;
        runtime.check_credentials()?;
        Ok(Self(runtime))
    }

    pub(super) async fn call(&self, tool: Tool<'_>, arguments: &Arguments) -> Exchange {
        let (elapsed, reply) = self.send(tool, arguments).await;
        Exchange { elapsed, reply: reply.map(Reply::new) }
    }

    /// How long a call takes, and its status. The body is fetched and not parsed.
    pub(super) async fn time(
        &self,
        tool: Tool<'_>,
        arguments: &Arguments,
    ) -> (Duration, Option<u16>) {
        let (elapsed, reply) = self.send(tool, arguments).await;
        (elapsed, reply.ok().map(|reply| reply.status.as_u16()))
    }

    async fn send(
        &self,
        tool: Tool<'_>,
        arguments: &Arguments,
    ) -> (Duration, Result<runtime::Reply, runtime::CallError>) {
        let start = Instant::now();
        let reply = self.0.send(Call::new(tool.name(), arguments.clone())).await;
        (start.elapsed(), reply)
    }
}

impl Reply {
    fn new(reply: runtime::Reply) -> Self {
        let (status, media_type) = (reply.status.as_u16(), reply.media_type());
        let location =
            reply.headers.get("location").and_then(|value| value.to_str().ok()).map(String::from);
        let body = reply.masked().body;
        Self { status, media_type, json: serde_json::from_slice(&body), body, location }
    }

    pub(super) fn is_success(&self) -> bool {
        (200..300).contains(&self.status)
    }

    /// Whether the call has had its effect, which a 202 only promises.
    pub(super) fn is_done(&self) -> bool {
        self.is_success() && self.status != 202
    }

    pub(super) fn is_missing(&self) -> bool {
        matches!(self.status, 404 | 410)
    }

    /// The JSON of a success.
    pub(super) fn success(&self) -> Option<&Value> {
        self.json.as_ref().ok().filter(|_| self.is_success())
    }

    /// The last segment of `Location`. That of a 202 names a job, not the new thing.
    pub(super) fn id_in_location(&self) -> Option<Value> {
        let path = self.location.as_ref().filter(|_| self.is_done())?.split(['?', '#']).next()?;
        let last = path.rsplit('/').find(|segment| !segment.is_empty())?;
        Some(percent_decode_str(last).decode_utf8_lossy().into())
    }

    /// What a failure says, in short.
    pub(super) fn complaint(&self) -> String {
        let message = self.json.as_ref().ok().and_then(|json| json["message"].as_str());
        text::shorten(message.unwrap_or(&String::from_utf8_lossy(&self.body)).trim(), 200)
            .into_owned()
    }
}
