//! `defaults` and `hide`.

use serde_json::Value;

use crate::model::ir::{FieldNames, Place};
use crate::runtime::arguments::{Checked, Filled};
use crate::runtime::{Arguments, CallError, Target};
use crate::support::media::MediaKind;

const METHOD_OVERRIDES: [&str; 4] =
    ["_method", "x-http-method", "x-http-method-override", "x-method-override"];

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
    let is_opaque =
        |(argument, value): &Filled<'_>| argument.place == Place::Body && !value.is_object();
    if let Some((body, _)) = checked.given().find(is_opaque).filter(|_| curation.hides_field) {
        let why = "since the config hides some of its fields";
        return Err(CallError::user(format!("`{}` must be an object, {why}", body.key)));
    }
    let hidden = FieldNames::new(&curation.hide);
    // `sudo[]` and `sudo.id` set `sudo` too.
    let is_hidden = |name: &String| {
        hidden.has(name) || name.split(['[', '.']).next().is_some_and(|it| hidden.has(it))
    };
    match chosen_names(checked).find(is_hidden) {
        Some(name) => Err(CallError::user(format!("no argument may set `{name}`"))),
        None => Ok(()),
    }
}

/// Frameworks let a POST stand for another method, which may be one that needs confirmation.
pub(in crate::runtime) fn refuse_disguise(
    target: Target<'_>,
    checked: &Checked<'_>,
) -> Result<(), CallError> {
    if target.operation.curation.confirm || !target.runtime.may_ask() {
        return Ok(());
    }
    let overrides = |name: &String| METHOD_OVERRIDES.iter().any(|it| it.eq_ignore_ascii_case(name));
    let declared = checked.given().map(|(argument, _)| argument.name.clone());
    match declared.chain(chosen_names(checked)).find(overrides) {
        Some(name) => Err(CallError::user(format!("`{name}` could lead round a confirmation"))),
        None => Ok(()),
    }
}

/// The names that are sent at the top of a request, and that the caller chose, not the spec.
fn chosen_names(checked: &Checked<'_>) -> impl Iterator<Item = String> {
    let is_form = checked.media.is_some_and(|it| MediaKind::of(&it.media_type) == MediaKind::Form);
    let spreads = |field: &str| {
        checked.media.and_then(|media| media.encodings.get(field)).is_some_and(|it| it.explode)
    };
    let within = move |(argument, value): Filled<'_>| -> Vec<String> {
        match (argument.place, value) {
            (Place::Path | Place::Header, _) => Vec::new(),
            (Place::BodyField, _) if !spreads(&argument.name) => Vec::new(),
            (_, Value::Object(members)) => members.keys().cloned().collect(),
            (place, Value::String(pairs))
                if place == Place::QueryString || place == Place::Body && is_form =>
            {
                url::form_urlencoded::parse(pairs.as_bytes()).map(|(name, _)| name.into()).collect()
            }
            (Place::Body, Value::Array(items)) => items
                .iter()
                .filter_map(Value::as_object)
                .flat_map(Arguments::keys)
                .cloned()
                .collect(),
            _ => Vec::new(),
        }
    };
    checked.given().flat_map(within)
}
