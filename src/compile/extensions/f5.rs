//! F5 Distributed Cloud's `x-ves-*` extensions, and the boilerplate in its ids and texts.

use serde_json::{Number, Value};

use super::extension;
use crate::compile::Transformer;
use crate::compile::openapi::portable_pattern;
use crate::model::ir::{Extensions, Operation, Schema, Service, Types, Unlocks};
use crate::support::text;

const ID_PREFIX: &str = "ves.io.schema.";
const RULE_PREFIX: &str = "ves.io.schema.rules.";

const LONG_ACTION: usize = 20;

const REFERENCE: &str = "ObjectRefType";

/// Endings of the names of references that do not spell out their kind, each with that kind.
const SHORT_NAMES: [(&str, &str); 3] = [
    ("_cred", "cloud_credentials"),
    ("global_vn", "virtual_network"),
    ("ref_user_id", "user_identification"),
];

pub(super) struct F5;

impl Transformer for F5 {
    fn extensions(&self) -> &[&str] {
        &["x-ves-", "x-original-", "x-reconciled-from-discovery"]
    }

    fn transform(&self, service: &mut Service) {
        service.for_each_schema_mut(read_schema);
        // By name, since some files leave out the extensions of these schemas.
        let references =
            service.schemas.0.iter_mut().filter(|(id, _)| id.as_str().ends_with(REFERENCE));
        references.for_each(|(_, schema)| mark_reference(schema));
        service.operations.iter_mut().for_each(read_operation);
    }
}

fn read_operation(operation: &mut Operation) {
    operation.exclusive.extend(exclusive_groups(&operation.extensions));
    let is_sent_anyway = operation.body.as_ref().is_some_and(|body| body.required);
    for argument in operation
        .arguments
        .iter_mut()
        .filter(|argument| is_sent_anyway || !argument.place.is_body())
    {
        argument.required |= is_required(&argument.schema)
            && !operation.exclusive.iter().any(|group| group.contains(&argument.key));
    }
    // An id ends in `ves.io.schema.PACKAGES.KIND.SomeAPI.Action`.
    let Some((file, id)) = operation.operation_id.as_ref().and_then(|id| id.split_once(ID_PREFIX))
    else {
        return;
    };
    operation.unlocks = unlocks(id, &operation.title);
    let mut steps: Vec<&str> = id.split('.').filter(|step| *step != "views").collect();
    let (Some(action), Some(api), Some(kind)) = (steps.pop(), steps.pop(), steps.last()) else {
        return;
    };
    // A kind of one word, such as `rrset`, needs its package unless the action says enough.
    let is_clear = kind.contains('_') || action.len() > LONG_ACTION;
    let subject = &steps[steps.len().saturating_sub(if is_clear { 1 } else { 2 })..];
    let action_words = text::snake_case(&action.replace("K8S", "K8s"));
    let own_words = action_words
        .split('_')
        .filter(|word| api == "API" || !kind.split('_').any(|known| known == *word));
    // A second route to one action has the name of a file before its id.
    let variant =
        if operation.path.contains("/namespaces/system/") { "system" } else { &operation.method };
    let variant = (!file.is_empty()).then_some(variant);
    operation.name_words =
        Some(subject.iter().copied().chain(own_words).chain(variant).collect::<Vec<_>>().join(" "));
    operation.group = text::snake_case(kind);
    if api == "API" && matches!(action, "Create" | "Replace") {
        let parts = operation
            .arguments
            .iter_mut()
            .filter(|argument| matches!(argument.key.as_str(), "metadata" | "spec"));
        parts.for_each(|argument| argument.required = true);
    }
    // Summaries shout their HTTP verb, and some are nothing but the verb.
    let mut title = operation.title.replacen("GET", "Get", 1).replacen("DELETE", "Delete", 1);
    if !title.contains(' ') {
        title = format!("{title} {}", kind.replace('_', " "));
    }
    if let Some(rest) = operation
        .description
        .strip_prefix(&operation.title)
        .filter(|rest| rest.is_empty() || rest.starts_with('.'))
    {
        operation.description =
            text::shorten(&format!("{title}{rest}"), crate::model::limits::MAX_DESCRIPTION)
                .into_owned();
    }
    operation.title = title;
}

/// The tools of a package need the add-on that its `Subscribe` operation is titled after.
fn unlocks(id: &str, title: &str) -> Option<Unlocks> {
    let (package, _api) = id.strip_suffix(".Subscribe")?.rsplit_once('.')?;
    let package = package.strip_suffix("subscription").unwrap_or(package).trim_end_matches('.');
    let addon = title.strip_prefix("Subscribe to ")?.trim_end_matches('.').to_owned();
    (!package.is_empty()).then(|| Unlocks { addon, id_part: format!("{ID_PREFIX}{package}.") })
}

fn read_schema(schema: &mut Schema) {
    let groups = exclusive_groups(&schema.extensions);
    for (name, property) in &schema.properties {
        // A member of a choice is required only if it is the one chosen.
        if is_required(property)
            && !schema.required.contains(name)
            && !groups.iter().any(|group| group.contains(name))
        {
            schema.required.push(name.clone());
        }
    }
    for (name, property) in schema.properties.present_mut().into_iter().flatten() {
        describe_reference(name, property);
    }
    if !groups.is_empty() {
        schema.details_mut().exclusive.extend(groups);
    }
    let is_marked = schema.extensions.iter().any(|(key, _)| key.starts_with("x-ves-"));
    // Some schemas have no extension but one that slipped into their description.
    let has_slip = schema.description.starts_with("X-") && is_noise(&schema.description);
    if !is_marked && !has_slip {
        return;
    }
    if schema.description.contains('\n') || is_noise(&schema.description) {
        schema.description = without_boilerplate(&schema.description);
    }
    let extensions = std::mem::take(&mut schema.extensions);
    let text_of = |name: &str| extension(&extensions, name).and_then(Value::as_str);
    if text_of("x-ves-proto-message").is_some_and(|message| message.ends_with(REFERENCE)) {
        mark_reference(schema);
    }
    if extension(&extensions, "x-reconciled-from-discovery").is_some() {
        forget_observed_bounds(schema, &extensions);
    }
    if let Some(example) = text_of("x-ves-example").and_then(|text| typed_example(schema, text)) {
        schema.examples.push(example);
    }
    let rules = extension(&extensions, "x-ves-validation-rules")
        .and_then(Value::as_object)
        .into_iter()
        .flatten();
    for (rule, setting) in rules
        .filter_map(|(rule, setting)| Some((rule.strip_prefix(RULE_PREFIX)?, setting.as_str()?)))
    {
        apply_rule(schema, rule, setting);
    }
    schema.extensions = extensions;
}

fn mark_reference(schema: &mut Schema) {
    schema.details_mut().refers_to = Some(String::new());
    // One schema has hundreds of these, and their own text says no more at five times the length.
    schema.description = "Refers to another object by its name.".into();
    schema.properties.values_mut().for_each(|part| part.description.clear());
}

/// Says what a reference with a short name and no description refers to, for models and the graph.
fn describe_reference(name: &str, property: &mut Schema) {
    let is_reference =
        property.reference.as_ref().is_some_and(|id| id.as_str().ends_with(REFERENCE));
    let known = SHORT_NAMES.iter().find(|(ending, _)| name.ends_with(ending));
    if let Some((_, kind)) = known.filter(|_| is_reference && property.description.is_empty()) {
        property.description = format!("Refers to a {kind} object by its name.");
    }
}

fn is_required(schema: &Schema) -> bool {
    extension(&schema.extensions, "x-ves-required")
        .is_some_and(|flag| *flag == true || *flag == "true")
}

fn exclusive_groups(extensions: &Extensions) -> Vec<Vec<String>> {
    let choices = extensions.iter().filter(|(key, _)| key.starts_with("x-ves-oneof-field-"));
    let members = |list: &Value| match list {
        Value::String(json) => serde_json::from_str::<Vec<String>>(json).ok(),
        list => serde_json::from_value(list.clone()).ok(),
    };
    choices.filter_map(|(_, list)| members(list)).filter(|group| group.len() > 1).collect()
}

/// Drops the lines that repeat what the schema says, and the name that heads some descriptions.
fn without_boilerplate(description: &str) -> String {
    let lines: Vec<&str> = description.lines().filter(|line| !is_noise(line)).collect();
    let has_heading =
        lines.len() > 1 && lines[0].split(' ').count() <= 3 && !lines[0].ends_with(['.', ':', ',']);
    lines[usize::from(has_heading)..].join("\n").trim().to_owned()
}

fn is_noise(line: &str) -> bool {
    let starts = ["Required: YES", "Exclusive with [", "x-displayName", "x-required", "x-example:"];
    let opens_with =
        |start: &&str| line.get(..start.len()).is_some_and(|own| own.eq_ignore_ascii_case(start));
    starts.iter().any(opens_with)
}

/// Such a schema's lengths are those of a few values that were seen, and would refuse good ones.
fn forget_observed_bounds(schema: &mut Schema, extensions: &Extensions) {
    let original = |name: &str| {
        extension(extensions, name)
            .and_then(Value::as_u64)
            .and_then(|bound| u32::try_from(bound).ok())
    };
    let limits = schema.limits_mut();
    (limits.min_length, limits.max_length) =
        (original("x-original-minLength"), original("x-original-maxLength"));
}

/// Examples are always text, and were edited as if they were sentences.
fn typed_example(schema: &Schema, example: &str) -> Option<Value> {
    let example = example.trim().trim_end_matches('.');
    let read = |types: Types| match types {
        Types::STRING if !example.contains(' ') => Some(example.to_lowercase().into()),
        Types::STRING => Some(example.into()),
        _ => serde_json::from_str::<Value>(&example.to_lowercase()).ok(),
    };
    match &schema.items {
        _ if example.is_empty() => None,
        Some(items) if !example.starts_with('[') => Some(vec![read(items.types)?].into()),
        _ => read(schema.types),
    }
}

/// A rule is `TYPE.NAME`, or `repeated.items.TYPE.NAME` for the items of a list.
fn apply_rule(schema: &mut Schema, rule: &str, setting: &str) {
    if let Some(rule) = rule.strip_prefix("repeated.items.") {
        return schema.items.iter_mut().for_each(|items| apply_rule(items, rule, setting));
    }
    let Some((kind, name)) = rule.split_once('.').filter(|_| schema.reference.is_none()) else {
        return;
    };
    let (count, number) = (setting.parse::<u32>().ok(), setting.parse::<Number>().ok());
    match (kind, name) {
        ("string", "min_len" | "min_bytes") => schema.limits_mut().min_length = count,
        ("string", "max_len" | "max_bytes") => schema.limits_mut().max_length = count,
        ("string", "pattern") => schema.limits_mut().pattern = portable_pattern(setting),
        ("string", "in") => {
            schema.values = serde_json::from_str(&setting.replace('\\', "")).unwrap_or_default()
        }
        ("string", "hostname" | "email" | "ipv4" | "ipv6" | "uri" | "uuid")
            if setting == "true" =>
        {
            schema.format = name.into()
        }
        ("repeated", "min_items") => schema.limits_mut().min_items = count,
        ("repeated", "max_items") => schema.limits_mut().max_items = count,
        ("repeated", "unique") => schema.limits_mut().unique_items = setting == "true",
        ("map", "max_pairs") => schema.limits_mut().max_properties = count,
        (_, "gte") => schema.limits_mut().minimum = number,
        (_, "gt") => schema.limits_mut().exclusive_minimum = number,
        (_, "lte") => schema.limits_mut().maximum = number,
        (_, "lt") => schema.limits_mut().exclusive_maximum = number,
        _ => {}
    }
    if name == "in" {
        let mut seen = foldhash::HashSet::default();
        schema.values.retain(|value| seen.insert(value.clone()));
    }
}
