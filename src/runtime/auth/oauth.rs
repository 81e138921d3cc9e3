//! Fetches OAuth access tokens (RFC 6749) and renews them, once for all the calls that wait.

use std::sync::Arc;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use reqwest::Method;
use reqwest::header::{ACCEPT, AUTHORIZATION, CONTENT_TYPE};
use serde_json::Value;
use tokio::sync::Mutex;
use tokio::time::Instant;
use url::Url;

use crate::model::ir::{Map, SecurityScheme};
use crate::runtime::outbound::{self, Destination};
use crate::runtime::{CallError, Category, Request, Target};
use crate::support::json;
use crate::support::secrets::Secrets;
use crate::support::text::percent_encode;

/// A token is renewed this long before it expires, or halfway if it lives a short time.
const MARGIN: Duration = Duration::from_secs(60);
const MAX_REPLY_BYTES: usize = 1 << 20;

/// How to get a token, as the environment says now.
#[derive(Clone, PartialEq)]
pub(super) struct Grant {
    variable: String,
    url: Url,
    client_id: Option<String>,
    client_secret: Option<String>,
    /// Whether the client's id and secret go in the form, and not in a Basic header.
    in_form: bool,
    refresh_token: Option<String>,
    /// A token to use until the API refuses it.
    access_token: Option<String>,
    scopes: String,
}

/// The tokens in use, one for each scheme and set of scopes.
#[derive(Default)]
pub(in crate::runtime) struct Tokens(Mutex<Map<Arc<Mutex<Slot>>>>);

struct Slot {
    grant: Grant,
    token: Option<String>,
    renew_at: Option<Instant>,
    /// The one to use next: a server may replace it with each renewal.
    refresh_token: Option<String>,
    last_failure: Option<(Instant, CallError)>,
}

impl Grant {
    /// The grant of an OAuth scheme that has a client secret or a refresh token.
    pub(super) fn of(
        target: Target<'_>,
        variable: &str,
        scheme: &SecurityScheme,
        scopes: &[String],
    ) -> Result<Option<Self>, CallError> {
        let SecurityScheme::OAuth { token_url, refresh_url } = scheme else { return Ok(None) };
        let read =
            |suffix: &str| target.settings.environment.secret(&format!("{variable}{suffix}"));
        let (client_secret, refresh_token) = (read("_CLIENT_SECRET")?, read("_REFRESH_TOKEN")?);
        if client_secret.is_none() && refresh_token.is_none() {
            return Ok(None);
        }
        let declared = refresh_token.as_ref().and(refresh_url.as_ref()).or(token_url.as_ref());
        let url = (read("_TOKEN_URL")?.as_ref().or(declared))
            .and_then(|url| Url::parse(url).ok().or_else(|| target.base_url().ok()?.join(url).ok()))
            .ok_or_else(|| {
                CallError::auth(format!("the token URL is unknown: set {variable}_TOKEN_URL"))
            })?;
        // A refresh token has its scopes already.
        let needed = if refresh_token.is_some() { String::new() } else { scopes.join(" ") };
        Ok(Some(Self {
            variable: variable.to_owned(),
            url,
            client_id: read("_CLIENT_ID")?,
            client_secret,
            in_form: read("_CLIENT_AUTH")?.is_some_and(|how| how == "form"),
            refresh_token,
            access_token: read("")?.map(|token| super::without("Bearer ", &token).to_owned()),
            scopes: read("_SCOPES")?.unwrap_or(needed),
        }))
    }

    pub(super) fn secrets(&self) -> impl Iterator<Item = &str> {
        [&self.client_secret, &self.refresh_token].into_iter().filter_map(Option::as_deref)
    }
}

impl Tokens {
    /// A token that is still good, and is not the one that the API has just `refused`.
    pub(super) async fn get(
        &self,
        target: Target<'_>,
        grant: &Grant,
        refused: Option<&str>,
    ) -> Result<String, CallError> {
        let (asked_at, fresh) = (Instant::now(), || Slot::new(grant));
        let key = format!("{} {} {}", grant.variable, grant.url, grant.scopes);
        let slot =
            Arc::clone(self.0.lock().await.entry(key).or_insert_with(|| Arc::new(fresh().into())));
        let mut slot = slot.lock_owned().await;
        if slot.grant != *grant {
            // The server may have revoked the given refresh token when it replaced it.
            let is_same_chain = slot.grant.refresh_token == grant.refresh_token;
            let latest = slot.refresh_token.take().filter(|_| is_same_chain);
            *slot = Slot { refresh_token: latest.or(grant.refresh_token.clone()), ..fresh() };
        }
        let is_due = slot.renew_at.is_some_and(|due| due <= asked_at);
        match (&slot.token, &slot.last_failure) {
            (Some(token), _) if !is_due && refused != Some(token) => return Ok(token.clone()),
            (_, Some((failed_at, error))) if *failed_at > asked_at => return Err(error.clone()),
            _ => {}
        }
        let request = slot.request(&target.operation.name)?;
        let sending = outbound::send(target, request, Destination::TokenEndpoint)?;
        // A task of its own, since a call that is cancelled must not lose a rotated refresh token.
        let renewal = tokio::spawn(async move {
            let outcome = slot.renew(sending.await).await;
            slot.last_failure = outcome.clone().err().map(|error| (Instant::now(), error));
            outcome
        });
        renewal.await.map_err(|_| CallError::system("the renewal of the token was cut short"))?
    }
}

impl Slot {
    fn new(grant: &Grant) -> Self {
        let (token, refresh_token) = (grant.access_token.clone(), grant.refresh_token.clone());
        Self { grant: grant.clone(), token, renew_at: None, refresh_token, last_failure: None }
    }

    fn request(&self, tool: &str) -> Result<Request, CallError> {
        let Grant { url, client_id, client_secret, in_form, scopes, .. } = &self.grant;
        let mut request = Request::new(tool, Method::POST, url.clone());
        request.set_header(ACCEPT, "application/json")?;
        request.set_header(CONTENT_TYPE, "application/x-www-form-urlencoded")?;
        let mut form = match &self.refresh_token {
            Some(token) => vec![("grant_type", "refresh_token"), ("refresh_token", token)],
            None => vec![("grant_type", "client_credentials")],
        };
        form.extend((!scopes.is_empty()).then_some(("scope", scopes.as_str())));
        match (client_id, client_secret) {
            (Some(id), Some(secret)) if !in_form => {
                let pair = [id, secret].map(|part| percent_encode(part)).join(":");
                let basic = format!("Basic {}", BASE64_STANDARD.encode(pair));
                request.set_header(AUTHORIZATION, &basic)?;
            }
            (id, secret) => {
                form.extend(id.as_deref().map(|id| ("client_id", id)));
                form.extend(secret.as_deref().map(|secret| ("client_secret", secret)));
            }
        }
        let form = url::form_urlencoded::Serializer::new(String::new()).extend_pairs(form).finish();
        Ok(Request { body: Some(form.into()), ..request })
    }

    async fn renew(
        &mut self,
        response: reqwest::Result<reqwest::Response>,
    ) -> Result<String, CallError> {
        let unreachable =
            |why: String| CallError::system(format!("cannot fetch an OAuth token: {why}"));
        let mut response = response.map_err(|error| unreachable(outbound::explain(error)))?;
        let body = outbound::read(&mut response, MAX_REPLY_BYTES).await;
        let body = body.map_err(|error| unreachable(outbound::explain(error)))?.unwrap_or_default();
        let answer: Value = serde_json::from_slice(&body).unwrap_or_default();
        let given = |key: &str| answer[key].as_str().filter(|token| !token.is_empty());
        let Some(token) = given("access_token").filter(|_| response.status().is_success()) else {
            return Err(self.refusal(response.status(), &answer));
        };
        let lifetime = json::count(&answer["expires_in"]).map(Duration::from_secs);
        self.renew_at =
            lifetime.and_then(|life| Instant::now().checked_add(life - MARGIN.min(life / 2)));
        if let (Some(ours), Some(next)) = (&mut self.refresh_token, given("refresh_token")) {
            next.clone_into(ours);
        }
        self.token = Some(token.to_owned());
        tracing::debug!(scheme = self.grant.variable, "fetched a token");
        Ok(token.to_owned())
    }

    fn refusal(&self, status: reqwest::StatusCode, answer: &Value) -> CallError {
        let said = ["error", "error_description"].iter().filter_map(|key| answer[key].as_str());
        let message = said
            .fold(format!("the token endpoint gave no token: {status}"), |all, more| {
                all + ": " + more
            });
        let mut secrets = Secrets::default();
        secrets.extend(self.grant.secrets().chain(self.refresh_token.as_deref()));
        let category = match Category::of_status(status.as_u16()) {
            Category::User => Category::Auth,
            other => other,
        };
        let error =
            CallError::new(category, crate::support::text::shorten(&secrets.mask(message), 1000));
        let help = format!("Check the server's {}_* variables.", self.grant.variable);
        CallError { status: Some(status.as_u16()), ..error.with_help(help) }
    }
}
