//! What a team's config says of one tool's calls.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use wildmatch::WildMatch;

use super::{Map, is_default};

/// The rules that the runtime applies to each call of a tool.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Curation {
    /// What is sent unless it is given: by the key of an argument, or of a field of `body`.
    #[serde(skip_serializing_if = "Map::is_empty")]
    pub(crate) defaults: Map<Value>,
    /// The names that no call may set.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) hide: Vec<String>,
    /// Whether one of those is a field of the body, which then has to be an object.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) hides_field: bool,
    /// The `_select` of a model that gives none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) select: Option<String>,
    /// Globs of the fields that are taken out of replies.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) redact: Vec<String>,
    /// Globs of the media types that pass, though no field can be taken out of them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) unredacted: Vec<String>,
    /// Whether the user is asked before each call.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) confirm: bool,
}

/// Globs of names, in which `work_email`, `workEmail` and `Work-Email` are one name.
pub(crate) struct FieldNames(Vec<WildMatch>);

impl FieldNames {
    pub(crate) fn new(globs: &[String]) -> Self {
        Self(globs.iter().map(|glob| WildMatch::new(&plain(glob))).collect())
    }

    /// A name such as `user.email` or `custom:email` also goes by its last part.
    pub(crate) fn has(&self, name: &str) -> bool {
        let name = plain(name);
        let last = name.trim_end_matches(']').rsplit(['.', ':', '/', '[', '@']).next();
        let spellings = [Some(name.as_str()), last.filter(|last| *last != name)];
        spellings.into_iter().flatten().any(|name| self.0.iter().any(|glob| glob.matches(name)))
    }
}

fn plain(name: &str) -> String {
    name.chars().filter(|c| !matches!(c, '_' | '-' | ' ')).flat_map(char::to_lowercase).collect()
}

impl Curation {
    /// What a caller cannot tell from the arguments, in a sentence or two. It may be empty.
    pub(crate) fn note(&self) -> String {
        let asks = self.confirm.then(|| "The user is asked before each call.".to_owned());
        let leaves_out = || format!("Replies leave out {}.", self.redact.join(", "));
        let redacts = (!self.redact.is_empty()).then(leaves_out);
        asks.into_iter().chain(redacts).collect::<Vec<_>>().join(" ")
    }
}
