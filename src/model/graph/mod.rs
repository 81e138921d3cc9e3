//! Resources, and what each needs of the others.
//!
//! ```
//! let compiled = mcpgen::Compiled::open("generated")?;
//! let (order, _) = compiled.graph().resource_of("shop_create_order").unwrap();
//! let mut needs = compiled.graph().edges(order);
//! assert!(needs.any(|(edge, other)| edge.required && other.name == "customer"));
//! # Ok::<(), mcpgen::Error>(())
//! ```

// Services that share a server URL are one API. Its `paths` make a tree, in which `resources`
// are found. The `needs` of a tool are the `fields` whose `nouns` mean a resource, and `build`
// sums them up as edges. Where a noun could mean two resources it gets no edge, since a false
// edge misleads more than a missing one.

mod build;
mod declared;
mod fields;
mod givers;
mod json;
mod links;
mod needs;
mod nouns;
mod order;
mod paths;
mod resources;
pub(crate) mod words;
mod workflows;

use std::cmp::Reverse;
use std::hash::{Hash, Hasher};

use foldhash::HashMap;
use indexmap::IndexSet;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::EdgeRef;
use serde::Serialize;

#[cfg(feature = "compiler")]
pub(crate) use self::json::Document;
#[cfg(feature = "cli")]
pub(crate) use self::order::Step;
pub use crate::model::ir::subject::Action;
use crate::model::ir::{Argument, Service};

/// The resources of a run and the dependencies between them.
#[derive(Debug, Default)]
pub struct Graph {
    inner: DiGraph<Resource, Edge>,
    /// By tool name.
    members: HashMap<String, Member>,
    by_service: HashMap<String, Vec<usize>>,
    /// By service, the tools that search its whole API.
    searches: HashMap<String, Vec<String>>,
}

/// A kind of thing that an API manages, with the tools that act on it.
#[derive(Debug)]
#[non_exhaustive]
pub struct Resource {
    index: usize,
    /// How much of the API is about it: its tools, and its edges in both directions.
    pub(crate) prominence: usize,
    /// Unique in a run: the service and the fixed segments of the path, as `shop.orders.refunds`.
    pub id: String,
    /// The service of the tool that creates it, or else of its first tool.
    pub service: String,
    /// A singular noun in snake case, as `refund`. Other resources may have it too.
    pub name: String,
    /// The names of its tools, by action, and the plainest of each action first.
    pub tools: Vec<(String, Action)>,
    /// The tools whose replies hold its ids: those that only read, then the one that creates it.
    pub givers: Vec<String>,
}

/// Why one resource needs another.
#[derive(Debug, Hash, Serialize)]
#[non_exhaustive]
pub struct Edge {
    /// What in the spec shows it.
    pub kind: EdgeKind,
    /// The argument, or the field within one, as `items.price`.
    pub via: String,
    /// The tool that has this argument.
    pub tool: String,
    /// Whether the resource cannot be made without the other.
    pub required: bool,
}

/// What in a spec shows that one resource needs another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum EdgeKind {
    /// The other comes before it in the path.
    Parent,
    /// An argument takes the other's id or name.
    Id,
    /// An OpenAPI link leads from the other to it.
    Link,
    /// A field has a schema that is marked as a reference.
    Reference,
}

/// An argument of a tool, or a field within one, that takes the id of a resource.
#[derive(Debug)]
pub(crate) struct Need<'a> {
    /// The argument's key.
    pub(crate) argument: &'a str,
    /// The key, and for a field within the argument the names down to it, as `items.price`.
    pub(crate) via: &'a str,
    pub(crate) resource: &'a Resource,
    pub(crate) kind: EdgeKind,
    /// Whether every call must give it.
    pub(crate) required: bool,
    /// The tools whose replies hold the id, the best first. There may be none.
    pub(crate) givers: Vec<&'a str>,
}

/// A tool's place in the graph.
#[derive(Debug)]
struct Member {
    resource: usize,
    action: Action,
    uses: Vec<Use>,
}

/// A [`Need`], as it is stored.
#[derive(Debug)]
struct Use {
    via: String,
    /// How much of `via` is the argument's key.
    key_length: usize,
    resource: usize,
    kind: EdgeKind,
    required: bool,
    /// How many fields of the argument refer to the resource.
    fields: usize,
    /// The tools with an OpenAPI link to this argument.
    linked_from: Vec<String>,
}

impl Use {
    fn new(
        argument: &Argument,
        via: String,
        resource: usize,
        kind: EdgeKind,
        required: bool,
    ) -> Self {
        Self {
            via,
            key_length: argument.key.len(),
            resource,
            kind,
            required,
            fields: 1,
            linked_from: Vec::new(),
        }
    }

    fn is_within_argument(&self) -> bool {
        self.via.len() > self.key_length
    }
}

impl Graph {
    /// Every resource, in the order of the specs.
    pub fn resources(&self) -> impl ExactSizeIterator<Item = &Resource> {
        self.inner.raw_nodes().iter().map(|node| &node.weight)
    }

    /// The resource that a tool acts on, and how.
    pub fn resource_of(&self, tool: &str) -> Option<(&Resource, Action)> {
        self.members.get(tool).map(|member| (self.resource(member.resource), member.action))
    }

    /// What a resource of this graph needs: at most one edge for each other resource.
    pub fn edges(&self, from: &Resource) -> impl Iterator<Item = (&Edge, &Resource)> + use<'_> {
        self.inner
            .edges(NodeIndex::new(from.index))
            .map(|edge| (edge.weight(), &self.inner[edge.target()]))
    }

    /// How many dependencies there are.
    pub(crate) fn edge_count(&self) -> usize {
        self.inner.edge_count()
    }

    /// The ids that a tool takes, its own resource's too: parents in the path, other arguments,
    /// and then the fields within them, the most usual first.
    pub(crate) fn needs<'a>(&'a self, tool: &str) -> impl Iterator<Item = Need<'a>> + use<'a> {
        self.members.get_key_value(tool).into_iter().flat_map(move |(tool, member)| {
            member.uses.iter().map(move |used| {
                let resource = self.resource(used.resource);
                let others =
                    resource.givers.iter().filter(|giver| !used.linked_from.contains(giver));
                let givers = used.linked_from.iter().chain(others).filter(|giver| *giver != tool);
                Need {
                    argument: &used.via[..used.key_length],
                    via: &used.via,
                    resource,
                    kind: used.kind,
                    required: used.required,
                    givers: givers.map(String::as_str).collect(),
                }
            })
        })
    }

    /// The tools of a service that look up anything by name, such as `GET /search`.
    pub(crate) fn searches(&self, service: &str) -> &[String] {
        self.searches.get(service).map_or(&[], Vec::as_slice)
    }

    /// Hashes all that the graph says about a service's tools: their resources, edges and needs,
    /// and the service's workflows.
    pub(crate) fn hash_service(&self, service: &Service, state: &mut impl Hasher) {
        let mut resources = IndexSet::new();
        for operation in &service.operations {
            let Some(member) = self.members.get(&operation.name) else { continue };
            (resources.insert_full(member.resource).0, member.action).hash(state);
            for used in &member.uses {
                let needed = resources.insert_full(used.resource).0;
                (&used.via, needed, used.kind, used.required, &used.linked_from).hash(state);
            }
        }
        for resource in resources.into_iter().map(|index| self.resource(index)) {
            (&resource.id, &resource.service, &resource.name, &resource.tools, &resource.givers)
                .hash(state);
            self.edges(resource).for_each(|(edge, needed)| (edge, &needed.id).hash(state));
        }
        self.workflows(&service.name).hash(state);
    }

    fn resource(&self, index: usize) -> &Resource {
        &self.inner[NodeIndex::new(index)]
    }
}

impl Resource {
    /// Sorts first what a tool of this resource is likeliest to be given: what it must be, what its
    /// own service has, what several of its fields take, and what is central to the API.
    fn rarity(&self, needed: &Self, required: bool, fields: usize) -> impl Ord + use<> {
        (!required, needed.service != self.service, fields == 1, Reverse(needed.prominence))
    }

    /// The plainest tool that does `action`.
    pub fn tool(&self, action: Action) -> Option<&str> {
        self.tools.iter().find(|(_, does)| *does == action).map(|(name, _)| name.as_str())
    }
}
