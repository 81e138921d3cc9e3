//! What the page reads at once. `ui/src/report/data.ts` has the same types.

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde::Serialize;
use serde_json::{Value, json};

use super::TOOLS_PER_CHUNK;
use crate::emit::report::Totals;
use crate::model::graph::{Action, Document, Graph, Resource};
use crate::model::ir::workflow::{self, Effect, Jump};
use crate::model::ir::{Operation, Service, Variable};
use crate::model::{Compiled, Diagnostic};
use crate::present::modes::MAX_LISTED;
use crate::present::modes::cost::Costs;
use crate::present::reply_shape::ReplyShape;
use crate::present::vocabulary::{CREATE, DELETE, LEXICON, READ, STOP_WORDS, UPDATE};

#[derive(Serialize)]
pub(super) struct Index<'a> {
    totals: Totals,
    modes: Costs,
    max_listed: usize,
    is_beside_json: bool,
    services: Vec<ServiceRow<'a>>,
    diagnostics: &'a [Diagnostic],
    tools: Vec<ToolRow<'a>>,
    #[serde(flatten)]
    graph: Document<'a>,
    /// By resource.
    creations: BTreeMap<&'a str, Creation<'a>>,
    vocabulary: Value,
}

#[derive(Serialize)]
struct ServiceRow<'a> {
    name: &'a str,
    title: &'a str,
    version: &'a str,
    sources: &'a [String],
    tools: usize,
    base_url: Option<String>,
    env: Vec<Variable>,
    credentials: Option<String>,
    synonyms: Value,
    /// Whether its tools are those of an earlier run.
    is_old: bool,
}

#[derive(Serialize)]
struct ToolRow<'a> {
    name: &'a str,
    service: &'a str,
    title: &'a str,
    method: &'a str,
    path: &'a str,
    group: &'a str,
    chunk: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    action: Option<Action>,
    #[serde(skip_serializing_if = "Option::is_none")]
    view: Option<&'static str>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    deprecated: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    confirm: bool,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    redact: &'a [String],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    hide: &'a [String],
    /// Only the names, since a value may be a secret.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pinned: Vec<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    workflow: Option<Value>,
}

/// What comes before the call that creates a resource.
#[derive(Serialize)]
struct Creation<'a> {
    /// The resources that the call takes, the most usual first.
    usual: Vec<&'a str>,
    /// Those, and all that it cannot do without, in order, each with whether it is required.
    order: Vec<(&'a str, bool)>,
}

impl<'a> Index<'a> {
    pub(super) fn of(compiled: &'a Compiled, is_beside_json: bool) -> Self {
        let graph = compiled.graph();
        let tools = compiled.tools().enumerate();
        let resources: Vec<_> = graph.resources().collect();
        let creation =
            |resource: &'a Resource| Some((&*resource.id, Creation::of(graph, resource)?));
        let verbs = json!({"read": READ, "create": CREATE, "update": UPDATE, "delete": DELETE});
        Self {
            totals: Totals::of(compiled),
            modes: Costs::of(compiled),
            max_listed: MAX_LISTED,
            is_beside_json,
            services: compiled.services().iter().map(|it| ServiceRow::of(compiled, it)).collect(),
            diagnostics: compiled.diagnostics(),
            tools: tools
                .map(|(at, (service, tool))| ToolRow::of(graph, service, tool, at))
                .collect(),
            graph: graph.document(graph.resources()),
            creations: resources.into_par_iter().filter_map(creation).collect(),
            vocabulary: json!({"lexicon": LEXICON, "stop_words": STOP_WORDS, "verbs": verbs}),
        }
    }
}

impl<'a> ServiceRow<'a> {
    fn of(compiled: &Compiled, service: &'a Service) -> Self {
        let Service { name, title, version, sources, .. } = service;
        Self {
            name,
            title,
            version,
            sources,
            tools: service.operations.len(),
            base_url: service.default_base_url(),
            env: service.variables(),
            credentials: service.how_to_pass_a_token(),
            synonyms: json!(service.synonyms),
            is_old: compiled.restored.contains(name),
        }
    }
}

impl<'a> ToolRow<'a> {
    fn of(graph: &Graph, service: &'a Service, operation: &'a Operation, index: usize) -> Self {
        let Operation { name, title, method, path, group, curation, .. } = operation;
        Self {
            name,
            service: &service.name,
            title,
            method,
            path,
            group,
            chunk: index / TOOLS_PER_CHUNK,
            action: graph.resource_of(name).map(|(_, action)| action),
            view: ReplyShape::of(&service.schemas, operation).map(|view| view.name()),
            deprecated: operation.deprecated,
            confirm: curation.confirm,
            redact: &curation.redact,
            hide: &curation.hide,
            pinned: operation.pinned.iter().map(|pinned| &*pinned.argument.key).collect(),
            workflow: operation.workflow().map(|workflow| {
                let steps: Vec<_> = workflow.steps.iter().map(step).collect();
                json!({"depends_on": workflow.depends_on, "steps": steps})
            }),
        }
    }
}

/// A step without the values that it sends.
fn step(step: &workflow::Step) -> Value {
    let then = |actions: &[workflow::Action]| actions.iter().map(action).collect::<Vec<_>>();
    json!({
        "id": step.id,
        "tool": step.tool,
        "on_success": then(&step.on_success),
        "on_failure": then(&step.on_failure),
    })
}

fn action(action: &workflow::Action) -> Value {
    let effect = match &action.effect {
        Effect::End => "end".to_owned(),
        Effect::Goto { to: Jump::Step(to) | Jump::Workflow { tool: to, .. } } => {
            format!("go to {to}")
        }
        Effect::Retry { .. } => "try again".to_owned(),
    };
    json!({"effect": effect, "criteria": action.criteria})
}

impl<'a> Creation<'a> {
    fn of(graph: &'a Graph, resource: &'a Resource) -> Option<Self> {
        let tool = resource.tool(Action::Create)?;
        let usual: Vec<_> = graph.needs(tool).map(|need| &*need.resource.id).collect();
        let steps = graph.order_for(tool, false).into_iter().flatten();
        let order = steps
            .map(|step| (&*step.resource.id, step.required))
            .filter(|(id, required)| *id != resource.id && (*required || usual.contains(id)))
            .collect();
        Some(Self { usual, order })
    }
}
