//! `graph.json`: the resources, and what each needs.

use super::{Emitter, Files, pretty};
use crate::model::Compiled;

/// Writes `graph.json`.
pub(crate) struct GraphJson;

impl Emitter for GraphJson {
    fn emit<'a>(&'a self, compiled: &'a Compiled, files: &mut Files<'a>) {
        files.add_with("graph.json", || {
            let graph = compiled.graph();
            pretty(&graph.document(graph.resources()))
        });
    }
}
