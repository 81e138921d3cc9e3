//! Who a service's calls are made as, where that is not the server.

use serde::{Deserialize, Serialize};

use super::Service;
use crate::support::variables;

/// In a header, `${caller.email}` is the claim `email`.
pub(crate) const CLAIM_PREFIX: &str = "caller.";

/// Where a caller's own credential for an API comes from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Identity {
    Token(TokenSource),
    /// This header of the caller's request, in lower case.
    Header(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub(crate) enum TokenSource {
    /// The issuer trades the caller's token for one of the API's.
    Exchange,
    /// Each caller goes once through the API's own consent page.
    Connect,
}

/// The claims that a header's value names.
pub(crate) fn claims_in(template: &str) -> impl Iterator<Item = &str> {
    variables::names(template).filter_map(|name| name.strip_prefix(CLAIM_PREFIX))
}

impl Service {
    pub(crate) fn credential_header(&self) -> Option<&String> {
        match &self.identity {
            Some(Identity::Header(name)) => Some(name),
            _ => None,
        }
    }

    /// Whether only a caller who has signed in can call it.
    pub(crate) fn needs_sign_on(&self) -> bool {
        matches!(self.identity, Some(Identity::Token(_)))
            || self.headers.values().any(|template| claims_in(template).next().is_some())
    }
}
