//! Finds the arguments of a tool that take the id of a resource.

use std::collections::VecDeque;

use foldhash::{HashMap, HashSet};

use super::fields::{Field, could_refer};
use super::nouns::{Evidence, Nouns, Viewpoint};
use super::paths::Tool;
use super::resources::{Api, noun_words};
use super::words::{is_among, name_words, noun_key};
use super::{Action, EdgeKind, Use};
use crate::model::ir::{Argument, Place, Resolved, Schema};
use crate::model::schema::properties;
use crate::support::text::first_sentence;

/// How many fields of one tool are looked at, the shallowest first.
const MAX_FIELDS: usize = 4000;

/// How much of a field's description is read.
const LEAD_BYTES: usize = 120;

/// Fields in which an API records who made a change.
const AUTHOR_FIELDS: &[&str] = &[
    "createdBy",
    "created_by",
    "updatedBy",
    "updated_by",
    "modifiedBy",
    "modified_by",
    "lastModifiedBy",
];

/// Reads tools one after another, and remembers the names that are not worth a look.
pub(super) struct Reader<'a> {
    api: &'a Api<'a>,
    nouns: &'a Nouns<'a>,
    could_refer: HashMap<&'a str, bool>,
    /// How many more fields of the current tool are looked at.
    budget: usize,
}

/// Each field's name, with the index of the field that holds it.
type Trail<'a> = Vec<(&'a str, usize)>;

/// A value within an argument, waiting to be looked at.
#[derive(Clone, Copy)]
struct Visit<'a> {
    schema: &'a Schema,
    /// The field that has the value, as an index of the trail.
    step: usize,
    holder: &'a str,
    description: &'a str,
    depth: usize,
    required: bool,
}

impl<'a> Reader<'a> {
    pub(super) fn new(api: &'a Api<'a>, nouns: &'a Nouns<'a>) -> Self {
        Self { api, nouns, could_refer: HashMap::default(), budget: 0 }
    }

    /// The ids that one tool takes, those of its path first.
    pub(super) fn uses(&mut self, tool: &Tool<'a>) -> Vec<Use> {
        self.budget = MAX_FIELDS;
        let mut uses = Vec::new();
        for argument in &tool.operation.arguments {
            match argument.place {
                Place::Path => uses.extend(in_path(self.api, self.nouns, tool, argument)),
                Place::Header | Place::Cookie => {}
                _ => uses.extend(self.in_value(tool, argument)),
            }
        }
        uses.sort_by_key(|used| used.kind != EdgeKind::Parent);
        uses
    }

    /// For each resource that an argument refers to, its shallowest field, or a required one.
    fn in_value(&mut self, tool: &Tool<'a>, argument: &'a Argument) -> Vec<Use> {
        let mut trail = vec![(self.api.tree.nodes[tool.node].label, 0), (argument.key.as_str(), 0)];
        let root = Visit {
            schema: &argument.schema,
            step: 1,
            holder: "",
            description: "",
            depth: 0,
            required: argument.required,
        };
        let (mut queue, mut entered, mut uses) =
            (VecDeque::from([root]), HashSet::default(), Vec::<Use>::new());
        while let Some(mut visit) = queue.pop_front() {
            let schema = tool.service.schemas.resolve(visit.schema);
            let is_reference = schema.details().refers_to.is_some();
            if visit.description.is_empty() {
                // A shared reference type is described as a reference, not as this one.
                visit.description =
                    if is_reference { &visit.schema.description } else { schema.description };
            }
            let is_scalar =
                schema.properties.is_empty() && schema.items.is_none() && schema.any_of.is_empty();
            if schema.read_only {
                continue;
            } else if is_scalar || is_reference {
                let Some((resource, kind)) = self.target(tool, &trail, visit, schema) else {
                    continue;
                };
                let found = || {
                    Use::new(argument, spell(&trail, visit.step), resource, kind, visit.required)
                };
                match uses.iter_mut().find(|used| used.resource == resource) {
                    None => uses.push(found()),
                    Some(known) if visit.required && !known.required => *known = found(),
                    Some(known) => known.fields += 1,
                }
            } else if schema.id.is_none_or(|id| entered.insert(id)) {
                let is_body = argument.place == Place::Body && visit.step == 1;
                if visit.required || !self.is_result(tool, trail[visit.step].0, visit, schema) {
                    self.descend(visit, schema, is_body, &mut trail, &mut queue);
                }
            }
        }
        uses
    }

    /// Whether an object is in a request only because one schema serves replies too: a record of
    /// who made a change, or a whole thing that is kept below the tool's own resource.
    fn is_result(
        &self,
        tool: &Tool<'a>,
        name: &'a str,
        visit: Visit<'a>,
        schema: Resolved<'a>,
    ) -> bool {
        is_among(name, AUTHOR_FIELDS)
            || visit.depth == 0 && is_thing(schema) && self.api.tree.has_part(tool.node, name)
    }

    fn descend(
        &mut self,
        visit: Visit<'a>,
        schema: Resolved<'a>,
        is_body: bool,
        trail: &mut Trail<'a>,
        queue: &mut VecDeque<Visit<'a>>,
    ) {
        let (shape, before) = (schema.schema, queue.len());
        let required = visit.required && shape.any_of.is_empty();
        let same_field = shape.items.as_deref().into_iter().chain(&shape.any_of);
        queue.extend(same_field.take(self.budget).map(|schema| Visit {
            schema,
            required,
            ..visit
        }));
        // The fields of another resource are not this request's.
        let is_embedded = !is_body && is_thing(schema);
        let properties = properties(shape).filter(|(name, ..)| !is_embedded || *name == "id");
        for (name, property, is_required) in properties.take(self.budget) {
            trail.push((name, visit.step));
            queue.push_back(Visit {
                schema: property,
                step: trail.len() - 1,
                holder: schema.id.map_or(visit.holder, |id| id.as_str()),
                description: "",
                depth: visit.depth + usize::from(!is_body),
                required: visit.required && is_required,
            });
        }
        self.budget = self.budget.saturating_sub(queue.len() - before);
    }

    fn target(
        &mut self,
        tool: &Tool<'a>,
        trail: &Trail<'a>,
        visit: Visit<'a>,
        schema: Resolved<'a>,
    ) -> Option<(usize, EdgeKind)> {
        let (Visit { holder, description, depth, .. }, (name, parent)) = (visit, trail[visit.step]);
        let is_plain_and_nested = depth > 0 && schema.details().refers_to.is_none();
        if is_plain_and_nested
            && !*self.could_refer.entry(name).or_insert_with(|| could_refer(name, self.nouns))
        {
            return None;
        }
        let lead = first_sentence(&description[..description.floor_char_boundary(LEAD_BYTES)]);
        let field = Field { name, parent: trail[parent].0, holder, lead, depth, schema };
        let is_another_systems = |resource| {
            is_plain_and_nested && self.api.declares_references && self.api.has_short_name(resource)
        };
        field.target(self.nouns, tool.node).filter(|&(resource, _)| !is_another_systems(resource))
    }
}

/// A shared object with an id is a resource itself.
fn is_thing(schema: Resolved<'_>) -> bool {
    schema.id.is_some() && schema.properties.contains_key("id")
}

fn in_path(api: &Api<'_>, nouns: &Nouns<'_>, tool: &Tool<'_>, argument: &Argument) -> Option<Use> {
    let &(node, _) = tool.parameters.iter().find(|(_, name)| *name == argument.name)?;
    if !tool.service.schemas.resolve(&argument.schema).values.is_empty() {
        return None;
    }
    let from = Viewpoint {
        node,
        evidence: Evidence::Path,
        known_by: None,
        is_number: false,
        context: ["", ""],
    };
    let by_name = || {
        nouns.resolve(
            &parameter_noun(&argument.name),
            &Viewpoint { evidence: Evidence::Name, ..from },
        )
    };
    let here = api.owners[node];
    let resource = if !names_segment(api, tool, node, &argument.name) {
        by_name().filter(|&other| Some(other) != here)
    } else if here.is_some_and(|here| holds_its_own(api, here)) {
        here
    } else {
        by_name().or(here).or_else(|| nouns.resolve(&noun_words(api.tree.nodes[node].label), &from))
    }?;
    let kind = if node == tool.node { EdgeKind::Id } else { EdgeKind::Parent };
    Some(Use::new(argument, argument.key.clone(), resource, kind, true))
}

/// Whether a collection has things of its own, unlike `/teams/{id}/members/{username}`.
fn holds_its_own(api: &Api<'_>, resource: usize) -> bool {
    api.can(resource, Action::Create)
        || api.can(resource, Action::List) && api.can(resource, Action::Get)
}

/// Of several parameters in a row, as `/repos/{owner}/{repo}`, one stands for the segment.
fn names_segment(api: &Api<'_>, tool: &Tool<'_>, node: usize, name: &str) -> bool {
    let run = || tool.parameters.iter().filter(|(at, _)| *at == node).map(|(_, name)| *name);
    let is_namesake = |name: &&str| noun_key(&parameter_noun(name)) == api.nouns[node];
    run().count() == 1 || run().rfind(is_namesake).or_else(|| run().next_back()) == Some(name)
}

/// The noun of `team_slug` or `metadata.namespace`.
fn parameter_noun(name: &str) -> Vec<String> {
    let mut noun = name_words(name.rsplit('.').next().unwrap_or(name));
    noun.pop_if(|last| is_among(last, &["id", "uuid", "name", "number", "slug", "key", "sid"]));
    noun
}

/// The names from the argument down to a field, as `spec.pools.pool`.
fn spell(trail: &[(&str, usize)], step: usize) -> String {
    let steps =
        std::iter::successors(Some(step), |&at| Some(trail[at].1).filter(|&above| above != 0));
    let mut names: Vec<_> = steps.map(|at| trail[at].0).collect();
    names.reverse();
    names.join(".")
}
