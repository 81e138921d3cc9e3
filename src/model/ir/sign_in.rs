//! The credentials that only the config can ask for: signatures, a command and a session.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Map, Operation, is_default};

/// What AWS Signature Version 4 signs for.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub(crate) struct AwsScope {
    /// The name that the service signs with, such as `s3`. By default the spec or the host says.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) service: Option<String>,
    /// By default the host says, else `AWS_REGION`.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) region: Option<String>,
}

/// A command that prints a key or a token. It cannot be serialized, so no folder can hold one.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(crate) struct CredentialCommand {
    /// The program and its arguments. It is run with no shell, in the config's folder.
    pub(crate) command: String,
    /// The seconds for which its output is used. The default is 300.
    pub(crate) lifetime: Option<u32>,
    /// The header that carries it. By default it fills the spec's security scheme.
    pub(crate) header: Option<String>,
    /// What stands before it, such as `Token`.
    pub(crate) prefix: Option<String>,
    #[serde(skip)]
    pub(crate) folder: PathBuf,
}

/// How to log in with one of the API's own operations.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(crate) struct SessionSettings {
    /// An `operationId`, or a route such as `POST /login`. It is then no tool.
    pub(crate) operation: String,
    /// Its arguments. `${VAR}` in them is read when it is called.
    #[serde(default)]
    #[cfg_attr(test, schemars(with = "std::collections::BTreeMap<String, Value>"))]
    pub(crate) arguments: Map<Value>,
    /// JMESPath to the token in its reply. By default the reply's cookies are kept.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) token: Option<String>,
    /// The header of its reply that has the token, in place of `token`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) token_header: Option<String>,
    /// The header that carries the token. By default it fills the spec's security scheme.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) header: Option<String>,
    /// What stands before the token, such as `Token`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) prefix: Option<String>,
}

/// A session's settings, with the operation that they name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Session {
    pub(crate) settings: SessionSettings,
    pub(crate) operation: Operation,
}

impl SessionSettings {
    pub(crate) fn uses_cookies(&self) -> bool {
        self.token.is_none() && self.token_header.is_none()
    }

    /// Each text among the arguments, at any depth, with the name that it stands under.
    pub(crate) fn texts(&self) -> Vec<(&str, &str)> {
        let mut pending: Vec<(&String, &Value)> = self.arguments.iter().rev().collect();
        let mut texts = Vec::new();
        while let Some((name, value)) = pending.pop() {
            match value {
                Value::String(text) => texts.push((name.as_str(), text.as_str())),
                Value::Array(items) => pending.extend(items.iter().map(|item| (name, item))),
                Value::Object(members) => pending.extend(members),
                _ => {}
            }
        }
        texts
    }

    /// The variables that the arguments name.
    pub(crate) fn variables(&self) -> impl Iterator<Item = &str> {
        self.texts().into_iter().flat_map(|(_, text)| crate::support::variables::names(text))
    }
}
