//! A parsed file, as a flat table of values that point into its text.
//!
//! A tree of owned values takes six times a spec's size in memory, and most of the time that
//! parsing takes. This table takes 32 bytes a value and keeps each value's place in the source.

use std::sync::OnceLock;

use foldhash::HashMap;
use rayon::prelude::*;
use url::Url;

use super::lines::Lines;
use super::node::Node;

/// Objects with more members than this are searched through a sorted index.
pub(super) const WIDE: u32 = 24;

/// The offset of a value for which the parser gives none.
pub(super) const NOWHERE: u32 = u32::MAX;

/// Where a document came from.
#[derive(Clone, Debug)]
pub(crate) struct Origin {
    /// What references in it are relative to.
    pub(crate) url: Url,
    /// Its path from the input folder, or its URL: the same on every machine.
    pub(crate) name: String,
    /// Its path as the user would type it.
    pub(crate) path: String,
}

pub(crate) struct Document {
    pub(crate) origin: Origin,
    pub(super) text: String,
    pub(super) table: Table,
    pub(super) lines: OnceLock<Lines>,
}

/// The values of a document, each followed by its descendants.
#[derive(Default)]
pub(super) struct Table {
    pub(super) slots: Vec<Slot>,
    /// Text that is not in the source letter for letter, such as a string with escapes.
    pub(super) rewritten: String,
    /// The members of each wide object, sorted by the length of the key and then by the key.
    pub(super) indexes: HashMap<u32, Vec<u32>>,
    /// Members that a later one with the same key replaced.
    pub(super) repeated: Vec<u32>,
}

#[derive(Clone, Copy)]
pub(super) struct Slot {
    /// A member's key. For an item of an array, `start` is its index.
    pub(super) key: Span,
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

impl Document {
    pub(super) fn new(origin: Origin, text: String, table: Table) -> Self {
        Self { origin, text, table, lines: OnceLock::new() }
    }

    pub(crate) fn root(&self) -> Node<'_> {
        Node::new(self, 0)
    }

    /// Every member whose key is one of `keys`, at any depth, with that key.
    pub(crate) fn members_named(&self, keys: &[&str]) -> Vec<(&str, Node<'_>)> {
        // Lengths are compared first, which spares a look at the text for most members.
        let lengths = keys.iter().fold(0_u64, |lengths, key| lengths | 1 << key.len());
        let named = |(index, slot): (usize, &Slot)| {
            let key = (slot.key.len < 64 && lengths >> slot.key.len & 1 == 1)
                .then(|| self.str(slot.key))?;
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

impl Table {
    pub(super) fn str<'a>(&'a self, source: &'a str, span: Span) -> &'a str {
        let (start, len) = (span.start as usize, span.len as usize);
        match start.checked_sub(source.len()) {
            _ if len == 0 => "",
            None => &source[start..start + len],
            Some(start) => &self.rewritten[start..start + len],
        }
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
