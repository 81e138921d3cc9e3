//! `defaults` and `hide`.

use serde_json::Value;

use crate::model::ir::{FieldNames, Place};
use crate::runtime::arguments::Checked;
use crate::runtime::{Arguments, CallError, Target};

/// Adds each of the config's defaults that the caller gave nothing in place of.
pub(in crate::runtime) fn add_defaults(target: Target<'_>, given: &mut Arguments) {
    let operation = target.operation;
    for (key, value) in &operation.curation.defaults {
        let argument = operation.argument(key);
        let is_field = argument.is_none_or(|argument| argument.place == Place::BodyField);
        // A whole body holds the fields, also where `_content_type` asks for one.
        let has_whole_body = operation.argument("body").is_none_or(|it| it.place == Place::Body);
        let values = match given.get_mut("body") {
            Some(Value::Object(body)) if is_field && has_whole_body => body,
            Some(_) if is_field && has_whole_body => continue,
            _ if argument.is_none() => continue,
            _ => &mut *given,
        };
        let may_be_null = is_field
            && argument.is_none_or(|it| target.service.schemas.resolve(&it.schema).nullable);
        let is_given =
            |key: &String| values.get(key).is_some_and(|it| may_be_null || !it.is_null());
        let mut rivals = operation.exclusive.iter().filter(|group| group.contains(key)).flatten();
        if !is_given(key) && !rivals.any(is_given) {
            values.insert(key.clone(), value.clone());
        }
    }
}

/// A hidden argument is unknown by now. This keeps a free-form one from setting it all the same.
///
/// Many APIs take a name from the query, a cookie or the body alike, so its place does not count.
pub(in crate::runtime) fn refuse_hidden(checked: &Checked<'_>) -> Result<(), CallError> {
    let curation = &checked.operation.curation;
    if curation.hide.is_empty() {
        return Ok(());
    }
    let hidden = FieldNames::new(&curation.hide);
    for (argument, value) in checked.given() {
        let key = &argument.key;
        let names: Vec<String> = match (argument.place, value) {
            (Place::Path | Place::Header, _) => continue,
            // Only a form spreads a field's members among the other fields.
            (Place::BodyField, _)
                if !checked.media.is_some_and(|it| spreads(it, &argument.name)) =>
            {
                continue;
            }
            (_, Value::Object(members)) => members.keys().cloned().collect(),
            (Place::Body, _) if curation.hides_field => {
                let why = "since the config hides some of its fields";
                return Err(CallError::user(format!("`{key}` must be an object, {why}")));
            }
            (Place::QueryString, Value::String(query)) => {
                url::form_urlencoded::parse(query.as_bytes()).map(|(name, _)| name.into()).collect()
            }
            (Place::Body, Value::Array(items)) => items
                .iter()
                .filter_map(Value::as_object)
                .flat_map(|it| it.keys().cloned())
                .collect(),
            _ => continue,
        };
        // `sudo[]` and `sudo.id` set `sudo` too.
        let first_part = |name: &str| hidden.has(name.split(['[', '.']).next().unwrap_or(name));
        if let Some(name) = names.iter().find(|name| hidden.has(name) || first_part(name)) {
            return Err(CallError::user(format!("`{key}` may not set `{name}`")));
        }
    }
    Ok(())
}

fn spreads(media: &crate::model::ir::Media, field: &str) -> bool {
    media.encodings.get(field).is_some_and(|encoding| encoding.explode)
}
