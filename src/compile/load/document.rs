//! A parsed file, as a flat table of values that point into its text.
//!
//! A tree of owned values takes six times a spec's size in memory, and most of the time that
//! parsing takes. This table takes 32 bytes a value and keeps each value's place in the source.

use std::hash::{BuildHasher, Hash, Hasher};

use foldhash::HashMap;
use hashbrown::HashTable;
use rayon::prelude::*;
use url::Url;

use super::lines::Lines;
use super::node::Node;

/// Objects with more members than this are searched through an index.
pub(super) const WIDE: u32 = 24;

/// The offset of a value for which the parser gives none.
pub(super) const NOWHERE: u32 = u32::MAX;

/// Where a document came from.
#[derive(Clone, Debug, Hash)]
pub(crate) struct Origin {
    /// What references in it are relative to.
    pub(crate) url: Url,
    /// Its path from the input folder, or its URL: the same on every machine.
    pub(crate) name: String,
    /// Its path as the user would type it.
    pub(crate) path: String,
    /// What is sent to read it, if it is on the origin of a spec that the user named.
    pub(super) access: Option<std::sync::Arc<super::Access>>,
}

pub(crate) struct Document {
    pub(crate) origin: Origin,
    pub(super) text: String,
    pub(super) table: Table,
    pub(super) lines: Lines,
}

/// The values of a document, each followed by its descendants.
#[derive(Default)]
pub(super) struct Table {
    pub(super) slots: Vec<Slot>,
    /// Text that is not in the source letter for letter, such as a string with escapes.
    pub(super) rewritten: String,
    /// The members of each wide object, by [`Table::hash`] of their keys.
    pub(super) indexes: HashMap<u32, HashTable<u32>>,
    /// Members that a later one with the same key replaced.
    pub(super) repeated: Vec<u32>,
}

#[derive(Clone, Copy)]
pub(super) struct Slot {
    /// A member's key. For an item of an array, `start` is its index.
    pub(super) key: Span,
    pub(super) key_mark: Mark,
    pub(super) value: Stored,
    pub(super) parent: u32,
    /// The byte offset of the key or item in the source, or [`NOWHERE`].
    pub(super) offset: u32,
    pub(super) replaced: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Stored {
    Null,
    Bool(bool),
    Number(Span),
    String(Span),
    Array {
        end: u32,
        len: u32,
    },
    Object {
        end: u32,
        len: u32,
    },
    /// A YAML alias of the value in another slot.
    Alias(u32),
}

/// A range of the source or, past the source's end, of the rewritten text.
#[derive(Clone, Copy, Default)]
pub(super) struct Span {
    pub(super) start: u32,
    pub(super) len: u32,
}

/// A weak hash of a key, which tells most keys apart without a look at the text.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Mark(u16);

impl Mark {
    pub(super) fn of(key: &[u8]) -> Self {
        let (Some(first), Some(last)) = (key.first(), key.last()) else { return Self(0) };
        let sample = u32::from_le_bytes([*first, key[key.len() / 2], *last, key.len() as u8]);
        Self((sample.wrapping_mul(0x9e37_79b1) >> 16) as u16)
    }

    /// Its place in a set of marks, which it shares with others.
    pub(super) fn bit(self) -> u128 {
        1 << (self.0 % 128)
    }
}

impl Document {
    pub(crate) fn root(&self) -> Node<'_> {
        Node::new(self, 0)
    }

    /// Every member whose key is one of `keys`, at any depth, with that key.
    pub(crate) fn members_named(&self, keys: &[&str]) -> Vec<(&str, Node<'_>)> {
        let marks = keys.iter().fold(0, |marks, key| marks | Mark::of(key.as_bytes()).bit());
        let named = |(index, slot): (usize, &Slot)| {
            let key = (marks & slot.key_mark.bit() != 0).then(|| self.str(slot.key))?;
            (keys.contains(&key) && !slot.replaced).then(|| (key, Node::new(self, index as u32)))
        };
        self.table.slots.par_iter().with_min_len(4096).enumerate().filter_map(named).collect()
    }

    /// The members that a later one with the same key replaced.
    pub(crate) fn repeated_members(&self) -> impl Iterator<Item = Node<'_>> {
        self.table.repeated.iter().map(|index| Node::new(self, *index))
    }

    pub(super) fn str(&self, span: Span) -> &str {
        self.table.str(&self.text, span)
    }
}

/// Of where it is from and of its text, which an overlay leaves as it was.
impl Hash for Document {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.origin.url, &self.origin.name, &self.text).hash(state);
    }
}

impl Table {
    #[inline]
    pub(super) fn str<'a>(&'a self, source: &'a str, span: Span) -> &'a str {
        let (start, len) = (span.start as usize, span.len as usize);
        match start.checked_sub(source.len()) {
            _ if len == 0 => "",
            None => &source[start..start + len],
            Some(start) => &self.rewritten[start..start + len],
        }
    }

    pub(super) fn hash(&self, key: &str) -> u64 {
        self.indexes.hasher().hash_one(key)
    }

    /// The slots directly inside a container, up to the slot `end`.
    pub(super) fn children(
        &self,
        parent: u32,
        end: u32,
    ) -> impl Iterator<Item = u32> + Clone + use<'_> {
        let within = move |index: u32| (index < end).then_some(index);
        let after = move |index: &u32| match self.slots[*index as usize].value {
            Stored::Array { end, .. } | Stored::Object { end, .. } => within(end),
            _ => within(index + 1),
        };
        std::iter::successors(within(parent + 1), after)
            .filter(|index| !self.slots[*index as usize].replaced)
    }
}
