//! A schema in a few words: its kind, and the names of its fields.

use std::fmt::Write;

use indexmap::IndexSet;
use serde_json::Value;

use super::budget::TokenBudget;
use crate::model::ir::{Additional, Resolved, Schema, Schemas, Types};
use crate::model::schema::properties;
use crate::support::markdown::escape;
use crate::support::text::shorten;

/// The bytes that the values of an enum may take.
const VALUES_BYTES: usize = 48;
/// The arrays and unions within each other that are spelt out.
const DEPTH: usize = 2;
/// The branches of a union that are looked at.
const BRANCHES: usize = 6;

/// Such as `integer`, `open|closed`, `date-time` or `object[]`.
pub(super) fn kind(schemas: &Schemas, schema: &Schema) -> String {
    kind_within(schemas, schema, DEPTH)
}

fn kind_within(schemas: &Schemas, schema: &Schema, depth: usize) -> String {
    let schema = schemas.resolve(schema);
    let types = schema.types.without(Types::NULL);
    match (&schema.items, depth.checked_sub(1)) {
        _ if schema.is_binary() => "base64".into(),
        _ if !schema.values.is_empty() => values(&schema.values),
        (Some(items), Some(depth)) => match kind_within(schemas, items, depth) {
            values if values.contains('|') || !schemas.resolve(items).values.is_empty() => {
                format!("array of {values}")
            }
            one => one + "[]",
        },
        (None, Some(depth)) if types.is_any() && !schema.any_of.is_empty() => {
            let mut kinds = Vec::new();
            let branches = schema.any_of.iter().take(BRANCHES);
            let takes_any_text =
                branches.clone().any(|branch| kind_within(schemas, branch, 0) == "string");
            for branch in branches {
                let kind = kind_within(schemas, branch, depth);
                let is_implied = takes_any_text && !schemas.resolve(branch).values.is_empty();
                if branch.types != Types::NULL && !is_implied && !kinds.contains(&kind) {
                    kinds.push(kind);
                }
            }
            kinds.join("|")
        }
        _ if types == Types::STRING && is_telling(&schema.format) => schema.format.clone(),
        _ if !schema.properties.is_empty() => "object".into(),
        _ if matches!(schema.additional_properties, Additional::Matching(_)) => "map".into(),
        _ if types.is_any() => "any".into(),
        _ => types.names().collect::<Vec<_>>().join("|"),
    }
}

fn is_telling(format: &str) -> bool {
    matches!(format, "date" | "date-time" | "time" | "duration" | "uuid" | "email" | "uri" | "byte")
}

fn values(values: &[Value]) -> String {
    let mut list = String::new();
    for value in values.iter().filter(|value| !value.is_null()) {
        let word = literal(value);
        if !list.is_empty() {
            list.push('|');
            if list.len() + word.len() > VALUES_BYTES {
                return list + "…";
            }
        }
        list += &word;
    }
    if list.is_empty() { "null".into() } else { list }
}

/// A value as a word. A string has quotes only where it could be taken for something else.
pub(super) fn literal(value: &Value) -> String {
    let is_word = |text: &str| {
        text.starts_with(char::is_alphabetic) && !matches!(text, "true" | "false" | "null")
    };
    match value {
        Value::String(text) if is_word(text) => escape(&shorten(text, VALUES_BYTES)),
        _ => escape(&shorten(&value.to_string(), VALUES_BYTES)),
    }
}

/// The names of an object's fields, of which as many are shown as there is room for.
pub(super) struct Fields<'a> {
    open: String,
    close: &'static str,
    /// Those that matter most come first.
    names: Vec<&'a str>,
    exclusive: &'a [Vec<String>],
    shown: usize,
}

impl<'a> Fields<'a> {
    /// The fields of an argument that is an object, or an array of objects.
    pub(super) fn of_argument(schemas: &'a Schemas, schema: &'a Schema) -> Option<Self> {
        let (object, in_array) = object_in(schemas, schema)?;
        let writable =
            properties(object.schema).filter(|(_, field, _)| !field.read_only && !field.deprecated);
        let names = sorted(writable, |name, required| (!required, rank(name)));
        Some(Self { exclusive: &object.schema.details().exclusive, ..Self::new(names, in_array) })
    }

    /// The fields of a reply. For a page of a list or an envelope, those of what it holds.
    pub(super) fn of_reply(schemas: &'a Schemas, schema: &'a Schema) -> Option<Self> {
        let (object, in_array) = object_in(schemas, schema)?;
        let inner = if in_array { None } else { content_of(schemas, object.schema) };
        let Some((key, (content, in_array))) = inner else {
            return Some(Self::new(readable(object.schema), in_array));
        };
        let mut fields = Self::new(readable(content.schema), in_array);
        let mut open = String::from("{");
        for name in readable(object.schema).into_iter().filter(|name| *name != key) {
            _ = write!(open, "{}, ", field_name(name));
        }
        fields.open = format!("{open}{}: {}", field_name(key), fields.open);
        fields.close = if in_array { "}]}" } else { "}}" };
        Some(fields)
    }

    fn new(names: Vec<&'a str>, in_array: bool) -> Self {
        let (open, close) = if in_array { ("[{", "}]") } else { ("{", "}") };
        Self { open: open.into(), close, names, exclusive: &[], shown: 0 }
    }

    /// Shows fields until there are `limit` or the budget is used up.
    pub(super) fn grow(&mut self, budget: &mut TokenBudget, limit: usize) {
        while let Some(name) = self.names.get(self.shown).filter(|_| self.shown < limit) {
            let cost = match self.shown {
                0 => format!(" {}{}, …{}", self.open, field_name(name), self.close),
                _ => format!(", {}", field_name(name)),
            };
            if !budget.take(&cost) {
                return;
            }
            self.shown += 1;
        }
    }

    /// The groups of fields that exclude each other, in the order of the fields that are shown.
    pub(super) fn exclusive(&self) -> IndexSet<&Vec<String>> {
        let group_of = |name: &&str| {
            self.exclusive.iter().find(|group| group.iter().any(|member| member == name))
        };
        self.names[..self.shown].iter().filter_map(group_of).collect()
    }

    /// Such as `[{id, name, …}]`, unless no field is shown.
    pub(super) fn text(&self) -> Option<String> {
        let shown: Vec<_> = self.names[..self.shown].iter().map(|name| field_name(name)).collect();
        let more = if self.shown < self.names.len() { ", …" } else { "" };
        (self.shown > 0).then(|| format!("{}{}{more}{}", self.open, shown.join(", "), self.close))
    }
}

fn field_name(name: &str) -> String {
    escape(&shorten(name, 64))
}

/// The object that a schema is or lists, and whether it lists it. Of a union, the first.
fn object_in<'a>(schemas: &'a Schemas, schema: &'a Schema) -> Option<(Resolved<'a>, bool)> {
    let (mut schema, mut in_array) = (schemas.resolve(schema), false);
    for _ in 0..=DEPTH {
        if !schema.properties.is_empty() {
            return Some((schema, in_array));
        }
        schema = match &schema.schema.items {
            Some(items) if !in_array => {
                in_array = true;
                schemas.resolve(items)
            }
            _ => (schema.schema.any_of.iter().take(BRANCHES))
                .map(|branch| schemas.resolve(branch))
                .find(|branch| !branch.properties.is_empty() || branch.items.is_some())?,
        };
    }
    None
}

/// The one field of a wrapper that holds what was asked for.
fn content_of<'a>(
    schemas: &'a Schemas,
    wrapper: &'a Schema,
) -> Option<(&'a str, (Resolved<'a>, bool))> {
    let fields = &wrapper.properties;
    if fields.len() > 7 || fields.contains_key("id") || fields.contains_key("name") {
        return None;
    }
    let is_aside = |name: &str| matches!(name, "errors" | "links" | "meta" | "warnings");
    let objects = (fields.iter().filter(|(name, _)| !is_aside(name)))
        .filter_map(|(name, field)| Some((name.as_str(), object_in(schemas, field)?)));
    let (lists, others): (Vec<_>, Vec<_>) = objects.partition(|(_, (_, in_array))| *in_array);
    match (lists.as_slice(), others.as_slice()) {
        ([only], _) | ([], [only]) => Some(*only),
        _ => None,
    }
}

/// What names a thing comes first, and then what every reply has, unless it is a link.
fn readable(object: &Schema) -> Vec<&str> {
    let fields = properties(object).filter(|(_, field, _)| !field.write_only);
    sorted(fields, |name, required| match rank(name) {
        rank @ (..=NAMES | LINKS) => (rank > NAMES, rank),
        rank => (!required, rank),
    })
}

fn sorted<'a>(
    fields: impl Iterator<Item = (&'a str, &'a Schema, bool)>,
    order: impl Fn(&str, bool) -> (bool, usize),
) -> Vec<&'a str> {
    let mut all: Vec<_> = fields.map(|(name, _, required)| (order(name, required), name)).collect();
    all.sort_by_key(|(order, _)| *order);
    all.into_iter().map(|(_, name)| name).collect()
}

/// The ranks of the fields that name a thing, at most, and of its links.
const NAMES: usize = 1;
const LINKS: usize = 9;

/// What names a thing comes first, then short and plain names, and last links and annotations.
pub(super) fn rank(name: &str) -> usize {
    match name {
        "id" | "uid" | "uuid" | "number" | "key" | "sha" => 0,
        "name" | "title" | "displayName" | "login" | "slug" | "status" | "state" => NAMES,
        _ if name.ends_with("url") || name.ends_with("Url") || name.starts_with(['@', '_']) => {
            LINKS
        }
        _ => 2 + name.bytes().filter(|b| *b == b'_' || b.is_ascii_uppercase()).count().min(3),
    }
}
