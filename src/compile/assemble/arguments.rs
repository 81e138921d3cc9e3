//! What the config does to a tool's arguments: a default, a description, or hiding one.

use serde_json::Value;

use super::pins;
use crate::model::ir::{Argument, Operation, Place, Schema, Schemas};

/// Changes the schema of each argument of this name, or else that of a field of the whole body.
///
/// With `is_optional`, it is no longer required. Gives the keys of what was changed.
fn change(
    operation: &mut Operation,
    schemas: &Schemas,
    (name, is_optional): (&str, bool),
    change: impl Fn(&mut Schema),
) -> Vec<String> {
    let mut keys = Vec::new();
    for argument in operation.arguments.iter_mut().filter(|argument| argument.is_named(name)) {
        change(&mut argument.schema);
        argument.required &= !is_optional;
        keys.push(argument.key.clone());
    }
    let whole = operation.arguments.iter_mut().find(|argument| argument.place == Place::Body);
    if let Some(body) = whole.filter(|_| keys.is_empty())
        && let resolved = schemas.resolve(&body.schema)
        && resolved.properties.contains_key(name)
    {
        let mut own = resolved.schema.clone();
        own.description = resolved.description.to_owned();
        change(&mut own.properties[name]);
        own.required.retain(|required| !is_optional || required != name);
        body.schema = own;
        keys.push(name.to_owned());
    }
    keys
}

/// Says whether the tool has such an argument.
pub(super) fn set_default(
    operation: &mut Operation,
    schemas: &Schemas,
    name: &str,
    value: &Value,
) -> bool {
    let show = |schema: &mut Schema| schema.default = Some(Box::new(value.clone()));
    let keys = change(operation, schemas, (name, true), show);
    for key in &keys {
        operation.body.iter_mut().for_each(|body| body.required_fields.retain(|it| it != key));
        operation.curation.defaults.insert(key.clone(), value.clone());
    }
    !keys.is_empty()
}

/// Says whether the tool has such an argument.
pub(super) fn describe(
    operation: &mut Operation,
    schemas: &Schemas,
    name: &str,
    words: &str,
) -> bool {
    let write = |schema: &mut Schema| schema.description = words.trim().to_owned();
    !change(operation, schemas, (name, false), write).is_empty()
}

/// What came of hiding a name in one tool.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Hidden {
    Done,
    /// The tool has no such argument. A free-form one still may not set the name.
    Absent,
    /// No call could be made without it, so it stays.
    Required,
}

/// Takes an argument out, in any case and in every place. One with a default is always sent.
pub(super) fn hide(operation: &mut Operation, schemas: &Schemas, name: &str) -> Hidden {
    if operation.curation.hide.iter().any(|hidden| hidden == name) {
        return Hidden::Done;
    }
    let is_hidden = |argument: &Argument| {
        [&argument.key, &argument.name].iter().any(|own| own.eq_ignore_ascii_case(name))
    };
    let keys = operation.arguments.iter().filter(|it| is_hidden(it)).map(|it| it.key.clone());
    let mut keys: Vec<String> = keys.chain([name.to_owned()]).collect();
    let mut is_found = false;
    for key in &keys {
        if let Some(value) = operation.curation.defaults.shift_remove(key) {
            is_found |= pins::pin(operation, schemas, key, &value);
        }
    }
    let is_required = |argument: &Argument| match argument.place {
        _ if is_hidden(argument) => {
            let with_body = operation.body.iter().flat_map(|body| &body.required_fields);
            argument.required || with_body.into_iter().any(|key| *key == argument.key)
        }
        Place::Body => schemas.resolve(&argument.schema).is_required(name),
        _ => false,
    };
    if operation.arguments.iter().any(is_required) {
        return Hidden::Required;
    }

    let mut hides_field = false;
    for argument in operation.arguments.extract_if(.., |argument| is_hidden(argument)) {
        (is_found, hides_field) = (true, hides_field || argument.place == Place::BodyField);
        keys.extend((argument.place != Place::Body).then_some(argument.name));
    }
    let whole = operation.arguments.iter_mut().filter(|argument| argument.place == Place::Body);
    let media = operation.body.iter_mut().flat_map(|body| &mut body.media);
    let others = media.filter_map(|media| media.schema.as_deref_mut());
    for schema in whole.map(|body| &mut body.schema).chain(others) {
        if let Some((rest, _)) = pins::without_property(schema, schemas, name, 0) {
            (*schema, is_found, hides_field) = (rest, true, true);
        }
    }
    if let Some(example) = &mut operation.example {
        example.retain(|key, _| !keys.contains(key));
        if let Some(Value::Object(body)) = example.get_mut("body") {
            body.shift_remove(name);
        }
    }
    operation.exclusive.iter_mut().for_each(|group| group.retain(|key| !keys.contains(key)));
    operation.exclusive.retain(|group| group.len() > 1);
    operation.curation.hides_field |= hides_field;
    super::curation::add_new(&mut operation.curation.hide, &keys);
    if is_found { Hidden::Done } else { Hidden::Absent }
}
