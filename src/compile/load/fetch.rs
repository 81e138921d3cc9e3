//! Opens a spec that is on the web.

use std::io::{self, Read};

use url::Url;

/// The body of a URL and its declared size. A redirect is followed only within the origin.
#[cfg(feature = "remote")]
pub(super) fn open(url: &Url) -> io::Result<(Box<dyn Read>, u64)> {
    let reply = send(url, None)?;
    let moved_to =
        reply.headers().get(reqwest::header::LOCATION).and_then(|location| location.to_str().ok());
    match (reply.status(), moved_to) {
        (status, _) if status.is_success() => {
            let size = reply.content_length().unwrap_or(0);
            Ok((Box::new(reply), size))
        }
        (_, Some(target)) => Err(io::Error::other(format!(
            "it has moved to {target}; give that URL if you trust it"
        ))),
        (status, None) => Err(io::Error::other(format!("the server answered {status}"))),
    }
}

/// The status and the body of the answer to some JSON, whatever that status is.
#[cfg(feature = "remote")]
pub(super) fn post(url: &Url, json: String) -> io::Result<(u16, Box<dyn Read>)> {
    send(url, Some(json)).map(|reply| (reply.status().as_u16(), Box::new(reply) as _))
}

#[cfg(feature = "remote")]
fn send(url: &Url, json: Option<String>) -> io::Result<reqwest::blocking::Response> {
    use reqwest::redirect::Policy;

    const MAX_REDIRECTS: usize = 10;
    const TIMEOUT: std::time::Duration = std::time::Duration::from_secs(60);
    crate::support::http::choose_cryptography();
    let origin = url.origin();
    let policy = Policy::custom(move |hop| match hop.url().origin() == origin {
        true if hop.previous().len() <= MAX_REDIRECTS => hop.follow(),
        _ => hop.stop(),
    });
    let agent = concat!("mcpgen/", env!("CARGO_PKG_VERSION"));
    let client = reqwest::blocking::Client::builder();
    let client = if crate::support::http::is_loopback(url) { client.no_proxy() } else { client };
    let client = client.user_agent(agent).redirect(policy).timeout(TIMEOUT).build();
    let reply = client.and_then(|client| {
        let request = match json {
            Some(json) => {
                client.post(url.clone()).header("content-type", "application/json").body(json)
            }
            None => client.get(url.clone()),
        };
        request.send()
    });
    // The URL may hold a secret.
    reply.map_err(|why| io::Error::other(crate::support::http::root_cause(&why.without_url())))
}

#[cfg(not(feature = "remote"))]
pub(super) fn post(url: &Url, _: String) -> io::Result<(u16, Box<dyn Read>)> {
    open(url).map(|(body, _)| (0, body))
}

#[cfg(not(feature = "remote"))]
pub(super) fn open(_: &Url) -> io::Result<(Box<dyn Read>, u64)> {
    Err(io::Error::other("reading a URL needs mcpgen's `remote` feature"))
}
