//! A handle on one value of a document.

use std::hash::{Hash, Hasher};

use serde_json::{Number, Value};

use super::document::{Document, Mark, NOWHERE, Slot, Stored, WIDE};

use crate::model::{Diagnostic, Location};
use crate::support::pointer;

/// A value in a document. Asking it for what it is not gives nothing.
#[derive(Clone, Copy)]
pub(crate) struct Node<'a> {
    pub(crate) document: &'a Document,
    /// Lets a node be remembered while its document is still being moved about.
    pub(crate) index: u32,
}

impl<'a> Node<'a> {
    pub(crate) fn new(document: &'a Document, index: u32) -> Self {
        match document.table.slots[index as usize].value {
            Stored::Alias(index) => Self { document, index },
            _ => Self { document, index },
        }
    }

    pub(super) fn slot(self) -> &'a Slot {
        &self.document.table.slots[self.index as usize]
    }

    pub(crate) fn is_null(self) -> bool {
        matches!(self.slot().value, Stored::Null)
    }

    pub(crate) fn is_object(self) -> bool {
        matches!(self.slot().value, Stored::Object { .. })
    }

    pub(crate) fn is_array(self) -> bool {
        matches!(self.slot().value, Stored::Array { .. })
    }

    /// The number of members or items.
    pub(crate) fn len(self) -> usize {
        match self.slot().value {
            Stored::Array { len, .. } | Stored::Object { len, .. } => len as usize,
            _ => 0,
        }
    }

    pub(crate) fn as_str(self) -> Option<&'a str> {
        match self.slot().value {
            Stored::String(span) => Some(self.document.str(span)),
            _ => None,
        }
    }

    pub(crate) fn as_bool(self) -> Option<bool> {
        match self.slot().value {
            Stored::Bool(value) => Some(value),
            _ => None,
        }
    }

    /// A scalar as it is spelt, so that an unquoted `version: 1.10` keeps its last digit.
    pub(crate) fn text(self) -> Option<&'a str> {
        match self.slot().value {
            Stored::String(span) | Stored::Number(span) => Some(self.document.str(span)),
            Stored::Bool(value) => Some(if value { "true" } else { "false" }),
            _ => None,
        }
    }

    /// Whether this is `true`, quoted or not.
    pub(crate) fn is_true(self) -> bool {
        self.text().is_some_and(|text| text.eq_ignore_ascii_case("true"))
    }

    /// A number, quoted or not. A whole one is an integer if it fits in 64 bits.
    pub(crate) fn to_number(self) -> Option<Number> {
        parse_number(self.text()?.trim())
    }

    pub(crate) fn get(self, key: &str) -> Option<Self> {
        let Stored::Object { end, len } = self.slot().value else { return None };
        let (table, mark) = (&self.document.table, Mark::of(key.as_bytes()));
        let has_key = |index: &u32| {
            let slot = &table.slots[*index as usize];
            slot.key_mark == mark && self.document.str(slot.key) == key
        };
        let found = if len > WIDE {
            table.indexes.get(&self.index)?.find(table.hash(key), has_key).copied()
        } else {
            table.children(self.index, end).find(has_key)
        };
        found.map(|index| Self::new(self.document, index))
    }

    /// The text of the scalar under `key`.
    pub(crate) fn text_at(self, key: &str) -> Option<&'a str> {
        self.get(key)?.text()
    }

    /// Whether `key` is there and true.
    pub(crate) fn flag(self, key: &str) -> bool {
        self.get(key).is_some_and(Self::is_true)
    }

    pub(crate) fn entries(self) -> impl Iterator<Item = (&'a str, Self)> + Clone {
        let end = if let Stored::Object { end, .. } = self.slot().value { end } else { 0 };
        let document = self.document;
        let entry = move |index: u32| {
            (document.str(document.table.slots[index as usize].key), Self::new(document, index))
        };
        document.table.children(self.index, end).map(entry)
    }

    pub(crate) fn items(self) -> impl Iterator<Item = Self> + Clone {
        let end = if let Stored::Array { end, .. } = self.slot().value { end } else { 0 };
        self.document
            .table
            .children(self.index, end)
            .map(move |index| Self::new(self.document, index))
    }

    /// The member or item that one step of a JSON pointer names.
    pub(crate) fn step(self, step: &str) -> Option<Self> {
        if self.is_array() { self.items().nth(step.parse().ok()?) } else { self.get(step) }
    }

    /// This value, its parent, and so on up to the root.
    pub(crate) fn ancestors(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |node| {
            (node.index != 0).then(|| Self { index: node.slot().parent, ..*node })
        })
    }

    /// The key under which this value stands; empty for an item.
    pub(crate) fn key(self) -> &'a str {
        self.document.str(self.slot().key)
    }

    pub(crate) fn pointer(self) -> String {
        let mut text = String::with_capacity(64);
        self.write_pointer(&mut text);
        text
    }

    fn write_pointer(self, text: &mut String) {
        let Some(parent) = self.ancestors().nth(1) else { return };
        parent.write_pointer(text);
        text.push('/');
        if parent.is_array() {
            text.push_str(&self.slot().key.start.to_string());
        } else {
            text.push_str(&pointer::escape(self.key()));
        }
    }

    /// What kind of value this is, for a message.
    pub(crate) fn kind(self) -> &'static str {
        match self.slot().value {
            Stored::Null | Stored::Alias(_) => "nothing",
            Stored::Bool(_) => "a boolean",
            Stored::Number(_) => "a number",
            Stored::String(_) => "a string",
            Stored::Array { .. } => "a list",
            Stored::Object { .. } => "an object",
        }
    }

    /// An owned copy, unless it nests deeper than `depth`.
    pub(crate) fn to_value(self, depth: usize) -> Option<Value> {
        Some(match self.slot().value {
            Stored::Null | Stored::Alias(_) => Value::Null,
            Stored::Bool(value) => value.into(),
            Stored::Number(_) => self.to_number()?.into(),
            Stored::String(span) => self.document.str(span).into(),
            Stored::Array { .. } => self
                .items()
                .map(|item| item.to_value(depth.checked_sub(1)?))
                .collect::<Option<_>>()?,
            Stored::Object { .. } => {
                let member = |(key, value): (&str, Self)| {
                    Some((key.to_owned(), value.to_value(depth.checked_sub(1)?)?))
                };
                Value::Object(self.entries().map(member).collect::<Option<_>>()?)
            }
        })
    }

    pub(crate) fn location(self) -> Location {
        let document = self.document;
        let offset = self
            .ancestors()
            .map(|node| node.slot().offset)
            .find(|offset| *offset != NOWHERE)
            .unwrap_or(0);

        Location {
            pointer: self.pointer(),
            ..document.lines.locate(&document.origin, &document.text, offset as usize)
        }
    }

    /// A warning placed at this value.
    pub(crate) fn warning(
        self,
        code: &'static str,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> Diagnostic {
        Diagnostic::warning(code, message).with_help(help).at(self.location())
    }
}

/// Reads the numbers of JSON and of YAML 1.2, less those that JSON cannot hold.
pub(super) fn parse_number(text: &str) -> Option<Number> {
    const EXACT: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;
    if !text.starts_with(|c: char| c.is_ascii_digit() || matches!(c, '-' | '+' | '.')) {
        return None;
    }
    let in_radix =
        |prefix: &str, radix: u32| u64::from_str_radix(text.strip_prefix(prefix)?, radix).ok();
    let unsigned = text.parse().ok().or_else(|| in_radix("0x", 16)).or_else(|| in_radix("0o", 8));
    unsigned.map(Number::from).or_else(|| text.parse::<i64>().ok().map(Number::from)).or_else(
        || {
            let float: f64 = text.parse().ok()?;
            if float.fract() == 0.0 && float.abs() < EXACT {
                Some((float as i64).into())
            } else {
                Number::from_f64(float)
            }
        },
    )
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index && std::ptr::eq(self.document, other.document)
    }
}

impl Eq for Node<'_> {}

impl Hash for Node<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.index, std::ptr::from_ref(self.document)).hash(state);
    }
}
