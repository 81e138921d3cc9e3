//! Turns a reply of 400 or more into an error that keeps the API's own words.

use serde_json::Value;
use serde_json::value::RawValue;

use super::cut;
use crate::runtime::outbound::throttle;
use crate::runtime::reply::Decoded;
use crate::runtime::{CallError, Category, Reply};
use crate::support::json;

const MAX_BODY_CHARACTERS: usize = 4000;
const MAX_MESSAGE_BYTES: usize = 500;
/// Where APIs put their sentence.
const MESSAGES: [&str; 8] = [
    "/message",
    "/error/message",
    "/error_description",
    "/detail",
    "/error",
    "/errors/0/message",
    "/errors/0/detail",
    "/title",
];

impl Reply {
    /// The reply, or for a status of 400 or more the error that it stands for.
    pub fn error_for_status(self) -> Result<Self, CallError> {
        if self.is_failure() { Err(failure(&self.masked())) } else { Ok(self) }
    }
}

fn failure(reply: &Reply) -> CallError {
    let category = match throttle::is_rate_limit(reply.status, &reply.headers) {
        true => Category::RateLimit,
        false if reply.status.is_success() => Category::System,
        false => Category::of_status(reply.status.as_u16()),
    };
    let category = reply.category.unwrap_or(category);
    let (said, body) = match reply.decoded().map(|body| cut::to_budget(body, MAX_BODY_CHARACTERS).0)
    {
        Some(Decoded::Json(json)) => split(json),
        Some(Decoded::Text(text)) if text.len() > MAX_MESSAGE_BYTES => {
            (None, Some(json::to_text(&text)))
        }
        Some(Decoded::Text(text)) => {
            (Some(text.trim().to_owned()).filter(|text| !text.is_empty()), None)
        }
        None => (None, None),
    };
    let status =
        format!("{} {}", reply.status.as_u16(), reply.status.canonical_reason().unwrap_or("Error"));
    let status = match &reply.fault {
        Some(fault) if reply.status.is_success() => fault.clone(),
        Some(fault) => format!("{fault} {status}"),
        None => status,
    };
    let wait = throttle::wait_asked_by(reply.status, &reply.headers);
    CallError {
        category,
        status: Some(reply.status.as_u16()),
        message: said
            .into_iter()
            .chain(challenge(reply))
            .fold(status, |status, said| format!("{status}: {said}")),
        help: reply.help.clone().filter(|_| category == Category::Auth),
        retry_after: wait.map(|wait| wait.as_secs_f64().ceil() as u64),
        body: body.and_then(|body| RawValue::from_string(body).ok()),
    }
}

/// RFC 6750 puts the reason, and the scope that is lacking, in a header. The body may be empty.
fn challenge(reply: &Reply) -> Option<String> {
    let challenge = reply.header("www-authenticate").filter(|said| said.contains("error="))?;
    Some(crate::support::text::shorten(challenge, MAX_MESSAGE_BYTES).into())
}

/// The API's sentence, and the body unless the sentence is all of it.
fn split(json: String) -> (Option<String>, Option<String>) {
    let body: Value = serde_json::from_str(&json).unwrap_or_default();
    let said = MESSAGES.iter().find_map(|pointer| body.pointer(pointer)?.as_str());
    let is_all = said.is_some_and(|said| said.len() <= MAX_MESSAGE_BYTES)
        && body
            .as_object()
            .is_some_and(|members| members.len() == 1 && members.values().all(Value::is_string));
    (
        said.map(|said| crate::support::text::shorten(said, MAX_MESSAGE_BYTES).into_owned()),
        (!is_all).then_some(json),
    )
}
