//! Writes a multipart body (RFC 7578) as bytes, which a retry or a dry run can use again.

use serde_json::Value;

use super::body;
use super::bytes::{Bytes, File};
use super::style::{self, Escape};
use crate::model::ir::{Encoding, Media, Schema, Schemas};
use crate::runtime::CallError;
use crate::support::media::{MediaKind, essence};
use crate::support::random;

struct Parts {
    boundary: String,
    bytes: Bytes,
}

/// The `Content-Type`, with its boundary, and the bytes.
pub(super) fn encode(
    schemas: &Schemas,
    schema: &Schema,
    value: &Value,
    media: &Media,
) -> Result<(String, Bytes), CallError> {
    let boundary = format!("{:016x}{:016x}", random(), random());
    let (mut parts, plain) = (Parts { boundary, bytes: Bytes::default() }, Encoding::default());
    match value {
        Value::Object(fields) => {
            for (name, value) in fields {
                let encoding = media.encodings.get(name).unwrap_or(&plain);
                parts.field(name, value, encoding, body::holds_files(schemas, schema, name))?;
            }
        }
        unnamed => {
            let items = schemas.resolve(schema).schema.items.as_deref();
            let are_files = items.is_some_and(|items| body::is_binary(schemas, items));
            parts.field("part", unnamed, &plain, are_files)?;
        }
    }
    let Parts { boundary, mut bytes } = parts;
    bytes.held.extend(format!("--{boundary}--\r\n").bytes());
    Ok((format!("{}; boundary={boundary}", essence(&media.media_type)), bytes))
}

impl Parts {
    fn field(
        &mut self,
        name: &str,
        value: &Value,
        encoding: &Encoding,
        holds_files: bool,
    ) -> Result<(), CallError> {
        let declared = encoding.media_type.as_deref().filter(is_concrete);
        let is_json = declared.is_some_and(|declared| MediaKind::of(declared) == MediaKind::Json);
        match value {
            Value::Null => {}
            Value::String(text) if holds_files => {
                let file = File::decode(name, text)?;
                let media_type = file.media_type.or(declared).or_else(|| file.guessed_type());
                let media_type = media_type.unwrap_or("application/octet-stream");
                self.add(name, Some(file.name.unwrap_or(name)), Some(media_type), file.content);
            }
            _ if encoding.style.is_some() && !holds_files && !is_json => {
                for (name, text) in style::pairs(name, value, encoding, Escape::NOTHING) {
                    self.add(&name, None, None, text.as_bytes());
                }
            }
            Value::Array(items) if holds_files || !is_json => {
                items.iter().try_for_each(|item| self.field(name, item, encoding, holds_files))?;
            }
            Value::Object(_) => {
                let media_type = declared.filter(|_| is_json).unwrap_or("application/json");
                self.add(name, None, Some(media_type), value.to_string().as_bytes());
            }
            // A string that is not JSON yet must become a JSON string to be of that type.
            Value::String(text) if is_json && serde_json::from_str::<Value>(text).is_err() => {
                self.add(name, None, declared, value.to_string().as_bytes());
            }
            _ => self.add(name, None, declared, style::text(value).as_bytes()),
        }
        Ok(())
    }

    fn add(
        &mut self,
        name: &str,
        file_name: Option<&str>,
        media_type: Option<&str>,
        content: impl Into<Bytes>,
    ) {
        let mut head =
            format!("--{}\r\nContent-Disposition: form-data; name={}", self.boundary, quote(name));
        head.extend(file_name.map(|name| format!("; filename={}", quote(name))));
        head.extend(media_type.map(|media_type| format!("\r\nContent-Type: {media_type}")));
        self.bytes.held.extend((head + "\r\n\r\n").bytes());
        self.bytes.append(content.into());
        self.bytes.held.extend(b"\r\n");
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
