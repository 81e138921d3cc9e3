//! Keeps what has come of a reply that may never end.

use reqwest::Response;
use reqwest::header::{CONTENT_LENGTH, CONTENT_TYPE};
use serde::de::IgnoredAny;

use crate::runtime::progress::Progress;
use crate::support::media::{MediaKind, essence, is_stream};

/// Says how much has come of a reply that is labelled as a stream.
pub(super) fn report(response: &Response, bytes: usize, progress: &Progress) {
    let media_type = response.headers().get(CONTENT_TYPE).and_then(|value| value.to_str().ok());
    if media_type.is_some_and(is_stream) {
        progress.report(format_args!("Received {bytes} bytes of the stream"));
    }
}

/// The events or lines that are whole, of a body that was not read to its end.
/// Nothing if the reply is one document, of which a part is worth nothing.
pub(super) fn whole_part(response: &Response, mut body: Vec<u8>) -> Option<Vec<u8>> {
    let headers = response.headers();
    if !response.status().is_success() || headers.contains_key(CONTENT_LENGTH) {
        return None;
    }
    let media_type = headers.get(CONTENT_TYPE).and_then(|value| value.to_str().ok());
    let media_type = essence(media_type.unwrap_or_default());
    let is_events = media_type == "text/event-stream";
    let is_end = |at: &usize| {
        let head = &body[..*at];
        head.ends_with(b"\n")
            && (!is_events || head.ends_with(b"\n\n") || head.ends_with(b"\n\r\n"))
    };
    body.truncate((0..=body.len()).rfind(is_end).unwrap_or(0));
    let first_line = body.split(|byte| *byte == b'\n').next().unwrap_or_default();
    let is_stream = match MediaKind::of(&media_type) {
        _ if is_events => true,
        // Kubernetes and Docker label their streams of values as plain JSON.
        MediaKind::Json => serde_json::from_slice::<IgnoredAny>(first_line).is_ok(),
        MediaKind::Text | MediaKind::Binary => {
            media_type != "text/html" && !body.is_empty() && str::from_utf8(&body).is_ok()
        }
        MediaKind::Form | MediaKind::Multipart | MediaKind::Xml => false,
    };
    is_stream.then_some(body)
}
