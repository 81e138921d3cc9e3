//! Fills a document's table from the events of a parser.

use super::document::{NOWHERE, Slot, Span, Stored, Table, WIDE};

/// How deep objects and arrays may nest.
pub(super) const MAX_NESTING: usize = 256;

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
    /// The containers that are not closed yet, each with its number of children.
    open: Vec<(u32, u32)>,
    key: Span,
    offset: u32,
    members: Vec<u32>,
}

impl<'s> Builder<'s> {
    pub(super) fn new(source: &'s str) -> Self {
        let table = Table { slots: Vec::with_capacity(source.len() / 32), ..Table::default() };
        Self {
            source,
            table,
            open: Vec::new(),
            key: Span::default(),
            offset: NOWHERE,
            members: Vec::new(),
        }
    }

    pub(super) fn depth(&self) -> usize {
        self.open.len()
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
    pub(super) fn push(&mut self, value: Stored) -> u32 {
        let (mut key, mut parent) = (std::mem::take(&mut self.key), 0);
        if let Some((container, children)) = self.open.last_mut() {
            if key.len == 0 {
                key.start = *children;
            }
            parent = *container;
            *children += 1;
        }
        let offset = std::mem::replace(&mut self.offset, NOWHERE);
        self.table.slots.push(Slot { key, value, parent, offset, replaced: false });
        self.table.slots.len() as u32 - 1
    }

    pub(super) fn open_object(&mut self) -> Result<u32, FaultKind> {
        self.open(Stored::Object { end: 0, len: 0 })
    }

    pub(super) fn open_array(&mut self) -> Result<u32, FaultKind> {
        self.open(Stored::Array { end: 0, len: 0 })
    }

    fn open(&mut self, container: Stored) -> Result<u32, FaultKind> {
        if self.depth() >= MAX_NESTING {
            return Err(FaultKind::Nesting);
        }
        let index = self.push(container);
        self.open.push((index, 0));
        Ok(index)
    }

    pub(super) fn close(&mut self) {
        let Some((index, len)) = self.open.pop() else { return };
        let end = self.table.slots.len() as u32;
        let value = match self.table.slots[index as usize].value {
            Stored::Object { .. } => Stored::Object {
                end,
                len: if len > 1 { self.settle_keys(index, end) } else { len },
            },
            _ => Stored::Array { end, len },
        };
        let first_offset =
            self.table.slots.get(index as usize + 1).map_or(NOWHERE, |first| first.offset);
        let slot = &mut self.table.slots[index as usize];
        slot.value = value;
        if slot.offset == NOWHERE && index != 0 {
            slot.offset = first_offset;
        }
    }

    pub(super) fn key_of(&self, index: u32) -> &str {
        self.table.str(self.source, self.table.slots[index as usize].key)
    }

    /// Lets the last of each key win, indexes a wide object, and gives the number of members.
    fn settle_keys(&mut self, object: u32, end: u32) -> u32 {
        let mut members = std::mem::take(&mut self.members);
        members.clear();
        members.extend(self.table.children(object, end));
        // Sorting by length first reads few keys, and puts equal ones side by side all the same.
        let length = |index: &u32| self.table.slots[*index as usize].key.len;
        let by_key = |a: &u32, b: &u32| {
            length(a).cmp(&length(b)).then_with(|| self.key_of(*a).cmp(self.key_of(*b)))
        };
        members.sort_unstable_by(|a, b| by_key(a, b).then(b.cmp(a)));
        let mut repeated = Vec::new();
        members.dedup_by(|earlier, later| {
            let same = by_key(earlier, later).is_eq();
            repeated.extend(same.then_some(*earlier));
            same
        });
        for index in repeated {
            self.table.slots[index as usize].replaced = true;
            self.table.repeated.push(index);
        }
        let len = members.len() as u32;
        if len > WIDE {
            self.table.indexes.insert(object, members.clone());
        }
        self.members = members;
        len
    }

    pub(super) fn finish(mut self) -> Table {
        if self.table.slots.is_empty() {
            self.push(Stored::Null);
        }
        self.table
    }
}
