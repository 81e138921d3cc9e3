//! The parts of an Arazzo workflow that are written as in OpenAPI: its texts, and a JSON Schema.

use super::context::Context;
use super::{Options, Version, keys, operation, prose};
use crate::compile::load::Node;
use crate::compile::resolve::Spec;
use crate::model::Diagnostic;
use crate::model::ir::{Argument, Operation, Place, Schema, SchemaId, Schemas};
use crate::model::schema::properties;

/// An operation with the workflow's id, description and inputs, and the schemas that they reach.
pub(crate) fn declare_workflow<'a>(
    spec: &'a Spec,
    node: Node<'a>,
    warnings: &mut Vec<Diagnostic>,
) -> (Operation, Schemas) {
    let options = Options::default();
    let context =
        Context { spec, version: Version::V3_1, options: &options, subtypes: Default::default() };
    let mut lowering = context.begin();
    let inputs = node.get("inputs").map(|inputs| lowering.schema(inputs)).unwrap_or_default();
    let schemas = lowering.shared_schemas();
    let argument = |(name, schema, required): (&str, &Schema, bool)| Argument {
        name: name.to_owned(),
        place: Place::BodyField,
        required,
        schema: schema.clone(),
        ..Argument::default()
    };
    let inputs = schemas.resolve(&inputs).schema;
    // Of a union, each branch's properties are optional arguments.
    let branches =
        inputs.any_of.iter().flat_map(|branch| properties(schemas.resolve(branch).schema));
    let mut arguments = Vec::<Argument>::new();
    for input in properties(inputs).chain(branches.map(|(name, schema, _)| (name, schema, false))) {
        if arguments.iter().all(|known| known.name != input.0) {
            arguments.push(argument(input));
        }
    }
    keys::assign(&mut arguments);

    let mut operation = Operation {
        operation_id: node.text_at("workflowId").map(str::to_owned),
        arguments,
        origin: node.location(),
        ..Operation::default()
    };
    let summary = prose::one_line(&lowering.prose(node, "summary"));
    operation::describe(&mut operation, &summary, lowering.prose(node, "description"));
    warnings.append(&mut lowering.warnings);
    let schemas = named_by_file(spec, &mut operation, schemas);
    (operation, schemas)
}

/// The schemas join those of a service, which other files gave.
fn named_by_file(spec: &Spec, operation: &mut Operation, schemas: Schemas) -> Schemas {
    let file = &spec.root().document.origin.name;
    let new_id = |id: &SchemaId| SchemaId::new(&format!("{file}{id}"));
    let mut rename = |schema: &mut Schema| schema.reference = schema.reference.as_ref().map(new_id);
    operation.schemas_mut().for_each(|schema| schema.walk_mut(&mut rename));
    let renamed = schemas.0.into_iter().map(|(id, mut schema)| {
        schema.walk_mut(&mut rename);
        (new_id(&id), schema)
    });
    Schemas(renamed.collect())
}
