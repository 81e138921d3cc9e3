//! Reads the document in which a server names its endpoints (RFC 8414, OpenID Connect Discovery).

use reqwest::Method;
use reqwest::header::LOCATION;
use serde_json::Value;
use url::Url;

use super::{Answer, Transport, request_for_json, web_url};
use crate::runtime::CallError;

const MAX_REDIRECTS: usize = 3;

/// A discovery document.
#[derive(Clone)]
pub(crate) struct Metadata {
    /// Where it was read.
    url: Url,
    document: Value,
}

impl Metadata {
    /// The document at this very URL.
    pub(crate) async fn at(transport: &dyn Transport, url: &Url) -> Result<Self, CallError> {
        let (purpose, mut place) = (format!("read {url}"), url.clone());
        for _ in 0..=MAX_REDIRECTS {
            let sending = transport.send(request_for_json(Method::GET, &place))?;
            let Answer { status, headers, body } = Answer::read(sending, &purpose).await?;
            let next = headers.get(LOCATION).and_then(|to| place.join(to.to_str().ok()?).ok());
            match next.filter(|next| status.is_redirection() && is_as_secure(next, url)) {
                Some(next) => place = next,
                None if status.is_success() && body.is_object() => {
                    return Ok(Self { url: place, document: body });
                }
                None => {
                    let error = format!("{url} gave no discovery document: {status}");
                    return Err(CallError {
                        status: Some(status.as_u16()),
                        ..CallError::auth(error)
                    });
                }
            }
        }
        Err(CallError::system(format!("{url} redirected more than {MAX_REDIRECTS} times")))
    }

    /// The document of an issuer, from the first of the well-known places that has one.
    pub(crate) async fn of_issuer(
        transport: &dyn Transport,
        issuer: &Url,
    ) -> Result<Self, CallError> {
        let path = issuer.path().trim_end_matches('/');
        let mut places = vec![
            format!("/.well-known/oauth-authorization-server{path}"),
            format!("/.well-known/openid-configuration{path}"),
            format!("{path}/.well-known/openid-configuration"),
        ];
        places.dedup();
        let metadata = Self::first(transport, issuer, &places).await?;
        let named = metadata.text("issuer").unwrap_or_default();
        let trimmed = |url: &Url| url.as_str().trim_end_matches('/').to_owned();
        if web_url(named).is_none_or(|named| trimmed(&named) != trimmed(issuer)) {
            let url = &metadata.url;
            return Err(CallError::auth(format!(
                "{url} is about the issuer {named:?}, not {issuer}"
            )));
        }
        Ok(metadata)
    }

    /// The document at the first of these paths of a server that has one.
    pub(crate) async fn first(
        transport: &dyn Transport,
        server: &Url,
        paths: &[String],
    ) -> Result<Self, CallError> {
        let mut url = server.clone();
        url.set_query(None);
        for path in paths {
            url.set_path(path);
            match Self::at(transport, &url).await {
                Err(error) if error.status.is_some() => {}
                outcome => return outcome,
            }
        }
        let error = format!("{server} has no discovery document at {}", paths.join(" or "));
        Err(CallError { status: Some(404), ..CallError::auth(error) })
    }

    /// An endpoint, such as `token_endpoint`. A document from HTTPS cannot lead to plain HTTP.
    pub(crate) fn url(&self, key: &str) -> Option<Url> {
        self.url.join(self.text(key)?).ok().filter(|url| is_as_secure(url, &self.url))
    }

    pub(crate) fn get(&self, key: &str) -> &Value {
        &self.document[key]
    }

    pub(crate) fn text(&self, key: &str) -> Option<&str> {
        self.document[key].as_str()
    }

    pub(crate) fn list(&self, key: &str) -> Vec<&str> {
        self.document[key].as_array().into_iter().flatten().filter_map(Value::as_str).collect()
    }

    pub(crate) fn is_true(&self, key: &str) -> bool {
        self.document[key] == true
    }

    /// Whether the server takes a client's secret in the form alone.
    pub(crate) fn wants_secret_in_form(&self) -> bool {
        let methods = self.list("token_endpoint_auth_methods_supported");
        methods.contains(&"client_secret_post") && !methods.contains(&"client_secret_basic")
    }
}

fn is_as_secure(url: &Url, source: &Url) -> bool {
    url.scheme() == "https" || url.scheme() == source.scheme()
}
