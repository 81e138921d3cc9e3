//! Opens a spec that is on the web.

use std::io::{self, Read};

use url::Url;

use super::Access;

/// The body of a URL and its declared size. A redirect is followed only within the origin.
#[cfg(feature = "remote")]
pub(super) fn open(url: &Url, access: &Access) -> io::Result<(Box<dyn Read>, u64)> {
    let reply = send(url, access, None)?;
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
        (status, None) if matches!(status.as_u16(), 401 | 403) => Err(io::Error::new(
            io::ErrorKind::PermissionDenied,
            format!("the server answered {status}"),
        )),
        (status, None) => Err(io::Error::other(format!("the server answered {status}"))),
    }
}

#[cfg(feature = "remote")]
fn with_access(
    mut client: reqwest::blocking::ClientBuilder,
    access: &Access,
) -> Result<reqwest::blocking::ClientBuilder, String> {
    use reqwest::header::{HeaderMap, HeaderName, HeaderValue};

    let mut headers = HeaderMap::new();
    for (name, value) in access.headers()? {
        let header = HeaderName::try_from(name).ok().zip(HeaderValue::try_from(value).ok());
        let (name, value) =
            header.ok_or_else(|| format!("`{name}` or its value is not fit for a header"))?;
        headers.insert(name, value);
    }
    let pem = |prefix: &Option<String>, name: &str| {
        prefix.as_ref().map_or(Ok(None), |prefix| super::access::file(&format!("{prefix}_{name}")))
    };
    let unfit = |why: reqwest::Error| {
        format!("cannot set up TLS: {}", crate::support::http::root_cause(&why))
    };
    if let Some(authority) = pem(&access.trusts, "CA_FILE")? {
        client = client.tls_certs_merge(
            reqwest::Certificate::from_pem_bundle(authority.as_bytes()).map_err(unfit)?,
        );
    }
    if let Some(certificate) = pem(&access.shows, "CLIENT_CERT_FILE")? {
        let both = format!(
            "{certificate}\n{}",
            pem(&access.shows, "CLIENT_KEY_FILE")?.unwrap_or_default()
        );
        client = client.identity(reqwest::Identity::from_pem(both.as_bytes()).map_err(unfit)?);
    }
    Ok(client.default_headers(headers))
}

/// The status and the body of the answer to some JSON, whatever that status is.
#[cfg(feature = "remote")]
pub(super) fn post(url: &Url, access: &Access, json: String) -> io::Result<(u16, Box<dyn Read>)> {
    send(url, access, Some(json)).map(|reply| (reply.status().as_u16(), Box::new(reply) as _))
}

#[cfg(feature = "remote")]
fn send(
    url: &Url,
    access: &Access,
    json: Option<String>,
) -> io::Result<reqwest::blocking::Response> {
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
    let client = with_access(client, access).map_err(io::Error::other)?;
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
pub(super) fn post(url: &Url, access: &Access, _: String) -> io::Result<(u16, Box<dyn Read>)> {
    open(url, access).map(|(body, _)| (0, body))
}

#[cfg(not(feature = "remote"))]
pub(super) fn open(_: &Url, _: &Access) -> io::Result<(Box<dyn Read>, u64)> {
    Err(io::Error::other("reading a URL needs mcpgen's `remote` feature"))
}
