//! Arazzo 1.0 and 1.1 documents into tools of the services that the config lists them under.
//!
//! [`add`] runs before the tools are named, so that the config treats a workflow like any tool.
//! Until [`Added::link`], a step names its operation by an [`identity`].

mod actions;
mod documents;
mod order;
mod outputs;
mod reader;
mod requests;
mod steps;
mod targets;
mod values;

use foldhash::{HashMap, HashSet};

use self::documents::Arazzo;
use self::reader::Reader;
use crate::compile::load::Node;
use crate::compile::{Inputs, openapi};
use crate::model::ir::{Hints, Kind, Operation, Schemas, Service};
use crate::model::workflow::reach::Callees;
use crate::model::{Compiled, Config, Diagnostic};
use crate::support::text::snake_case;

const GROUP: &str = "workflows";

/// A workflow whose inputs are known, and whose steps are not read yet.
struct Declared<'a> {
    /// The index of its document.
    document: usize,
    node: Node<'a>,
    identity: String,
    operation: Operation,
    schemas: Schemas,
}

/// The workflows of a run, by their identities, each with whether it is offered as a tool.
pub(super) struct Added(HashMap<String, bool>);

/// Adds the workflows that the config names. One with a fault is left out, with a warning.
pub(super) fn add(compiled: &mut Compiled, inputs: &Inputs, config: &Config) -> Added {
    let documents = documents::load(compiled, inputs, config);
    let Compiled { services, diagnostics, counts, .. } = compiled;
    let declared = declare(&documents, diagnostics);
    let read = |own| Reader::new(config, services, &documents, &declared, own).read();
    let read = declared.iter().map(|own| read(own).map_err(|faults| diagnostics.extend(faults)));
    let mut operations: Vec<_> = read.map(Result::ok).collect();
    drop_callers_of_faulty(&declared, &mut operations, diagnostics);

    let mut added = Added(HashMap::default());
    for (own, operation) in declared.into_iter().zip(operations) {
        let document = &documents[own.document];
        counts.operations += usize::from(document.is_listed);
        counts.skipped += usize::from(document.is_listed && operation.is_none());
        let service = services.iter_mut().find(|service| service.name == document.service);
        if let Some((service, operation)) = service.zip(operation) {
            service.operations.push(operation);
            service.schemas.0.extend(own.schemas.0);
            added.0.insert(own.identity, document.is_listed);
        }
    }
    added
}

/// Tells an operation from all others while tools have no names.
fn identity(service: &str, operation: &Operation) -> String {
    format!("{service} {} {}", operation.origin.file, operation.route())
}

fn declare<'a>(documents: &'a [Arazzo], warnings: &mut Vec<Diagnostic>) -> Vec<Declared<'a>> {
    let mut declared = Vec::new();
    for (index, document) in documents.iter().enumerate() {
        let mut ids = HashSet::default();
        for node in document.spec.root().get("workflows").into_iter().flat_map(Node::items) {
            let id = node.text_at("workflowId").filter(|id| !id.is_empty() && ids.insert(*id));
            let Some(id) = id else {
                let message = "a workflow is left out: it has no `workflowId` of its own";
                warnings.push(node.warning("bad-workflow", message, "give it one"));
                continue;
            };
            let (mut operation, schemas) =
                openapi::declare_workflow(&document.spec, node, warnings);
            operation.group = GROUP.into();
            // One that is no tool must not take the name of one that is.
            operation.name_words =
                (!document.is_listed).then(|| format!("{} {id}", operation.origin.file));
            let identity = identity(&document.service, &operation);
            declared.push(Declared { document: index, node, identity, operation, schemas });
        }
    }
    declared
}

fn drop_callers_of_faulty(
    declared: &[Declared<'_>],
    operations: &mut [Option<Operation>],
    warnings: &mut Vec<Diagnostic>,
) {
    let mut faulty: Vec<_> = (0..declared.len()).filter(|&at| operations[at].is_none()).collect();
    while let Some(callee) = faulty.pop().map(|at| &declared[at]) {
        let calls_it = |caller: &mut Operation| {
            caller.workflow().is_some_and(|it| it.tools().any(|tool| *tool == callee.identity))
        };
        for (at, operation) in operations.iter_mut().enumerate() {
            let Some(caller) = operation.take_if(calls_it) else { continue };
            let (id, other) = (caller.route(), callee.operation.route());
            let message = format!("the workflow `{id}` is left out: it needs `{other}`");
            warnings.push(declared[at].node.warning("bad-workflow", message, "mend that one"));
            faulty.push(at);
        }
    }
}

impl Added {
    /// Points steps at the names of their tools, and gives each workflow the hints of its steps.
    pub(super) fn link(self, services: &mut [Service], config: &Config) {
        if self.0.is_empty() {
            return;
        }
        let mut names = HashMap::default();
        for service in &*services {
            let name = |tool: &Operation| (identity(&service.name, tool), tool.name.clone());
            names.extend(service.operations.iter().map(name));
        }
        for operation in services.iter_mut().flat_map(|service| &mut service.operations) {
            if let Kind::Workflow(workflow) = &mut operation.kind {
                workflow.rename_tools(|tool| *tool = names.get(tool).cloned().unwrap_or_default());
            }
        }
        let mut hints = hints_by_name(services, config);
        for Service { name, operations, unlisted, .. } in services {
            for operation in &mut *operations {
                operation.hints = hints.remove(&operation.name).unwrap_or(operation.hints);
            }
            let is_unlisted = |it: &mut Operation| self.0.get(&identity(name, it)) == Some(&false);
            unlisted.extend(operations.extract_if(.., is_unlisted));
        }
    }
}

/// The config's `read_only` has the last word.
fn hints_by_name(services: &[Service], config: &Config) -> HashMap<String, Hints> {
    let (callees, mut hints) = (Callees::of(services), HashMap::default());
    for (key, settings) in &config.services {
        let service = services.iter().filter(|service| service.name == snake_case(key));
        for tool in service.flat_map(|it| &it.operations).filter(|it| it.workflow().is_some()) {
            let reached = callees.reached_from([tool]).into_iter().flatten();
            let mut steps = reached.filter(|step| step.workflow().is_none()).map(|step| step.hints);
            let chosen = settings.tools.get(&tool.route()).and_then(|own| own.read_only);
            let read_only = chosen.unwrap_or_else(|| steps.clone().all(|step| step.read_only));
            let destructive = !read_only && steps.any(|step| step.destructive);
            // A step may depend on what an earlier run changed, so only reads are safe to repeat.
            hints
                .insert(tool.name.clone(), Hints { read_only, destructive, idempotent: read_only });
        }
    }
    hints
}
