//! Arguments that the config fixes: always sent, and never offered.

use serde_json::Value;

use crate::model::ir::{Argument, Operation, Pinned, Place, Schema, Schemas};

/// How many levels of unions within unions are searched for a pinned property.
const MAX_UNION_DEPTH: usize = 3;

/// Pins every argument of this key or name, and the body's property. Says whether there was one.
pub(super) fn pin(operation: &mut Operation, schemas: &Schemas, name: &str, value: &Value) -> bool {
    let is_named = |argument: &mut Argument| argument.is_named(name);
    let mut pinned: Vec<Argument> = operation.arguments.extract_if(.., is_named).collect();
    if let Some(body) =
        operation.arguments.iter_mut().find(|argument| argument.place == Place::Body)
        && let Some((rest, schema)) = without_property(&body.schema, schemas, name, 0)
    {
        body.schema = rest;
        pinned.push(Argument {
            key: name.into(),
            name: name.into(),
            place: Place::BodyField,
            schema,
            ..Argument::default()
        });
        if let Some(Value::Object(example)) =
            operation.example.as_mut().and_then(|example| example.get_mut("body"))
        {
            example.shift_remove(name);
        }
    }
    for argument in &pinned {
        if operation.curation.defaults.contains_key(&argument.key) {
            operation.curation.defaults.shift_remove(&argument.key);
        }
        operation
            .body
            .iter_mut()
            .for_each(|body| body.required_fields.retain(|key| *key != argument.key));
    }
    let found = !pinned.is_empty();
    operation
        .pinned
        .extend(pinned.into_iter().map(|argument| Pinned { argument, value: value.clone() }));
    found
}

/// A copy of an object's schema that lacks a property, and that property's schema.
pub(super) fn without_property(
    schema: &Schema,
    schemas: &Schemas,
    name: &str,
    depth: usize,
) -> Option<(Schema, Schema)> {
    let resolved = schemas.resolve(schema);
    let mut rest = resolved.schema.clone();
    rest.description = resolved.description.to_owned();
    let mut removed = rest.properties.shift_remove(name);
    rest.required.retain(|required| required != name);
    for branch in rest.any_of.iter_mut().filter(|_| depth < MAX_UNION_DEPTH) {
        if let Some((branch_rest, property)) = without_property(branch, schemas, name, depth + 1) {
            *branch = branch_rest;
            removed.get_or_insert(property);
        }
    }
    Some((rest, removed?))
}
