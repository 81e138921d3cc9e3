//! What to call first: orders of creation, and the workflows that sum a service up.

use std::cmp::Reverse;

use indexmap::{IndexMap, IndexSet};
use petgraph::Direction;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};

use super::{Action, EdgeKind, Graph, Resource};

/// How many tools a workflow has at most.
const MAX_STEPS: usize = 4;

/// One resource in an order of creation.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Step<'a> {
    pub(crate) resource: &'a Resource,
    /// Whether the call at the end of the order cannot do without it.
    pub(crate) required: bool,
    /// The field that takes its id, and the tool that has the field.
    pub(crate) via: &'a str,
    pub(crate) needed_by: &'a str,
}

/// Calls that are commonly made in a row, to make one resource.
#[derive(Debug, Hash)]
pub(crate) struct Workflow<'a> {
    /// The name of what is made, such as `origin_pool`.
    pub(crate) goal: &'a str,
    /// In order. The last one makes it.
    pub(crate) tools: Vec<&'a str>,
}

impl Graph {
    /// All that a call of `tool` needs, each step before those that need it.
    ///
    /// Steps that come together are a cycle. They are in the order of their required edges.
    pub(crate) fn order_for<'a>(
        &'a self,
        tool: &'a str,
        only_required: bool,
    ) -> Vec<Vec<Step<'a>>> {
        let mut steps = self.reach(tool, true);
        if !only_required {
            for (index, step) in self.reach(tool, false) {
                steps.entry(index).or_insert(step);
            }
        }
        let in_order = |mut cycle: Vec<usize>| {
            cycle.sort_by_key(|index| {
                (!steps[index].required, Reverse(self.prominence(steps[index].resource)))
            });
            let members = self.sorted(&cycle.into_iter().collect(), true).into_iter().flatten();
            members.map(|index| steps[&index]).collect()
        };
        self.sorted(&steps.keys().copied().collect(), only_required)
            .into_iter()
            .map(in_order)
            .collect()
    }

    /// The resources that a tool leads to, by required edges or by any, each by a shortest way.
    fn reach<'a>(&'a self, tool: &'a str, required: bool) -> IndexMap<usize, Step<'a>> {
        let mut found = IndexMap::new();
        for need in self.needs(tool).filter(|need| need.required || !required) {
            let step = Step { resource: need.resource, required, via: need.via, needed_by: tool };
            found.entry(need.resource.index).or_insert(step);
        }
        let mut next = 0;
        while let Some((&index, _)) = found.get_index(next) {
            for (edge, resource) in
                self.edges(self.resource(index)).filter(|(edge, _)| edge.required || !required)
            {
                found.entry(resource.index).or_insert(Step {
                    resource,
                    required,
                    via: &edge.via,
                    needed_by: &edge.tool,
                });
            }
            next += 1;
        }
        found
    }

    /// The cycles among `members`, and the members in none, with what is needed first.
    fn sorted(&self, members: &IndexSet<usize>, only_required: bool) -> Vec<Vec<usize>> {
        let mut part = DiGraph::<usize, ()>::new();
        // Members that no edge orders come out from the last that was added to the first.
        let mut nodes: Vec<_> = members.iter().rev().map(|&index| part.add_node(index)).collect();
        nodes.reverse();
        for (&from, &index) in nodes.iter().zip(members) {
            for (edge, needed) in self.edges(self.resource(index)) {
                if let Some(to) =
                    members.get_index_of(&needed.index).filter(|_| edge.required || !only_required)
                {
                    part.add_edge(from, nodes[to], ());
                }
            }
        }
        let cycles = kosaraju_scc(&part).into_iter();
        cycles.map(|cycle| cycle.into_iter().map(|node| part[node]).collect()).collect()
    }

    /// The commonest workflows of a service: how its most connected resources are made.
    pub(crate) fn workflows(&self, service: &str, limit: usize) -> Vec<Workflow<'_>> {
        let own =
            self.by_service.get(service).into_iter().flatten().map(|&index| self.resource(index));
        let mut goals: Vec<_> =
            own.filter(|resource| resource.tool(Action::Create).is_some()).collect();
        goals.sort_by_cached_key(|resource| (Reverse(self.prominence(resource)), &resource.id));
        let mut seen = IndexSet::new();
        let workflows = goals.into_iter().filter_map(|goal| self.workflow(goal));
        workflows.filter(|workflow| seen.insert(workflow.goal)).take(limit).collect()
    }

    fn workflow<'a>(&'a self, goal: &'a Resource) -> Option<Workflow<'a>> {
        let last = goal.tool(Action::Create)?;
        let uses = &self.members.get(last)?.uses;
        let of = |index: usize| uses.iter().filter(move |used| used.resource == index);
        let is_required = |index| of(index).any(|used| used.required);
        let fields = |index| of(index).map(|used| used.fields).sum::<usize>();
        let prominence = |index| self.prominence(self.resource(index));
        // Of what is optional, only what many fields take or what is far more central is usual.
        let is_usual = |index| fields(index) > 1 || prominence(index) > 2 * prominence(goal.index);
        let mut needed: IndexSet<_> = uses.iter().map(|used| used.resource).collect();
        needed.retain(|&index| {
            index != goal.index
                && !self.resource(index).givers.is_empty()
                && (is_required(index) || is_usual(index))
        });
        needed.sort_by_cached_key(|&index| {
            let is_elsewhere = self.resource(index).service != goal.service;
            (
                !is_required(index),
                is_elsewhere,
                Reverse(fields(index).min(2)),
                Reverse(prominence(index)),
            )
        });
        needed.truncate(MAX_STEPS - 1);
        let step = |index| {
            let resource = self.resource(index);
            // What a thing is put into is there already, as a rule.
            let is_parent = of(index).any(|used| used.kind == EdgeKind::Parent);
            let maker = resource.tool(Action::Create).filter(|_| !is_parent);
            maker.or(resource.givers.first().map(String::as_str))
        };
        let mut tools: Vec<_> =
            self.sorted(&needed, false).into_iter().flatten().filter_map(step).collect();
        tools.push(last);
        (tools.len() > 1).then_some(Workflow { goal: &goal.name, tools })
    }

    /// How much of the API is about a resource: its tools, and its edges in both directions.
    pub(crate) fn prominence(&self, resource: &Resource) -> usize {
        let degree = |direction| {
            self.inner.edges_directed(NodeIndex::new(resource.index), direction).count()
        };
        resource.tools.len() + degree(Direction::Incoming) + degree(Direction::Outgoing)
    }
}
