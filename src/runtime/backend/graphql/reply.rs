//! Takes the data out of a GraphQL response, and reads its `errors`.

use serde_json::Value;

use crate::runtime::reply::{Decoded, ERRORS};
use crate::runtime::{Category, Reply};
use crate::support::{json, text};

/// A note names this many errors.
const MAX_ERRORS: usize = 5;
const MAX_ERROR_BYTES: usize = 300;

/// What the codes of errors hold, as `text::fold` leaves them. GraphQL itself defines none.
const CODES: [(Category, &[&str]); 3] = [
    (Category::RateLimit, &["ratelimit", "throttl", "toomanyrequests"]),
    (
        Category::Auth,
        &["authenticat", "authoriz", "forbidden", "denied", "jwt", "permission", "scope"],
    ),
    (Category::System, &["internal", "unavailable", "timeout", "unexpected"]),
];

/// With data, the reply is that data, or the value of its lone field. With none it is a failure.
pub(in crate::runtime::backend) fn read(mut reply: Reply) -> Reply {
    let text = match reply.decoded() {
        Some(Decoded::Json(text)) => text,
        _ => String::new(),
    };
    let members = json::members(&text).unwrap_or_default();
    let errors = members.get("errors").and_then(|errors| serde_json::from_str(errors).ok());
    let errors: Vec<Value> = errors.unwrap_or_default();
    let data = members.get("data").and_then(|data| Some((*data, json::members(data)?)));
    let has_values = data.as_ref().is_some_and(|(_, all)| all.values().any(|it| *it != "null"));
    match data {
        Some((whole, fields)) if !reply.is_failure() && (has_values || errors.is_empty()) => {
            let body = if fields.len() == 1 { fields[0] } else { whole };
            reply.set_body(Decoded::Json(body.to_owned()));
            reply.notes.extend((!errors.is_empty()).then(|| (ERRORS.into(), note(&errors).into())));
        }
        _ => {
            let by_status = reply.is_failure() || errors.is_empty();
            reply.category = category(&errors).or((!by_status).then_some(Category::User));
            if !reply.is_failure() {
                let fault = if errors.is_empty() {
                    "the reply is not GraphQL's"
                } else {
                    "the operation failed"
                };
                reply.fault = Some(fault.into());
            }
        }
    }
    reply
}

fn category(errors: &[Value]) -> Option<Category> {
    let places = ["/extensions/code", "/extensions/type", "/type", "/errorType"];
    let codes = errors.iter().flat_map(|error| places.map(|place| error.pointer(place)?.as_str()));
    let codes: Vec<_> = codes.flatten().map(text::fold).collect();
    let is_among =
        |parts: &[&str]| codes.iter().any(|code| parts.iter().any(|part| code.contains(part)));
    CODES.into_iter().find(|(_, parts)| is_among(parts)).map(|(category, _)| category)
}

/// Such as `The data is not whole. product.price: not allowed`.
fn note(errors: &[Value]) -> String {
    let line = |error: &Value| {
        let steps = error["path"].as_array().into_iter().flatten();
        let path: Vec<_> = steps
            .map(|step| step.as_str().map_or_else(|| step.to_string(), String::from))
            .collect();
        let message = error["message"].as_str().unwrap_or_default();
        let line =
            if path.is_empty() { message.into() } else { format!("{}: {message}", path.join(".")) };
        text::shorten(&line, MAX_ERROR_BYTES).into_owned()
    };
    let mut lines: Vec<_> = errors.iter().take(MAX_ERRORS).map(line).collect();
    lines.extend(
        (errors.len() > MAX_ERRORS).then(|| format!("and {} more", errors.len() - MAX_ERRORS)),
    );
    format!("The data is not whole. {}", lines.join("; "))
}
