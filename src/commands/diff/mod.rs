//! What a change of an API does to the agents that use its tools.

mod arguments;
pub(super) mod command;
mod pairs;
mod render;
mod review;
mod schemas;
mod unions;
mod values;

use serde::Serialize;

use self::schemas::Comparison;
use crate::model::Compiled;
use crate::model::ir::{Operation, Service};

/// The changes from one set of tools to another.
#[derive(Debug, Serialize)]
pub(crate) struct Diff {
    /// Whether any change is breaking.
    pub(crate) breaking: bool,
    /// Whether any change is one that a person must see.
    review: bool,
    changes: Vec<Change>,
}

/// One change to one tool.
#[derive(Debug, Serialize)]
struct Change {
    /// The new name, or the old one of a tool that was removed.
    tool: String,
    #[serde(flatten)]
    finding: Finding,
    /// For a renamed tool, the lines of `mcpgen.toml` that keep its old name working.
    #[serde(skip_serializing_if = "Option::is_none")]
    alias: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
struct Finding {
    kind: Kind,
    /// Whether a call that worked may now fail, or a reply lack what it promised.
    breaking: bool,
    /// Whether it changes what an agent may do, or is told, so that a person must see it.
    review: bool,
    message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
enum Kind {
    Removed,
    Renamed,
    Added,
    Loosened,
    Destination,
    Sent,
    Description,
    Deprecated,
    Required,
    Narrowed,
    Widened,
    Reply,
    Behaviour,
}

impl Finding {
    fn breaking(kind: Kind, message: String) -> Self {
        Self { kind, breaking: true, review: false, message }
    }

    fn harmless(kind: Kind, message: String) -> Self {
        Self { kind, breaking: false, review: false, message }
    }

    fn for_review(kind: Kind, message: String) -> Self {
        Self { kind, breaking: false, review: true, message }
    }
}

type Tool<'a> = (&'a Service, &'a Operation);

impl Diff {
    /// The changes to how the tools are called, and to what they give.
    pub(crate) fn between(old: &Compiled, new: &Compiled) -> Self {
        Self::with(old, new, |_, _| Vec::new())
    }

    /// Those, and the changes to what the tools say, send and allow.
    fn for_review(old: &Compiled, new: &Compiled) -> Self {
        Self::with(old, new, review::compare)
    }

    fn with(old: &Compiled, new: &Compiled, more: fn(Tool<'_>, Tool<'_>) -> Vec<Finding>) -> Self {
        let pairs = pairs::of(old, new);
        let mut comparison = Comparison::default();
        let mut changes = Vec::new();
        for (_, gone) in pairs.removed {
            changes.push(Change::new(gone, Finding::breaking(Kind::Removed, label(gone))));
        }
        for (_, added) in pairs.added {
            let finding = Finding::harmless(Kind::Added, label(added));
            changes.push(Change::new(added, Finding { review: !added.hints.read_only, ..finding }));
        }
        for (old, new) in pairs.kept {
            changes.extend(renaming(old.1, new));
            let mut findings = behaviour(old.1, new.1);
            findings.extend(arguments::compare(old, new, &mut comparison));
            findings.extend(comparison.replies(old, new));
            findings.extend(more(old, new));
            changes.extend(findings.into_iter().map(|finding| Change::new(new.1, finding)));
        }
        for (old, new) in pairs::behind_workflows(old, new) {
            changes.extend(more(old, new).into_iter().map(|finding| Change::new(new.1, finding)));
        }
        changes.sort_by(|a, b| a.order().cmp(&b.order()));
        changes.dedup_by(|a, b| a.order() == b.order());
        let breaking = changes.iter().any(|change| change.finding.breaking);
        Self { breaking, review: changes.iter().any(|change| change.finding.review), changes }
    }
}

impl Change {
    fn new(tool: &Operation, finding: Finding) -> Self {
        Self { tool: tool.name.clone(), finding, alias: None }
    }

    fn order(&self) -> (bool, bool, Kind, &str, &str) {
        let Finding { kind, breaking, review, message } = &self.finding;
        (!breaking, !review, *kind, &self.tool, message)
    }
}

fn label(tool: &Operation) -> String {
    format!("`{}`", tool.route())
}

fn renaming(old: &Operation, (service, new): Tool<'_>) -> Option<Change> {
    if old.name == new.name {
        return None;
    }
    if new.aliases.contains(&old.name) {
        let message = format!("was `{}`, which an alias keeps", old.name);
        return Some(Change::new(new, Finding::harmless(Kind::Renamed, message)));
    }
    let key = toml::Value::from(new.operation_id.clone().unwrap_or_else(|| new.route()));
    let aliases =
        toml::Value::from([new.aliases.as_slice(), std::slice::from_ref(&old.name)].concat());
    let alias = format!("[services.{}.tools.{key}]\naliases = {aliases}\n", service.name);
    let finding = Finding::breaking(Kind::Renamed, format!("was `{}`", old.name));
    Some(Change { alias: Some(alias), ..Change::new(new, finding) })
}

fn behaviour(old: &Operation, new: &Operation) -> Vec<Finding> {
    let is_open = |tool: &Operation| {
        tool.security.is_empty() || tool.security.iter().any(|schemes| schemes.is_empty())
    };
    let mut findings = Vec::new();
    if new.deprecated && !old.deprecated {
        findings.push(Finding::harmless(Kind::Deprecated, label(new)));
    }
    if pairs::route_shape(old) != pairs::route_shape(new) {
        let message = format!("calls {} in place of {}", label(new), label(old));
        findings.push(Finding::for_review(Kind::Behaviour, message));
    }
    if old.hints.read_only && !new.hints.read_only {
        findings.push(Finding::breaking(Kind::Behaviour, "is no longer read-only".into()));
    }
    if is_open(old) && !is_open(new) {
        findings.push(Finding::breaking(Kind::Behaviour, "now needs credentials".into()));
    }
    findings
}
