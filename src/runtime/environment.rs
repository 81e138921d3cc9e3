//! Reads settings and secrets from environment variables, and from the files that they name.

use reqwest::header::HeaderName;

use super::CallError;
use crate::model::ir::{AwsScope, CLAIM_PREFIX, Map, other_spelling};

/// The process's variables, under those that were given in code.
#[derive(Default)]
pub(crate) struct Environment(Map<String>);

impl Environment {
    pub(crate) fn set(&mut self, name: String, value: String) {
        self.0.insert(name, value);
    }

    /// A variable's value, if it is set.
    pub(super) fn get(&self, name: &str) -> Option<String> {
        self.get_as_spelt(name).or_else(|| self.get_as_spelt(&other_spelling(name)?))
    }

    fn get_as_spelt(&self, name: &str) -> Option<String> {
        let value = self.0.get(name).cloned().or_else(|| std::env::var(name).ok())?;
        crate::support::variables::set_value(&value)
    }

    /// The region that the user has chosen, in the config or as for AWS's own programs.
    pub(super) fn aws_region(&self, scope: &AwsScope) -> Option<String> {
        scope.region.clone().or(self.get("AWS_REGION")).or(self.get("AWS_DEFAULT_REGION"))
    }

    /// Whether `NAME` or `NAME_FILE` is set.
    pub(crate) fn has_secret(&self, name: &str) -> bool {
        self.get(name).or_else(|| self.get(&format!("{name}_FILE"))).is_some()
    }

    /// `NAME`, or else what is in the file `NAME_FILE` now, since it may have been rotated.
    pub(crate) fn secret(&self, name: &str) -> Result<Option<String>, CallError> {
        if let Some(value) = self.get(name) {
            return Ok(Some(value));
        }
        let content = self.file(&format!("{name}_FILE"))?.unwrap_or_default();
        Ok(Some(content.trim().to_owned()).filter(|secret| !secret.is_empty()))
    }

    /// The value of a fixed header. `claim` gives that of a caller's claim, by its name and default.
    pub(super) fn header(
        &self,
        name: &HeaderName,
        template: &str,
        claim: impl Fn(&str, Option<&str>) -> Result<String, CallError>,
    ) -> Result<String, CallError> {
        crate::support::variables::expand(template, |variable, default| {
            if let Some(name) = variable.strip_prefix(CLAIM_PREFIX) {
                return claim(name, default);
            }
            (self.secret(variable)?.or(default.map(str::to_owned)))
                .ok_or_else(|| CallError::auth(format!("set {variable}, for the header `{name}`")))
        })
    }

    /// The text of a setting with its variables filled in. `setting` names it in the error.
    pub(super) fn fill(&self, text: &str, setting: &str) -> Result<String, CallError> {
        crate::support::variables::expand(text, |name, default| {
            (self.secret(name)?.or(default.map(str::to_owned)))
                .ok_or_else(|| CallError::auth(format!("set {name}, for the config's `{setting}`")))
        })
    }

    /// What is in the file that a variable names.
    pub(super) fn file(&self, variable: &str) -> Result<Option<String>, CallError> {
        // The path stays out of the message: a secret is easily put there by mistake.
        let unreadable =
            |error| CallError::auth(format!("cannot read the file that {variable} names: {error}"));
        let read = |path| std::fs::File::open(path).and_then(crate::support::files::read_text);
        self.get(variable).map(read).transpose().map_err(unreadable)
    }
}
