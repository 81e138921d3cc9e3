//! The graph as JSON, for `graph.json` and `mcpgen graph`.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{Action, Edge, Graph, Resource};
use crate::model::ir::FORMAT_VERSION;

#[derive(Serialize)]
pub(crate) struct Document<'a> {
    format_version: u32,
    resources: Vec<Node<'a>>,
    edges: Vec<Arrow<'a>>,
}

#[derive(Serialize)]
struct Node<'a> {
    id: &'a str,
    service: &'a str,
    name: &'a str,
    tools: Vec<&'a str>,
    /// The plainest tool of each action.
    actions: BTreeMap<Action, &'a str>,
    ids_from: &'a [String],
}

#[derive(Serialize)]
struct Arrow<'a> {
    from: &'a str,
    to: &'a str,
    #[serde(flatten)]
    edge: &'a Edge,
}

impl Graph {
    /// These resources by id, with their edges.
    pub(crate) fn document<'a>(
        &'a self,
        resources: impl Iterator<Item = &'a Resource>,
    ) -> Document<'a> {
        let mut resources: Vec<_> = resources.collect();
        resources.sort_by_key(|resource| &resource.id);
        let arrows = |from: &'a Resource| {
            self.edges(from).map(|(edge, to)| Arrow { from: &from.id, to: &to.id, edge })
        };
        Document {
            format_version: FORMAT_VERSION,
            edges: resources.iter().copied().flat_map(arrows).collect(),
            resources: resources.into_iter().map(Node::new).collect(),
        }
    }
}

impl<'a> Node<'a> {
    fn new(resource: &'a Resource) -> Self {
        let standard = resource.tools.iter().rev().filter(|(_, action)| *action != Action::Other);
        Self {
            id: &resource.id,
            service: &resource.service,
            name: &resource.name,
            tools: resource.tools.iter().map(|(name, _)| name.as_str()).collect(),
            actions: standard.map(|(name, action)| (*action, name.as_str())).collect(),
            ids_from: &resource.givers,
        }
    }
}
