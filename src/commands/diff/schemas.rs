//! Walks an old and a new schema side by side.

use std::collections::VecDeque;
use std::ptr;

use foldhash::HashSet;
use indexmap::IndexMap;

use super::arguments::{exclusions, requirement};
use super::unions::{branches, counterpart, is_bare_union};
use super::{Finding, Kind, Tool, values};
use crate::model::ir::{Additional, Resolved, Schema, Schemas, Service};

/// How far down a reply is compared. What is deeper is some other resource, embedded.
const REPLY_DEPTH: usize = 3;

/// Two schemas by their addresses.
type Pair = (*const Schema, *const Schema);

/// Remembers what is unchanged, so that schemas which many tools share are walked once.
#[derive(Default)]
pub(super) struct Comparison {
    unchanged: HashSet<Pair>,
}

impl Comparison {
    pub(super) fn argument(
        &mut self,
        key: &str,
        (old_service, old): (&Service, &Schema),
        (new_service, new): (&Service, &Schema),
    ) -> Vec<Finding> {
        let mut walk =
            Walk::new(old_service, new_service, Step { path: key.into(), depth: 0, old, new });
        let mut seen = HashSet::default();
        while let Some((step, old, new)) = walk.next() {
            let pair = (ptr::from_ref(old.schema), ptr::from_ref(new.schema));
            // Whether `null` passes belongs to the place of use, not to the shared schema.
            walk.findings.extend(values::nullability(&step.path, &old, &new));
            if !self.unchanged.contains(&pair) && seen.insert(pair) {
                walk.request(&step, old, new);
            }
        }
        if walk.findings.is_empty() {
            self.unchanged.extend(seen);
        }
        walk.findings
    }

    pub(super) fn replies(&self, old: Tool<'_>, new: Tool<'_>) -> Vec<Finding> {
        let (Some(before), Some(after)) = (old.1.success(), new.1.success()) else {
            return Vec::new();
        };
        let (Some(before), Some(after)) = (&before.schema, &after.schema) else {
            let is_lost = before.schema.is_some() && after.media_types.is_empty();
            let finding = Finding::breaking(Kind::Reply, "the reply no longer has a body".into());
            return is_lost.then_some(finding).into_iter().collect();
        };
        let start = Step { path: String::new(), depth: 0, old: before, new: after };
        let (mut walk, mut seen) = (Walk::new(old.0, new.0, start), HashSet::default());
        while let Some((step, old, new)) = walk.next() {
            if seen.insert((ptr::from_ref(old.schema), ptr::from_ref(new.schema))) {
                walk.reply(step, old, new);
            }
        }
        walk.findings
    }
}

struct Step<'a> {
    /// Such as `items[].price`.
    path: String,
    /// The fields on the way here.
    depth: usize,
    old: &'a Schema,
    new: &'a Schema,
}

struct Walk<'a> {
    old: &'a Schemas,
    new: &'a Schemas,
    queue: VecDeque<Step<'a>>,
    findings: Vec<Finding>,
}

impl<'a> Walk<'a> {
    fn new(old: &'a Service, new: &'a Service, start: Step<'a>) -> Self {
        Self { old: &old.schemas, new: &new.schemas, queue: [start].into(), findings: Vec::new() }
    }

    fn next(&mut self) -> Option<(Step<'a>, Resolved<'a>, Resolved<'a>)> {
        let step = self.queue.pop_front()?;
        let (old, new) = (self.old.resolve(step.old), self.new.resolve(step.new));
        Some((step, old, new))
    }

    fn enter(&mut self, from: &Step<'a>, suffix: &str, old: &'a Schema, new: &'a Schema) {
        let depth = from.depth + usize::from(suffix.starts_with('.'));
        self.queue.push_back(Step { path: path(from, suffix), depth, old, new });
    }

    /// Finds what `old` accepts and `new` does not, and the reverse.
    fn request(&mut self, step: &Step<'a>, old: Resolved<'a>, new: Resolved<'a>) {
        if is_bare_union(&old) || is_bare_union(&new) {
            return self.request_branches(step, old, new);
        }
        if !old.any_of.is_empty() && !new.any_of.is_empty() {
            self.request_branches(step, old, new);
        }
        let (old, new) = (old.schema, new.schema);
        self.findings.extend(values::compare(&step.path, old, new));
        if values::are_disjoint(old, new) {
            return;
        }
        self.request_fields(step, old, new);
        if let (Some(old), Some(new)) = (&old.items, &new.items) {
            self.enter(step, "[]", old, new);
        }
        match (&old.additional_properties, &new.additional_properties) {
            (Additional::Matching(old), Additional::Matching(new)) => {
                self.enter(step, ".*", old, new)
            }
            (Additional::Any | Additional::Matching(_), Additional::Forbidden) => {
                let message = format!("`{}` no longer takes unlisted fields", step.path);
                self.findings.push(Finding::breaking(Kind::Narrowed, message));
            }
            _ => {}
        }
    }

    fn request_branches(&mut self, step: &Step<'a>, old: Resolved<'a>, new: Resolved<'a>) {
        for before in branches(old.schema, self.old) {
            match counterpart(before, branches(new.schema, self.new), false) {
                Some(after) => self.enter(step, "", before.schema, after.schema),
                None => {
                    let form =
                        before.id.map_or(values::types(&before).to_string(), ToString::to_string);
                    let message = format!("`{}` no longer takes {form}", step.path);
                    self.findings.push(Finding::breaking(Kind::Narrowed, message));
                }
            }
        }
    }

    fn request_fields(&mut self, step: &Step<'a>, old: &'a Schema, new: &'a Schema) {
        let (before, after) = (request_fields(old, self.old), request_fields(new, self.new));
        for name in before.keys().filter(|name| !after.contains_key(*name)) {
            let message = format!("`{}.{name}` is gone", step.path);
            self.findings.push(Finding::breaking(Kind::Narrowed, message));
        }
        for (name, &is_required) in &after {
            let (suffix, was_required) = (format!(".{name}"), before.get(name).copied());
            self.findings.extend(requirement(&path(step, &suffix), was_required, is_required));
            if let Some((old, new)) = old.properties.get(*name).zip(new.properties.get(*name)) {
                self.enter(step, &suffix, old, new);
            }
        }
        let (before, after) = (&old.details().exclusive, &new.details().exclusive);
        let existed = |name: &str| old.properties.contains_key(name);
        self.findings.extend(exclusions(&path(step, "."), before, after, existed));
    }

    /// Finds the fields that a reply lost, and those that hold another type.
    fn reply(&mut self, mut step: Step<'a>, old: Resolved<'a>, new: Resolved<'a>) {
        if is_bare_union(&old) || is_bare_union(&new) {
            for before in branches(old.schema, self.old) {
                if let Some(after) = counterpart(before, branches(new.schema, self.new), true) {
                    self.enter(&step, "", before.schema, after.schema);
                }
            }
            return;
        }
        if values::are_disjoint(&old, &new) {
            let (before, after) = (values::types(&old), values::types(&new));
            let place =
                if step.path.is_empty() { "the reply".into() } else { format!("`{}`", step.path) };
            let message = format!("{place} is {after}, and was {before}");
            return self.findings.push(Finding::breaking(Kind::Reply, message));
        }
        // By its own name, a change to a shared schema reads the same for every tool that has it.
        if let Some(id) = old.id.filter(|_| !old.properties.is_empty()) {
            step.path = id.to_string();
        }
        if let (Some(old), Some(new)) = (&old.schema.items, &new.schema.items) {
            self.enter(&step, "[]", old, new);
        }
        for (name, before) in old.schema.properties.iter().filter(|(_, field)| !field.write_only) {
            let suffix = format!(".{name}");
            match new.schema.properties.get(name) {
                Some(after) if step.depth < REPLY_DEPTH => {
                    self.enter(&step, &suffix, before, after)
                }
                Some(_) => {}
                None => self.findings.push(Finding {
                    kind: Kind::Reply,
                    review: false,
                    breaking: old.required.contains(name),
                    message: format!("`{}` is gone", path(&step, &suffix)),
                }),
            }
        }
    }
}

fn path(step: &Step<'_>, suffix: &str) -> String {
    if step.path.is_empty() {
        suffix.trim_start_matches('.').into()
    } else {
        step.path.clone() + suffix
    }
}

/// The fields that a request may have, each with whether it must.
fn request_fields<'a>(object: &'a Schema, schemas: &Schemas) -> IndexMap<&'a str, bool> {
    let is_read_only = |name: &str| {
        object.properties.get(name).is_some_and(|field| schemas.resolve(field).read_only)
    };
    let optional = object.properties.keys().map(|name| (name.as_str(), false));
    let required = object.required.iter().map(|name| (name.as_str(), true));
    optional.chain(required).filter(|(name, _)| !is_read_only(name)).collect()
}
