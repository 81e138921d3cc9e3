//! Makes the arguments of a write harmless, and what it makes easy to know again.

use serde_json::{Value, json};

use super::Tool;
use crate::model::ir::{Argument, Place};
use crate::model::schema::{Direction, validate};
use crate::runtime::Arguments;
use crate::support::pointer;
use crate::support::text::snake_case;

/// The last words of fields that name a thing, and so must not be those of one that exists.
const NAMING: [&str; 10] =
    ["name", "title", "username", "login", "slug", "label", "key", "code", "sku", "email"];
/// Fields of free text, which can change while a thing stays the same one.
const FREE_TEXT: [&str; 8] =
    ["description", "body", "note", "notes", "text", "comment", "summary", "title"];
/// A name under `.invalid` never resolves, so the API can reach nobody through it.
const NOWHERE: &str = "mcpgen.invalid";

/// A random word, and the fields of a request that hold it.
#[derive(Clone, Debug)]
pub(super) struct Mark {
    word: String,
    number: u64,
    /// Pointers into the body.
    fields: Vec<String>,
}

impl Mark {
    pub(super) fn new() -> Self {
        let random = crate::support::random();
        let letters = random.to_le_bytes().map(|byte| char::from(b'a' + byte % 26));
        let word = format!("mcpgen{}", String::from_iter(letters));
        Self { word, number: 1_000_000_000 + random % 1_000_000_000, fields: Vec::new() }
    }

    pub(super) fn word(&self) -> &str {
        &self.word
    }

    /// Marks the names in the body of a create, and adds one if the body lacks its own.
    /// The fields in `taken`, written as `key.field`, are left as they are.
    pub(super) fn name(&mut self, tool: Tool, arguments: &mut Arguments, taken: &[&str]) {
        let is_free = |argument: &Argument, inner: &str| {
            let field = format!("{}{}.", argument.key, inner.replace('/', "."));
            !taken.iter().any(|taken| field.starts_with(&format!("{taken}.")))
        };
        let body =
            || tool.operation.arguments.iter().filter(|it| it.place.is_body() && is_free(it, ""));
        let has_name =
            |it: &&Argument| tool.schemas.resolve(&it.schema).properties.contains_key("name");
        if let Some(metadata) = body().filter(has_name).find(|it| it.name == "metadata")
            && let Value::Object(fields) = arguments.entry(&metadata.key).or_insert(json!({}))
        {
            fields.entry("name").or_insert(json!(""));
        }
        for argument in body() {
            let Some(value) = arguments.get(&argument.key) else { continue };
            for inner in own_fields(argument, value).iter().filter(|inner| is_free(argument, inner))
            {
                let key = inner
                    .rsplit('/')
                    .next()
                    .filter(|key| !key.is_empty())
                    .unwrap_or(&argument.name);
                if key == "id" || is_naming(key) {
                    self.write(tool, arguments, argument, inner);
                }
            }
        }
        if self.fields.is_empty() {
            let mut optional =
                NAMING.iter().chain(&FREE_TEXT).flat_map(|name| body().find(|it| it.name == *name));
            optional.any(|argument| self.write(tool, arguments, argument, ""));
        }
    }

    /// Marks one field of free text in the body of an update, if it has any.
    pub(super) fn edit(&mut self, tool: Tool, arguments: &mut Arguments, may_rename: bool) {
        let names = FREE_TEXT.iter().chain(may_rename.then_some(&"name"));
        let field = |name: &&str| {
            tool.operation
                .arguments
                .iter()
                .find(|it| it.place == Place::BodyField && it.name == *name)
        };
        names.filter_map(field).any(|argument| self.write(tool, arguments, argument, ""));
    }

    /// Puts the mark in a field of an argument, in the first form that the schema allows.
    fn write(
        &mut self,
        tool: Tool,
        arguments: &mut Arguments,
        argument: &Argument,
        inner: &str,
    ) -> bool {
        let field = match argument.place {
            Place::Body => inner.to_owned(),
            _ => format!("/{}{inner}", pointer::escape(&argument.name)),
        };
        let old = arguments.get(&argument.key).cloned().unwrap_or_default();
        let forms = if field.to_lowercase().ends_with("email") {
            vec![format!("{}@{NOWHERE}", self.word).into()]
        } else if field == "/id" {
            let uuid = format!("00000000-0000-4000-8000-{:012}", self.number);
            vec![uuid.into(), self.word.as_str().into(), self.number.into()]
        } else {
            vec![self.word.as_str().into(), self.word.to_uppercase().into()]
        };
        let with = |form: Value| {
            let mut new = old.clone();
            *new.pointer_mut(inner)? = form;
            validate(tool.schemas, &argument.schema, &new, Direction::Request)
                .is_empty()
                .then_some(new)
        };
        let Some(new) = forms.into_iter().find_map(with) else { return false };
        arguments.insert(argument.key.clone(), new);
        // An API may well choose an id of its own.
        self.fields.extend(Some(field).filter(|field| field != "/id"));
        true
    }

    pub(super) fn is_in(&self, value: &Value) -> bool {
        value.to_string().to_lowercase().contains(&self.word)
    }

    /// Whether `thing` has other text where the mark was sent, and the mark nowhere.
    pub(super) fn is_contradicted_by(&self, thing: &Value) -> bool {
        self.missing_from(thing).is_some() && !self.is_in(thing)
    }

    /// A field that was sent with the mark, and in which `thing` has other text.
    pub(super) fn missing_from(&self, thing: &Value) -> Option<&str> {
        let lacks = |field: &&String| {
            thing.pointer(field).is_some_and(|value| value.is_string() && !self.is_in(value))
        };
        self.fields.iter().find(lacks).map(String::as_str)
    }
}

pub(super) fn is_naming(key: &str) -> bool {
    snake_case(key).rsplit('_').next().is_some_and(|last| NAMING.contains(&last))
}

/// Pointers to an argument and to its fields, which in a whole body go one level further.
fn own_fields(argument: &Argument, value: &Value) -> Vec<String> {
    let below = |pointer: &String| {
        let keys = value
            .pointer(pointer)
            .and_then(Value::as_object)
            .into_iter()
            .flat_map(|fields| fields.keys());
        keys.map(|key| format!("{pointer}/{}", pointer::escape(key))).collect::<Vec<_>>()
    };
    let mut all = vec![String::new()];
    all.extend(below(&String::new()));
    if argument.place == Place::Body {
        all.extend(all[1..].iter().flat_map(below).collect::<Vec<_>>());
    }
    all
}

/// Points every URL and mail address of an example at a host that cannot exist.
pub(super) fn defuse(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(defuse),
        Value::Object(fields) => fields.values_mut().for_each(defuse),
        Value::String(text) if text.contains("://") => *text = format!("https://{NOWHERE}/"),
        Value::String(text) if text.contains('@') && !text.contains(' ') => {
            *text = format!("nobody@{NOWHERE}")
        }
        _ => {}
    }
}
