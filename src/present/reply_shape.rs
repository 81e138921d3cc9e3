//! How a tool's reply is best shown: a list as a table, an object as a detail view.

use crate::model::ir::{Operation, Resolved, Schema, Schemas, Types};
use crate::support::media::MediaKind;
use crate::support::text::fold;

/// What the list in an envelope is commonly called.
const LISTS: [&str; 8] =
    ["data", "items", "value", "values", "results", "records", "entries", "content"];

/// The shape of a tool's JSON reply.
#[derive(Clone, Debug)]
pub(crate) struct ReplyShape<'a> {
    /// The keys that lead from the reply to its list, if it is one.
    pub(crate) list: Option<Vec<&'a str>>,
    /// The schema of the object, or of each item.
    pub(crate) item: &'a Schema,
}

impl<'a> ReplyShape<'a> {
    /// The view of a tool, if its spec says that it gives a list or an object as JSON.
    pub(crate) fn of(schemas: &'a Schemas, operation: &'a Operation) -> Option<Self> {
        let success = operation.success()?;
        let media_type = success.media_types.first()?;
        if MediaKind::of(media_type) != MediaKind::Json && media_type != "*/*" {
            return None;
        }
        let schema = success.schema.as_deref()?;
        // At `/zones/{id}`, an object that holds a list is still the one zone.
        let is_one = operation.path.ends_with('}')
            && schemas.resolve(schema).properties.keys().all(|key| !LISTS.contains(&key.as_str()));
        if let Some((list, item)) = list_in(schemas, schema, if is_one { 0 } else { 2 }) {
            return Some(Self { list: Some(list), item });
        }
        is_object(schemas, schema).then_some(Self { list: None, item: schema })
    }

    /// `table` or `detail`.
    #[cfg(feature = "compiler")]
    pub(crate) fn name(&self) -> &'static str {
        if self.list.is_some() { "table" } else { "detail" }
    }

    /// The fields of the item, the most telling first.
    #[cfg(feature = "runtime")]
    pub(crate) fn fields(&self, schemas: &'a Schemas) -> Vec<serde_json::Value> {
        let mut fields = indexmap::IndexMap::new();
        for (key, schema) in variants(schemas, self.item).flat_map(|item| &item.schema.properties) {
            fields.entry(key.as_str()).or_insert_with(|| schemas.resolve(schema));
        }
        fields.sort_by_cached_key(|key, schema| rank(key, schema));
        let field = |(key, schema): (&'a str, Resolved<'a>)| {
            let description = crate::support::text::first_sentence(schema.description);
            serde_json::json!({ "key": key, "description": description, "enum": !schema.values.is_empty() })
        };
        fields.into_iter().filter(|(_, schema)| !schema.write_only).map(field).collect()
    }
}

fn list_in<'a>(
    schemas: &'a Schemas,
    schema: &'a Schema,
    depth: usize,
) -> Option<(Vec<&'a str>, &'a Schema)> {
    let schema = schemas.resolve(schema).schema;
    if let Some(item) = &schema.items {
        return Some((Vec::new(), item));
    }
    let fields = &schema.properties;
    // A thing with an identity is more than the list that it holds.
    if depth == 0 || ["id", "name", "title"].iter().any(|key| fields.contains_key(*key)) {
        return None;
    }
    let mut lists = fields.iter().filter_map(|(key, field)| {
        let is_usual = LISTS.contains(&fold(key).as_str());
        let depth = if is_usual || fields.len() == 1 { depth - 1 } else { 0 };
        let (mut keys, item) = list_in(schemas, field, depth)?;
        keys.insert(0, key);
        (is_usual || (key != "errors" && is_object(schemas, item)))
            .then_some((is_usual, keys, item))
    });
    let only = || {
        let mut all = lists.clone();
        all.next().filter(|_| all.next().is_none() && fields.len() <= 6)
    };
    let only = only();
    lists.find(|(is_usual, ..)| *is_usual).or(only).map(|(_, keys, item)| (keys, item))
}

fn is_object(schemas: &Schemas, schema: &Schema) -> bool {
    variants(schemas, schema).any(|one| one.types.has(Types::OBJECT) || !one.properties.is_empty())
}

/// A schema, and the branches of it if it is a union.
fn variants<'a>(schemas: &'a Schemas, schema: &'a Schema) -> impl Iterator<Item = Resolved<'a>> {
    let own = schemas.resolve(schema);
    std::iter::once(own).chain(own.schema.any_of.iter().map(|branch| schemas.resolve(branch)))
}

/// What names a thing comes first, then its state, its other values, its parts and its links.
#[cfg(any(feature = "runtime", all(feature = "compiler", feature = "graphql")))]
pub(crate) fn rank(key: &str, schema: &Resolved) -> u8 {
    let key = fold(key);
    let is_link = ["url", "uri", "href", "nodeid"].iter().any(|end| key.ends_with(end));
    match key.as_str() {
        "id" | "number" => 0,
        "name" | "title" | "displayname" | "login" | "email" | "metadata" => 1,
        "state" | "status" => 2,
        _ if is_link || schema.deprecated => 6,
        _ if schema.values.len() > 1 || schema.format.starts_with("date") => 3,
        _ if schema.types.has(Types::OBJECT | Types::ARRAY) => 5,
        _ => 4,
    }
}
