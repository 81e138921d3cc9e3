//! Asks an endpoint for its schema, and writes the answer in the schema language.

use serde_json::{Value, json};

use super::File;
use crate::compile::load::{self, Origin};
use crate::model::Diagnostic;
use crate::support::text::shorten;

/// What each query asks beyond the oldest, the newest first: of a type, and of a list of arguments.
const GENERATIONS: [(&str, &str); 3] =
    [("isOneOf", "(includeDeprecated: true)"), ("", "(includeDeprecated: true)"), ("", "")];
/// Enough for `[[[T!]!]!]!`.
const MAX_WRAPPERS: usize = 7;

fn query((of_type, of_arguments): (&str, &str)) -> String {
    let deprecation = "isDeprecated deprecationReason";
    let of_value = if of_arguments.is_empty() { "" } else { deprecation };
    let wrappers = "ofType { kind name ".repeat(MAX_WRAPPERS) + &"}".repeat(MAX_WRAPPERS);
    format!(
        "query IntrospectionQuery {{ __schema {{ queryType {{ name }} mutationType {{ name }} types {{ \
         kind name description {of_type} interfaces {{ name }} possibleTypes {{ name }} \
         fields(includeDeprecated: true) {{ name description {deprecation} type {{ ...Type }} \
         args{of_arguments} {{ ...Value }} }} inputFields{of_arguments} {{ ...Value }} \
         enumValues(includeDeprecated: true) {{ name description {deprecation} }} }} }} }} \
         fragment Value on __InputValue {{ name description defaultValue {of_value} type {{ ...Type }} }} \
         fragment Type on __Type {{ kind name {wrappers} }}"
    )
}

/// The JSON of an endpoint's introspection. A server that refuses newer fields is asked for fewer.
pub(crate) fn introspect(endpoint: &Origin) -> Result<String, Diagnostic> {
    let mut said = String::new();
    for generation in GENERATIONS {
        let request = json!({"query": query(generation), "operationName": "IntrospectionQuery"});
        let (status, text) = load::post(endpoint, request.to_string())?;
        let answer: Value = serde_json::from_str(&text).unwrap_or_default();
        if schema_in(&answer).is_some() {
            return Ok(text);
        }
        let message = ["/errors/0/message", "/message"].iter().find_map(|at| answer.pointer(at));
        said = match message.and_then(Value::as_str) {
            Some(message) => format!("{status}: {}", shorten(message, 300)),
            None => status.to_string(),
        };
        if !matches!(status, 200 | 400 | 422) {
            break;
        }
    }
    let message = format!("{} gives no schema; it answered {said}", endpoint.name);
    let help = "if it needs a credential, set `headers` for its service; if introspection is off, \
                give the schema's file as `spec` and this URL as `base_url`";
    Err(endpoint.error("unreadable", message, help))
}

fn schema_in(answer: &Value) -> Option<&Value> {
    let schema = answer.pointer("/data/__schema").or(answer.get("__schema"))?;
    schema["types"].is_array().then_some(schema)
}

/// A file that is in the schema language already stays as it is.
pub(super) fn to_sdl(file: File) -> Result<File, Diagnostic> {
    if !load::is_introspection(&file.text) {
        return Ok(file);
    }
    let origin = file.origin.clone();
    let document = load::parse(file.origin, file.text, &mut Vec::new()).map_err(|(why, _)| why)?;
    let answer = document.root().to_value(load::MAX_NESTING).unwrap_or_default();
    let help = "save the whole answer to the introspection query";
    let incomplete = || origin.error("not-a-spec", "the introspection has no types", help);
    let schema = schema_in(&answer).ok_or_else(incomplete)?;

    let root =
        |kind: &str| Some(format!("{kind}: {}", schema[format!("{kind}Type")]["name"].as_str()?));
    let roots = ["query", "mutation"].into_iter().filter_map(root);
    let mut text = format!("{}schema{}\n", description(schema), within("{}", roots));
    let types = list(schema, "types").filter(|definition| !name(definition).starts_with("__"));
    text.extend(types.map(|definition| type_definition(definition) + "\n"));
    Ok(File { origin, text, is_written: false })
}

fn type_definition(of: &Value) -> String {
    let names = |key| list(of, key).map(name).collect::<Vec<_>>();
    let members = |key| within("{}", list(of, key).map(member));
    let after = |word: &str, names: String| {
        if names.is_empty() { names } else { format!(" {word} {names}") }
    };
    let object = || after("implements", names("interfaces").join(" & ")) + &members("fields");
    let (keyword, body) = match of["kind"].as_str().unwrap_or_default() {
        "OBJECT" => ("type", object()),
        "INTERFACE" => ("interface", object()),
        "UNION" => ("union", after("=", names("possibleTypes").join(" | "))),
        "ENUM" => ("enum", members("enumValues")),
        "INPUT_OBJECT" if of["isOneOf"] == true => {
            ("input", format!(" @oneOf{}", members("inputFields")))
        }
        "INPUT_OBJECT" => ("input", members("inputFields")),
        _ => ("scalar", String::new()),
    };
    format!("{}{keyword} {}{body}", description(of), name(of))
}

/// A field, an argument or a value of an enum.
fn member(of: &Value) -> String {
    let mut text = description(of) + name(of) + &within("()", list(of, "args").map(member));
    text.extend(of.get("type").map(|wrapped| format!(": {}", type_of(wrapped))));
    let default = of["defaultValue"].as_str().filter(|default| !default.is_empty());
    text.extend(default.map(|default| format!(" = {default}")));
    match &of["deprecationReason"] {
        reason @ Value::String(_) => format!("{text} @deprecated(reason: {reason})"),
        _ if of["isDeprecated"] == true => text + " @deprecated",
        _ => text,
    }
}

fn type_of(wrapped: &Value) -> String {
    match wrapped["kind"].as_str() {
        Some("NON_NULL") => type_of(&wrapped["ofType"]) + "!",
        Some("LIST") => format!("[{}]", type_of(&wrapped["ofType"])),
        _ => name(wrapped).to_owned(),
    }
}

/// Nothing if there are no parts, since the language has no empty brackets.
fn within(brackets: &str, parts: impl Iterator<Item = String>) -> String {
    let ((open, close), parts) = (brackets.split_at(1), parts.collect::<Vec<_>>().join("\n"));
    if parts.is_empty() { parts } else { format!(" {open} {parts} {close}") }
}

/// A string of JSON is one of GraphQL too.
fn description(of: &Value) -> String {
    of.get("description").filter(|it| it.is_string()).map(|it| format!("{it} ")).unwrap_or_default()
}

fn name(of: &Value) -> &str {
    of["name"].as_str().unwrap_or_default()
}

fn list<'a>(of: &'a Value, key: &str) -> impl Iterator<Item = &'a Value> + use<'a> {
    of[key].as_array().into_iter().flatten()
}
