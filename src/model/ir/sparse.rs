//! A part of a schema that takes a word of memory while it is empty.
//!
//! Schemas are most of a large run's memory, and most have only a type and a description.

use std::fmt;
use std::ops::{Deref, DerefMut};
use std::sync::LazyLock;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::schema::Details;
use super::{Curation, Limits, Map, Schema};

/// Stands for a `T`. Borrowing it to change it allocates, so a walk uses [`Sparse::present_mut`].
#[derive(Clone, Default)]
pub(crate) struct Sparse<T>(Option<Box<T>>);

/// A type whose default can be borrowed from one place.
pub(crate) trait Empty: Default + PartialEq + 'static {
    fn empty() -> &'static Self;
}

impl<T: PartialEq + 'static> Empty for Vec<T> {
    fn empty() -> &'static Self {
        const { &Vec::new() }
    }
}

macro_rules! empty_by_default {
    ($($part:ty),*) => {$(
        impl Empty for $part {
            fn empty() -> &'static Self {
                static EMPTY: LazyLock<$part> = LazyLock::new(Default::default);
                &EMPTY
            }
        }
    )*};
}

empty_by_default!(Map<Schema>, Limits, Details, Curation);

impl<T: Empty> Sparse<T> {
    pub(crate) fn present(&self) -> Option<&T> {
        self.0.as_deref()
    }

    pub(crate) fn present_mut(&mut self) -> Option<&mut T> {
        self.0.as_deref_mut()
    }

    /// Frees a value that is empty, and gives one that is not.
    pub(crate) fn settle(&mut self) -> Option<&mut T> {
        self.0.take_if(|value| **value == *T::empty());
        self.present_mut()
    }
}

impl<T: Empty> From<T> for Sparse<T> {
    fn from(value: T) -> Self {
        Self((value != *T::empty()).then(|| Box::new(value)))
    }
}

impl<T: Empty + FromIterator<I>, I> FromIterator<I> for Sparse<T> {
    fn from_iter<Items: IntoIterator<Item = I>>(items: Items) -> Self {
        T::from_iter(items).into()
    }
}

impl<T: Empty> Deref for Sparse<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.present().unwrap_or_else(|| T::empty())
    }
}

impl<T: Empty> DerefMut for Sparse<T> {
    fn deref_mut(&mut self) -> &mut T {
        self.0.get_or_insert_default()
    }
}

impl<'a, T: PartialEq + 'static> IntoIterator for &'a Sparse<Vec<T>> {
    type Item = &'a T;
    type IntoIter = std::slice::Iter<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<'a> IntoIterator for &'a Sparse<Map<Schema>> {
    type Item = (&'a String, &'a Schema);
    type IntoIter = indexmap::map::Iter<'a, String, Schema>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<T: Empty> PartialEq for Sparse<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0.is_none() && other.0.is_none() || **self == **other
    }
}

impl<T: Empty + fmt::Debug> fmt::Debug for Sparse<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}

impl<T: Empty + Serialize> Serialize for Sparse<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (**self).serialize(serializer)
    }
}

impl<'de, T: Empty + Deserialize<'de>> Deserialize<'de> for Sparse<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        T::deserialize(deserializer).map(Self::from)
    }
}
