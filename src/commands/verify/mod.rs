//! Checks a running API against its spec, through the tools.
//!
//! [`reads`] calls the read-only tools with ids that other tools gave. [`creates`] first makes
//! things, which [`lifecycle`] removes after the reads. [`judge`] holds each reply against the spec.

mod arguments;
mod call;
pub(super) mod command;
mod compare;
mod creates;
mod judge;
mod lifecycle;
mod load;
mod marks;
mod plan;
mod reads;
mod render;
mod report;
mod things;

use std::collections::HashMap;

use tokio_util::sync::CancellationToken;

pub(crate) use self::arguments::Given;
pub(crate) use self::call::Api;
pub(crate) use self::compare::Against;
use self::lifecycle::Made;
pub(crate) use self::load::Load;
pub(crate) use self::render::Junit;
use self::report::Check;
pub(crate) use self::report::Report;
use self::things::Thing;
use crate::model::Compiled;
use crate::model::graph::Graph;
use crate::model::ir::{Operation, Schemas};

/// One run against one API.
pub(crate) struct Verifier<'a> {
    api: &'a Api,
    against: Option<&'a Against>,
    given: &'a Given,
    /// Whether to call the reads that sound as if they had an effect.
    calls_every_read: bool,
    /// Once this is cancelled, the only calls left are those that remove what was made.
    stop: CancellationToken,
    compiled: &'a Compiled,
    graph: &'a Graph,
    tools: HashMap<&'a str, Tool<'a>>,
    /// The things in the reply of each read-only tool that has been tried.
    seen: HashMap<&'a str, Vec<Thing>>,
    /// Oldest first.
    made: Vec<Made<'a>>,
    checks: Vec<Check>,
}

#[derive(Clone, Copy)]
struct Tool<'a> {
    schemas: &'a Schemas,
    operation: &'a Operation,
}

impl<'a> Tool<'a> {
    fn name(self) -> &'a str {
        &self.operation.name
    }
}

impl<'a> Verifier<'a> {
    pub(crate) fn new(
        compiled: &'a Compiled,
        api: &'a Api,
        against: Option<&'a Against>,
        given: &'a Given,
        stop: CancellationToken,
    ) -> Self {
        let tools = compiled.tools().map(|(service, operation)| {
            (operation.name.as_str(), Tool { schemas: &service.schemas, operation })
        });
        Self {
            api,
            against,
            given,
            calls_every_read: false,
            stop,
            compiled,
            graph: compiled.graph(),
            tools: tools.collect(),
            seen: HashMap::new(),
            made: Vec::new(),
            checks: Vec::new(),
        }
    }

    pub(crate) fn every_read(self, calls_every_read: bool) -> Self {
        Self { calls_every_read, ..self }
    }

    /// The reads come while what was made exists, so that they have something to show.
    pub(crate) async fn run(mut self, may_write: bool) -> Report {
        if may_write {
            self.make_all().await;
        }
        self.read_all().await;
        self.remove_all().await;
        Report::new(self.checks, self.stop.is_cancelled())
    }
}
