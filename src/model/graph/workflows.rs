//! The few calls in a row that sum a service up.

use std::cmp::Reverse;

use indexmap::IndexSet;

use super::{Action, Edge, EdgeKind, Graph, Resource};

/// How many tools a workflow has at most.
const MAX_STEPS: usize = 4;

/// Calls that are commonly made in a row, to make one resource.
#[derive(Debug, Hash)]
pub(crate) struct Workflow<'a> {
    /// The name of what is made, such as `origin_pool`.
    pub(crate) goal: &'a str,
    /// In order. The last one makes it.
    pub(crate) tools: Vec<&'a str>,
}

impl Graph {
    /// The commonest workflows of a service: how its most connected resources are made.
    pub(crate) fn workflows(&self, service: &str, limit: usize) -> Vec<Workflow<'_>> {
        let own =
            self.by_service.get(service).into_iter().flatten().map(|&index| self.resource(index));
        let mut goals: Vec<_> =
            own.filter(|resource| resource.tool(Action::Create).is_some()).collect();
        goals.sort_by_cached_key(|resource| (Reverse(resource.prominence), &resource.id));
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
        let is_usual = |&index: &usize| {
            let resource = self.resource(index);
            // A volume can be made from a snapshot, but the first one cannot.
            let comes_after =
                self.edges(resource).any(|(edge, to)| edge.required && to.index == goal.index);
            // Of what is optional, only what many fields take or what is far more central is usual.
            let is_common = fields(index) > 1 || resource.prominence > 2 * goal.prominence;
            let is_needed = is_required(index) || is_common && !comes_after;
            is_needed && index != goal.index && !resource.givers.is_empty()
        };
        let mut needed: IndexSet<_> = uses.iter().map(|used| used.resource).collect();
        needed.retain(is_usual);
        needed.sort_by_cached_key(|&index| {
            goal.rarity(self.resource(index), is_required(index), fields(index))
        });
        needed.truncate(MAX_STEPS - 1);
        let step = |index| {
            let resource = self.resource(index);
            // What a thing is put into is there already, as a rule.
            let is_parent = of(index).any(|used| used.kind == EdgeKind::Parent);
            let maker = resource.tool(Action::Create).filter(|_| !is_parent);
            maker.or(resource.givers.first().map(String::as_str))
        };
        // What only a later change takes does not have to be there first.
        let is_for_making = |from: &Resource, edge: &Edge| {
            edge.required || from.tool(Action::Create) == Some(&edge.tool)
        };
        let mut tools: Vec<_> =
            self.sorted(&needed, is_for_making).into_iter().flatten().filter_map(step).collect();
        tools.push(last);
        (tools.len() > 1).then_some(Workflow { goal: &goal.name, tools })
    }
}
