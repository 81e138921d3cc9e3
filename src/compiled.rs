//! The result of compiling: what emitters, the runtime and the server work from.

use std::path::PathBuf;
use std::sync::OnceLock;

use crate::Diagnostic;
use crate::graph::Graph;
use crate::ir::{Operation, Service};

/// The services of one run, with what the compiler found on the way.
#[derive(Debug, Default)]
pub struct Compiled {
    pub(crate) services: Vec<Service>,
    pub(crate) diagnostics: Vec<Diagnostic>,
    pub(crate) counts: Counts,
    /// Every file that was read: specs, referenced files, overlays and the config.
    pub(crate) files_read: Vec<PathBuf>,
    graph: OnceLock<Graph>,
}

/// What was met in the specs, including what became no tool.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Counts {
    pub(crate) specs: usize,
    pub(crate) failed_specs: usize,
    pub(crate) operations: usize,
    /// Operations that could not be compiled.
    pub(crate) skipped: usize,
    /// Operations that a filter or the spec hid.
    pub(crate) filtered: usize,
    pub(crate) references: usize,
    /// Groups of schemas that refer to each other.
    pub(crate) cycles: usize,
}

impl Compiled {
    pub(crate) fn new(services: Vec<Service>) -> Self {
        Self { services, ..Self::default() }
    }

    /// The services, by name.
    pub fn services(&self) -> &[Service] {
        &self.services
    }

    /// Every operation with its service.
    pub fn tools(&self) -> impl Iterator<Item = (&Service, &Operation)> {
        self.services.iter().flat_map(|service| {
            service.operations.iter().map(move |operation| (service, operation))
        })
    }

    /// The tool with this name or alias.
    pub fn tool(&self, name: &str) -> Option<(&Service, &Operation)> {
        self.tools()
            .find(|(_, tool)| tool.name == name || tool.aliases.iter().any(|alias| alias == name))
    }

    /// The errors and warnings, in the order of their places.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// The resources and what they need. It is built when first asked for.
    pub fn graph(&self) -> &Graph {
        self.graph.get_or_init(|| Graph::build(&self.services))
    }
}
