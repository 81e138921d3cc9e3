//! Finds the arguments of a tool that take the id of a resource.

use std::collections::VecDeque;

use foldhash::{HashMap, HashSet};

use super::fields::Field;
use super::nouns::{Evidence, Nouns, Viewpoint};
use super::paths::Tool;
use super::resources::{Api, noun_words};
use super::words::{is_among, name_words, noun_key};
use super::{Action, EdgeKind, Use};
use crate::ir::{Argument, Place, Resolved, Schema, Schemas, Types};

/// How many fields of one tool are looked at, the shallowest first.
const MAX_FIELDS: usize = 4000;

/// The ids that one tool takes, those of its path first.
pub(super) fn of_tool(api: &Api<'_>, nouns: &Nouns<'_>, tool: &Tool<'_>) -> Vec<Use> {
    let mut uses = Vec::new();
    let mut budget = MAX_FIELDS;
    for argument in &tool.operation.arguments {
        match argument.place {
            Place::Path => uses.extend(in_path(api, nouns, tool, argument)),
            Place::Header | Place::Cookie => {}
            _ => in_value(api, nouns, tool, argument, &mut budget, &mut uses),
        }
    }
    uses.sort_by_key(|used| used.kind != EdgeKind::Parent);
    uses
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

fn in_value(
    api: &Api<'_>,
    nouns: &Nouns<'_>,
    tool: &Tool<'_>,
    argument: &Argument,
    budget: &mut usize,
    uses: &mut Vec<Use>,
) {
    let schemas = &tool.service.schemas;
    // Each field's name, with the index of the field that holds it.
    let mut trail = vec![(api.tree.nodes[tool.node].label, 0), (argument.key.as_str(), 0)];
    let root = Visit {
        schema: &argument.schema,
        step: 1,
        holder: "",
        description: "",
        depth: 0,
        required: argument.required,
    };
    let (mut queue, mut entered, first) = (VecDeque::from([root]), HashSet::default(), uses.len());
    let is_whole_body = argument.place == Place::Body;
    while let Some(mut visit) = queue.pop_front() {
        let schema = schemas.resolve(visit.schema);
        if schema.read_only {
            continue;
        }
        // The description of a shared reference type is about references, not about this one.
        let own = if schema.details().refers_to.is_some() {
            &visit.schema.description
        } else {
            schema.description
        };
        if visit.description.is_empty() {
            visit.description = own;
        }
        let (name, parent) = trail[visit.step];
        if is_leaf(&schema) {
            let Visit { holder, description, depth, required, .. } = visit;
            let field = Field { name, parent: trail[parent].0, holder, description, depth, schema };
            let Some((resource, kind)) = field.target(nouns, tool.node) else { continue };
            if kind == EdgeKind::Id
                && depth > 0
                && api.declares_references
                && api.has_short_name(resource)
            {
                continue;
            }
            let known = uses[first..].iter().position(|used| used.resource == resource);
            let found = || Use::new(argument, spell(&trail, visit.step), resource, kind, required);
            match known.map(|at| &mut uses[first + at]) {
                None => uses.push(found()),
                Some(known) if required && !known.required => *known = found(),
                Some(known) => known.fields += 1,
            }
            continue;
        }
        if schema.id.is_some_and(|id| !entered.insert(id)) {
            continue;
        }
        let holder = schema.id.map_or(visit.holder, |id| id.as_str());
        let is_body = is_whole_body && visit.step == 1;
        let required = visit.required && schema.any_of.is_empty();
        let shape = schema.schema;
        let same_field = shape.items.as_deref().into_iter().chain(&shape.any_of);
        for schema in same_field.take(*budget) {
            queue.push_back(Visit { schema, required, ..visit });
            *budget -= 1;
        }
        let is_embedded = !is_body && is_entity(schemas, &schema);
        let properties = shape.properties.iter().filter(|(name, _)| !is_embedded || *name == "id");
        for (name, property) in properties.take(*budget) {
            trail.push((name, visit.step));
            let required = visit.required && schema.required.contains(name);
            let depth = visit.depth + usize::from(!is_body);
            queue.push_back(Visit {
                schema: property,
                step: trail.len() - 1,
                holder,
                description: "",
                depth,
                required,
            });
            *budget -= 1;
        }
    }
}

fn is_leaf(schema: &Resolved<'_>) -> bool {
    let is_scalar =
        schema.properties.is_empty() && schema.items.is_none() && schema.any_of.is_empty();
    is_scalar || schema.details().refers_to.is_some()
}

/// Whether an object is a resource in its own right, whose fields are not the request's concern.
fn is_entity(schemas: &Schemas, schema: &Resolved<'_>) -> bool {
    let id = schema.properties.get("id").filter(|_| schema.id.is_some());
    id.is_some_and(|id| schemas.resolve(id).types.has(Types::STRING | Types::INTEGER))
}

/// The names from the argument down to a field, as `spec.pools.pool`.
fn spell(trail: &[(&str, usize)], step: usize) -> String {
    let steps =
        std::iter::successors(Some(step), |&at| Some(trail[at].1).filter(|&above| above != 0));
    let mut names: Vec<_> = steps.map(|at| trail[at].0).collect();
    names.reverse();
    names.join(".")
}

/// Adds what the spec's links say: which tool's reply fills which argument.
pub(super) fn add_links(api: &Api<'_>, uses: &mut [Vec<Use>]) {
    let links = |tool: &Tool<'_>| {
        tool.operation.responses.iter().any(|response| !response.links.is_empty())
    };
    if !api.tree.tools.iter().any(links) {
        return;
    }
    let mut by_name = HashMap::default();
    for (index, Tool { service, operation, .. }) in api.tree.tools.iter().enumerate() {
        for name in operation.operation_id.clone().into_iter().chain([operation.route()]) {
            by_name.insert((&service.name, name), index);
        }
    }
    for (giver, Tool { service, operation, .. }) in api.tree.tools.iter().enumerate() {
        for link in operation.responses.iter().flat_map(|response| &response.links) {
            let Some(&taker) = by_name.get(&(&service.name, link.operation.clone())) else {
                continue;
            };
            // A value that is copied from the request is not one that the reply gives.
            let given = link.parameters.iter().filter(|(_, value)| value.contains("$response."));
            for (name, _) in given.filter(|_| taker != giver) {
                add_link(api, giver, taker, name, &mut uses[taker]);
            }
        }
    }
}

fn add_link(api: &Api<'_>, giver: usize, taker: usize, parameter: &str, uses: &mut Vec<Use>) {
    // A link may name its parameter with a place, as `path.id`.
    let is_meant = |it: &&Argument| {
        it.name == parameter || parameter.split_once('.') == Some((it.place.name(), &it.name))
    };
    let Some(argument) = api.tree.tools[taker].operation.arguments.iter().find(is_meant) else {
        return;
    };
    let ((source, action), (own, _)) = (api.roles[giver], api.roles[taker]);
    let at = uses.iter().position(|used| used.via == argument.key).unwrap_or_else(|| {
        uses.push(Use::new(
            argument,
            argument.key.clone(),
            source,
            EdgeKind::Link,
            argument.required,
        ));
        uses.len() - 1
    });
    let used = &mut uses[at];
    // An order that links to its customer does not make the customer need the order.
    let is_made_by_giver =
        used.resource == own && action == Action::Create && !api.can(own, Action::Create);
    if used.resource == source || is_made_by_giver {
        (used.resource, used.kind) = (source, EdgeKind::Link);
    }
    used.linked_from.push(api.tree.tools[giver].operation.name.clone());
}
