//! The variables in the settings of an MCP server.

use crate::model::ir::{Map, Upstream};
use crate::support::secrets::{Secrets, names_a_secret};
use crate::support::variables::expand;

/// Fills in variables, and remembers those that are secrets.
pub(crate) struct Values<'a> {
    withheld: &'a Map<String>,
    pub(super) secrets: Secrets,
}

impl<'a> Values<'a> {
    pub(crate) fn new(upstream: &'a Upstream) -> Self {
        Self { withheld: &upstream.withheld, secrets: Secrets::default() }
    }

    /// The error names a variable that is not set.
    pub(crate) fn fill(&mut self, text: &str) -> Result<String, String> {
        expand(text, |name, default| {
            let value = match self.withheld.get(name) {
                Some(written) => expand(written, from_environment)?,
                None => from_environment(name, default)?,
            };
            // Masking a value such as a path would spoil what the server says.
            if names_a_secret(name) || name.contains("HEADER") {
                // A word such as `Bearer` is no part of the secret.
                self.secrets.extend(value.rsplit(' ').next());
            }
            Ok(value)
        })
    }
}

fn from_environment(name: &str, default: Option<&str>) -> Result<String, String> {
    let set = std::env::var(name).ok().filter(|value| !value.is_empty());
    set.or(default.map(String::from)).ok_or_else(|| format!("{name} is not set"))
}
