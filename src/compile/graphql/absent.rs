//! Stands in for the front end in a build without the `graphql` feature.

use super::Compiler;
use super::load::{Origin, Source};
use super::spec::{CompiledSpec, Failed, Outcome};
use crate::model::Diagnostic;

pub(crate) fn introspect(endpoint: &Origin) -> Result<String, Diagnostic> {
    Err(refusal(endpoint))
}

impl Compiler {
    pub(super) fn compile_graphql(
        &self,
        _: Result<String, Diagnostic>,
        source: &Source,
        owner: Option<&String>,
        _: &mut Outcome,
    ) -> Result<CompiledSpec, Box<Failed>> {
        let name = owner.cloned().unwrap_or_else(|| self.service_name(&source.origin.name, ""));
        Err(Box::new(Failed { fault: refusal(&source.origin), name, version: String::new() }))
    }
}

fn refusal(origin: &Origin) -> Diagnostic {
    origin.error("not-a-spec", "this is GraphQL", "turn on mcpgen's `graphql` feature")
}
