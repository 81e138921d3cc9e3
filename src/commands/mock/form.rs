//! Reads typed values back out of the text of paths, queries, headers and forms.

use serde_json::{Map, Value};

use crate::model::ir::{Additional, Encoding, Schema, Schemas, Style, Types};
use crate::model::schema::{Direction, validate};
use crate::support::media::MediaKind;

/// Names and values, in the order in which they were sent.
pub(super) type Pairs = Vec<(String, String)>;

/// Deeper brackets are left in the key, and deeper unions as text.
const MAX_DEPTH: usize = 16;

pub(super) fn pairs(encoded: &[u8]) -> Pairs {
    url::form_urlencoded::parse(encoded).into_owned().collect()
}

/// The value of one parameter or form field, if it was sent.
pub(super) fn value(
    schemas: &Schemas,
    name: &str,
    encoding: &Encoding,
    schema: &Schema,
    pairs: &Pairs,
) -> Option<Value> {
    let resolved = schemas.resolve(schema);
    let is_object = resolved.types.has(Types::OBJECT);
    let texts: Vec<&str> =
        pairs.iter().filter(|(key, _)| key == name).map(|(_, text)| text.as_str()).collect();
    let is_json =
        encoding.media_type.as_deref().is_some_and(|it| MediaKind::of(it) == MediaKind::Json);
    let tree = match texts.as_slice() {
        [] => nested(name, pairs).or_else(|| {
            // An exploded object is sent as its properties, without its own name.
            let own = pairs.iter().filter(|(key, _)| resolved.properties.contains_key(key));
            let fields: Map<_, _> =
                own.map(|(key, text)| (key.clone(), text.as_str().into())).collect();
            let is_spread = encoding.explode && encoding.style == Some(Style::Form);
            (is_spread && !fields.is_empty()).then_some(fields.into())
        })?,
        [text] if is_json => {
            return Some(serde_json::from_str(text).unwrap_or_else(|_| (*text).into()));
        }
        [text] if is_object && !text.starts_with('{') => {
            object(&split(text, name, encoding), encoding)
        }
        [text] if resolved.types.has(Types::ARRAY) && !text.starts_with('[') => {
            split(text, name, encoding).into()
        }
        [text] => unprefixed(text, name, encoding).into(),
        several => several.into(),
    };
    Some(typed(schemas, schema, tree, MAX_DEPTH))
}

/// A value less the `.` or `;name=` that its style puts before it.
fn unprefixed<'a>(text: &'a str, name: &str, encoding: &Encoding) -> &'a str {
    match encoding.style {
        Some(Style::Label) => text.strip_prefix('.'),
        Some(Style::Matrix) => text.strip_prefix(&format!(";{name}=")).or(text.strip_prefix(';')),
        _ => None,
    }
    .unwrap_or(text)
}

fn split<'a>(text: &'a str, name: &str, encoding: &Encoding) -> Vec<&'a str> {
    let separator = match (encoding.style, encoding.explode) {
        (None, _) | (Some(Style::Form | Style::Cookie), true) => return vec![text],
        (Some(Style::Label), true) => '.',
        (Some(Style::Matrix), true) => ';',
        (Some(Style::SpaceDelimited), _) => ' ',
        (Some(Style::PipeDelimited), _) => '|',
        (Some(Style::TabDelimited), _) => '\t',
        _ => ',',
    };
    let repeated = format!("{name}=");
    let items = unprefixed(text, name, encoding).split(separator);
    items.map(|item| item.strip_prefix(&repeated).unwrap_or(item)).collect()
}

/// From `a=1`, `b=2` if exploded, and else from `a`, `1`, `b`, `2`.
fn object(items: &[&str], encoding: &Encoding) -> Value {
    if encoding.explode {
        items.iter().map(|item| item.split_once('=').unwrap_or((item, ""))).collect()
    } else {
        items.chunks_exact(2).map(|pair| (pair[0], pair[1])).collect()
    }
}

/// The tree that keys such as `name[0][price]` spell. An array is an object with numbers as keys.
fn nested(name: &str, pairs: &Pairs) -> Option<Value> {
    let mut tree = None;
    for (key, text) in pairs {
        let steps =
            key.strip_prefix(name).and_then(|rest| rest.strip_prefix('[')?.strip_suffix(']'));
        let Some(steps) = steps else { continue };
        let mut node = tree.get_or_insert(Value::Null);
        for step in steps.splitn(MAX_DEPTH, "][") {
            if !node.is_object() {
                *node = Map::new().into();
            }
            let next_index = node.as_object().map_or(0, Map::len).to_string();
            node = &mut node[if step.is_empty() { &next_index } else { step }];
        }
        *node = text.as_str().into();
    }
    tree
}

/// Turns the text in a tree into the numbers, booleans and arrays that the schema wants.
fn typed(schemas: &Schemas, schema: &Schema, tree: Value, depth: usize) -> Value {
    let Some(depth) = depth.checked_sub(1) else { return tree };
    let resolved = schemas.resolve(schema);
    let passes = |value: &Value| validate(schemas, schema, value, Direction::Request).is_empty();
    if !resolved.any_of.is_empty() {
        // Halving the depth bounds the work on unions of unions.
        let mut readings =
            resolved.any_of.iter().map(|branch| typed(schemas, branch, tree.clone(), depth / 2));
        if let Some(reading) = readings.find(passes) {
            return reading;
        }
    }
    let inner = |schema: Option<&Schema>, tree: Value| match schema {
        Some(schema) => typed(schemas, schema, tree, depth),
        None => tree,
    };
    let item = |tree| inner(resolved.items.as_deref(), tree);
    let is_array = resolved.types.has(Types::ARRAY);
    match tree {
        Value::Array(items) => items.into_iter().map(item).collect(),
        Value::Object(items) if is_array => items.into_values().map(item).collect(),
        Value::Object(fields) => {
            let others = match &resolved.additional_properties {
                Additional::Matching(schema) => Some(&**schema),
                _ => None,
            };
            let field = |(key, tree): (String, Value)| {
                let value = inner(resolved.properties.get(&key).or(others), tree);
                (key, value)
            };
            fields.into_iter().map(field).collect()
        }
        Value::String(_) if passes(&tree) => tree,
        Value::String(ref text) => match serde_json::from_str::<Value>(text) {
            Ok(parsed) if passes(&parsed) => parsed,
            _ if is_array => vec![item(tree)].into(),
            Ok(parsed) if !resolved.types.has(Types::STRING) => parsed,
            _ => tree,
        },
        other => other,
    }
}
