//! Chooses how much of a graph of schemas a tool's schema shows.
//!
//! Every piece starts as a stub that gives only its type. Steps then open a piece or lengthen its
//! description, the most useful first, for as long as they fit the budget. A stub accepts more
//! than the whole would, so the result is never stricter than the full schema.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::piece::{Piece, Role};
use super::shown::Shown;
use crate::model::ir::{Budget, Resolved, Schemas};
use crate::model::schema::Direction;
use crate::support::json::json_len;

/// What an optional property adds to its parent's rank; a required one adds 1.
const OPTIONAL: u32 = 4;
/// How many ranks a nested piece's first sentence, and then the rest of its text, wait.
const BRIEF_DELAY: u32 = 4;
const FULL_DELAY: u32 = 10;
/// The least that a child takes, which rules out most steps that are too large without trying.
const LEAST_STUB: usize = 16;
const FEW_PROPERTIES: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Step {
    Open,
    Brief,
    Full,
}

pub(super) struct Outline<'a> {
    schemas: &'a Schemas,
    direction: Direction,
    max_depth: usize,
    room: usize,
    /// The roots, then each opened piece's children side by side.
    pieces: Vec<Piece<'a>>,
    roots: usize,
    steps: BinaryHeap<Reverse<(u32, Step, usize)>>,
}

impl<'a> Outline<'a> {
    /// The roots are always shown, even where their stubs alone pass the budget.
    pub(super) fn new(
        schemas: &'a Schemas,
        roots: Vec<Piece<'a>>,
        budget: Budget,
        direction: Direction,
    ) -> Self {
        let room = budget.bytes.saturating_sub(roots.iter().map(Piece::size).sum());
        let (max_depth, steps) = (budget.depth, BinaryHeap::new());
        let mut outline =
            Self { schemas, direction, max_depth, room, roots: roots.len(), pieces: roots, steps };
        (0..outline.roots).for_each(|index| outline.plan(index));
        while let Some(Reverse((_, step, index))) = outline.steps.pop() {
            match step {
                Step::Open => outline.open(index),
                Step::Brief => outline.describe(index, outline.pieces[index].brief()),
                Step::Full => {
                    outline.describe(index, outline.pieces[index].schema.description.into())
                }
            }
        }
        outline
    }

    pub(super) fn roots(&self) -> impl Iterator<Item = Shown<'_, 'a>> + Clone {
        self.pieces[..self.roots].iter().map(|piece| Shown { pieces: &self.pieces, piece })
    }

    #[cfg(feature = "compiler")]
    pub(super) fn show_titles_of_choices(&mut self) {
        self.pieces.iter_mut().for_each(|piece| piece.is_titled = piece.role == Role::Branch);
    }

    /// Whether anything that constrains a value is not shown.
    pub(super) fn is_cut(&self) -> bool {
        self.pieces.iter().any(|piece| !piece.is_open)
    }

    fn plan(&mut self, index: usize) {
        let piece = &self.pieces[index];
        if !piece.is_open && !self.repeats_an_ancestor(index) {
            // Of two pieces that matter alike, the one with fewer children buys more per byte.
            let bulk = (piece.schema.properties.len()
                + piece.schema.any_of.len()
                + piece.schema.values.len() / 4)
                / 4;
            let is_optional = piece.rank >= OPTIONAL;
            let delay = if is_optional { 1 + (bulk + 1).ilog2() / 2 } else { 0 };
            self.steps.push(Reverse((piece.rank + delay, Step::Open, index)));
        }
        let repeats_parent = index >= self.roots
            && piece.schema.description == self.pieces[piece.parent].schema.description;
        if !piece.schema.description.is_empty() && !repeats_parent {
            let rank = match piece.role {
                _ if index < self.roots => 0,
                Role::Property { required: true, .. } if piece.rank <= 1 => piece.rank,
                _ => piece.rank + BRIEF_DELAY,
            };
            self.steps.push(Reverse((rank, Step::Brief, index)));
        }
    }

    /// How many ranks a child stands behind its parent.
    fn wait(
        &self,
        role: Role<'_>,
        schema: &Resolved<'a>,
        position: u32,
        choices: &[Vec<String>],
    ) -> u32 {
        match role {
            _ if schema.deprecated => FULL_DELAY,
            Role::Property { required: true, .. } | Role::Pattern(_) => 1,
            Role::Property { .. } if schema.details().refers_to.is_some() => 1,
            Role::Property { .. } if self.names_a_resource(schema) => 2,
            // One member of a choice is usually needed.
            Role::Property { name, .. }
                if choices.iter().flatten().any(|member| member == name) =>
            {
                OPTIONAL - 1
            }
            Role::Property { .. } => OPTIONAL,
            Role::Branch => u32::min(position / 2, OPTIONAL),
            _ => 0,
        }
    }

    /// Whether an object, or each item of a list, is mostly there to point at another resource.
    fn names_a_resource(&self, schema: &Resolved<'a>) -> bool {
        let object =
            schema.schema.items.as_deref().map_or(*schema, |items| self.schemas.resolve(items));
        let refers = |inner| self.schemas.resolve(inner).details().refers_to.is_some();
        object.properties.len() <= FEW_PROPERTIES && object.schema.properties.values().any(refers)
    }

    fn repeats_an_ancestor(&self, index: usize) -> bool {
        let piece = &self.pieces[index];
        let parent_of = |index: &usize| (*index >= self.roots).then(|| self.pieces[*index].parent);
        let mut ancestors = std::iter::successors(parent_of(&index), parent_of);
        piece.schema.id.is_some()
            && ancestors.any(|ancestor| {
                std::ptr::eq(self.pieces[ancestor].schema.schema, piece.schema.schema)
            })
    }

    fn open(&mut self, index: usize) {
        let piece = &self.pieces[index];
        let (stub_size, first_child) = (piece.size(), self.pieces.len());
        let width = piece.schema.properties.len() + piece.schema.any_of.len();
        if width * LEAST_STUB > self.room + stub_size
            || piece.depth >= self.max_depth && piece.inner().next().is_some()
        {
            return;
        }
        let mut size = self.add_children(index, self.room + stub_size);
        self.pieces[index].is_open = true;
        size += self.pieces[index].size();
        if let Some(room) = (self.room + stub_size).checked_sub(size) {
            self.room = room;
            self.pieces[index].children = first_child..self.pieces.len();
            (first_child..self.pieces.len()).for_each(|child| self.plan(child));
        } else {
            self.pieces[index].is_open = false;
            self.pieces.truncate(first_child);
        }
    }

    /// Adds a stub for each child, and gives their size. It stops once that is past `limit`.
    fn add_children(&mut self, parent: usize, limit: usize) -> usize {
        let piece = &self.pieces[parent];
        let (depth, rank) = (piece.depth + 1, piece.rank);
        // What a branch does not list, the schema around it may.
        let closes_branches = piece.may_close && piece.schema.properties.is_empty();
        let choices = &piece.schema.schema.details().exclusive;
        let mut tags = piece.tags(self.schemas).into_iter();
        let mut size = 0;
        for (position, (role, schema)) in (0..).zip(piece.inner()) {
            let schema = self.schemas.resolve(schema);
            if matches!(role, Role::Property { .. }) && self.direction.omits(&schema) {
                self.pieces[parent].may_close = false;
                continue;
            }
            let rank = rank + self.wait(role, &schema, position, choices);
            let may_close = role != Role::Conjunct && (role != Role::Branch || closes_branches);
            let note = (role == Role::Branch).then(|| tags.next()).flatten().unwrap_or_default();
            let child = Piece { parent, depth, rank, may_close, note, ..Piece::new(schema, role) };
            let child = if self.direction == Direction::Request { child.in_body() } else { child };
            size += child.size();
            self.pieces.push(child);
            if size > limit {
                break;
            }
        }
        size
    }

    fn describe(&mut self, index: usize, words: Cow<'a, str>) {
        const FIRST_WORDS: usize = r#","description":"""#.len();
        let piece = &mut self.pieces[index];
        let frame = if piece.words.is_empty() { FIRST_WORDS } else { 0 };
        let growth = (json_len(&*words) + frame).saturating_sub(json_len(&*piece.words));
        let Some(room) = self.room.checked_sub(growth) else { return };
        (self.room, piece.words) = (room, words);
        if piece.words != piece.schema.description {
            self.steps.push(Reverse((piece.rank + FULL_DELAY, Step::Full, index)));
        }
    }
}

/// The rank of a top-level argument.
pub(super) fn rank_of_argument(required: bool) -> u32 {
    if required { 0 } else { OPTIONAL - 1 }
}
