//! One schema within a tool's schema, and how much of it is shown.

use std::borrow::Cow;
use std::ops::Range;

use serde::ser::{Serialize, SerializeMap, Serializer};
use serde_json::Value;

use super::json_len;
use crate::ir::{Additional, Limits, Resolved, Schema, Types};
use crate::text;

/// Ends the description of a schema of which more exists than is shown.
pub(super) const CUT: &str = "[cut]";
const MAX_BRIEF: usize = 140;

/// What a piece is to its parent.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role<'a> {
    Root,
    Property { name: &'a str, required: bool },
    Pattern(&'a str),
    Values,
    Items,
    TupleItem,
    Branch,
    Conjunct,
}

pub(super) struct Piece<'a> {
    pub(super) schema: Resolved<'a>,
    pub(super) role: Role<'a>,
    pub(super) parent: usize,
    pub(super) depth: usize,
    /// Pieces of a lower rank are shown first.
    pub(super) rank: u32,
    /// As much of its description as is shown.
    pub(super) words: Cow<'a, str>,
    /// What a caller must know however much is cut, such as a renamed argument's real name.
    pub(super) note: String,
    /// Whether its constraints and children are shown, and not only its type.
    pub(super) is_open: bool,
    /// Whether it may say that it has no other properties.
    pub(super) may_close: bool,
    pub(super) children: Range<usize>,
}

impl<'a> Piece<'a> {
    pub(super) fn new(schema: Resolved<'a>, role: Role<'a>) -> Self {
        let note = if schema.deprecated { "Deprecated.".into() } else { String::new() };
        let is_open = !has_more_than_type(&schema);
        Self {
            schema,
            role,
            parent: 0,
            depth: 1,
            rank: 0,
            words: Cow::default(),
            note,
            is_open,
            may_close: true,
            children: 0..0,
        }
    }

    /// The schemas directly inside this one.
    pub(super) fn inner(&self) -> impl Iterator<Item = (Role<'a>, &'a Schema)> + use<'a> {
        let (schema, details) = (self.schema.schema, self.schema.schema.details());
        let property = |(name, inner): (&'a String, _)| {
            (Role::Property { name, required: schema.required.contains(name) }, inner)
        };
        let values = if let Additional::Matching(values) = &schema.additional_properties {
            Some(&**values)
        } else {
            None
        };
        // Draft-07 would apply `items` to a tuple's first items too.
        let items = schema.items.as_deref().filter(|_| details.prefix_items.is_empty());
        (schema.properties.iter().map(property))
            .chain(
                details
                    .pattern_properties
                    .iter()
                    .map(|(pattern, inner)| (Role::Pattern(pattern), inner)),
            )
            .chain(values.map(|inner| (Role::Values, inner)))
            .chain(items.map(|inner| (Role::Items, inner)))
            .chain(details.prefix_items.iter().map(|inner| (Role::TupleItem, inner)))
            .chain(schema.any_of.iter().map(|inner| (Role::Branch, inner)))
            .chain(details.all_of.iter().map(|inner| (Role::Conjunct, inner)))
    }

    pub(super) fn brief(&self) -> Cow<'a, str> {
        text::shorten(text::first_sentence(self.schema.description), MAX_BRIEF)
    }

    fn description(&self) -> Cow<'_, str> {
        let mut description = Cow::Borrowed(&*self.words);
        let exclusive = if self.is_open {
            exclusive_note(&self.schema.details().exclusive)
        } else {
            String::new()
        };
        for more in [self.note.as_str(), &exclusive, if self.is_open { "" } else { CUT }] {
            if !more.is_empty() {
                let gap = if description.is_empty() { "" } else { " " };
                description = [&description, gap, more].concat().into();
            }
        }
        description
    }

    fn types(&self) -> Types {
        let types = self.schema.types;
        if self.schema.nullable && !types.is_any() { types | Types::NULL } else { types }
    }

    /// At least the bytes that the piece takes in its parent, less its children.
    pub(super) fn size(&self) -> usize {
        let key = match self.role {
            Role::Property { name, .. } | Role::Pattern(name) => json_len(name) + 1,
            _ => 0,
        };
        key + json_len(&Shown { pieces: &[], piece: self }) + 1
    }
}

fn has_more_than_type(schema: &Resolved<'_>) -> bool {
    let details = schema.details();
    !(schema.values.is_empty()
        && schema.properties.is_empty()
        && schema.required.is_empty()
        && schema.any_of.is_empty())
        || !(details.pattern_properties.is_empty()
            && details.prefix_items.is_empty()
            && details.all_of.is_empty())
        || details.not.is_some()
        || schema.items.is_some()
        || schema.default.is_some()
        || schema.additional_properties != Additional::Any
        || *schema.limits() != Limits::default()
}

pub(super) fn exclusive_note(groups: &[Vec<String>]) -> String {
    let groups: Vec<_> = groups.iter().map(|group| group.join("|")).collect();
    match groups.as_slice() {
        [] => String::new(),
        [only] => format!("At most one of {only}."),
        _ => format!("At most one of each: {}.", groups.join("; ")),
    }
}

/// A piece as JSON Schema. With no `pieces`, the places of its children are left empty.
#[derive(Clone, Copy)]
pub(super) struct Shown<'p, 'a> {
    pub(super) pieces: &'p [Piece<'a>],
    pub(super) piece: &'p Piece<'a>,
}

impl<'p, 'a> Shown<'p, 'a> {
    fn children(&self) -> impl Iterator<Item = Self> + Clone {
        let pieces = self.pieces;
        pieces
            .get(self.piece.children.clone())
            .into_iter()
            .flatten()
            .map(move |piece| Shown { pieces, piece })
    }

    fn with_role(&self, role: Role<'a>) -> impl Iterator<Item = Self> + Clone {
        self.children().filter(move |child| child.piece.role == role)
    }

    fn write_constraints<M: SerializeMap>(&self, map: &mut M) -> Result<(), M::Error> {
        let schema = &self.piece.schema;
        if !schema.values.is_empty() {
            let null =
                (schema.nullable && !schema.values.contains(&Value::Null)).then_some(&Value::Null);
            map.serialize_entry("enum", &List(schema.values.iter().chain(null)))?;
        }
        if let Some(default) = schema.default {
            map.serialize_entry("default", default)?;
        }
        if *schema.limits() != Limits::default()
            && let Ok(Value::Object(limits)) = serde_json::to_value(schema.limits())
        {
            limits.iter().try_for_each(|(keyword, bound)| map.serialize_entry(keyword, bound))?;
        }
        // Clients want `items` on an array, which would change what a `not` means.
        match &schema.details().not {
            Some(not)
                if !schema.nullable
                    && not.properties.is_empty()
                    && !not.types.has(Types::ARRAY) =>
            {
                map.serialize_entry("not", not)
            }
            _ => Ok(()),
        }
    }

    fn write_object<M: SerializeMap>(&self, map: &mut M) -> Result<(), M::Error> {
        let schema = &self.piece.schema;
        if !schema.properties.is_empty() {
            let named = |child: Self| {
                if let Role::Property { name, .. } = child.piece.role {
                    Some((name, child))
                } else {
                    None
                }
            };
            map.serialize_entry("properties", &Members(self.children().filter_map(named)))?;
        }
        // A property that does not travel this way has no piece, and is not asked for.
        let is_shown = |name: &&String| {
            let role = Role::Property { name, required: true };
            self.pieces.is_empty()
                || !schema.properties.contains_key(*name)
                || self.children().any(|child| child.piece.role == role)
        };
        let required = schema.required.iter().filter(is_shown);
        if required.clone().next().is_some() {
            map.serialize_entry("required", &List(required))?;
        }
        if !schema.details().pattern_properties.is_empty() {
            let named = |child: Self| {
                if let Role::Pattern(pattern) = child.piece.role {
                    Some((pattern, child))
                } else {
                    None
                }
            };
            map.serialize_entry("patternProperties", &Members(self.children().filter_map(named)))?;
        }
        match &schema.additional_properties {
            Additional::Forbidden if self.piece.may_close => {
                map.serialize_entry("additionalProperties", &false)
            }
            Additional::Matching(_) if self.piece.may_close || self.pieces.is_empty() => {
                map.serialize_entry("additionalProperties", &self.with_role(Role::Values).next())
            }
            _ => Ok(()),
        }
    }

    fn write_lists<M: SerializeMap>(&self, map: &mut M) -> Result<(), M::Error> {
        let schema = &self.piece.schema;
        if !schema.details().prefix_items.is_empty() {
            map.serialize_entry("prefixItems", &List(self.with_role(Role::TupleItem)))?;
        }
        if !schema.any_of.is_empty() {
            let has_null = schema.any_of.iter().any(|branch| branch.types.has(Types::NULL));
            let null = (schema.nullable && !has_null).then_some(Branch::Null { r#type: "null" });
            map.serialize_entry(
                "anyOf",
                &List(self.with_role(Role::Branch).map(Branch::Piece).chain(null)),
            )?;
        }
        if !schema.details().all_of.is_empty() && !schema.nullable {
            map.serialize_entry("allOf", &List(self.with_role(Role::Conjunct)))?;
        }
        Ok(())
    }
}

impl Serialize for Shown<'_, '_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (piece, types) = (self.piece, self.piece.types());
        let mut map = serializer.serialize_map(None)?;
        if !types.is_any() {
            map.serialize_entry("type", &types)?;
        }
        match piece.schema.format.as_str() {
            "binary" | "byte" => map.serialize_entry("contentEncoding", "base64")?,
            // These say nothing that the type does not.
            "" | "string" | "boolean" => {}
            "int32" | "int64" | "float" | "double" if !types.has(Types::STRING) => {}
            format => map.serialize_entry("format", format)?,
        }
        let description = piece.description();
        if !description.is_empty() {
            map.serialize_entry("description", &description)?;
        }
        if piece.is_open {
            self.write_constraints(&mut map)?;
            self.write_object(&mut map)?;
            self.write_lists(&mut map)?;
        }
        match self.with_role(Role::Items).next() {
            Some(items) => map.serialize_entry("items", &items)?,
            None if types.has(Types::ARRAY) || piece.schema.items.is_some() => {
                map.serialize_entry("items", &serde_json::Map::new())?
            }
            None => {}
        }
        map.end()
    }
}

#[derive(Clone, serde::Serialize)]
#[serde(untagged)]
enum Branch<'p, 'a> {
    Piece(Shown<'p, 'a>),
    Null { r#type: &'static str },
}

/// Writes what an iterator gives as an array.
pub(super) struct List<I>(pub(super) I);

impl<I: Iterator<Item: Serialize> + Clone> Serialize for List<I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.clone())
    }
}

/// Writes the pairs that an iterator gives as an object.
pub(super) struct Members<I>(pub(super) I);

impl<K: Serialize, V: Serialize, I: Iterator<Item = (K, V)> + Clone> Serialize for Members<I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.clone())
    }
}
