//! Where an OAuth server is, as a spec says and as the config says.

use serde::{Deserialize, Serialize};

use super::{Map, is_default};

/// The URLs that a spec gives for an OAuth scheme. Any of them may be relative.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct OAuthUrls {
    /// The token URL for a grant that has no flow of its own.
    pub(crate) token_url: Option<String>,
    /// Where such tokens are refreshed, if that is another URL.
    pub(crate) refresh_url: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) flows: Vec<Flow>,
    /// The document in which the server names its endpoints.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) discovery_url: Option<String>,
    /// The spec's servers that share a host with one of these URLs.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) servers: Vec<String>,
}

/// One way to get a token, and its URLs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Flow {
    pub(crate) kind: FlowKind,
    /// Where a user's consent is asked for.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) authorization_url: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) token_url: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) refresh_url: Option<String>,
}

/// The flows, with those first that are most likely to have issued a refresh token.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum FlowKind {
    AuthorizationCode,
    Device,
    Password,
    ClientCredentials,
}

impl OAuthUrls {
    pub(crate) fn flow(&self, kind: FlowKind) -> Option<&Flow> {
        self.flows.iter().find(|flow| flow.kind == kind)
    }

    /// Whether the password grant is declared, or may be among those that are discovered.
    pub(crate) fn takes_a_password(&self) -> bool {
        self.flows.is_empty() || self.flow(FlowKind::Password).is_some()
    }
}

/// The OAuth client, and what the spec does not say about its server.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub(crate) struct OAuthSettings {
    /// The client's id. Its secret, if it has one, comes from a variable.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) client_id: Option<String>,
    /// The server whose endpoints are discovered, or the URL of its discovery document.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) issuer: Option<String>,
    /// The page where a user signs in.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) authorization_url: Option<String>,
    /// Where a device asks for a code.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) device_url: Option<String>,
    /// Where tokens are fetched and refreshed.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) token_url: Option<String>,
    /// The loopback URL that the client is registered with. By default it has any free port.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) redirect_uri: Option<String>,
    /// Replaces the scopes that the tools need.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) scopes: Option<Vec<String>>,
    /// Sent with each request for consent or for a token, such as `audience` or `resource`.
    #[serde(skip_serializing_if = "Map::is_empty")]
    #[cfg_attr(test, schemars(with = "std::collections::BTreeMap<String, String>"))]
    pub(crate) parameters: Map<String>,
}

impl OAuthSettings {
    /// The settings that are URLs of the server, by their keys.
    pub(crate) fn urls(&self) -> impl Iterator<Item = (&'static str, &String)> {
        let all = [
            ("issuer", &self.issuer),
            ("authorization_url", &self.authorization_url),
            ("device_url", &self.device_url),
            ("token_url", &self.token_url),
        ];
        all.into_iter().filter_map(|(key, url)| Some((key, url.as_ref()?)))
    }

    /// The variables that it names.
    pub(crate) fn variables(&self) -> impl Iterator<Item = &str> {
        let texts = self.urls().map(|(_, url)| url).chain(&self.client_id);
        texts
            .chain(self.parameters.values())
            .flat_map(|text| crate::support::variables::names(text))
    }
}
