//! Writes a multipart body (RFC 7578, RFC 2387) as bytes, which a retry or a dry run can use again.

use serde_json::Value;

use super::bytes::{Bytes, File};
use super::style::{self, Escape};
use super::xml;
use crate::model::ir::{Encoding, Media, Schema, Schemas};
use crate::runtime::{Arguments, CallError};
use crate::support::media::{MediaKind, essence};
use crate::support::{exact, random};

struct Parts<'a> {
    schemas: &'a Schemas,
    boundary: String,
    is_form: bool,
    /// The media type of the first part.
    root_type: Option<String>,
    bytes: Bytes,
}

/// What the spec says of a part, or of each part of a list.
#[derive(Clone, Copy)]
struct Part<'a> {
    /// A part that goes by its position has none.
    name: Option<&'a str>,
    schema: &'a Schema,
    encoding: &'a Encoding,
    holds_files: bool,
}

/// The `Content-Type`, with its boundary, and the bytes.
pub(super) fn encode(
    schemas: &Schemas,
    schema: &Schema,
    value: &Value,
    media: &Media,
) -> Result<(String, Bytes), CallError> {
    let boundary = format!("{:016x}{:016x}", random(), random());
    let is_form = essence(&media.media_type) == "multipart/form-data";
    let mut parts = Parts { schemas, boundary, is_form, root_type: None, bytes: Bytes::default() };
    match value {
        Value::Object(fields) => parts.by_name(schema, fields, media)?,
        Value::Array(items) => parts.by_position(schema, items, media)?,
        only => parts.by_position(schema, std::slice::from_ref(only), media)?,
    }
    let content_type = parts.content_type(&media.media_type);
    parts.bytes.held.extend(format!("--{}--\r\n", parts.boundary).bytes());
    Ok((content_type, parts.bytes))
}

impl Parts<'_> {
    fn by_name(
        &mut self,
        object: &Schema,
        fields: &Arguments,
        media: &Media,
    ) -> Result<(), CallError> {
        let (schemas, anything, plain) = (self.schemas, Schema::default(), Encoding::default());
        let mut fields: Vec<_> = fields.iter().collect();
        if !self.is_form {
            // There the order has a meaning, and the first part is the root.
            let declared = &schemas.resolve(object).schema.properties;
            fields.sort_by_key(|(name, _)| declared.get_index_of(*name).unwrap_or(usize::MAX));
        }
        fields.into_iter().try_for_each(|(name, value)| {
            let part = Part {
                name: Some(name),
                schema: schemas.field(object, name).next().unwrap_or(&anything),
                encoding: media.encodings.get(name).unwrap_or(&plain),
                holds_files: schemas.field(object, name).any(|field| schemas.holds_files(field)),
            };
            self.write(part, value)
        })
    }

    fn by_position(
        &mut self,
        list: &Schema,
        items: &[Value],
        media: &Media,
    ) -> Result<(), CallError> {
        let (schemas, anything, plain) = (self.schemas, Schema::default(), Encoding::default());
        let list = schemas.resolve(list).schema;
        items.iter().enumerate().try_for_each(|(at, item)| {
            let schema = list.item(at).unwrap_or(&anything);
            let encoding = media.encoding_at(at).unwrap_or(&plain);
            // A form whose order matters is a list of objects that have one field each.
            let is_ordered = self.is_form && !list.details().prefix_items.is_empty();
            let field = item.as_object().filter(|fields| is_ordered && fields.len() == 1);
            let (name, schema, item) = match field.and_then(|fields| fields.iter().next()) {
                Some((name, value)) => (
                    Some(name.as_str()),
                    schemas.field(schema, name).next().unwrap_or(&anything),
                    value,
                ),
                None => (self.is_form.then_some("part"), schema, item),
            };
            self.write(
                Part { name, schema, encoding, holds_files: schemas.holds_files(schema) },
                item,
            )
        })
    }

    fn write(&mut self, part: Part<'_>, value: &Value) -> Result<(), CallError> {
        let Part { name, schema, encoding, holds_files } = part;
        let label = name.unwrap_or("body");
        let declared = encoding.media_type.as_deref().filter(is_concrete);
        let kind = declared.map(MediaKind::of);
        let is_json = kind == Some(MediaKind::Json);
        match value {
            Value::Null => {}
            Value::String(text) if holds_files => {
                let file = File::decode(label, text)?;
                let media_type = file.media_type.or(declared).or_else(|| file.guessed_type());
                let media_type = media_type.unwrap_or("application/octet-stream");
                self.add(name, file.name.or(name), Some(media_type), file.content);
            }
            _ if encoding.style.is_some() && !holds_files && !is_json => {
                for (name, text) in style::pairs(label, value, encoding, Escape::NOTHING) {
                    self.add(Some(&name), None, None, text.as_bytes());
                }
            }
            Value::Array(items) if holds_files || !is_json && name.is_some() => {
                let schema = self.schemas.resolve(schema).schema.items.as_deref().unwrap_or(schema);
                items.iter().try_for_each(|item| self.write(Part { schema, ..part }, item))?;
            }
            Value::Object(_) | Value::Array(_) if kind == Some(MediaKind::Xml) => {
                let document = xml::write_part(self.schemas, schema, name, value)?;
                self.add(name, None, declared, document.as_bytes());
            }
            Value::Object(_) | Value::Array(_) => {
                let media_type = declared.filter(|_| is_json).unwrap_or("application/json");
                self.add(name, None, Some(media_type), exact::to_json(value).as_bytes());
            }
            // A string that is not JSON yet must become a JSON string to be of that type.
            Value::String(text) if is_json && serde_json::from_str::<Value>(text).is_err() => {
                self.add(name, None, declared, exact::to_json(value).as_bytes());
            }
            _ => self.add(name, None, declared, style::text(value).as_bytes()),
        }
        Ok(())
    }

    fn add(
        &mut self,
        name: Option<&str>,
        file_name: Option<&str>,
        media_type: Option<&str>,
        content: impl Into<Bytes>,
    ) {
        self.root_type.get_or_insert_with(|| essence(media_type.unwrap_or("text/plain")));
        let mut head = format!("--{}", self.boundary);
        match (name, file_name) {
            (Some(name), _) => {
                head += &format!("\r\nContent-Disposition: form-data; name={}", quote(name));
            }
            (None, Some(_)) => head += "\r\nContent-Disposition: attachment",
            (None, None) => {}
        }
        head.extend(file_name.map(|name| format!("; filename={}", quote(name))));
        head.extend(media_type.map(|media_type| format!("\r\nContent-Type: {media_type}")));
        self.bytes.held.extend((head + "\r\n\r\n").bytes());
        self.bytes.append(content.into());
        self.bytes.held.extend(b"\r\n");
    }

    /// The spec's parameters stay. `multipart/related` must name the type of its root.
    fn content_type(&self, declared: &str) -> String {
        let is_named = |parameter: &str, name: &str| {
            parameter.split('=').next().is_some_and(|key| key.trim().eq_ignore_ascii_case(name))
        };
        let (media_type, parameters) = (essence(declared), declared.split(';').skip(1));
        let is_untyped = media_type == "multipart/related"
            && !parameters.clone().any(|parameter| is_named(parameter, "type"));
        let root = self.root_type.as_deref().filter(|_| is_untyped);
        let kept = parameters.filter(|parameter| !self.is_form && !is_named(parameter, "boundary"));
        let all = [media_type, format!("boundary={}", self.boundary)].into_iter();
        (all.chain(kept.map(|parameter| parameter.trim().to_owned())))
            .chain(root.map(|root| format!("type={}", quote(root))))
            .collect::<Vec<_>>()
            .join("; ")
    }
}

/// An encoding may name a range, such as `image/*`.
fn is_concrete(media_type: &&str) -> bool {
    !media_type.contains(|c: char| c == '*' || c.is_control())
}

/// As browsers do it, and a backslash too, which some parsers take for an escape.
fn quote(name: &str) -> String {
    let escapes = [('"', "%22"), ('\\', "%5C"), ('\r', "%0D"), ('\n', "%0A")];
    let escaped = escapes.iter().fold(name.to_owned(), |name, (from, to)| name.replace(*from, to));
    format!("\"{escaped}\"")
}
