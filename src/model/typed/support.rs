//! What generated modules share. It needs only serde.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Bytes, written in base64 with the standard alphabet.
pub type Base64 = String;

/// The arguments of one tool.
pub trait Tool: Serialize + DeserializeOwned + 'static {
    /// The tool's name.
    const NAME: &'static str;
    /// What a call that works returns. It is plain JSON unless response types were generated.
    type Reply: Serialize + DeserializeOwned + 'static;
}

/// One row of a service's table of tools.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ToolInfo {
    /// The tool's name.
    pub name: &'static str,
    /// The HTTP method, in upper case.
    pub method: &'static str,
    /// The path, as the spec has it.
    pub path: &'static str,
}

impl ToolInfo {
    /// The row of the tool whose arguments are `T`.
    pub const fn of<T: Tool>(method: &'static str, path: &'static str) -> Self {
        Self { name: T::NAME, method, path }
    }
}

/// An optional field for which the API tells `null` from no value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Nullable<T> {
    /// The field is left out.
    #[default]
    Absent,
    /// The field is `null`.
    Null,
    /// The field has a value.
    Value(T),
}

impl<T> Nullable<T> {
    /// Whether the field is left out.
    pub fn is_absent(&self) -> bool {
        matches!(self, Self::Absent)
    }

    /// The value, if there is one.
    pub fn value(&self) -> Option<&T> {
        match self {
            Self::Value(value) => Some(value),
            Self::Absent | Self::Null => None,
        }
    }
}

impl<T> From<T> for Nullable<T> {
    fn from(value: T) -> Self {
        Self::Value(value)
    }
}

impl<T: Serialize> Serialize for Nullable<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.value().serialize(serializer)
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Nullable<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Option::deserialize(deserializer)?.map_or(Self::Null, Self::Value))
    }
}
