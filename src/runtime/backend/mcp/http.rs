//! Reaches an MCP server over Streamable HTTP, and reads what went wrong there.

use reqwest::header::{HeaderName, HeaderValue};
use reqwest::redirect::{Attempt, Policy};
use rmcp::transport::streamable_http_client::{
    StreamableHttpClientTransportConfig, StreamableHttpError,
};
use rmcp::transport::{DynamicTransportError, StreamableHttpClientTransport};
use url::Url;

use super::Values;
use super::signed_in::{self, SignedIn};
use crate::model::ir::Upstream;
use crate::runtime::CallError;
use crate::runtime::auth::login::{Account, Login, LoginFile};
use crate::support::http::root_cause;
use crate::support::secrets;

const MAX_REDIRECTS: usize = 10;

pub(super) fn transport(
    url: &str,
    upstream: &Upstream,
    values: &mut Values,
) -> Result<StreamableHttpClientTransport<SignedIn>, String> {
    let url = endpoint(url, values)?;
    upstream.only_origins.admit(&url)?;
    // Not rmcp's own client, which panics on a system that has no certificates. Like that, it
    // keeps no connection: one whose stream was not read to its end would stall the next request.
    let client = crate::support::http::client(&url).pool_max_idle_per_host(0);
    let client = client.redirect(Policy::custom(within_the_origin)).build();
    let client = client.map_err(|why| format!("cannot set up TLS: {}", root_cause(&why)))?;
    let mut config = StreamableHttpClientTransportConfig::with_uri(url.as_str());
    for (name, value) in &upstream.headers {
        let header = HeaderName::try_from(name)
            .ok()
            .zip(HeaderValue::try_from(values.fill_named(name, value)?).ok());
        config
            .custom_headers
            .extend([header.ok_or_else(|| format!("the header `{name}` is not valid"))?]);
    }
    let client = SignedIn {
        client,
        account: account(upstream, &url),
        command: login_command(upstream, &url),
    };
    Ok(StreamableHttpClientTransport::with_client(client, config))
}

/// The endpoint, with its variables filled in.
pub(crate) fn url_of(upstream: &Upstream) -> Result<Url, CallError> {
    let no_url = || {
        CallError::user(format!(
            "`{}` is a program, which takes its credentials from `env`",
            upstream.name
        ))
    };
    endpoint(upstream.url.as_ref().ok_or_else(no_url)?, &mut Values::new(upstream))
        .map_err(CallError::user)
}

/// The login that goes to a server, as it is stored now.
pub(super) fn login(upstream: &Upstream) -> Option<Login> {
    upstream.url.as_ref().filter(|_| !upstream.has_authorization())?;
    LoginFile::of_server(upstream, &url_of(upstream).ok()?)?.read()
}

fn account(upstream: &Upstream, url: &Url) -> Option<Account> {
    (!upstream.has_authorization()).then(|| Account::of_server(upstream, url).ok())?
}

/// Only the servers of a config have a folder. Any other must be given again.
fn login_command(upstream: &Upstream, url: &Url) -> String {
    let place = format!("={}{}", url.origin().ascii_serialization(), url.path());
    let server = upstream.name.clone() + if upstream.folder.is_some() { "" } else { &place };
    format!("mcpgen login {}", shlex::try_quote(&server).unwrap_or_default())
}

/// Why a request went without a login, or with one that was refused.
pub(super) fn login_failure(error: &DynamicTransportError) -> Option<CallError> {
    signed_in::failure_in(of_http(error)?)
}

/// The endpoint, if a secret goes there.
pub(in crate::runtime) fn url_of_secrets(upstream: &Upstream) -> Option<Url> {
    let mut values = Values::new(upstream);
    let url = endpoint(upstream.url.as_ref()?, &mut values).ok()?;
    for (name, value) in &upstream.headers {
        values.fill_named(name, value).ok()?;
    }
    (!values.secrets.is_empty() || login(upstream).is_some()).then_some(url)
}

fn endpoint(template: &str, values: &mut Values) -> Result<Url, String> {
    let url =
        Url::parse(&values.fill(template)?).map_err(|why| format!("its URL is wrong: {why}"))?;
    values.secrets.extend(url.password());
    secrets::in_query(&url).for_each(|secret| values.secrets.add(&secret));
    Ok(url)
}

/// Any other redirect would lose the message, or take the headers to another host.
fn within_the_origin(hop: Attempt<'_>) -> reqwest::redirect::Action {
    let is_followed = matches!(hop.status().as_u16(), 307 | 308)
        && hop.previous().len() <= MAX_REDIRECTS
        && hop.previous().iter().all(|url| url.origin() == hop.url().origin());
    if is_followed { hop.follow() } else { hop.stop() }
}

/// A 429 or a 5xx, which says nothing against the session.
pub(super) fn transient_status(error: &DynamicTransportError) -> Option<u16> {
    match of_http(error)? {
        StreamableHttpError::HttpStatus(failure) => Some(failure.status),
        _ => None,
    }
}

/// The root cause. rmcp hides that of the client, whose own message has only the URL.
pub(super) fn cause(error: &DynamicTransportError) -> String {
    match of_http(error) {
        Some(StreamableHttpError::Client(error)) => root_cause(error),
        _ => root_cause(&*error.error),
    }
}

fn of_http(error: &DynamicTransportError) -> Option<&StreamableHttpError<reqwest::Error>> {
    error.error.downcast_ref()
}
