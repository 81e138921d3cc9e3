//! One schema within a tool's schema, and how much of it is shown.

use std::borrow::Cow;
use std::ops::Range;

use serde_json::Value;

use super::shown::Shown;
use crate::model::ir::{Additional, Limits, Resolved, Schema, Schemas, Types};
use crate::model::schema::properties;
use crate::support::json::json_len;
use crate::support::text;

/// Ends the description of a schema of which more exists than is shown.
pub(crate) const CUT: &str = "[cut]";
const BYTES: &str = "(Give `file:PATH`, `text:TEXT` or base64.)";
const MAX_BRIEF: usize = 140;

/// What a piece is to its parent.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role<'a> {
    Root,
    Property { name: &'a str, required: bool },
    Pattern(&'a str),
    Values,
    Items,
    TupleItem,
    Branch,
    Conjunct,
}

pub(super) struct Piece<'a> {
    pub(super) schema: Resolved<'a>,
    pub(super) role: Role<'a>,
    pub(super) parent: usize,
    pub(super) depth: usize,
    /// Pieces of a lower rank are shown first.
    pub(super) rank: u32,
    /// As much of its description as is shown.
    pub(super) words: Cow<'a, str>,
    /// What a caller must know however much is cut, such as a renamed argument's real name.
    pub(super) note: String,
    /// Whether its constraints and children are shown, and not only its type.
    pub(super) is_open: bool,
    /// Whether its title is shown, which no model is given.
    pub(super) is_titled: bool,
    /// Whether it may say that it has no other properties.
    pub(super) may_close: bool,
    pub(super) children: Range<usize>,
}

impl<'a> Piece<'a> {
    pub(super) fn new(schema: Resolved<'a>, role: Role<'a>) -> Self {
        let is_open = !has_more_than_type(&schema);
        Self {
            schema,
            role,
            parent: 0,
            depth: 1,
            rank: 0,
            words: Cow::default(),
            note: String::new(),
            is_open,
            is_titled: false,
            may_close: true,
            children: 0..0,
        }
    }

    /// The piece as a part of a request's body, where it says how to give any bytes.
    pub(super) fn in_body(mut self) -> Self {
        if self.schema.alphabet().is_some() {
            self.note = [&self.note, BYTES].join(" ").trim_start().to_owned();
        }
        self
    }

    /// The schemas directly inside this one.
    pub(super) fn inner(&self) -> impl Iterator<Item = (Role<'a>, &'a Schema)> + use<'a> {
        let (schema, details) = (self.schema.schema, self.schema.schema.details());
        let property = |(name, inner, required)| (Role::Property { name, required }, inner);
        let values = if let Additional::Matching(values) = &schema.additional_properties {
            Some(&**values)
        } else {
            None
        };
        // Draft-07 would apply `items` to a tuple's first items too.
        let items = schema.items.as_deref().filter(|_| details.prefix_items.is_empty());
        (properties(schema).map(property))
            .chain(
                details
                    .pattern_properties
                    .iter()
                    .map(|(pattern, inner)| (Role::Pattern(pattern), inner)),
            )
            .chain(values.map(|inner| (Role::Values, inner)))
            .chain(items.map(|inner| (Role::Items, inner)))
            .chain(details.prefix_items.iter().map(|inner| (Role::TupleItem, inner)))
            .chain(schema.any_of.iter().map(|inner| (Role::Branch, inner)))
            .chain(details.all_of.iter().map(|inner| (Role::Conjunct, inner)))
    }

    /// For each branch, the discriminator's values that pick it, unless it lists just those itself.
    pub(super) fn tags(&self, schemas: &Schemas) -> Vec<String> {
        let Some(tag) = &self.schema.details().discriminator else { return Vec::new() };
        let mut values = vec![Vec::new(); self.schema.any_of.len()];
        for (value, branch) in &tag.branches {
            values.get_mut(*branch).into_iter().for_each(|it| it.push(Value::from(value.as_str())));
        }
        let note = |(values, branch): (Vec<Value>, &Schema)| {
            let own = schemas.resolve(branch).schema.properties.get(&tag.property);
            if values.is_empty() || own.is_some_and(|own| *schemas.resolve(own).values == values) {
                return String::new();
            }
            let values: Vec<_> = values.iter().map(Value::to_string).collect();
            format!("(`{}` is {}.)", tag.property, values.join(" or "))
        };
        values.into_iter().zip(&self.schema.any_of).map(note).collect()
    }

    pub(super) fn brief(&self) -> Cow<'a, str> {
        text::shorten(text::first_sentence(self.schema.description), MAX_BRIEF)
    }

    pub(super) fn description(&self) -> Cow<'_, str> {
        let mut description = Cow::Borrowed(&*self.words);
        let exclusive = if self.is_open {
            exclusive_note(&self.schema.details().exclusive)
        } else {
            String::new()
        };
        let says_so =
            self.words.get(..10).is_some_and(|word| word.eq_ignore_ascii_case("deprecated"));
        let deprecated = if self.schema.deprecated && !says_so { "Deprecated." } else { "" };
        for more in
            [self.note.as_str(), deprecated, &exclusive, if self.is_open { "" } else { CUT }]
        {
            if !more.is_empty() {
                let gap = if description.is_empty() { "" } else { " " };
                description = [&description, gap, more].concat().into();
            }
        }
        description
    }

    pub(super) fn types(&self) -> Types {
        let types = self.schema.types;
        if self.schema.nullable && !types.is_any() { types | Types::NULL } else { types }
    }

    /// At least the bytes that the piece takes in its parent, less its children.
    pub(super) fn size(&self) -> usize {
        let key = match self.role {
            Role::Property { name, .. } | Role::Pattern(name) => json_len(name) + 1,
            _ => 0,
        };
        key + json_len(&Shown { pieces: &[], piece: self }) + 1
    }
}

fn has_more_than_type(schema: &Resolved<'_>) -> bool {
    let details = schema.details();
    !(schema.values.is_empty()
        && schema.properties.is_empty()
        && schema.required.is_empty()
        && schema.any_of.is_empty())
        || !(details.pattern_properties.is_empty()
            && details.prefix_items.is_empty()
            && details.all_of.is_empty())
        || details.not.is_some()
        || schema.items.is_some()
        || schema.default.is_some()
        || schema.additional_properties != Additional::Any
        || *schema.limits() != Limits::default()
}

pub(super) fn exclusive_note(groups: &[Vec<String>]) -> String {
    let groups: Vec<_> = groups.iter().map(|group| group.join("|")).collect();
    match groups.as_slice() {
        [] => String::new(),
        [only] => format!("At most one of {only}."),
        _ => format!("At most one of each: {}.", groups.join("; ")),
    }
}
