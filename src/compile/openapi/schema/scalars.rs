//! Types, formats, enums and defaults, and the slips that are made with them.

use foldhash::HashSet;
use serde_json::Value;

use super::parts::Parts;
use crate::compile::load::Node;
use crate::compile::openapi::context::{Lowering, value_of};
use crate::model::ir::{Additional, Limits, Schema, Types};
use crate::support::media::MediaKind;

impl<'a> Lowering<'_, 'a> {
    pub(super) fn read_type(&mut self, schema: &mut Schema, node: Node<'a>) {
        for (key, value) in node.entries() {
            match (key, value.as_str()) {
                ("type", _) => {
                    let names = value.items().chain((!value.is_array()).then_some(value));
                    let types =
                        names.fold(Types::ANY, |types, name| types | self.type_named(name, schema));
                    let types =
                        if types == Types::NULL { types } else { types.without(Types::NULL) };
                    // Where parts disagree, the nearer one is meant to replace the other.
                    schema.types = [schema.types & types, types, schema.types]
                        .into_iter()
                        .find(|t| !t.is_any())
                        .unwrap_or_default();
                }
                ("format" | "contentEncoding" | "contentMediaType", Some(_)) => {
                    if let Some(format) = format_of(node) {
                        schema.format = format.into();
                    }
                }
                _ => {}
            }
        }
    }

    fn type_named(&mut self, node: Node<'a>, schema: &mut Schema) -> Types {
        let name = node.text().unwrap_or(if node.is_null() { "null" } else { node.kind() });
        if let Some(types) = Types::named(name) {
            return types;
        }
        let lower = name.to_ascii_lowercase();
        let meant = match lower.as_str() {
            "file" | "binary" => {
                schema.format = "binary".into();
                return Types::STRING;
            }
            "int" | "int32" | "int64" | "long" => Types::INTEGER,
            "float" | "double" | "decimal" | "numeric" => Types::NUMBER,
            "bool" => Types::BOOLEAN,
            "str" | "text" | "date" | "datetime" | "date-time" | "uuid" => Types::STRING,
            "list" => Types::ARRAY,
            "dict" | "map" | "hash" => Types::OBJECT,
            other => Types::named(other).unwrap_or_default(),
        };
        let help = "use object, array, string, integer, number, boolean or null";
        self.repaired(
            node,
            "unknown-type",
            format!("`{name}` is not a type; it is read as `{meant}`"),
            help,
        );
        meant
    }

    /// Brings the type, the enum, the default and `nullable` into agreement.
    pub(super) fn settle_values(&mut self, schema: &mut Schema, parts: &Parts<'a>) {
        for part in parts.objects.iter().filter(|part| part.has_shape) {
            self.read_values(schema, part.node);
        }
        if schema.types.is_any() && schema.any_of.is_empty() {
            schema.types = implied_types(schema);
        }
        if schema.is_binary() && !schema.types.has(Types::STRING) {
            schema.format.clear();
        }
        // These are about the bytes, and an argument is their base64.
        if schema.is_binary() && *schema.limits() != Limits::default() {
            let limits = schema.limits_mut();
            (limits.max_length, limits.pattern) = (None, None);
        }
        if let Some(default) = schema.default.take() {
            let nodes = parts.objects.iter().rev().filter_map(|part| part.node.get("default"));
            schema.default = nodes
                .take(1)
                .find_map(|node| self.fitting_default(schema, node, *default.clone()))
                .map(Box::new);
        }
        if parts.nullable {
            admit_null(schema);
        }
    }

    fn read_values(&mut self, schema: &mut Schema, node: Node<'a>) {
        let (place, listed) = match (node.get("const"), node.get("enum")) {
            (Some(only), _) => (only, vec![only]),
            (None, Some(list)) => (list, self.items(node, "enum")),
            (None, None) => return,
        };
        let mut target = schema;
        if target.types == Types::ARRAY && listed.iter().all(|value| !value.is_array()) {
            self.repaired(
                place,
                "bad-enum",
                "an array lists values that are not arrays; they are taken for its items'",
                "move `enum` under `items`",
            );
            target = target.items.get_or_insert_default();
            if target.reference.is_some() {
                return;
            }
        }
        let mut seen = HashSet::default();
        let mut values: Vec<Value> =
            listed.iter().filter_map(|value| as_type(*value, target.types)).collect();
        values.retain(|value| seen.insert(value.to_string()));
        if values.is_empty() || values.len() < listed.len() {
            self.repaired(
                place,
                "bad-enum",
                "the enum is empty or repeats a value; each value is taken once",
                "list each value once",
            );
        }
        let types = Types::of_all(&values);
        if types.has(Types::NULL) && !target.types.is_any() {
            target.types = target.types | Types::NULL;
        }
        if values.iter().any(|value| !target.types.admits(Types::of(value))) {
            let message = format!(
                "the enum has values that are not of type {}; the values are taken as right",
                target.types
            );
            self.repaired(place, "bad-enum", message, "make the type and the values agree");
            target.types = types;
        }
        target.values.retain(|value| seen.contains(&value.to_string()));
        if target.values.is_empty() {
            target.values = values.into();
        }
    }

    fn fitting_default(
        &mut self,
        schema: &Schema,
        node: Node<'a>,
        written: Value,
    ) -> Option<Value> {
        let value = as_type(node, schema.types).unwrap_or(written);
        let fits = schema.types.admits(Types::of(&value))
            && (schema.values.is_empty() || schema.values.contains(&value));
        if !fits {
            let message = format!(
                "the default {} breaks its own schema; it is left out",
                crate::support::text::shorten(&value.to_string(), 40)
            );
            self.repaired(
                node,
                "bad-default",
                message,
                "give a default of the schema's type, or remove it",
            );
        }
        fits.then_some(value)
    }
}

/// `binary` for raw bytes, however a version says so. Bytes that have an encoding are text.
fn format_of(node: Node<'_>) -> Option<&str> {
    match (node.text_at("contentEncoding"), node.text_at("format")) {
        (Some("base64"), _) => Some("byte"),
        (Some("binary"), _) | (None, Some("file")) => Some("binary"),
        (Some(encoding), None | Some("binary")) => Some(encoding),
        (_, Some(format)) => Some(format),
        (None, None) => (MediaKind::of(node.text_at("contentMediaType")?) == MediaKind::Binary)
            .then_some("binary"),
    }
}

/// A value as the type means it, where quotes are missing or too many.
fn as_type(node: Node<'_>, types: Types) -> Option<Value> {
    let value = value_of(node)?;
    let Some(text) = node.text().filter(|_| !types.admits(Types::of(&value))) else {
        return Some(value);
    };
    let readings = [
        node.to_number().map(Value::from),
        text.to_ascii_lowercase().parse::<bool>().ok().map(Value::from),
        Some(text.into()),
    ];
    Some(
        readings
            .into_iter()
            .flatten()
            .find(|reading| types.admits(Types::of(reading)))
            .unwrap_or(value),
    )
}

fn implied_types(schema: &Schema) -> Types {
    if !schema.values.is_empty() {
        Types::of_all(&schema.values)
    } else if !schema.properties.is_empty()
        || matches!(schema.additional_properties, Additional::Matching(_))
    {
        Types::OBJECT
    } else if schema.items.is_some() || !schema.details().prefix_items.is_empty() {
        Types::ARRAY
    } else if schema.is_binary() {
        Types::STRING
    } else {
        Types::ANY
    }
}

fn admit_null(schema: &mut Schema) {
    if !schema.types.is_any() {
        schema.types = schema.types | Types::NULL;
    }
    if !schema.values.is_empty() && !schema.values.contains(&Value::Null) {
        schema.values.push(Value::Null);
    }
    if !schema.any_of.is_empty() {
        schema.any_of.push(Schema::of(Types::NULL));
    }
    if !schema.details().all_of.is_empty() {
        schema.details_mut().all_of.iter_mut().for_each(admit_null);
    }
}
