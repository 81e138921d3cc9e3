//! How a tool's top-level arguments changed.

use super::schemas::Comparison;
use super::{Finding, Kind, Tool, pairs};
use crate::model::ir::{Argument, Operation, Place};
use crate::support::text::placeholders;

pub(super) fn compare<'a>(
    old: Tool<'a>,
    new: Tool<'a>,
    comparison: &mut Comparison,
) -> Vec<Finding> {
    let (mut findings, mut matched) = (Vec::new(), Vec::new());
    for before in &old.1.arguments {
        let Some(after) = successor(before, old.1, new.1) else {
            findings.push(Finding::breaking(Kind::Narrowed, format!("`{}` is gone", before.key)));
            continue;
        };
        let key = &after.key;
        matched.push(key);
        if before.key != *key {
            let message = format!("`{}` is now called `{key}`", before.key);
            findings.push(Finding::breaking(Kind::Narrowed, message));
        }
        findings.extend(requirement(key, Some(before.required), after.required));
        findings.extend(comparison.argument(key, (old.0, &before.schema), (new.0, &after.schema)));
    }
    for added in new.1.arguments.iter().filter(|argument| !matched.contains(&&argument.key)) {
        findings.extend(requirement(&added.key, None, added.required));
    }
    for name in needed_by_body(new.1).iter().filter(|name| !needed_by_body(old.1).contains(name)) {
        if old.1.argument(name).is_none_or(|before| !before.required) && old.1.body.is_some() {
            let message = format!("`{name}` is now required in any body");
            findings.push(Finding::breaking(Kind::Required, message));
        }
    }
    let existed = |key: &str| old.1.argument(key).is_some();
    findings.extend(exclusions("", &old.1.exclusive, &new.1.exclusive, existed));
    findings
}

/// The argument with the same key, or else the new one that fills the same part of the request.
fn successor<'a>(before: &Argument, old: &Operation, new: &'a Operation) -> Option<&'a Argument> {
    new.argument(&before.key).or_else(|| {
        let name = match before.place {
            Place::Path if pairs::route_shape(old) == pairs::route_shape(new) => {
                let mut both = placeholders(&old.path).zip(placeholders(&new.path));
                both.find(|(name, _)| *name == before.name)?.1
            }
            _ => &before.name,
        };
        let mut fresh = new.arguments.iter().filter(|after| old.argument(&after.key).is_none());
        fresh.find(|after| after.place == before.place && after.name == name)
    })
}

fn needed_by_body(tool: &Operation) -> &[String] {
    tool.body.as_ref().map_or(&[], |body| &body.required_fields)
}

/// `before` is whether the argument or field was required, if it was there at all.
pub(super) fn requirement(path: &str, before: Option<bool>, after: bool) -> Option<Finding> {
    Some(match (before, after) {
        (None, true) => Finding::breaking(Kind::Required, format!("`{path}` is new and required")),
        (None, false) => Finding::harmless(Kind::Widened, format!("`{path}` is new")),
        (Some(false), true) => {
            Finding::breaking(Kind::Required, format!("`{path}` is now required"))
        }
        (Some(true), false) => {
            Finding::harmless(Kind::Widened, format!("`{path}` is now optional"))
        }
        (Some(_), _) => return None,
    })
}

/// The groups of fields that could be given together and now cannot.
pub(super) fn exclusions(
    prefix: &str,
    old: &[Vec<String>],
    new: &[Vec<String>],
    existed: impl Fn(&str) -> bool,
) -> Vec<Finding> {
    let exclusion = |group: &Vec<String>| {
        let known: Vec<_> = group.iter().filter(|name| existed(name)).collect();
        let was_so = old.iter().any(|before| known.iter().all(|name| before.contains(name)));
        let names: Vec<_> = known.iter().map(|name| format!("`{prefix}{name}`")).collect();
        let message = format!("{} now exclude each other", names.join(", "));
        (known.len() > 1 && !was_so).then(|| Finding::breaking(Kind::Narrowed, message))
    };
    new.iter().filter_map(exclusion).collect()
}
