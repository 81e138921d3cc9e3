//! Makes a value that a schema accepts: the spec's own where that is valid, else a small one.

use serde_json::{Map, Value};

use super::scalars::{BYTES, number, text};
use super::{Direction, validate, validate_arguments};
use crate::ir::{Additional, Argument, Operation, Place, Resolved, Schema, Schemas, Types};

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

/// Arguments that the tool accepts, starting from the spec's example of the body.
pub(crate) fn example_arguments(
    schemas: &Schemas,
    operation: &Operation,
) -> Option<Map<String, Value>> {
    let empty = Map::new();
    [operation.example.as_ref().unwrap_or(&empty), &empty].into_iter().enumerate().find_map(
        |(attempt, written)| {
            let is_written = |argument: &Argument| written.contains_key(&argument.key);
            let telling = telling_field(operation).filter(|_| attempt == 0 && written.is_empty());
            let with_body = operation.body.as_ref().map_or(&[][..], |body| &body.required_fields);
            let wanted = operation.arguments.iter().filter(|argument| {
                argument.required
                    || is_written(argument)
                    || with_body.contains(&argument.key)
                    || telling == Some(&argument.key)
            });
            let value = |argument: &Argument| {
                Some((
                    argument.key.clone(),
                    argument_value(schemas, argument, written.get(&argument.key))?,
                ))
            };
            let arguments = wanted.filter_map(value).collect();
            validate_arguments(schemas, operation, &arguments).is_empty().then_some(arguments)
        },
    )
}

/// For a body that requires nothing, the argument that shows best what it is for.
fn telling_field(operation: &Operation) -> Option<&String> {
    let fields = || operation.arguments.iter().filter(|argument| argument.place.is_body());
    let whole = fields().find(|argument| argument.place == Place::Body);
    let named = || {
        ["name", "title", "email", "description"]
            .iter()
            .find_map(|name| fields().find(|argument| argument.key == *name))
    };
    whole
        .or_else(named)
        .filter(|_| fields().all(|argument| !argument.required))
        .map(|argument| &argument.key)
}

fn argument_value(
    schemas: &Schemas,
    argument: &Argument,
    written: Option<&Value>,
) -> Option<Value> {
    let is_valid = |value: &Value| is_valid(schemas, &argument.schema, value, Direction::Request);
    // Each variant passes over one more of the spec's values, which may not be fit to send.
    let made = (0..4).map(|variant| {
        Maker { schemas, direction: Direction::Request, remaining: MAX_VALUES }.make(
            &argument.schema,
            &argument.key,
            0,
            variant,
        )
    });
    let mut valid = written.cloned().filter(is_valid).into_iter().chain(made.take_while(is_valid));
    valid.find(|value| is_sendable(value, argument.place))
}

fn is_sendable(value: &Value, place: Place) -> bool {
    match (value, place) {
        (_, Place::Body | Place::BodyField) => true,
        (Value::Null, _) => false,
        (Value::String(text), Place::Path) => {
            !text.contains(['{', '}'])
                && text.split('/').all(|step| !matches!(step, "" | "." | ".."))
        }
        (Value::String(text), Place::Header | Place::Cookie) => {
            text.bytes().all(|byte| matches!(byte, b' '..=b'~'))
        }
        (Value::Array(items), _) => {
            !items.is_empty() && items.iter().all(|item| is_sendable(item, place))
        }
        (Value::Object(members), Place::Path) => !members.is_empty(),
        _ => true,
    }
}

fn is_valid(schemas: &Schemas, schema: &Schema, value: &Value, direction: Direction) -> bool {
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
