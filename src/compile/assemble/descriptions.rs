//! Tells apart tools that share a description, as those of one Django view set do.

use foldhash::HashMap;

use super::short_names;
use crate::model::ir::{Kind, Operation, Service};
use crate::model::limits::{MAX_DESCRIPTION, MAX_TITLE};
use crate::support::text::{shorten, snake_case};

/// The words with which an id may end, where a sentence would start with its verb.
const VERBS: [(&str, &str); 10] = [
    ("list", "list"),
    ("create", "create"),
    ("retrieve", "get"),
    ("read", "get"),
    ("get", "get"),
    ("replace", "replace"),
    ("partial_update", "update part of"),
    ("update", "update"),
    ("destroy", "delete"),
    ("delete", "delete"),
];

/// Starts each shared description with what its own tool does.
pub(super) fn lead_shared(service: &mut Service) {
    let mut by_text = HashMap::<&str, Vec<usize>>::default();
    for (at, tool) in service.operations.iter().enumerate().filter(|(_, it)| it.kind == Kind::Http)
    {
        by_text.entry(&tool.description).or_default().push(at);
    }
    let groups: Vec<_> = by_text.into_values().filter(|group| group.len() > 1).collect();
    for group in groups {
        let first = effect(&service.operations[group[0]]);
        // One title may well fit the same act on several routes, but not different acts.
        let is_mixed = group.iter().any(|at| effect(&service.operations[*at]) != first);
        for at in group {
            let tool = &mut service.operations[at];
            let (act, route) = (act(tool), tool.route());
            let lead = act.as_ref().map_or_else(|| route.clone(), |act| format!("{act} ({route})"));
            let description = format!("{lead}.\n\n{}", tool.description);
            tool.description = shorten(&description, MAX_DESCRIPTION).into_owned();
            if is_mixed {
                tool.title = shorten(&act.unwrap_or(route), MAX_TITLE).into_owned();
            }
        }
    }
}

/// What kind of thing a call does.
fn effect(tool: &Operation) -> &'static str {
    match tool.method.as_str() {
        "GET" if tool.path.trim_end_matches('/').ends_with('}') => "get",
        "GET" => "list",
        "POST" => "post",
        "PUT" | "PATCH" => "change",
        "DELETE" => "delete",
        _ => "other",
    }
}

/// The tool's id as the start of a sentence, such as "Delete employees".
fn act(tool: &Operation) -> Option<String> {
    let id = || tool.name_words.as_deref().or(tool.operation_id.as_deref()).map(snake_case);
    let id = short_names::of(tool).or_else(id)?;
    let verb_first = |(ending, verb): &(&str, &str)| {
        let subject = id.strip_suffix(ending)?.strip_suffix('_')?;
        // In Django any POST ends so, also an action such as `employees_set_password_create`.
        let last_step =
            tool.path.trim_end_matches('/').rsplit_once("}/").map(|(_, step)| snake_case(step));
        let is_action = *ending == "create"
            && last_step.is_some_and(|step| subject.ends_with(&step) && !step.ends_with('s'));
        Some(if is_action { subject.to_owned() } else { format!("{verb} {subject}") })
    };
    let words = VERBS.iter().find_map(verb_first).unwrap_or(id).replace('_', " ");
    let (first, rest) = words.split_at_checked(1)?;
    Some(first.to_uppercase() + rest)
}
