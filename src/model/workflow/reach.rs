//! What workflows may call, and what filters do to that.
//!
//! An operation that a filter leaves out is no tool, but stays callable by the workflows that are
//! tools. Code that filters calls [`set_aside`] before, and [`settle`] after.

use foldhash::{HashMap, HashSet};

use crate::model::ir::{Operation, Service};

/// The operations that workflows call, by name.
pub(crate) struct Callees<'a>(HashMap<&'a str, &'a Operation>);

impl<'a> Callees<'a> {
    pub(crate) fn of(services: &'a [Service]) -> Self {
        let all = services.iter().flat_map(Service::all_operations);
        let called: HashSet<_> =
            all.clone().filter_map(Operation::workflow).flat_map(|it| it.tools()).collect();
        let callees = all.filter(|operation| called.contains(&operation.name));
        Self(callees.map(|operation| (operation.name.as_str(), operation)).collect())
    }

    /// All that runs of these tools may call, through other workflows too. None is a name that
    /// nothing has.
    pub(crate) fn reached_from(
        &self,
        tools: impl IntoIterator<Item = &'a Operation>,
    ) -> Vec<Option<&'a Operation>> {
        let (mut seen, mut reached) = (HashSet::default(), Vec::new());
        let mut pending: Vec<_> = tools.into_iter().filter_map(Operation::workflow).collect();
        while let Some(workflow) = pending.pop() {
            for name in workflow.tools().filter(|name| seen.insert(*name)) {
                let callee = self.0.get(name.as_str()).copied();
                pending.extend(callee.and_then(Operation::workflow));
                reached.push(callee);
            }
        }
        reached
    }
}

/// Drops each workflow that may call what `is_barred`, and keeps a copy of what the others call.
pub(crate) fn set_aside(services: &mut [Service], is_barred: impl Fn(&Operation) -> bool) {
    let called = keep_workflows(services, |callee| !is_barred(callee));
    for service in services.iter_mut().filter(|_| !called.is_empty()) {
        let own = service.operations.iter().filter(|operation| called.contains(&operation.name));
        service.unlisted.extend(own.cloned());
    }
}

/// Drops each workflow that lacks a step, and the unlisted operations that none of the rest needs.
pub(crate) fn settle(services: &mut [Service]) {
    let called = keep_workflows(services, |_| true);
    for service in services.iter_mut().filter(|service| !service.unlisted.is_empty()) {
        let listed: HashSet<_> = service.operations.iter().map(|tool| &tool.name).collect();
        service.unlisted.retain(|it| called.contains(&it.name) && !listed.contains(&it.name));
    }
}

/// Keeps the listed workflows whose callees are all there and allowed, and names those callees.
fn keep_workflows(
    services: &mut [Service],
    is_allowed: impl Fn(&Operation) -> bool,
) -> HashSet<String> {
    let tools = services.iter().flat_map(|service| &service.operations);
    let workflows: Vec<_> = tools.filter(|tool| tool.workflow().is_some()).collect();
    if workflows.is_empty() {
        return HashSet::default();
    }
    let callees = Callees::of(services);
    let (kept, dropped): (Vec<_>, Vec<_>) = workflows.into_iter().partition(|&workflow| {
        callees.reached_from([workflow]).into_iter().all(|callee| callee.is_some_and(&is_allowed))
    });
    let name = |operation: &Operation| operation.name.clone();
    let called = callees.reached_from(kept).into_iter().flatten().map(name).collect();
    let dropped: HashSet<_> = dropped.into_iter().map(name).collect();
    for service in services.iter_mut().filter(|_| !dropped.is_empty()) {
        service.operations.retain(|operation| !dropped.contains(&operation.name));
    }
    called
}
