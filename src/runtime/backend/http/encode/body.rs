//! Writes a request's body in its media type.

use std::borrow::Cow;

use serde_json::Value;

use super::bytes::{Bytes, File};
use super::style::{self, Escape};
use super::{multipart, xml};
use crate::model::ir::{Encoding, Map, Place, Schema, Schemas};
use crate::runtime::arguments::{Checked, Filled};
use crate::runtime::{Arguments, CallError};
use crate::support::media::MediaKind;

/// The `Content-Type` and the bytes, if there is a body to send.
pub(super) fn encode(
    schemas: &Schemas,
    checked: &Checked<'_>,
    filled: &[Filled<'_>],
) -> Result<Option<(String, Bytes)>, CallError> {
    let (Some(body), Some(media)) = (&checked.operation.body, checked.media) else {
        return Ok(None);
    };
    let Some(value) = gather(filled, body.required) else { return Ok(None) };
    let schema = || schema_of(filled);
    let bytes = match (MediaKind::of(&media.media_type), &*value) {
        (_, Value::String(text)) if is_binary(schemas, &schema()) => {
            return Ok(Some((media.media_type.clone(), File::decode("body", text)?.content)));
        }
        (MediaKind::Json, value) => value.to_string().into_bytes(),
        (MediaKind::Multipart, value) => {
            return multipart::encode(schemas, &schema(), value, media).map(Some);
        }
        (_, Value::String(text)) => text.clone().into_bytes(),
        (MediaKind::Form, Value::Object(fields)) => {
            form(schemas, &schema(), fields, &media.encodings)?.into_bytes()
        }
        (MediaKind::Xml, value) => {
            xml::write(schemas, &schema(), body.xml.as_deref(), value)?.into_bytes()
        }
        (_, Value::Object(fields)) if fields.is_empty() => Vec::new(),
        (_, Value::Array(items)) => sequence(&media.media_type, items).into_bytes(),
        (_, value) => value.to_string().into_bytes(),
    };
    Ok(Some((media.media_type.clone(), bytes.into())))
}

/// The whole body with the fields on top, of which the pinned ones come last and so win.
fn gather<'a>(filled: &[Filled<'a>], required: bool) -> Option<Cow<'a, Value>> {
    let whole = filled.iter().rfind(|(argument, _)| argument.place == Place::Body);
    let mut body = whole.map(|(_, value)| Cow::Borrowed(*value));
    let empty = || Cow::Owned(Arguments::new().into());
    for (argument, value) in
        filled.iter().filter(|(argument, _)| argument.place == Place::BodyField)
    {
        if let Value::Object(fields) = body.get_or_insert_with(empty).to_mut() {
            fields.insert(argument.name.clone(), (*value).clone());
        }
    }
    body.or_else(|| required.then(empty))
}

fn schema_of<'a>(filled: &[Filled<'a>]) -> Cow<'a, Schema> {
    let mut object = Schema::default();
    for (argument, _) in filled {
        match argument.place {
            Place::Body => return Cow::Borrowed(&argument.schema),
            Place::BodyField => {
                _ = object.properties.insert(argument.name.clone(), argument.schema.clone())
            }
            _ => {}
        }
    }
    Cow::Owned(object)
}

/// An array in a media type that is not JSON. JSON will do for YAML, of which it is a subset.
fn sequence(media_type: &str, items: &[Value]) -> String {
    let is_one_of = |names: &[&str]| names.iter().any(|name| media_type.contains(name));
    if is_one_of(&["json-seq"]) {
        items.iter().map(|item| format!("\u{1e}{item}\n")).collect()
    } else if is_one_of(&["ndjson", "jsonl"]) {
        items.iter().map(|item| format!("{item}\n")).collect()
    } else if media_type.starts_with("text/") && !is_one_of(&["yaml"]) {
        items.iter().map(|item| style::text(item) + "\n").collect()
    } else {
        crate::support::json::to_text(&items)
    }
}

pub(super) fn form(
    schemas: &Schemas,
    schema: &Schema,
    fields: &Arguments,
    encodings: &Map<Encoding>,
) -> Result<String, CallError> {
    let (mut pairs, plain) = (Vec::new(), Encoding::default());
    for (name, value) in fields {
        let encoding = encodings.get(name).unwrap_or(&plain);
        match value {
            Value::String(text) if holds_files(schemas, schema, name) => {
                pairs.push((
                    name.clone(),
                    style::escape_bytes(&File::decode(name, text)?.content.held),
                ));
            }
            _ => pairs.extend(style::pairs(name, value, encoding, Escape::of_query(encoding))),
        }
    }
    Ok(style::join(&pairs, "&"))
}

/// Whether a field of an object, or of a branch of a union of objects, is bytes or a list of them.
pub(super) fn holds_files(schemas: &Schemas, object: &Schema, field: &str) -> bool {
    let is_files = |shape: &Schema| {
        shape.is_binary() || shape.items.as_ref().is_some_and(|items| is_binary(schemas, items))
    };
    (branches(schemas, object).filter_map(|shape| shape.properties.get(field)))
        .any(|field| branches(schemas, field).any(is_files))
}

pub(super) fn is_binary(schemas: &Schemas, schema: &Schema) -> bool {
    branches(schemas, schema).any(Schema::is_binary)
}

/// A schema, and the branches right under it.
fn branches<'a>(schemas: &'a Schemas, schema: &'a Schema) -> impl Iterator<Item = &'a Schema> {
    let shape = schemas.resolve(schema).schema;
    std::iter::once(shape).chain(shape.any_of.iter().map(|branch| schemas.resolve(branch).schema))
}
