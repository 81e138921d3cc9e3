//! `graph.json`: the resources, and what each needs.

use super::{Emitter, Files};
use crate::Compiled;

/// Writes `graph.json`.
pub(crate) struct GraphJson;

impl Emitter for GraphJson {
    fn emit<'a>(&'a self, compiled: &'a Compiled, files: &mut Files<'a>) {
        files.add_with("graph.json", || {
            let graph = compiled.graph();
            let document = graph.document(graph.resources());
            serde_json::to_string_pretty(&document).expect("a graph is plain data") + "\n"
        });
    }
}
