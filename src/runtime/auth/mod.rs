//! Finds the credentials of a call, puts them on its requests, and keeps them out of its results.

mod challenge;
mod choose;
mod digest;
mod grant;
pub(crate) mod oauth;
pub(super) mod provider;
mod slots;

use base64::prelude::{BASE64_STANDARD, Engine};
use reqwest::header::{self, HeaderMap, HeaderName};
use url::Url;

pub(super) use self::choose::check;
use self::digest::Digest;
use self::grant::{Grant, Granted};
use self::slots::Slots;
use super::{Call, CallError, Request, Target};
use crate::model::ir::{KeyPlace, SecurityScheme};
use crate::support::secrets::{MASK, Secrets};
use crate::support::text::percent_encode;

/// What has been fetched for a runtime's calls. It outlives a reload of the tools.
#[derive(Default)]
pub(super) struct Tokens {
    granted: Slots<Granted>,
    documents: Slots<oauth::Metadata>,
}

/// All that one call sends to prove who it is, with the fixed headers, which often do the same.
#[derive(Default)]
pub(super) struct Credentials {
    /// In order of application, so that a later one replaces an earlier one.
    entries: Vec<Entry>,
    pub(super) secrets: Secrets,
    /// Whether the secrets are masked, for a dry run.
    masked: bool,
    digest: Option<Digest>,
    /// Whether the operation asks for credentials that are not set.
    lacking: bool,
    /// The schemes whose variables were read.
    schemes: Vec<String>,
}

struct Entry {
    place: KeyPlace,
    name: String,
    value: String,
    /// How to get the token, which `value` then is, if it is not simply given.
    grant: Option<Grant>,
}

impl Credentials {
    /// Reads the secrets as they are now, and fetches a token if one is needed.
    pub(super) async fn of(target: Target<'_>, call: &Call) -> Result<Self, CallError> {
        let mut credentials = Self::default().gather(target, call)?;
        credentials.fetch_tokens(target, false).await?;
        Ok(credentials)
    }

    pub(super) fn preview(target: Target<'_>, call: &Call) -> Result<Self, CallError> {
        Self { masked: true, ..Self::default() }.gather(target, call)
    }

    /// After a 401, replaces the tokens that can be replaced, and says whether there were any.
    pub(super) async fn renew(
        &mut self,
        target: Target<'_>,
        headers: &HeaderMap,
    ) -> Result<bool, CallError> {
        self.fetch_tokens(target, true).await?;
        let is_challenged = self.digest.as_mut().is_some_and(|digest| digest.accept(headers));
        Ok(is_challenged || self.entries.iter().any(|entry| entry.grant.is_some()))
    }

    pub(super) fn apply(&self, request: &mut Request) -> Result<(), CallError> {
        for Entry { place, name, value, grant } in &self.entries {
            let unfit =
                || CallError::auth(format!("the credential in `{name}` is not fit for a header"));
            let (name, value) = match place {
                KeyPlace::Query => {
                    // A page link or a redirect may have the key already.
                    remove_pairs(&mut request.url, |key, _| key == name);
                    let value = if self.masked { value.clone() } else { percent_encode(value) };
                    request.add_query(&format!("{}={value}", percent_encode(name)));
                    continue;
                }
                KeyPlace::Cookie => (header::COOKIE, format!("{name}={value}")),
                KeyPlace::Header if grant.is_some() => {
                    (header::AUTHORIZATION, format!("Bearer {value}"))
                }
                KeyPlace::Header => {
                    (HeaderName::try_from(name).map_err(|_| unfit())?, value.clone())
                }
            };
            let describes_the_call = name == header::ACCEPT || name == header::CONTENT_TYPE;
            if !(describes_the_call && request.headers.contains_key(&name)) {
                request.set_header(name, &value).map_err(|_| unfit())?;
            }
        }
        self.digest.iter().try_for_each(|digest| digest.sign(request))
    }

    /// The token URLs that get a secret. The discovery document stands for one that it will name.
    pub(super) fn token_urls(&self, target: Target<'_>) -> Vec<Url> {
        self.entries.iter().filter_map(|entry| entry.grant.as_ref()?.destination(target)).collect()
    }

    /// Whether a preview has masked anything.
    pub(super) fn has_secret(&self) -> bool {
        self.digest.is_some() || self.entries.iter().any(|entry| entry.value.contains(MASK))
    }

    /// Takes a key out of a URL that the API has echoed it into.
    pub(super) fn withhold(&self, url: &mut Url) {
        let keys = || self.entries.iter().filter(|entry| entry.place == KeyPlace::Query);
        remove_pairs(url, |name, value| keys().any(|key| key.name == name && key.value == value));
    }

    /// What to tell a caller whom the API turns away.
    pub(super) fn help(&self, target: Target<'_>) -> Option<String> {
        if self.lacking {
            let variables = choose::variables(target.service, &target.operation.security);
            return Some(format!("No credential was sent. The server needs {variables}."));
        }
        let sent = self.schemes.iter().map(|name| (name.clone(), Vec::new())).collect();
        let variables = || choose::variables(target.service, &[sent]);
        (!self.schemes.is_empty()).then(|| format!("Check the server's {}.", variables()))
    }

    fn gather(mut self, target: Target<'_>, call: &Call) -> Result<Self, CallError> {
        let choice = choose::for_call(target, call)?;
        self.lacking = choice.lacking;
        for (name, scheme, scopes) in choice.from_environment {
            self.add_scheme(target, name, scheme, scopes)?;
            self.schemes.push(name.to_owned());
        }
        for (name, template) in &target.state.headers {
            self.add_header(target, name, template)?;
        }
        match (&call.context.credential, choice.from_caller) {
            (Some(secret), Some(scheme)) => self.add_secret(scheme, secret),
            (Some(secret), None) if target.service.security_schemes.is_empty() => {
                let prefix = if secret.contains(' ') { "" } else { "Bearer " };
                self.add(KeyPlace::Header, "authorization", prefix, secret);
            }
            _ => {}
        }
        for (place, name, secret) in call.step.iter().flat_map(|step| &step.keys) {
            self.entries.retain(|it| it.place != *place || !it.name.eq_ignore_ascii_case(name));
            let scheme = secret.split_inclusive(' ').next().filter(|word| word != secret);
            let scheme = scheme.unwrap_or_default();
            self.add(*place, name, scheme, &secret[scheme.len()..]);
            self.lacking = false;
        }
        Ok(self)
    }

    fn add_scheme(
        &mut self,
        target: Target<'_>,
        name: &str,
        scheme: &SecurityScheme,
        scopes: &[String],
    ) -> Result<(), CallError> {
        let environment = &target.settings.environment;
        let variable = target.service.variable_name(name);
        if let SecurityScheme::OAuth(urls) = scheme
            && let Some(grant) = Grant::of(target, name, urls, scopes)?
        {
            let (place, name) = (KeyPlace::Header, "authorization".into());
            self.entries.push(Entry { place, name, value: MASK.into(), grant: Some(grant) });
        } else if *scheme == SecurityScheme::Basic
            || *scheme == SecurityScheme::Digest && !environment.has_secret(&variable)
        {
            let part = |suffix: &str| environment.secret(&format!("{variable}{suffix}"));
            let (user, password) = (part("_USERNAME")?, part("_PASSWORD")?);
            let pair = format!("{}:{}", user.unwrap_or_default(), password.unwrap_or_default());
            self.add_secret(scheme, &pair);
        } else if let Some(secret) = environment.secret(&variable)? {
            self.add_secret(scheme, &secret);
        }
        Ok(())
    }

    fn add_secret(&mut self, scheme: &SecurityScheme, secret: &str) {
        let (prefix, secret) = match scheme {
            SecurityScheme::ApiKey { place, name } => return self.add(*place, name, "", secret),
            SecurityScheme::MutualTls => return,
            SecurityScheme::Digest => {
                let (user, password) = secret.split_once(':').unwrap_or(("", secret));
                self.secrets.add(password);
                self.digest = Some(Digest::new(user, password));
                return;
            }
            SecurityScheme::Basic => {
                // With no password, the user name is the key.
                self.secrets.add(secret.split_once(':').map_or(secret, |pair| match pair {
                    (key, "") | (_, key) => key,
                }));
                ("Basic ".to_owned(), &*BASE64_STANDARD.encode(secret))
            }
            SecurityScheme::Token { prefix } => (format!("{prefix} "), secret),
            SecurityScheme::OAuth(_) => ("Bearer ".to_owned(), secret),
        };
        self.add(KeyPlace::Header, "authorization", prefix.trim_start(), without(&prefix, secret));
    }

    fn add_header(
        &mut self,
        target: Target<'_>,
        name: &HeaderName,
        template: &str,
    ) -> Result<(), CallError> {
        let mut value = target.settings.environment.header(name, template)?;
        for secret in target.secrets_in_header(name, template) {
            value = value.replace(&secret, &self.show(&secret));
        }
        self.entries.push(Entry {
            place: KeyPlace::Header,
            name: name.to_string(),
            value,
            grant: None,
        });
        Ok(())
    }

    fn add(&mut self, place: KeyPlace, name: &str, prefix: &str, secret: &str) {
        let value = format!("{prefix}{}", self.show(secret));
        self.entries.push(Entry { place, name: name.to_owned(), value, grant: None });
    }

    /// Notes a secret, and gives what stands for it in the request.
    fn show(&mut self, secret: &str) -> String {
        self.secrets.add(secret);
        if self.masked { MASK } else { secret }.to_owned()
    }

    async fn fetch_tokens(
        &mut self,
        target: Target<'_>,
        were_refused: bool,
    ) -> Result<(), CallError> {
        for entry in &mut self.entries {
            let Some(grant) = &entry.grant else { continue };
            let refused = were_refused.then_some(entry.value.as_str());
            // Boxed, so that the future of every other call stays small.
            entry.value = Box::pin(grant.token(target, refused)).await?;
            self.secrets.add(&entry.value);
            self.secrets.extend(grant.secrets());
        }
        Ok(())
    }
}

/// People paste a token with the name of its scheme, whose case is free, as often as without.
fn without<'a>(prefix: &str, token: &'a str) -> &'a str {
    match token.split_at_checked(prefix.len()) {
        Some((start, rest)) if start.eq_ignore_ascii_case(prefix) => rest,
        _ => token,
    }
}

/// Removes pairs from a query, and leaves the others byte for byte.
fn remove_pairs(url: &mut Url, is_unwanted: impl Fn(&str, &str) -> bool) {
    let Some(query) = url.query() else { return };
    let is_kept = |pair: &&str| {
        !url::form_urlencoded::parse(pair.as_bytes())
            .any(|(name, value)| is_unwanted(&name, &value))
    };
    let kept = query.split('&').filter(is_kept).collect::<Vec<_>>().join("&");
    url.set_query(Some(kept.as_str()).filter(|kept| !kept.is_empty()));
}
