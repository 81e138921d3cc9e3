//! The set of JSON types that a schema admits.

use std::fmt;
use std::ops::{BitAnd, BitOr};

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

/// A set of JSON types. The empty set, [`Types::ANY`], puts no limit on the type.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Types(u8);

const NAMES: [(Types, &str); 7] = [
    (Types::OBJECT, "object"),
    (Types::ARRAY, "array"),
    (Types::STRING, "string"),
    (Types::INTEGER, "integer"),
    (Types::NUMBER, "number"),
    (Types::BOOLEAN, "boolean"),
    (Types::NULL, "null"),
];

#[expect(missing_docs, reason = "the constants are JSON Schema's type names")]
impl Types {
    pub const ANY: Self = Self(0);
    pub const OBJECT: Self = Self(1);
    pub const ARRAY: Self = Self(2);
    pub const STRING: Self = Self(4);
    pub const INTEGER: Self = Self(8);
    pub const NUMBER: Self = Self(16);
    pub const BOOLEAN: Self = Self(32);
    pub const NULL: Self = Self(64);
}

impl Types {
    pub(crate) fn named(name: &str) -> Option<Self> {
        NAMES.iter().find(|(_, known)| *known == name).map(|(types, _)| *types)
    }

    /// The narrowest type of a value: `2.0` is an integer.
    pub(crate) fn of(value: &Value) -> Self {
        match value {
            Value::Null => Self::NULL,
            Value::Bool(_) => Self::BOOLEAN,
            Value::Number(n) if n.as_f64().is_some_and(|n| n.fract() == 0.0) => Self::INTEGER,
            Value::Number(_) => Self::NUMBER,
            Value::String(_) => Self::STRING,
            Value::Array(_) => Self::ARRAY,
            Value::Object(_) => Self::OBJECT,
        }
    }

    /// The fewest types that admit every one of the values.
    pub(crate) fn of_all(values: &[Value]) -> Self {
        values.iter().fold(Self::ANY, |types, value| types | Self::of(value)).fewest()
    }

    fn with_integers(self) -> Self {
        if self.has(Self::NUMBER) { self | Self::INTEGER } else { self }
    }

    fn fewest(self) -> Self {
        if self.has(Self::NUMBER) { self.without(Self::INTEGER) } else { self }
    }

    /// Whether no type is named.
    pub fn is_any(&self) -> bool {
        self.0 == 0
    }

    /// Whether any of `types` is named in this set.
    pub fn has(self, types: Self) -> bool {
        self.0 & types.0 != 0
    }

    /// Whether a value of any of `types` passes.
    pub fn admits(self, types: Self) -> bool {
        self.is_any() || self.has(types) || self.has(Self::NUMBER) && types.has(Self::INTEGER)
    }

    /// This set less `types`.
    #[must_use]
    pub(crate) fn without(self, types: Self) -> Self {
        Self(self.0 & !types.0)
    }

    /// The JSON Schema names of the types.
    pub fn names(self) -> impl Iterator<Item = &'static str> {
        NAMES.into_iter().filter(move |(types, _)| self.has(*types)).map(|(_, name)| name)
    }
}

impl BitOr for Types {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// The types that both sets name. Every integer is a number.
impl BitAnd for Types {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.with_integers().0 & other.with_integers().0).fewest()
    }
}

/// `string or null`, or `any`.
impl fmt::Display for Types {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_any() {
            return f.write_str("any");
        }
        f.write_str(&self.names().collect::<Vec<_>>().join(" or "))
    }
}

impl fmt::Debug for Types {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Serialize for Types {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.names().next() {
            Some(only) if self.0.is_power_of_two() => serializer.serialize_str(only),
            _ => serializer.collect_seq(self.names()),
        }
    }
}

impl<'de> Deserialize<'de> for Types {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let names = match Value::deserialize(deserializer)? {
            Value::Array(names) => names,
            name => vec![name],
        };
        names.iter().try_fold(Self::ANY, |all, name| {
            let one = name.as_str().and_then(Self::named);
            Ok(all | one.ok_or_else(|| D::Error::custom(format!("{name} is not a type")))?)
        })
    }
}
