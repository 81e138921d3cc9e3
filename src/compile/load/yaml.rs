//! YAML 1.2 text into a table, from the events of `granit-parser`.
//!
//! An alias is stored as a pointer, and the size that it stands for is only added up, so a file
//! whose aliases multiply is refused without being expanded.

use foldhash::{HashMap, HashSet};
use granit_parser::{ErrorKind, Event, Marker, Parser, ScalarStyle, Tag};

use super::builder::{Builder, FaultKind, MAX_NESTING, ParseFault};
use super::document::{Stored, Table};
use super::node::parse_number;

/// How many times its own size a file may be with its aliases written out.
pub(super) const MAX_EXPANSION: usize = 100;

/// What a value comes to with its aliases written out.
#[derive(Clone, Copy, Default)]
struct Extent {
    bytes: usize,
    levels: usize,
}

struct Container {
    slot: u32,
    anchor: usize,
    is_mapping: bool,
    wants_key: bool,
    has_merge_key: bool,
    bytes_before: usize,
    levels: usize,
}

struct Reader<'s> {
    builder: Builder<'s>,
    open: Vec<Container>,
    anchors: HashMap<usize, (u32, Extent)>,
    bytes: usize,
    byte_limit: usize,
}

/// The first document that is not empty, and the offset of a second one if there is one.
pub(super) fn parse(text: &str) -> Result<(Table, Option<usize>), ParseFault> {
    let options = granit_parser::options! {
        emit_comments: false,
        flow_nesting_limit: MAX_NESTING,
        block_nesting_limit: MAX_NESTING,
    };
    let offset_of = |marker: &Marker| marker.byte_offset().unwrap_or(0);
    let (builder, byte_limit) = (Builder::new(text), text.len() * MAX_EXPANSION);
    let mut reader =
        Reader { builder, open: Vec::new(), anchors: HashMap::default(), bytes: 0, byte_limit };
    for next in Parser::new_from_str_with_options(text, options) {
        let (event, span) = next.map_err(|error| {
            let is_nesting = matches!(error.kind(), ErrorKind::RecursionLimitExceeded);
            let kind = if is_nesting { FaultKind::Nesting } else { FaultKind::Yaml(error.info()) };
            ParseFault { kind, offset: offset_of(error.marker()) }
        })?;
        let offset = offset_of(&span.start);
        if reader.open.is_empty() {
            match &event {
                Event::MappingStart { .. } | Event::SequenceStart { .. }
                    if reader.builder.table.slots.is_empty() => {}
                Event::MappingStart { .. } => return Ok((reader.builder.finish(), Some(offset))),
                Event::Scalar { value, .. }
                    if reader.builder.table.slots.is_empty() && !is_null(value) => {}
                Event::SequenceStart { .. } => break,
                _ => continue,
            }
        }
        reader.take(&event, offset).map_err(|kind| ParseFault { kind, offset })?;
    }
    Ok((reader.builder.finish(), None))
}

impl Reader<'_> {
    fn take(&mut self, event: &Event<'_>, offset: usize) -> Result<(), FaultKind> {
        if matches!(event, Event::MappingEnd { .. } | Event::SequenceEnd { .. }) {
            return self.close();
        }
        self.builder.at(offset);
        if let Some(mapping) = self.open.last_mut().filter(|container| container.wants_key) {
            let Event::Scalar { value, style, .. } = event else {
                return Err(FaultKind::Yaml(
                    "a key must be text; quote it if it starts with `{`, `[` or `*`".into(),
                ));
            };
            mapping.wants_key = false;
            mapping.has_merge_key |= value == "<<" && matches!(style, ScalarStyle::Plain { .. });
            self.bytes += value.len();
            let key = self.builder.span(value);
            self.builder.key(key);
            return Ok(());
        }
        match event {
            Event::Scalar { value, style, anchor_id, tag, .. } => {
                let stored = self.scalar(value, *style, tag.as_deref());
                let slot = self.builder.push(stored);
                self.bytes += value.len() + 1;
                self.end_value(slot, *anchor_id, Extent { bytes: value.len() + 1, levels: 0 })
            }
            Event::Alias { anchor_id, .. } => {
                let anchor = self.anchors.get(anchor_id).copied();
                let (slot, extent) = anchor.ok_or_else(|| {
                    FaultKind::Yaml("an alias stands inside its own anchor".into())
                })?;
                self.builder.push(Stored::Alias(slot));
                self.bytes += extent.bytes;
                self.end_value(slot, 0, extent)
            }
            Event::MappingStart { anchor_id, .. } => self.open(*anchor_id, true),
            Event::SequenceStart { anchor_id, .. } => self.open(*anchor_id, false),
            _ => Ok(()),
        }
    }

    fn scalar(&mut self, text: &str, style: ScalarStyle, tag: Option<&Tag>) -> Stored {
        let is_typed = match tag.and_then(Tag::core_suffix) {
            Some(suffix) => suffix != "str",
            None => matches!(style, ScalarStyle::Plain { .. }),
        };
        match text {
            _ if is_typed && is_null(text) => Stored::Null,
            "true" | "True" | "TRUE" if is_typed => Stored::Bool(true),
            "false" | "False" | "FALSE" if is_typed => Stored::Bool(false),
            _ if is_typed && parse_number(text).is_some() => {
                Stored::Number(self.builder.span(text))
            }
            _ => Stored::String(self.builder.span(text)),
        }
    }

    fn open(&mut self, anchor: usize, is_mapping: bool) -> Result<(), FaultKind> {
        let slot =
            if is_mapping { self.builder.open_object()? } else { self.builder.open_array()? };
        let bytes_before = self.bytes;
        self.open.push(Container {
            slot,
            anchor,
            is_mapping,
            wants_key: is_mapping,
            has_merge_key: false,
            bytes_before,
            levels: 0,
        });
        self.bytes += 2;
        Ok(())
    }

    fn close(&mut self) -> Result<(), FaultKind> {
        let Some(container) = self.open.pop() else { return Ok(()) };
        if container.has_merge_key {
            self.merge_into(container.slot);
        }
        self.builder.close();
        let extent =
            Extent { bytes: self.bytes - container.bytes_before, levels: container.levels + 1 };
        self.end_value(container.slot, container.anchor, extent)
    }

    fn end_value(&mut self, slot: u32, anchor: usize, extent: Extent) -> Result<(), FaultKind> {
        if self.bytes > self.byte_limit {
            return Err(FaultKind::Aliases);
        }
        if self.open.len() + extent.levels > MAX_NESTING {
            return Err(FaultKind::Nesting);
        }
        if anchor != 0 {
            self.anchors.insert(anchor, (slot, extent));
        }
        if let Some(parent) = self.open.last_mut() {
            parent.wants_key = parent.is_mapping;
            parent.levels = parent.levels.max(extent.levels);
        }
        Ok(())
    }

    /// Replaces `<<` with the members that it names. The mapping's own win, then the earlier ones.
    fn merge_into(&mut self, mapping: u32) {
        let (builder, table) = (&self.builder, &self.builder.table);
        let target = |index: u32| {
            if let Stored::Alias(target) = table.slots[index as usize].value {
                target
            } else {
                index
            }
        };
        let contents = |index: u32| match table.slots[index as usize].value {
            Stored::Array { end, .. } | Stored::Object { end, .. } => table.children(index, end),
            _ => table.children(index, 0),
        };
        let is_object =
            |index: &u32| matches!(table.slots[*index as usize].value, Stored::Object { .. });
        let own = table.children(mapping, table.slots.len() as u32);
        let merge_keys: Vec<u32> =
            own.clone().filter(|index| builder.key_of(*index) == "<<").collect();
        let sources = merge_keys.iter().map(|index| target(*index));
        let sources = sources.flat_map(|source| {
            if is_object(&source) { vec![source] } else { contents(source).map(target).collect() }
        });
        let mut taken: HashSet<&str> = own.map(|index| builder.key_of(index)).collect();
        let merged = sources
            .filter(is_object)
            .flat_map(contents)
            .filter(|index| taken.insert(builder.key_of(*index)));
        let merged: Vec<_> =
            merged.map(|index| (table.slots[index as usize].key, target(index))).collect();
        merge_keys.into_iter().for_each(|member| self.builder.remove(member));
        for (key, value) in merged {
            self.builder.key(key);
            self.builder.push(Stored::Alias(value));
        }
    }
}

fn is_null(text: &str) -> bool {
    matches!(text, "" | "~" | "null" | "Null" | "NULL")
}
