//! A tool's arguments as a whole: checks them, and makes an example of them.

use foldhash::{HashMap, HashSet};
use serde_json::{Map, Value};

use super::violation::{Found, Violation, unknown};
use super::{Direction, example, validate};
use crate::model::ir::{Argument, Operation, Place, Schemas, Types};

/// The fields that show best what a body is for, the best first.
const TELLING_NAMES: [&str; 4] = ["name", "title", "email", "description"];

/// Checks a tool's arguments, less the keys that steer the call, such as `_select`.
pub(crate) fn validate_arguments(
    schemas: &Schemas,
    operation: &Operation,
    given: &Map<String, Value>,
) -> Vec<Violation> {
    let mut found = Found::default();
    let by_key: HashMap<&String, _> =
        operation.arguments.iter().map(|each| (&each.key, each)).collect();
    for (key, value) in given {
        match by_key.get(key) {
            Some(argument) => {
                found.within(key, validate(schemas, &argument.schema, value, Direction::Request))
            }
            None if operation.passes_on(key) => {}
            None => found.add(unknown_argument(operation, key)),
        }
    }
    let has_body = operation
        .arguments
        .iter()
        .any(|argument| argument.place.is_body() && given.contains_key(&argument.key));
    let with_body =
        operation.body.iter().filter(|_| has_body).flat_map(|body| &body.required_fields);
    let required = operation
        .arguments
        .iter()
        .filter(|argument| argument.required)
        .map(|argument| &argument.key);
    for key in required.chain(with_body).filter(|key| !given.contains_key(*key)) {
        let types = by_key
            .get(key)
            .map(|argument| schemas.resolve(&argument.schema).types)
            .unwrap_or_default();
        found.add(format!("the required argument `{key}` ({types}) is missing"));
    }
    found.exclusive(&operation.exclusive, given);
    found.0
}

/// The faults that remain where the schemas are overruled: such an argument has no place to go.
pub(crate) fn unknown_arguments(
    operation: &Operation,
    given: &Map<String, Value>,
) -> Vec<Violation> {
    let mut found = Found::default();
    for key in
        given.keys().filter(|key| operation.argument(key).is_none() && !operation.passes_on(key))
    {
        found.add(unknown_argument(operation, key));
    }
    found.0
}

fn unknown_argument(operation: &Operation, key: &str) -> String {
    unknown("argument", key, operation.arguments.iter().map(|argument| argument.key.as_str()))
}

/// Arguments that the tool accepts, starting from the spec's example of the body.
pub(crate) fn example_arguments(
    schemas: &Schemas,
    operation: &Operation,
) -> Option<Map<String, Value>> {
    let with_body: HashSet<_> =
        operation.body.iter().flat_map(|body| &body.required_fields).collect();
    let attempt = |written: &Map<String, Value>, telling: Option<&String>| {
        let wanted = operation.arguments.iter().filter(|Argument { key, required, .. }| {
            *required
                || written.contains_key(key)
                || with_body.contains(key)
                || telling == Some(key)
        });
        let member = |argument: &Argument| {
            let value = argument_value(schemas, argument, written.get(&argument.key))?;
            Some((argument.key.clone(), value))
        };
        let arguments = wanted.filter_map(member).collect();
        validate_arguments(schemas, operation, &arguments).is_empty().then_some(arguments)
    };
    let fullest = match operation.example.as_ref().filter(|written| !written.is_empty()) {
        Some(written) => attempt(written, None),
        None => attempt(&Map::new(), telling_field(operation)),
    };
    fullest.or_else(|| attempt(&Map::new(), None))
}

/// For a body that requires nothing, the argument that shows best what it is for.
fn telling_field(operation: &Operation) -> Option<&String> {
    let fields = || operation.arguments.iter().filter(|argument| argument.place.is_body());
    let whole = fields().find(|argument| argument.place == Place::Body);
    let named =
        || TELLING_NAMES.iter().find_map(|name| fields().find(|argument| argument.key == *name));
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
    let is_valid =
        |value: &Value| example::is_valid(schemas, &argument.schema, value, Direction::Request);
    let made = example::candidates(schemas, &argument.schema, &argument.key)
        .map(|value| with_content(schemas, argument, &value).filter(is_valid).unwrap_or(value));
    let mut valid = written.cloned().filter(is_valid).into_iter().chain(made.take_while(is_valid));
    valid.find(|value| is_sendable(value, argument.place))
}

/// A body that holds nothing, or only annotations such as `@type`, with a text field added.
fn with_content(schemas: &Schemas, argument: &Argument, made: &Value) -> Option<Value> {
    let is_annotation = |name: &String| name.starts_with('@');
    let mut members = (made.as_object())
        .filter(|members| argument.place == Place::Body && members.keys().all(is_annotation))?
        .clone();
    let texts =
        schemas.resolve(&argument.schema).schema.properties.iter().filter(|(name, field)| {
            let field = schemas.resolve(field);
            // An id or a time is mostly the API's to set, though few specs mark it so.
            let is_offered = !field.read_only && !field.deprecated && *name != "id";
            is_offered
                && field.types.has(Types::STRING)
                && field.format.is_empty()
                && !is_annotation(name)
        });
    let (name, field) = texts.min_by_key(|(name, _)| {
        let name = name.to_ascii_lowercase();
        TELLING_NAMES.iter().position(|end| name.ends_with(end)).unwrap_or(usize::MAX)
    })?;
    members.insert(name.clone(), example::example(schemas, field, name, Direction::Request));
    Some(members.into())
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
