//! One schema, in the subset of JSON Schema 2020-12 that lowering leaves.

use std::fmt;
use std::sync::Arc;

use percent_encoding::{percent_decode_str, utf8_percent_encode};
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::{Number, Value};

use super::sparse::Sparse;
use super::{Extensions, Map, Types, is_default};

/// A schema with `allOf` merged, `oneOf` read as `anyOf`, and `const` and `nullable` spelt out.
///
/// One with a [`reference`](Self::reference) has only annotations beside it. Read schemas through
/// [`Schemas::resolve`](super::Schemas::resolve), which looks through references.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Schema {
    /// The shared schema that this one stands for.
    #[serde(rename = "$ref", skip_serializing_if = "Option::is_none")]
    pub reference: Option<SchemaId>,
    /// The types of value that pass.
    #[serde(rename = "type", skip_serializing_if = "Types::is_any")]
    pub types: Types,
    /// Such as `date-time`. `binary` marks bytes, which an argument gives as base64.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(crate) format: String,
    /// The author's name for the schema.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(crate) title: String,
    /// Plain text or Markdown.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub description: String,
    /// The only values that pass, unless empty.
    #[serde(rename = "enum", skip_serializing_if = "Vec::is_empty")]
    pub(crate) values: Sparse<Vec<Value>>,
    /// The known properties of an object.
    #[serde(skip_serializing_if = "Map::is_empty")]
    pub(crate) properties: Sparse<Map<Schema>>,
    /// The properties that must be present. A request need not have the read-only ones.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) required: Sparse<Vec<String>>,
    /// What other properties may hold.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) additional_properties: Additional,
    /// What the items of an array hold.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) items: Option<Box<Schema>>,
    /// Branches of which at least one must pass, beside the other keywords.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) any_of: Sparse<Vec<Schema>>,
    /// What the API assumes when the value is absent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) default: Option<Box<Value>>,
    /// The spec's examples, which may break the schema.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) examples: Sparse<Vec<Value>>,
    /// Found in replies only.
    #[serde(skip_serializing_if = "is_default")]
    pub read_only: bool,
    /// Found in requests only.
    #[serde(skip_serializing_if = "is_default")]
    pub write_only: bool,
    /// On its way out of the API.
    #[serde(skip_serializing_if = "is_default")]
    pub deprecated: bool,
    #[serde(flatten)]
    limits: Sparse<Limits>,
    #[serde(flatten)]
    details: Sparse<Details>,
    /// The schema's `x-*` fields.
    #[serde(skip)]
    pub(crate) extensions: Sparse<Extensions>,
}

/// Bounds on numbers, strings, arrays and objects, as JSON Schema 2020-12 defines them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
#[expect(missing_docs, reason = "the fields are JSON Schema's keywords")]
pub struct Limits {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub minimum: Option<Number>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exclusive_minimum: Option<Number>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub maximum: Option<Number>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exclusive_maximum: Option<Number>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub multiple_of: Option<Number>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub min_length: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_length: Option<u32>,
    /// Only a pattern that every common regex dialect reads alike.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pattern: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub min_items: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_items: Option<u32>,
    #[serde(skip_serializing_if = "is_default")]
    pub unique_items: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub min_properties: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_properties: Option<u32>,
}

/// The parts of a schema that few have.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Details {
    /// What the first items of a tuple hold; `items` covers the rest.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) prefix_items: Vec<Schema>,
    /// What the properties whose names match a pattern hold.
    #[serde(skip_serializing_if = "Map::is_empty")]
    pub(crate) pattern_properties: Map<Schema>,
    /// Further unions that must pass too, where merged schemas each had one.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) all_of: Vec<Schema>,
    /// What must not pass.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) not: Option<Box<Schema>>,
    /// Rules from `if`, `dependentRequired` and `dependentSchemas`.
    #[serde(rename = "x-conditions", skip_serializing_if = "Vec::is_empty")]
    pub(crate) conditions: Vec<Condition>,
    /// Groups of properties of which at most one may be present.
    #[serde(rename = "x-exclusive", skip_serializing_if = "Vec::is_empty")]
    pub(crate) exclusive: Vec<Vec<String>>,
    /// The property that picks a branch of `any_of`.
    #[serde(rename = "x-discriminator", skip_serializing_if = "Option::is_none")]
    pub(crate) discriminator: Option<Discriminator>,
    /// How the value is written as XML.
    #[serde(rename = "x-xml", skip_serializing_if = "Option::is_none")]
    pub(crate) xml: Option<Xml>,
    /// The value names another resource, of this kind where the kind is known.
    #[serde(rename = "x-refers-to", skip_serializing_if = "Option::is_none")]
    pub(crate) refers_to: Option<String>,
}

/// A value that passes `when` must pass `then`, and any other must pass `otherwise`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Condition {
    pub(crate) when: Schema,
    pub(crate) then: Schema,
    pub(crate) otherwise: Schema,
}

/// A property whose value says which branch of a union an object is.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Discriminator {
    /// The property's name.
    pub(crate) property: String,
    /// For each known value, the index of its branch in `any_of`.
    pub(crate) branches: Map<usize>,
}

/// OpenAPI's XML object.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Xml {
    /// The name of the element or attribute.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) name: Option<String>,
    /// The URI of its namespace.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) namespace: Option<String>,
    /// The prefix of its name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) prefix: Option<String>,
    /// Written as an attribute of the parent.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) attribute: bool,
    /// Written as the text of the parent.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) text: bool,
    /// An array with an element around its items.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) wrapped: bool,
}

/// What an object's unlisted properties may hold.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) enum Additional {
    /// Anything.
    #[default]
    Any,
    /// There may be none.
    Forbidden,
    /// Values of this schema.
    Matching(Box<Schema>),
}

/// Names a shared schema within its service: the component's name, or else its place in the spec.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct SchemaId(Arc<str>);

impl Schema {
    /// A schema that limits only the type.
    pub fn of(types: Types) -> Self {
        Self { types, ..Self::default() }
    }

    /// A schema that stands for a shared one.
    pub(crate) fn referring_to(id: SchemaId) -> Self {
        Self { reference: Some(id), ..Self::default() }
    }

    /// The schema's bounds.
    pub fn limits(&self) -> &Limits {
        &self.limits
    }

    /// The schema's bounds, to change.
    pub fn limits_mut(&mut self) -> &mut Limits {
        &mut self.limits
    }

    /// The schema's rarer parts.
    pub(crate) fn details(&self) -> &Details {
        &self.details
    }

    /// The schema's rarer parts, to change.
    pub(crate) fn details_mut(&mut self) -> &mut Details {
        &mut self.details
    }

    /// What the item at this position of an array holds.
    pub(crate) fn item(&self, position: usize) -> Option<&Schema> {
        self.details.prefix_items.get(position).or(self.items.as_deref())
    }

    /// What the member of this name of an object holds.
    pub(crate) fn member(&self, name: &str) -> Option<&Schema> {
        self.properties.get(name).or(match &self.additional_properties {
            Additional::Matching(values) => Some(values),
            _ => None,
        })
    }

    /// Whether the value is bytes, which an argument gives as base64.
    pub fn is_binary(&self) -> bool {
        self.format == "binary"
    }

    /// Drops the extensions, and the room that growing left, which is a good part of a large IR.
    pub(crate) fn compact(&mut self) {
        self.extensions = Sparse::default();
        self.description.shrink_to_fit();
        self.properties.settle().into_iter().for_each(Map::shrink_to_fit);
        self.values.settle().into_iter().for_each(Vec::shrink_to_fit);
        self.required.settle().into_iter().for_each(Vec::shrink_to_fit);
        self.any_of.settle().into_iter().for_each(Vec::shrink_to_fit);
        self.examples.settle().into_iter().for_each(Vec::shrink_to_fit);
        self.limits.settle();
        self.details.settle();
    }

    /// Calls `visit` on this schema and on each one written inside it. References are not followed.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Schema)) {
        visit(self);
        let mut enter = |child: &'a Schema| child.walk(visit);
        self.properties
            .values()
            .chain(self.items.as_deref())
            .chain(&self.any_of)
            .for_each(&mut enter);
        if let Additional::Matching(values) = &self.additional_properties {
            enter(values);
        }
        if let Some(details) = self.details.present() {
            let rules = details
                .conditions
                .iter()
                .flat_map(|rule| [&rule.when, &rule.then, &rule.otherwise]);
            let listed = details.prefix_items.iter().chain(details.pattern_properties.values());
            listed
                .chain(&details.all_of)
                .chain(details.not.as_deref())
                .chain(rules)
                .for_each(enter);
        }
    }

    /// As [`walk`](Self::walk), to change the schemas.
    pub fn walk_mut(&mut self, visit: &mut impl FnMut(&mut Schema)) {
        visit(self);
        let mut enter = |child: &mut Schema| child.walk_mut(visit);
        (self.properties.present_mut().into_iter().flat_map(Map::values_mut))
            .chain(self.items.as_deref_mut())
            .chain(self.any_of.present_mut().into_iter().flatten())
            .for_each(&mut enter);
        if let Additional::Matching(values) = &mut self.additional_properties {
            enter(values);
        }
        if let Some(details) = self.details.present_mut() {
            let rules = details
                .conditions
                .iter_mut()
                .flat_map(|rule| [&mut rule.when, &mut rule.then, &mut rule.otherwise]);
            let listed =
                details.prefix_items.iter_mut().chain(details.pattern_properties.values_mut());
            listed
                .chain(&mut details.all_of)
                .chain(details.not.as_deref_mut())
                .chain(rules)
                .for_each(enter);
        }
    }
}

impl Serialize for Additional {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Any => serializer.serialize_bool(true),
            Self::Forbidden => serializer.serialize_bool(false),
            Self::Matching(schema) => schema.serialize(serializer),
        }
    }
}

impl<'de> Deserialize<'de> for Additional {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(match Value::deserialize(deserializer)? {
            Value::Bool(true) => Self::Any,
            Value::Bool(false) => Self::Forbidden,
            schema => Self::Matching(serde_json::from_value(schema).map_err(D::Error::custom)?),
        })
    }
}

impl SchemaId {
    const PREFIX: &str = "#/$defs/";

    /// An id of this name.
    pub fn new(name: &str) -> Self {
        Self(name.into())
    }

    /// The name.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for SchemaId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// Written as the value of a `$ref`.
impl Serialize for SchemaId {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let step = crate::support::pointer::escape(&self.0);
        let step = utf8_percent_encode(&step, crate::support::text::RESERVED);
        serializer.collect_str(&format_args!("{}{step}", Self::PREFIX))
    }
}

impl<'de> Deserialize<'de> for SchemaId {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let reference = String::deserialize(deserializer)?;
        let step = reference.strip_prefix(Self::PREFIX);
        let step =
            step.ok_or_else(|| D::Error::custom(format!("`{reference}` is not under `$defs`")))?;
        Ok(Self::new(&crate::support::pointer::unescape(
            &percent_decode_str(step).decode_utf8_lossy(),
        )))
    }
}
