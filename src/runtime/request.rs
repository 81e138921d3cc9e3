//! A request that is about to leave.

use std::fmt;

use reqwest::Method;
use reqwest::header::{self, HeaderMap, HeaderName, HeaderValue};
use url::Url;

use super::CallError;
use super::files::Payload;

/// An HTTP request to an API. `Display` shows it much as it goes over the wire.
#[derive(Clone)]
#[non_exhaustive]
pub struct Request {
    /// The tool that makes it.
    pub tool: String,
    /// The method.
    pub method: Method,
    /// The URL, with its query.
    pub url: Url,
    /// The headers, less those that the connection adds.
    pub headers: HeaderMap,
    /// The body, if there is one.
    pub body: Option<Vec<u8>>,
    /// The files that go into the body as it is sent.
    pub(super) payload: Option<Payload>,
    /// Whether it moves a file, up or down, and so may take longer than the timeout.
    pub(super) is_transfer: bool,
}

impl Request {
    pub(super) fn new(tool: &str, method: Method, url: Url) -> Self {
        let (headers, body, payload, is_transfer) = Default::default();
        Self { tool: tool.to_owned(), method, url, headers, body, payload, is_transfer }
    }

    /// Reads the files of the body into it, for a signature that covers all its bytes.
    pub(super) fn read_files(&mut self) -> Result<(), CallError> {
        const MAX_BYTES: usize = 64 << 20;
        let files = self.payload.take().zip(self.body.as_mut());
        files.map_or(Ok(()), |(payload, body)| payload.read_into(body, MAX_BYTES))
    }

    /// Adds text that is escaped already.
    pub(super) fn add_query(&mut self, more: &str) {
        match self.url.query() {
            _ if more.is_empty() => {}
            None | Some("") => self.url.set_query(Some(more)),
            Some(query) => self.url.set_query(Some(&format!("{query}&{more}"))),
        }
    }

    /// Replaces a header, but adds to the cookies.
    pub(super) fn set_header(&mut self, name: HeaderName, value: &str) -> Result<(), CallError> {
        let is_cookie = name == header::COOKIE;
        let value = match self.headers.get(&name) {
            _ if is_cookie && value.is_empty() => return Ok(()),
            Some(cookies) if is_cookie => {
                HeaderValue::from_bytes(&[cookies.as_bytes(), b"; ", value.as_bytes()].concat())
            }
            _ => HeaderValue::from_str(value),
        };
        let unfit = |_| {
            CallError::user(format!(
                "the header `{name}` may hold no line break or control character"
            ))
        };
        let value = value.map_err(unfit)?;
        self.headers.insert(name, value);
        Ok(())
    }

    /// Many servers take the first cookie of a name, so an argument's would hide one added later.
    pub(super) fn drop_cookies_named_in(&mut self, later: &str) -> Result<(), CallError> {
        let Some(old) = self.headers.remove(header::COOKIE) else { return Ok(()) };
        let name = |pair: &str| pair.split('=').next().unwrap_or_default().trim().to_owned();
        let old = String::from_utf8_lossy(old.as_bytes());
        let is_other = |pair: &&str| later.split(';').all(|later| name(later) != name(pair));
        self.set_header(
            header::COOKIE,
            &Vec::from_iter(old.split("; ").filter(is_other)).join("; "),
        )
    }

    /// A link to the same path goes on with the same search. Any other is a page to get.
    pub(super) fn follow_page_link(&mut self, link: &Url) {
        if link.path() != self.url.path() {
            self.turn_into_get();
        }
        self.url = link.clone();
    }

    pub(super) fn turn_into_get(&mut self) {
        self.method = Method::GET;
        (self.body, self.payload) = (None, None);
        self.headers.remove(header::CONTENT_TYPE);
    }
}

impl fmt::Display for Request {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.method, self.url)?;
        for (name, value) in &self.headers {
            write!(f, "\n{name}: {}", String::from_utf8_lossy(value.as_bytes()))?;
        }
        match &self.body {
            Some(body) => write!(f, "\n\n{}", String::from_utf8_lossy(body)),
            None => Ok(()),
        }
    }
}

/// Leaves out the query, the headers and the body, where secrets are.
impl fmt::Debug for Request {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("Request").field("method", &self.method).field("path", &self.url.path()))
            .finish_non_exhaustive()
    }
}
