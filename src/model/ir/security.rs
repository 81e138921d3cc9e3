//! How calls authenticate, and the environment variables that hold the credentials.

use heck::ToShoutySnakeCase;
use serde::{Deserialize, Serialize};

use super::{Map, Service};

/// Schemes that must all be given, each with the scopes that it needs. Empty means anonymous.
pub(crate) type Requirement = Map<Vec<String>>;

/// One way to authenticate.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub(crate) enum SecurityScheme {
    /// A key that is sent as it is.
    ApiKey {
        /// Where the key goes.
        place: KeyPlace,
        /// The header, query parameter or cookie.
        name: String,
    },
    /// A user name and a password.
    Basic,
    /// A token in the `Authorization` header.
    Token {
        /// The word before the token, such as `Bearer`.
        prefix: String,
    },
    /// OAuth 2 or OpenID Connect: a bearer token, given or fetched.
    #[serde(rename = "oauth")]
    OAuth {
        /// Where tokens are fetched, if the spec says.
        token_url: Option<String>,
        /// Where tokens are refreshed, if that is another URL.
        refresh_url: Option<String>,
    },
    /// A client certificate.
    MutualTls,
}

/// Where an API key goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum KeyPlace {
    Header,
    Query,
    Cookie,
}

/// An environment variable that a service reads.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Variable {
    /// Its name.
    pub name: String,
    /// What it holds.
    pub purpose: String,
    /// Whether it is a secret, which `NAME_FILE` may give instead.
    pub secret: bool,
}

impl Service {
    /// The variable for a scheme, a server variable or a setting: `apiKey` gives `SERVICE_API_KEY`.
    pub(crate) fn variable_name(&self, of: &str) -> String {
        let ascii = of.replace(|c: char| !c.is_ascii_alphanumeric(), " ");
        [self.env_prefix.as_str(), &ascii.to_shouty_snake_case()]
            .join("_")
            .trim_matches('_')
            .to_owned()
    }

    /// The environment variables that calls to this service read.
    pub fn variables(&self) -> Vec<Variable> {
        let mut all = Vec::<Variable>::new();
        let mut add = |name: String, purpose: String, secret: bool| {
            if all.iter().all(|known| known.name != name) {
                all.push(Variable { name, purpose, secret });
            }
        };
        if self.is_api() {
            add(self.variable_name("BASE_URL"), "replaces the API's address".into(), false);
        }
        if let Some(upstream) = &self.upstream {
            for name in upstream.variables() {
                add(name.into(), "goes to the MCP server".into(), true);
            }
        }
        for name in self.server.iter().flat_map(|server| server.variables.keys()) {
            add(self.variable_name(name), "a variable of the API's address".into(), false);
        }
        for (name, scheme) in &self.security_schemes {
            for &(suffix, purpose, secret) in scheme.settings() {
                add(self.variable_name(name) + suffix, purpose.into(), secret);
            }
        }
        if self.security_schemes.values().any(|scheme| *scheme == SecurityScheme::MutualTls) {
            add(self.variable_name("CLIENT_CERT_FILE"), "client certificate, as PEM".into(), false);
            add(self.variable_name("CLIENT_KEY_FILE"), "its key, if in another file".into(), false);
        }
        for name in self.headers.values().flat_map(|value| crate::support::variables::names(value))
        {
            add(name.into(), "fills a header of the config".into(), true);
        }
        if self.is_api() {
            add(self.variable_name("CA_FILE"), "further certificates to trust".into(), false);
        }
        all
    }
}

impl SecurityScheme {
    /// The suffix, purpose and secrecy of each variable of the scheme.
    fn settings(&self) -> &'static [(&'static str, &'static str, bool)] {
        match self {
            Self::ApiKey { .. } => &[("", "API key", true)],
            Self::Token { .. } => &[("", "token", true)],
            Self::Basic => &[("_USERNAME", "user name", false), ("_PASSWORD", "password", true)],
            Self::OAuth { .. } => &[
                ("", "OAuth access token", true),
                ("_CLIENT_ID", "OAuth client id, to fetch tokens", false),
                ("_CLIENT_SECRET", "OAuth client secret", true),
                ("_REFRESH_TOKEN", "OAuth refresh token", true),
                ("_TOKEN_URL", "replaces the OAuth token URL", false),
                ("_SCOPES", "replaces the OAuth scopes", false),
                ("_CLIENT_AUTH", "`form` sends the OAuth client in the body", false),
            ],
            Self::MutualTls => &[],
        }
    }
}
