//! Reads and edits the servers in a client's config, and leaves the rest of the text as it is.

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstRootNode};
use serde_json::{Map, Value};
use toml_edit::{DocumentMut, InlineTable, Item, Table};

const BYTE_ORDER_MARK: &str = "\u{feff}";

/// The text of a config file.
pub(crate) enum Settings {
    Json { root: CstRootNode, has_mark: bool },
    Toml(DocumentMut),
}

impl Settings {
    /// The error has the line, and none of the text, which may hold secrets.
    pub(crate) fn parse(text: &str, is_toml: bool) -> Result<Self, String> {
        if is_toml {
            return text.parse().map(Self::Toml).map_err(|why: toml_edit::TomlError| {
                let before =
                    text.get(..why.span().map_or(0, |span| span.start)).unwrap_or_default();
                format!("{} on line {}", why.message(), before.matches('\n').count() + 1)
            });
        }
        // Comments and trailing commas are all that any client allows beyond JSON.
        let options = ParseOptions {
            allow_loose_object_property_names: false,
            allow_missing_commas: false,
            allow_single_quoted_strings: false,
            ..ParseOptions::default()
        };
        let root = CstRootNode::parse(text.trim_start_matches(BYTE_ORDER_MARK), &options);
        let has_mark = text.starts_with(BYTE_ORDER_MARK);
        root.map(|root| Self::Json { root, has_mark }).map_err(|why| why.to_string())
    }

    /// The servers that are listed under `key`.
    pub(crate) fn servers(&self, key: &str) -> Map<String, Value> {
        let whole = match self {
            Self::Json { root, .. } => root.to_serde_value(),
            Self::Toml(document) => toml::from_str(&document.to_string()).ok(),
        };
        whole.and_then(|whole: Value| whole.get(key)?.as_object().cloned()).unwrap_or_default()
    }

    /// Makes a server's entry equal to `entry`, and touches only the fields that differ.
    pub(super) fn set(
        &mut self,
        key: &str,
        name: &str,
        entry: &Map<String, Value>,
    ) -> Result<(), String> {
        let old = self.servers(key).remove(name).unwrap_or_default();
        let changed = entry.iter().filter(|(field, value)| old.get(field) != Some(value));
        let gone = old
            .as_object()
            .into_iter()
            .flat_map(Map::keys)
            .filter(|field| !entry.contains_key(*field));
        let misshapen = || format!("`{key}` is not a table of servers");
        match self {
            Self::Json { root, .. } => {
                let servers =
                    root.object_value_or_create().and_then(|top| top.object_value_or_create(key));
                let server = servers
                    .and_then(|all| all.object_value_or_create(name))
                    .ok_or_else(misshapen)?;
                gone.filter_map(|field| server.get(field)).for_each(|field| field.remove());
                for (field, value) in changed {
                    match server.get(field) {
                        Some(known) => known.set_value(json_value(value)),
                        None => _ = server.append(field, json_value(value)),
                    }
                }
            }
            Self::Toml(document) => {
                let servers = document.entry(key).or_insert_with(implicit_table);
                let empty = if servers.is_inline_table() {
                    toml_edit::value(InlineTable::new())
                } else {
                    toml_edit::table()
                };
                let server = servers
                    .as_table_like_mut()
                    .and_then(|all| all.entry(name).or_insert(empty).as_table_like_mut());
                let server = server.ok_or_else(misshapen)?;
                gone.for_each(|field| _ = server.remove(field));
                for (field, value) in changed {
                    *server.entry(field).or_insert(Item::None) =
                        toml_edit::value(toml_value(value));
                }
            }
        }
        Ok(())
    }

    /// Removes a server, and the list if that is then empty.
    pub(super) fn remove(&mut self, key: &str, name: &str) {
        match self {
            Self::Json { root, .. } => {
                let Some(list) = root.object_value().and_then(|top| top.get(key)) else { return };
                let Some(servers) = list.object_value() else { return };
                servers.get(name).into_iter().for_each(|server| server.remove());
                if servers.to_string().trim_matches(['{', '}']).trim().is_empty() {
                    list.remove();
                }
            }
            Self::Toml(document) => {
                if let Some(servers) = document.get_mut(key).and_then(Item::as_table_like_mut) {
                    servers.remove(name);
                }
            }
        }
    }

    pub(super) fn text(&self) -> String {
        match self {
            Self::Json { root, has_mark: true } => format!("{BYTE_ORDER_MARK}{root}"),
            Self::Json { root, .. } => root.to_string(),
            Self::Toml(document) => document.to_string(),
        }
    }
}

fn implicit_table() -> Item {
    let mut table = Table::new();
    table.set_implicit(true);
    Item::Table(table)
}

fn json_value(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(json_value).collect()),
        Value::Object(members) => CstInputValue::Object(
            members.iter().map(|(key, value)| (key.clone(), json_value(value))).collect(),
        ),
    }
}

/// Only text, and lists and tables of it, are ever written.
fn toml_value(value: &Value) -> toml_edit::Value {
    match value {
        Value::Array(items) => items.iter().map(toml_value).collect(),
        Value::Object(members) => members.iter().map(|(key, it)| (key, toml_value(it))).collect(),
        _ => value.as_str().unwrap_or_default().into(),
    }
}
