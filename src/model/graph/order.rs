//! The order in which to create what a call needs.

use std::cmp::Reverse;

use indexmap::{IndexMap, IndexSet};
use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;

use super::{Edge, Graph, Resource};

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
                (!steps[index].required, Reverse(steps[index].resource.prominence))
            });
            let members = self
                .sorted(&cycle.into_iter().collect(), |_, edge| edge.required)
                .into_iter()
                .flatten();
            members.map(|index| steps[&index]).collect()
        };
        self.sorted(&steps.keys().copied().collect(), |_, edge| edge.required || !only_required)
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

    /// The cycles among `members`, and the members in none, with what is needed first by the edges that count.
    pub(super) fn sorted(
        &self,
        members: &IndexSet<usize>,
        counts: impl Fn(&Resource, &Edge) -> bool,
    ) -> Vec<Vec<usize>> {
        let mut part = DiGraph::<usize, ()>::new();
        // Members that no edge orders come out from the last that was added to the first.
        let mut nodes: Vec<_> = members.iter().rev().map(|&index| part.add_node(index)).collect();
        nodes.reverse();
        for (&from, &index) in nodes.iter().zip(members) {
            for (edge, needed) in self.edges(self.resource(index)) {
                if let Some(to) = members
                    .get_index_of(&needed.index)
                    .filter(|_| counts(self.resource(index), edge))
                {
                    part.add_edge(from, nodes[to], ());
                }
            }
        }
        let cycles = kosaraju_scc(&part).into_iter();
        cycles.map(|cycle| cycle.into_iter().map(|node| part[node]).collect()).collect()
    }
}
