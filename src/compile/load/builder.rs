//! Fills a document's table from the events of a parser.

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;

use super::document::{Mark, NOWHERE, Slot, Span, Stored, Table, WIDE};

/// How deep objects and arrays may nest.
pub(crate) const MAX_NESTING: usize = 256;

/// Why a text could not be parsed, and the byte offset at which that showed.
pub(super) struct ParseFault {
    pub(super) kind: FaultKind,
    pub(super) offset: usize,
}

pub(super) enum FaultKind {
    Json(String),
    Yaml(String),
    Nesting,
    Aliases,
}

pub(super) struct Builder<'s> {
    source: &'s str,
    pub(super) table: Table,
    open: Vec<Open>,
    key: Span,
    offset: u32,
}

/// A container that is not closed yet.
#[derive(Default)]
struct Open {
    slot: u32,
    children: u32,
    /// A bit for the mark of each key. Only where two share one can a key be repeated.
    marks: u128,
}

impl<'s> Builder<'s> {
    pub(super) fn new(source: &'s str) -> Self {
        let table = Table { slots: Vec::with_capacity(source.len() / 32), ..Table::default() };
        Self { source, table, open: Vec::new(), key: Span::default(), offset: NOWHERE }
    }

    /// Where `text` starts in the source, if it is a part of it.
    pub(super) fn offset_of(&self, text: &str) -> Option<usize> {
        text.as_ptr()
            .addr()
            .checked_sub(self.source.as_ptr().addr())
            .filter(|start| *start < self.source.len())
    }

    pub(super) fn span(&mut self, text: &str) -> Span {
        let start = self.offset_of(text).unwrap_or_else(|| {
            let start = self.source.len() + self.table.rewritten.len();
            self.table.rewritten.push_str(text);
            start
        });
        Span { start: start as u32, len: text.len() as u32 }
    }

    /// Gives the next value its key.
    pub(super) fn key(&mut self, key: Span) {
        self.key = key;
    }

    /// Gives the next value its place in the source, unless its key did.
    pub(super) fn at(&mut self, offset: usize) {
        if self.offset == NOWHERE {
            self.offset = offset as u32;
        }
    }

    /// Adds a value to the open container, and gives its slot.
    #[inline]
    pub(super) fn push(&mut self, value: Stored) -> u32 {
        let (mut key, mut parent) = (std::mem::take(&mut self.key), 0);
        let key_mark = Mark::of(self.table.str(self.source, key).as_bytes());
        if let Some(container) = self.open.last_mut() {
            if key.len == 0 {
                key.start = container.children;
            }
            parent = container.slot;
            container.children += 1;
            container.marks |= key_mark.bit();
        }
        let offset = std::mem::replace(&mut self.offset, NOWHERE);
        self.table.slots.push(Slot { key, key_mark, value, parent, offset, replaced: false });
        self.table.slots.len() as u32 - 1
    }

    pub(super) fn open_object(&mut self) -> Result<u32, FaultKind> {
        self.open(Stored::Object { end: 0, len: 0 })
    }

    pub(super) fn open_array(&mut self) -> Result<u32, FaultKind> {
        self.open(Stored::Array { end: 0, len: 0 })
    }

    fn open(&mut self, container: Stored) -> Result<u32, FaultKind> {
        if self.open.len() >= MAX_NESTING {
            return Err(FaultKind::Nesting);
        }
        let slot = self.push(container);
        self.open.push(Open { slot, ..Open::default() });
        Ok(slot)
    }

    pub(super) fn close(&mut self) {
        let Some(Open { slot, children: len, marks }) = self.open.pop() else { return };
        let end = self.table.slots.len() as u32;
        self.table.slots[slot as usize].value = match self.table.slots[slot as usize].value {
            Stored::Array { .. } => Stored::Array { end, len },
            _ if len <= WIDE && marks.count_ones() == len => Stored::Object { end, len },
            _ => Stored::Object { end, len: self.settle_keys(slot, end, len) },
        };
    }

    /// Takes a member out of the open object.
    pub(super) fn remove(&mut self, member: u32) {
        self.table.slots[member as usize].replaced = true;
        // This makes `close` count the members again.
        self.open.last_mut().into_iter().for_each(|container| container.marks = 0);
    }

    pub(super) fn key_of(&self, index: u32) -> &str {
        self.table.str(self.source, self.table.slots[index as usize].key)
    }

    /// Lets the last of each key win, indexes a wide object, and gives the number of members.
    fn settle_keys(&mut self, object: u32, end: u32, len: u32) -> u32 {
        let (mut members, mut repeated) = (HashTable::with_capacity(len as usize), Vec::new());
        let hash = |member: &u32| self.table.hash(self.key_of(*member));
        for member in self.table.children(object, end) {
            let is_same = |other: &u32| self.key_of(*other) == self.key_of(member);
            match members.entry(hash(&member), is_same, hash) {
                Entry::Occupied(mut earlier) => {
                    repeated.push(std::mem::replace(earlier.get_mut(), member))
                }
                Entry::Vacant(place) => drop(place.insert(member)),
            }
        }
        for member in repeated {
            self.table.slots[member as usize].replaced = true;
            self.table.repeated.push(member);
        }
        let len = members.len() as u32;
        if len > WIDE {
            self.table.indexes.insert(object, members);
        }
        len
    }

    pub(super) fn finish(mut self) -> Table {
        if self.table.slots.is_empty() {
            self.push(Stored::Null);
        }
        self.table
    }
}
