//! The tools of `grouped` mode: a few, each with an `action` for every tool that it stands for.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::{definition, weakest};
use crate::model::Compiled;
use crate::model::ir::Operation;
use crate::support::json::json_len;
use crate::support::text::shorten;

pub(crate) const DEFAULT_MAX_GROUPS: usize = 15;

/// How many actions a tool that gathers small groups should have at most.
const ACTIONS_OF_A_MIX: usize = 150;

/// Room for a client's prefix and a number.
const NAME_BYTES: usize = 40;

/// What a schema takes beside the names of its actions.
const FRAME_BYTES: usize = 600;

/// One tool of `grouped` mode.
pub(crate) struct Group<'a> {
    pub(crate) name: String,
    /// The groups of the spec that it holds.
    topics: BTreeSet<&'a str>,
    /// By name.
    pub(crate) operations: Vec<&'a Operation>,
}

/// At most `max_tools` groups. The largest keep their own, and the others are mixed.
pub(crate) fn groups(compiled: &Compiled, max_tools: usize) -> Vec<Group<'_>> {
    let mut own = natural_groups(compiled, max_tools);
    if own.len() > max_tools {
        own.sort_by_key(|group| Reverse(group.operations.len()));
        let actions =
            |groups: &[Group<'_>]| groups.iter().map(|group| group.operations.len()).sum::<usize>();
        let most = (max_tools / 3).max(1);
        let is_enough =
            |&mixes: &usize| actions(&own[max_tools - mixes..]) <= mixes * ACTIONS_OF_A_MIX;
        let mixes = (1..most).find(is_enough).unwrap_or(most);
        let mut small = own.split_off(max_tools - mixes);
        own.sort_by(|a, b| a.name.cmp(&b.name));
        small.sort_by(|a, b| a.name.cmp(&b.name));
        own.extend(mix(actions(&small).div_ceil(mixes), small));
    }
    let mut taken = BTreeSet::new();
    for group in &mut own {
        group.operations.sort_by_key(|operation| &operation.name);
        let stem = group.name[..group.name.floor_char_boundary(NAME_BYTES)].to_owned();
        let numbered = (2..).map(|number| format!("{stem}_{number}"));
        group.name = [stem.clone()]
            .into_iter()
            .chain(numbered)
            .find(|name| taken.insert(name.clone()))
            .unwrap_or_default();
    }
    own
}

/// A group for each one of the specs, or for each service where there are many.
fn natural_groups(compiled: &Compiled, max_tools: usize) -> Vec<Group<'_>> {
    let is_by_service = compiled.services().len() > (max_tools / 3).max(1);
    let mut found = BTreeMap::new();
    for (service, operation) in compiled.tools() {
        let group =
            Some(operation.group.as_str()).filter(|group| !is_by_service && *group != service.name);
        let entry = found.entry((&service.name, group)).or_insert_with(|| Group {
            name: group.map_or(service.name.clone(), |group| format!("{}_{group}", service.name)),
            topics: BTreeSet::new(),
            operations: Vec::new(),
        });
        entry.topics.insert(&operation.group);
        entry.operations.push(operation);
    }
    found.into_values().collect()
}

/// Gathers groups in their order, until each mix has at least `actions`.
fn mix(actions: usize, small: Vec<Group<'_>>) -> Vec<Group<'_>> {
    let mut mixes = Vec::<Group<'_>>::new();
    for group in small {
        match mixes.last_mut().filter(|last| last.operations.len() < actions) {
            Some(last) => {
                last.topics.extend(group.topics);
                last.operations.extend(group.operations);
            }
            None => mixes.push(Group { name: "more".into(), ..group }),
        }
    }
    mixes
}

impl<'a> Group<'a> {
    /// The words that the names of all its tools start with, which its actions leave out.
    pub(crate) fn prefix(&self) -> &'a str {
        let (Some(first), Some(last)) = (self.operations.first(), self.operations.last()) else {
            return "";
        };
        let shared = first.name.bytes().zip(last.name.bytes()).take_while(|(a, b)| a == b).count();
        let head = &first.name
            [..first.name.floor_char_boundary(shared.min(first.name.len().saturating_sub(1)))];
        head.rfind('_').map_or("", |at| &head[..=at])
    }

    /// The MCP Tool object. It names its actions if they fit in `schema_bytes`.
    pub(crate) fn definition(&self, schema_bytes: usize) -> Value {
        let prefix = self.prefix();
        let actions: Vec<_> =
            self.operations.iter().map(|operation| &operation.name[prefix.len()..]).collect();
        let action = if json_len(&actions) + FRAME_BYTES <= schema_bytes {
            json!({"type": "string", "enum": actions})
        } else {
            json!({"type": "string", "description": "To find one, give words for it here and set describe."})
        };
        let properties = json!({
            "action": action,
            "arguments": {"type": "object"},
            "describe": {"type": "boolean", "description": "Get the action's schema and call nothing."},
            "pointer": {"type": "string", "description": "With describe, opens a part marked [cut]."},
        });
        let topics: Vec<_> = self.topics.iter().map(|topic| topic.replace('_', " ")).collect();
        let description = format!(
            "Actions on {}. Describe one before you call it.",
            shorten(&topics.join(", "), 1500)
        );
        definition(
            &self.name,
            &description,
            properties,
            weakest(self.operations.iter().map(|operation| operation.hints)),
        )
    }
}
