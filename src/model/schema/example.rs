//! Makes a value that a schema accepts: the spec's own where that is valid, else a small one.

use serde_json::{Map, Value};

use super::scalars::{BYTES, number, text};
use super::{Direction, validate};
use crate::model::ir::{Additional, Resolved, Schema, Schemas, Types};

const MAX_DEPTH: usize = 20;
/// A reply shows its optional properties too, down to this depth.
const FULL_REPLY_DEPTH: usize = 3;
/// Required properties can multiply without end, so an example gives up after this many values.
const MAX_VALUES: usize = 2000;
/// Trying a branch takes a validation, so it counts as this many values.
const BRANCH_COST: usize = 8;

/// `name` is what the value is called, which picks a telling text. The value may be invalid
/// where the schema asks for what cannot be made.
pub(crate) fn example(
    schemas: &Schemas,
    schema: &Schema,
    name: &str,
    direction: Direction,
) -> Value {
    Maker { schemas, direction, remaining: MAX_VALUES }.make(schema, name, 0, 0)
}

/// Values for a request. Each passes over one more of the spec's own, which may not be fit to send.
pub(super) fn candidates(
    schemas: &Schemas,
    schema: &Schema,
    name: &str,
) -> impl Iterator<Item = Value> {
    (0..4).map(move |variant| {
        Maker { schemas, direction: Direction::Request, remaining: MAX_VALUES }
            .make(schema, name, 0, variant)
    })
}

pub(super) fn is_valid(
    schemas: &Schemas,
    schema: &Schema,
    value: &Value,
    direction: Direction,
) -> bool {
    !has_unencoded_bytes(schemas, schema, value)
        && validate(schemas, schema, value, direction).is_empty()
}

/// The spec's example of a file is its name or its text, where an argument needs base64.
fn has_unencoded_bytes(schemas: &Schemas, schema: &Schema, value: &Value) -> bool {
    let schema = schemas.resolve(schema);
    match value {
        Value::String(text) => {
            text != BYTES
                && (schema.is_binary()
                    || schema.any_of.iter().any(|branch| schemas.resolve(branch).is_binary()))
        }
        Value::Array(items) => schema.items.as_ref().is_some_and(|inner| {
            items.iter().any(|item| has_unencoded_bytes(schemas, inner, item))
        }),
        Value::Object(members) => members.iter().any(|(name, member)| {
            schema
                .properties
                .get(name)
                .is_some_and(|inner| has_unencoded_bytes(schemas, inner, member))
        }),
        _ => false,
    }
}

struct Maker<'a> {
    schemas: &'a Schemas,
    direction: Direction,
    remaining: usize,
}

impl Maker<'_> {
    /// Variants of one schema differ from each other where they can.
    fn make(&mut self, declared: &Schema, name: &str, depth: usize, variant: usize) -> Value {
        let schema = self.schemas.resolve(declared);
        if depth > MAX_DEPTH || self.remaining == 0 {
            return Value::Null;
        }
        self.remaining -= 1;
        let written = schema
            .examples
            .iter()
            .chain(&schema.schema.examples)
            .chain(schema.default)
            .chain(&schema.values);
        let mut valid = written.filter(|value| {
            !value.is_null() && is_valid(self.schemas, declared, value, self.direction)
        });
        if let Some(value) = valid.nth(variant).or(schema.values.first()) {
            return value.clone();
        }
        if schema.any_of.is_empty() {
            return self.of_type(schema, name, depth, variant);
        }
        let mut last = Value::Null;
        for index in 0..schema.any_of.len() {
            last = self.of_branch(schema, index, name, depth, variant);
            self.remaining = self.remaining.saturating_sub(BRANCH_COST);
            if self.remaining == 0 || is_valid(self.schemas, declared, &last, self.direction) {
                break;
            }
        }
        last
    }

    fn of_branch(
        &mut self,
        union: Resolved<'_>,
        index: usize,
        name: &str,
        depth: usize,
        variant: usize,
    ) -> Value {
        let branch = self.schemas.resolve(&union.any_of[index]);
        // A branch with no type of its own only adds to the schema around it.
        if branch.types.is_any()
            && branch.any_of.is_empty()
            && !union.types.is_any()
            && !union.types.has(Types::OBJECT)
        {
            return self.of_type(union, name, depth, variant);
        }
        let made = self.make(&union.any_of[index], name, depth + 1, variant);
        let Value::Object(own) = made else { return made };
        let mut members = self.members(union, &branch.required, depth);
        members.extend(own.into_iter().filter(|(name, _)| {
            branch.properties.contains_key(name) || !union.properties.contains_key(name)
        }));
        if let Some(tag) = &union.details().discriminator {
            let value = tag.branches.iter().find(|(_, branch)| **branch == index);
            members.extend(value.map(|(value, _)| (tag.property.clone(), value.as_str().into())));
        }
        members.into()
    }

    fn of_type(&mut self, schema: Resolved<'_>, name: &str, depth: usize, variant: usize) -> Value {
        let types = schema.types;
        if types.has(Types::OBJECT)
            || types.is_any() && (!schema.required.is_empty() || name == "body")
        {
            self.members(schema, &[], depth).into()
        } else if types.has(Types::ARRAY) {
            self.items(schema, name, depth).into()
        } else if types.admits(Types::STRING) {
            text(&schema, name, variant).into()
        } else if types.has(Types::INTEGER | Types::NUMBER) {
            number(schema.limits(), !types.has(Types::NUMBER), variant).into()
        } else if types.has(Types::BOOLEAN) {
            (variant == 0).into()
        } else {
            Value::Null
        }
    }

    fn members(
        &mut self,
        schema: Resolved<'_>,
        also_required: &[String],
        depth: usize,
    ) -> Map<String, Value> {
        let anything = Schema::default();
        let unlisted = if let Additional::Matching(values) = &schema.additional_properties {
            values
        } else {
            &anything
        };
        let least = (schema.limits().min_properties.unwrap_or(0) as usize).min(MAX_VALUES);
        let is_full = self.direction == Direction::Reply && depth < FULL_REPLY_DEPTH;
        let filler: Vec<String> = (1..=least).map(|number| format!("key{number}")).collect();
        let required = schema.required.iter().chain(also_required).map(|name| (name, true));
        let mut members = Map::new();
        for (name, is_required) in
            required.chain(schema.properties.keys().chain(&filler).map(|name| (name, false)))
        {
            if !is_required && !is_full && members.len() >= least {
                break;
            }
            let property = schema.properties.get(name).unwrap_or(unlisted);
            let is_excluded = |group: &Vec<String>| {
                group.contains(name) && group.iter().any(|other| members.contains_key(other))
            };
            if members.contains_key(name)
                || self.direction.omits(&self.schemas.resolve(property))
                || schema.details().exclusive.iter().any(is_excluded)
            {
                continue;
            }
            let value = self.make(property, name, depth + 1, 0);
            if is_required || is_valid(self.schemas, property, &value, self.direction) {
                members.insert(name.clone(), value);
            }
        }
        members
    }

    fn items(&mut self, schema: Resolved<'_>, name: &str, depth: usize) -> Vec<Value> {
        let (limits, anything) = (schema.limits(), Schema::default());
        let tuple = &schema.details().prefix_items;
        // An item shows more than an empty list does, until it is likely to be a cycle.
        let wished = if depth < MAX_DEPTH / 4 { tuple.len().max(1) } else { 0 };
        let count = wished
            .max(limits.min_items.unwrap_or(0) as usize)
            .min(limits.max_items.unwrap_or(u32::MAX) as usize);
        let schemas =
            tuple.iter().chain(std::iter::repeat(schema.items.as_deref().unwrap_or(&anything)));
        let item = |(index, item)| {
            self.make(
                item,
                name.trim_end_matches('s'),
                depth + 1,
                if limits.unique_items { index } else { 0 },
            )
        };
        schemas.take(count.min(MAX_VALUES)).enumerate().map(item).collect()
    }
}
