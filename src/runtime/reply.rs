//! What an API answered.

use std::borrow::Cow;
use std::fmt;

use encoding_rs::UTF_8;
use reqwest::StatusCode;
use reqwest::header::{AsHeaderName, CONTENT_ENCODING, CONTENT_TYPE, HeaderMap};
use url::Url;

use super::auth::Secrets;
use super::{Call, CallError, json, render};
use crate::media::{MediaKind, essence};

/// A whole reply, unpacked and otherwise as it came.
#[derive(Clone)]
#[non_exhaustive]
pub struct Reply {
    /// The status.
    pub status: StatusCode,
    /// The headers.
    pub headers: HeaderMap,
    /// The body.
    pub body: Vec<u8>,
    pub(super) call: Call,
    /// The URL that the call asked for, and the one that answered.
    pub(super) asked: Url,
    pub(super) url: Url,
    pub(super) secrets: Secrets,
    /// What to do if the API wants credentials.
    pub(super) help: Option<String>,
}

/// A body as a model is to see it: compact if it is JSON, and with secrets masked.
pub(super) enum Readable {
    Json(String),
    Text(String),
}

impl Reply {
    /// The call that it answers.
    pub fn call(&self) -> &Call {
        &self.call
    }

    /// The `Content-Type` in lower case and without parameters, or nothing.
    pub fn media_type(&self) -> String {
        essence(self.header(CONTENT_TYPE).unwrap_or_default())
    }

    /// The body read as JSON.
    pub fn json<'a, T: serde::Deserialize<'a>>(&'a self) -> serde_json::Result<T> {
        serde_json::from_slice(&self.body)
    }

    /// The reply, or for a status of 400 or more the error that it stands for.
    pub fn error_for_status(self) -> Result<Self, CallError> {
        if self.status.as_u16() < 400 { Ok(self) } else { Err(render::failure(&self)) }
    }

    /// The body with the call's secrets masked, for showing it whole.
    pub(crate) fn into_masked_body(self) -> Vec<u8> {
        String::from_utf8(self.body)
            .map_or_else(|binary| binary.into_bytes(), |text| self.secrets.mask(text).into_bytes())
    }

    pub(super) fn header(&self, name: impl AsHeaderName) -> Option<&str> {
        str::from_utf8(self.headers.get(name)?.as_bytes()).ok()
    }

    /// Nothing if the body is bytes. JSON counts as JSON under any label of text.
    pub(super) fn readable(&self) -> Option<Readable> {
        let media_type = self.media_type();
        let is_text = match MediaKind::of(&media_type) {
            // The client removes this header when it unpacks, so the body is still packed.
            _ if self.header(CONTENT_ENCODING).is_some_and(is_packing) => false,
            _ if media_type.is_empty() => {
                str::from_utf8(&self.body).is_ok_and(|text| !text.contains('\0'))
            }
            // What servers say when they have not been told a type.
            _ if media_type == "application/octet-stream" => {
                self.body.starts_with(b"{") && self.json::<serde::de::IgnoredAny>().is_ok()
            }
            MediaKind::Binary => media_type.ends_with("+xml"),
            MediaKind::Multipart => str::from_utf8(&self.body).is_ok(),
            _ => true,
        };
        let text = is_text.then(|| self.decode(&media_type))?;
        let is_json = media_type.contains("json") || text.trim_start().starts_with(['{', '[']);
        Some(match is_json.then(|| json::compact(&text)).flatten() {
            Some(json) => Readable::Json(self.secrets.mask(json)),
            None => Readable::Text(self.secrets.mask(text.into_owned())),
        })
    }

    fn decode(&self, media_type: &str) -> Cow<'_, str> {
        let parameters = self.header(CONTENT_TYPE).unwrap_or_default().split(';');
        let label = (parameters.filter_map(|parameter| parameter.split_once('=')))
            .find(|(name, _)| name.trim().eq_ignore_ascii_case("charset"));
        let encoding = label.and_then(|(_, label)| {
            encoding_rs::Encoding::for_label(label.trim_matches('"').as_bytes())
        });
        // JSON is UTF-8 (RFC 8259), though some servers add their default charset to every type.
        let is_mislabelled =
            || MediaKind::of(media_type) == MediaKind::Json && str::from_utf8(&self.body).is_ok();
        let other = encoding.filter(|encoding| *encoding != UTF_8 && !is_mislabelled());
        other.unwrap_or(UTF_8).decode(&self.body).0
    }
}

/// Some servers put a charset, or `none`, in `Content-Encoding`.
fn is_packing(coding: &str) -> bool {
    ["br", "compress", "deflate", "gzip", "zstd"].iter().any(|known| coding.contains(known))
}

impl fmt::Debug for Reply {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("Reply").field("status", &self.status).field("bytes", &self.body.len()))
            .finish_non_exhaustive()
    }
}
