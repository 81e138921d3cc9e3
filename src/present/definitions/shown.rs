//! Writes the pieces of a tool's schema as JSON Schema.

use serde::ser::{Serialize, SerializeMap, Serializer};
use serde_json::Value;

use super::piece::{Piece, Role};
use crate::model::ir::{Additional, Limits, Types};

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
        if piece.is_titled && !piece.schema.title.is_empty() {
            map.serialize_entry("x-title", &piece.schema.title)?;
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
