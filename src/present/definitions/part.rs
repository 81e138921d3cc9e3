//! Any part of a tool's full input schema, by pointer.

use serde_json::Value;

use super::Definition;
use super::definition::object;
use super::outline::Outline;
use super::piece::{Piece, Role};
use crate::model::ir::{Additional, Budget, Operation, Resolved, Schema, Schemas, Service};
use crate::model::schema::Direction;
use crate::support::{pointer, text};

/// The schema at a pointer, with the whole budget to itself.
///
/// The pointer is into the schema (`/properties/spec/properties/routes/items`) or, more briefly,
/// into the arguments (`/spec/routes/0`). A failure says what is there instead.
pub(crate) fn part(
    service: &Service,
    operation: &Operation,
    pointer: &str,
    budget: Budget,
) -> Result<Value, String> {
    let pointer =
        format!("/{}", pointer.trim_start_matches(['#', '/']).trim_start_matches("inputSchema/"));
    let steps: Vec<_> = pointer::steps(&pointer).filter(|step| !step.is_empty()).collect();
    let steps: Vec<&str> = steps.iter().map(AsRef::as_ref).collect();
    let (key, mut rest) = match steps.as_slice() {
        [] => {
            return Ok(Definition::new(service, operation)
                .with_budget(budget)
                .input_schema()
                .into());
        }
        ["properties", key, rest @ ..] if operation.argument(key).is_some() => (key, rest),
        [key, rest @ ..] => (key, rest),
    };
    let keys = operation.arguments.iter().map(|argument| argument.key.as_str());
    let schemas = &service.schemas;
    let mut schema = schemas
        .resolve(&operation.argument(key).ok_or_else(|| missing(key, keys.collect()))?.schema);
    while let Some(step) = rest.first() {
        let (inner, taken) = descend(schemas, schema, rest)
            .ok_or_else(|| missing(step, schema.properties.keys().map(String::as_str).collect()))?;
        (schema, rest) = (schemas.resolve(inner), &rest[taken..]);
    }
    // One piece is shown whole even if it alone passes the budget, as a long enum can.
    let piece = Piece::new(schema, Role::Root);
    let own_size = crate::support::json::json_len(&schema.values)
        + schema.description.len()
        + piece.inner().count() * 100;
    let budget = Budget { bytes: budget.bytes.max(own_size * 2), ..budget };
    Ok(object(&Outline::new(schemas, vec![piece], budget, Direction::Request).roots().next())
        .into())
}

/// The schema that the first steps lead to, and how many steps that took.
fn descend<'a>(
    schemas: &'a Schemas,
    outer: Resolved<'a>,
    steps: &[&str],
) -> Option<(&'a Schema, usize)> {
    let schema = outer.schema;
    let listed = |list: &'a [Schema], index: &str| list.get(index.parse::<usize>().ok()?);
    let by_keyword = match steps {
        ["properties", name, ..] => schema.properties.get(*name),
        ["anyOf" | "oneOf", index, ..] => listed(&schema.any_of, index),
        ["allOf", index, ..] => listed(&schema.details().all_of, index),
        ["prefixItems", index, ..] => listed(&schema.details().prefix_items, index),
        ["patternProperties", pattern, ..] => schema.details().pattern_properties.get(*pattern),
        _ => None,
    };
    let step = *steps.first()?;
    let in_branch = || {
        schema.any_of.iter().find_map(|branch| schemas.resolve(branch).schema.properties.get(step))
    };
    let values = if let Additional::Matching(values) = &schema.additional_properties {
        Some(&**values)
    } else {
        None
    };
    let by_name = || schema.properties.get(step).or_else(in_branch).or(values);
    let in_items = || {
        let items = schema.items.as_deref()?;
        if step == "items" || step.parse::<usize>().is_ok() {
            Some(items)
        } else {
            schemas.resolve(items).schema.properties.get(step)
        }
    };
    by_keyword
        .map(|inner| (inner, 2))
        .or_else(|| by_name().or_else(in_items).map(|inner| (inner, 1)))
}

fn missing(step: &str, known: Vec<&str>) -> String {
    match text::nearest(step, known.iter().copied()) {
        Some(near) => format!("the schema has no `{step}` there; did you mean `{near}`?"),
        None if known.is_empty() => format!("the schema has no `{step}` there"),
        None => format!(
            "the schema has no `{step}` there, only {}",
            text::shorten(&known.join(", "), 600)
        ),
    }
}
