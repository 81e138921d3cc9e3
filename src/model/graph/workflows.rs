//! The few calls in a row that sum a service up.

use std::cmp::Reverse;

use indexmap::{IndexMap, IndexSet};

use super::{Action, Edge, EdgeKind, Graph, Need, Resource};

const MAX_WORKFLOWS: usize = 5;
/// How many tools a workflow has at most. A longer one is not shown, since a part would mislead.
const MAX_STEPS: usize = 5;

/// The calls without which one resource cannot be made.
#[derive(Debug, Hash)]
pub(crate) struct Workflow<'a> {
    /// The name of what is made, such as `origin_pool`.
    pub(crate) goal: &'a str,
    /// In order. Each gives an id that a later one requires, and the last one makes the goal.
    pub(crate) tools: Vec<&'a str>,
}

impl Graph {
    /// The commonest workflows of a service: how its most connected resources are made.
    pub(crate) fn workflows(&self, service: &str) -> Vec<Workflow<'_>> {
        let own =
            self.by_service.get(service).into_iter().flatten().map(|&index| self.resource(index));
        let mut goals: Vec<_> =
            own.filter(|resource| resource.tool(Action::Create).is_some()).collect();
        goals.sort_by_cached_key(|resource| (Reverse(resource.prominence), &resource.id));
        let (mut names, mut ways) = (IndexSet::new(), IndexSet::new());
        let workflows = goals.into_iter().filter_map(|goal| self.workflow(goal));
        let commonest =
            workflows.filter(|workflow| names.insert(workflow.goal)).take(MAX_WORKFLOWS);
        // Five things that each need a namespace teach no more than one.
        commonest.filter(|it| ways.insert(it.tools[..it.tools.len() - 1].to_vec())).collect()
    }

    fn workflow<'a>(&'a self, goal: &'a Resource) -> Option<Workflow<'a>> {
        let last = goal.tool(Action::Create)?;
        // For each resource whose id is required, the tool that gives it. An id is looked up where
        // it can be, so that nothing is made but the goal.
        let (mut steps, mut next) = (IndexMap::from([(goal.index, last)]), 0);
        while let Some((_, &tool)) = steps.get_index(next) {
            for need in self.needs(tool).filter(is_step) {
                if let Some(giver) = need.givers.first() {
                    steps.entry(need.resource.index).or_insert(giver);
                }
            }
            (steps.len() <= MAX_STEPS).then_some(())?;
            next += 1;
        }
        let needed = steps.keys().skip(1).copied().collect();
        // What only a later change takes does not have to be there first.
        let is_for_making = |from: &Resource, edge: &Edge| {
            edge.required || from.tool(Action::Create) == Some(&edge.tool)
        };
        let order = self.sorted(&needed, is_for_making).into_iter().flatten();
        let tools: IndexSet<_> = order.map(|index| steps[&index]).chain([last]).collect();
        (tools.len() > 1).then(|| Workflow { goal: &goal.name, tools: Vec::from_iter(tools) })
    }
}

/// A field that takes a name is as often that of the new thing, and a user knows a name anyway.
fn is_step(need: &Need<'_>) -> bool {
    let takes_name = need.kind == EdgeKind::Id && need.via.to_ascii_lowercase().ends_with("name");
    need.required && !takes_name
}
