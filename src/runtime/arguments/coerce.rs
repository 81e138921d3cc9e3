//! Undoes what MCP clients do to values on the way: JSON sent as text, integers sent as floats.

use serde_json::Value;

use crate::model::ir::{Additional, Schema, Schemas, Types};
use crate::runtime::Arguments;

/// The schemas that are looked at for one value. Past it, the value stays as it is.
const MAX_BRANCHES: usize = 512;
/// Up to this, a float holds every integer.
const MAX_EXACT: f64 = (1_u64 << 53) as f64;

/// Turns `7.0` into `7`, which is the same JSON and which typed servers insist on.
pub(super) fn whole_numbers(value: &mut Value) {
    match value {
        Value::Number(number) if number.is_f64() => {
            if let Some(whole) =
                number.as_f64().filter(|n| n.fract() == 0.0 && n.abs() <= MAX_EXACT)
            {
                *value = (whole as i64).into();
            }
        }
        Value::Array(items) => items.iter_mut().for_each(whole_numbers),
        Value::Object(members) => members.values_mut().for_each(whole_numbers),
        _ => {}
    }
}

/// Parses text as JSON wherever none of the `candidates` for the value allows a string.
pub(super) fn from_text(schemas: &Schemas, candidates: &[&Schema], value: &mut Value) {
    if candidates.is_empty() {
        return;
    }
    let mut budget = MAX_BRANCHES;
    if let Value::String(text) = value
        && !candidates.iter().any(|schema| allows_string(schemas, schema, &mut budget))
        && let Some(parsed) = parse_exactly(text)
    {
        *value = parsed;
    }
    match value {
        Value::Array(items) => {
            let shapes = with_branches(schemas, candidates);
            for (at, item) in items.iter_mut().enumerate() {
                let inner = shapes.iter().filter_map(|shape| {
                    shape.details().prefix_items.get(at).or(shape.items.as_deref())
                });
                from_text(schemas, &inner.collect::<Vec<_>>(), item);
            }
        }
        Value::Object(members) => {
            let shapes = with_branches(schemas, candidates);
            for (name, member) in members {
                let inner = shapes.iter().filter_map(|shape| property(shape, name));
                from_text(schemas, &inner.collect::<Vec<_>>(), member);
            }
        }
        _ => {}
    }
}

pub(super) fn drop_nulls(members: &mut Arguments) {
    members.retain(|_, member| !member.is_null());
    members.values_mut().filter_map(Value::as_object_mut).for_each(drop_nulls);
}

/// An integer too long for 64 bits would be sent as another number, so it is not converted.
fn parse_exactly(text: &str) -> Option<Value> {
    let mut value: Value = serde_json::from_str(text).ok()?;
    let was_rounded = value.is_f64() && !text.contains(['.', 'e', 'E']);
    whole_numbers(&mut value);
    (!was_rounded && !value.is_string()).then_some(value)
}

fn allows_string(schemas: &Schemas, schema: &Schema, budget: &mut usize) -> bool {
    let Some(left) = budget.checked_sub(1) else { return true };
    *budget = left;
    let shape = schemas.resolve(schema).schema;
    // With no type, properties or items still show what the author means.
    let is_container =
        shape.types.is_any() && (!shape.properties.is_empty() || shape.items.is_some());
    shape.types.admits(Types::STRING)
        && !is_container
        && (shape.values.is_empty() || shape.values.iter().any(Value::is_string))
        && (shape.any_of.is_empty()
            || shape.any_of.iter().any(|branch| allows_string(schemas, branch, budget)))
}

fn with_branches<'a>(schemas: &'a Schemas, roots: &[&'a Schema]) -> Vec<&'a Schema> {
    let resolve = |schema: &'a Schema| schemas.resolve(schema).schema;
    let mut shapes: Vec<&Schema> = roots.iter().map(|root| resolve(root)).collect();
    let mut next = 0;
    while let Some(&shape) = shapes.get(next).filter(|_| shapes.len() < MAX_BRANCHES) {
        shapes.extend(shape.any_of.iter().chain(&shape.details().all_of).map(resolve));
        next += 1;
    }
    shapes
}

fn property<'a>(object: &'a Schema, name: &str) -> Option<&'a Schema> {
    object.properties.get(name).or(match &object.additional_properties {
        Additional::Matching(values) => Some(values),
        _ => None,
    })
}
