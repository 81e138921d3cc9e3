//! Puts a parameter into the query, a header or a cookie.

use percent_encoding::{CONTROLS, utf8_percent_encode};
use reqwest::header::{self, HeaderName};
use serde_json::Value;

use super::body;
use super::style::{self, Escape};
use crate::model::ir::{Argument, Map, Place, Schemas, Style};
use crate::runtime::CallError;
use crate::runtime::Request;
use crate::support::exact;
use crate::support::media::MediaKind;

pub(super) fn add(
    request: &mut Request,
    schemas: &Schemas,
    argument: &Argument,
    value: &Value,
) -> Result<(), CallError> {
    let Argument { name, encoding, .. } = argument;
    match argument.place {
        Place::Query => {
            let pairs = style::pairs(name, value, encoding, Escape::of_query(encoding));
            request.add_query(&style::join(&pairs, "&"));
        }
        Place::QueryString => request.add_query(&query_string(schemas, argument, value)?),
        // The compiler offers none of these, but a transformer or a stored service may.
        Place::Header if crate::support::headers::is_reserved(name) => {}
        Place::Header => {
            let name = HeaderName::try_from(name)
                .map_err(|_| CallError::user(format!("`{name}` cannot be a header's name")))?;
            request.set_header(name, &style::inline("", value, encoding, Escape::NOTHING))?;
        }
        Place::Cookie => request.set_header(header::COOKIE, &cookies(argument, value)?)?,
        Place::Path | Place::Body | Place::BodyField => {}
    }
    Ok(())
}

/// OpenAPI 3.2's parameter that is the whole query.
pub(super) fn query_string(
    schemas: &Schemas,
    argument: &Argument,
    value: &Value,
) -> Result<String, CallError> {
    let kind = argument.encoding.media_type.as_deref().map_or(MediaKind::Form, MediaKind::of);
    match (kind, value) {
        (MediaKind::Form, Value::Object(fields)) => {
            body::form(schemas, &argument.schema, fields, &Map::default())
        }
        // A URL would drop tabs and line breaks.
        (MediaKind::Form, Value::String(query)) => {
            Ok(utf8_percent_encode(query, CONTROLS).collect())
        }
        (MediaKind::Json, _) => Ok(Escape::RESERVED.apply(&exact::to_json(value))),
        _ => Ok(Escape::RESERVED.apply(&style::text(value))),
    }
}

fn cookies(argument: &Argument, value: &Value) -> Result<String, CallError> {
    let Argument { key, name, encoding, .. } = argument;
    let is_verbatim = encoding.style == Some(Style::Cookie);
    let escape = if is_verbatim { Escape::NOTHING } else { Escape::of_query(encoding) };
    let pairs = style::pairs(name, value, encoding, escape);
    if pairs.iter().any(|(_, value)| value.contains(';')) {
        return Err(CallError::user(format!("`{key}` may not hold `;`")));
    }
    if !is_verbatim {
        return Ok(style::join(&pairs, "; "));
    }
    let write = |(name, value): &(String, String)| match name.contains([';', '=', ' ', '\t']) {
        true => Err(CallError::user(format!("`{name}` cannot be a cookie's name"))),
        false => Ok(format!("{name}={value}")),
    };
    Ok(pairs.iter().map(write).collect::<Result<Vec<_>, _>>()?.join("; "))
}
