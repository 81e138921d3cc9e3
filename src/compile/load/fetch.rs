//! Opens a spec that is on the web.

use std::io::{self, Read};

use url::Url;

/// The body of a URL and its declared size. A redirect is followed only within the origin.
#[cfg(feature = "remote")]
pub(super) fn open(url: &Url) -> io::Result<(Box<dyn Read>, u64)> {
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
    let reply = client.and_then(|client| client.get(url.clone()).send());
    // The URL may hold a secret.
    let reply = reply
        .map_err(|why| io::Error::other(crate::support::http::root_cause(&why.without_url())))?;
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

#[cfg(not(feature = "remote"))]
pub(super) fn open(_: &Url) -> io::Result<(Box<dyn Read>, u64)> {
    Err(io::Error::other("reading a URL needs mcpgen's `remote` feature"))
}
