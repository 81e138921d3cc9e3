//! One request and its reply, in reqwest's terms.

use std::time::Duration;

use reqwest::header::{self, HeaderValue};
use reqwest::{Method, Response};

use crate::runtime::Request;
use crate::support::http::{causes, root_cause};

pub(super) fn outgoing(request: Request, timeout: Duration) -> reqwest::Request {
    let Request { method, url, mut headers, body, payload, is_transfer, .. } = request;
    let expects_body = matches!(method, Method::POST | Method::PUT | Method::PATCH);
    if let Some(payload) = &payload {
        let held = body.as_ref().map_or(0, Vec::len) as u64;
        headers.insert(header::CONTENT_LENGTH, (held + payload.size()).into());
    } else if expects_body && body.as_ref().is_none_or(Vec::is_empty) {
        // Some servers answer 411 without it.
        headers.insert(header::CONTENT_LENGTH, 0.into());
    }
    if method == Method::HEAD || headers.contains_key(header::RANGE) {
        // A range of packed bytes cannot be unpacked, and their length is not that of the file.
        headers.entry(header::ACCEPT_ENCODING).or_insert(HeaderValue::from_static("identity"));
    }
    let mut outgoing = reqwest::Request::new(method, url);
    *outgoing.headers_mut() = headers;
    *outgoing.body_mut() = match payload {
        Some(payload) => body.map(|body| payload.stream(body)),
        None => body.map(Into::into),
    };
    *outgoing.timeout_mut() = (!is_transfer).then_some(timeout);
    outgoing
}

/// The unpacked body, or nothing if it passes the limit.
pub(crate) async fn read(
    response: &mut Response,
    limit: usize,
) -> reqwest::Result<Option<Vec<u8>>> {
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        if body.len() + chunk.len() > limit {
            return Ok(None);
        }
        body.extend_from_slice(&chunk);
    }
    Ok(Some(body))
}

/// The root cause, which says the most and, unlike the outer errors, has no URL in it.
pub(crate) fn explain(error: reqwest::Error) -> String {
    root_cause(&error.without_url())
}

/// Whether TLS failed, as over a certificate, which no retry mends.
pub(in crate::runtime) fn is_tls(error: &reqwest::Error) -> bool {
    causes(error).any(|cause| cause.is::<rustls::Error>())
}
