//! The graph of a service whose tools say what they act on, so that no path has to be read.

use std::collections::VecDeque;

use foldhash::HashSet;
use indexmap::IndexMap;

use super::build::Part;
use super::{Action, Edge, EdgeKind, Member, Resource, Use};
use crate::model::ir::{Argument, Operation, Schemas, Service};
use crate::model::schema::properties;

/// How many fields of one argument are looked at, the shallowest first.
const MAX_FIELDS: usize = 200;
/// How many tools that read are named as giving one id.
const MAX_READERS: usize = 3;

/// By the name of each resource, its tools.
type Tools<'a> = IndexMap<&'a str, Vec<(&'a Operation, Action)>>;

pub(super) fn declares_subjects(service: &Service) -> bool {
    service.operations.iter().any(|operation| operation.subject.is_some())
}

pub(super) fn part(service: &Service) -> Part {
    let mut by_resource = Tools::new();
    for operation in &service.operations {
        let Some(subject) = &operation.subject else { continue };
        by_resource.entry(&subject.resource).or_default().push((operation, subject.action));
    }
    for tools in by_resource.values_mut() {
        tools.sort_by_key(|(tool, action)| (*action, tool.deprecated, tool.name.len()));
    }
    let mut part = Part::default();
    for (index, (name, tools)) in by_resource.iter().enumerate() {
        let mut edges = IndexMap::new();
        let creates_first = |(_, action): &&(_, Action)| *action != Action::Create;
        let mut tools_in_order = Vec::from_iter(tools);
        tools_in_order.sort_by_key(creates_first);
        for &(tool, action) in tools_in_order {
            let uses_of = |argument| uses(&service.schemas, argument, index, &by_resource);
            let uses: Vec<_> = tool.arguments.iter().flat_map(uses_of).collect();
            for used in uses.iter().filter(|used| used.resource != index && !tool.hints.read_only) {
                let required = used.required && action == Action::Create;
                let (kind, via, tool) = (used.kind, used.via.clone(), tool.name.clone());
                edges.entry(used.resource).or_insert(Edge { kind, via, tool, required });
            }
            part.members.push((tool.name.clone(), Member { resource: index, action, uses }));
        }
        part.edges.extend(edges.into_iter().map(|(to, edge)| (index, to, edge)));
        part.resources.push(resource(service, index, name, tools));
    }
    for &(from, to, _) in &part.edges {
        part.resources[from].prominence += 1;
        part.resources[to].prominence += 1;
    }
    part
}

fn resource(
    service: &Service,
    index: usize,
    name: &str,
    tools: &[(&Operation, Action)],
) -> Resource {
    let needs_its_id = |tool: &Operation| {
        let mut required = tool.arguments.iter().filter(|argument| argument.required);
        required.any(|it| it.schema.details().refers_to.as_ref().is_some_and(|to| to == name))
    };
    let readers = tools.iter().filter(|(tool, _)| tool.hints.read_only && !needs_its_id(tool));
    let maker = tools.iter().find(|(_, action)| *action == Action::Create);
    Resource {
        index,
        prominence: tools.len(),
        id: format!("{}.{name}", service.name),
        service: service.name.clone(),
        name: name.to_owned(),
        tools: tools.iter().map(|(tool, action)| (tool.name.clone(), *action)).collect(),
        givers: readers.take(MAX_READERS).chain(maker).map(|(tool, _)| tool.name.clone()).collect(),
    }
}

/// For each resource that an argument refers to, its shallowest field.
fn uses(schemas: &Schemas, argument: &Argument, own: usize, all: &Tools<'_>) -> Vec<Use> {
    let mut queue = VecDeque::from([(&argument.schema, argument.key.clone(), argument.required)]);
    let (mut uses, mut entered) = (Vec::<Use>::new(), HashSet::default());
    for _ in 0..MAX_FIELDS {
        let Some((declared, via, required)) = queue.pop_front() else { break };
        let schema = schemas.resolve(declared);
        if let Some(name) = &declared.details().refers_to {
            // With no name, it is the id of what the tool itself acts on.
            let is_own = name.is_empty() && via.matches('.').count() <= 1;
            let resource = if is_own { Some(own) } else { all.get_index_of(name.as_str()) };
            let is_new = |resource: &usize| uses.iter().all(|used| used.resource != *resource);
            let found = resource.filter(is_new);
            uses.extend(found.map(|it| Use::new(argument, via, it, EdgeKind::Id, required)));
        } else if let Some(items) = &schema.schema.items {
            queue.push_back((items, via, required));
        } else if schema.id.is_none_or(|id| entered.insert(id)) {
            queue.extend(properties(schema.schema).map(|(name, field, is_required)| {
                (field, format!("{via}.{name}"), required && is_required)
            }));
        }
    }
    uses
}
