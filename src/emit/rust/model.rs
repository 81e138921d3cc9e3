//! The Rust types of one service, as data.

use crate::model::ir::{Operation, Place};

/// The position of a definition among those of its service.
pub(super) type DefId = usize;

/// A type as a field or a variant spells it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Ty {
    Any,
    Unit,
    Bool,
    Integer,
    Unsigned,
    Number,
    String,
    /// Bytes within JSON.
    Base64,
    /// A whole reply that is bytes.
    Bytes,
    List(Box<Ty>),
    Map(Box<Ty>),
    /// A value or `null`.
    Nullable(Box<Ty>),
    Boxed(Box<Ty>),
    Named(DefId),
}

/// A type that has a name.
pub(super) struct Def<'a> {
    pub(super) name: String,
    pub(super) doc: &'a str,
    pub(super) shape: Shape<'a>,
    pub(super) origin: Origin<'a>,
    /// The position of the group whose tools reach it first.
    pub(super) group: usize,
    /// Whether arguments reach it, so that users have to build its values.
    pub(super) is_input: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Shape<'a> {
    /// `extra` is the type of the properties that the spec does not list. Arguments have none.
    Struct {
        fields: Vec<Field<'a>>,
        extra: Option<Ty>,
    },
    /// An open one has a variant for the values that the spec does not list.
    Enum {
        values: Vec<&'a str>,
        is_open: bool,
    },
    Tagged {
        tag: &'a str,
        variants: Vec<(&'a str, Ty)>,
    },
    Untagged(Vec<Ty>),
    Alias(Ty),
    Id(Ty),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Field<'a> {
    pub(super) key: &'a str,
    pub(super) doc: &'a str,
    pub(super) ty: Ty,
    pub(super) required: bool,
    /// Where an argument goes.
    pub(super) place: Option<Place>,
}

/// What a definition was made for, which decides its name.
pub(super) enum Origin<'a> {
    Tool {
        operation: &'a Operation,
        reply: Ty,
    },
    Shared(&'a str),
    /// A shared schema less the property that tags it in a union.
    Variant(&'a str),
    /// The id of this resource.
    Id(&'a str),
    Inline {
        site: Site<'a>,
        title: &'a str,
        is_reused: bool,
    },
}

/// Where an inline schema stands.
#[derive(Clone, Copy)]
pub(super) struct Site<'a> {
    /// The tool or shared schema that it is written in.
    pub(super) owner: DefId,
    /// The property or the branch above `key`.
    pub(super) outer: &'a str,
    pub(super) key: &'a str,
    /// What it is of that property, such as `item`.
    pub(super) part: &'a str,
}

impl<'a> Site<'a> {
    pub(super) fn top(owner: DefId) -> Self {
        Self { owner, outer: "", key: "", part: "" }
    }

    pub(super) fn property(self, key: &'a str) -> Self {
        let is_telling = !self.part.is_empty() && !matches!(self.part, "item" | "value" | "object");
        Self {
            owner: self.owner,
            outer: if is_telling { self.part } else { self.key },
            key,
            part: "",
        }
    }

    pub(super) fn part(self, part: &'a str) -> Self {
        Self { part, ..self }
    }
}

impl Ty {
    pub(super) fn or_null(self) -> Self {
        match self {
            Self::Any | Self::Unit | Self::Nullable(_) => self,
            _ => Self::Nullable(Box::new(self)),
        }
    }

    pub(super) fn without_null(&self) -> &Self {
        match self {
            Self::Nullable(inner) => inner,
            _ => self,
        }
    }

    /// The type at the heart of this one, looking into lists and maps only if `deep`.
    pub(super) fn core_mut(&mut self, deep: bool) -> &mut Self {
        match (self, deep) {
            (Self::Nullable(inner), _) | (Self::List(inner) | Self::Map(inner), true) => {
                inner.core_mut(deep)
            }
            (core, _) => core,
        }
    }

    /// The kind of value, as a part of a name.
    pub(super) fn word(&self) -> &'static str {
        match self {
            Self::Bool => "Bool",
            Self::Integer | Self::Unsigned => "Integer",
            Self::Number => "Number",
            Self::String => "String",
            Self::Base64 | Self::Bytes => "Bytes",
            Self::List(_) => "List",
            Self::Map(_) => "Map",
            _ => "Any",
        }
    }

    pub(super) fn def(&self) -> Option<DefId> {
        match self {
            Self::Named(id) => Some(*id),
            _ => None,
        }
    }
}

impl Shape<'_> {
    /// The variants of a union of scalars, which means the same wherever it stands.
    pub(super) fn scalars(&self) -> Option<&[Ty]> {
        let is_scalar = |ty: &Ty| !matches!(ty, Ty::Named(_) | Ty::List(_) | Ty::Map(_));
        match self {
            Self::Untagged(variants) if variants.iter().all(is_scalar) => Some(variants),
            _ => None,
        }
    }

    /// The types of the fields or the variants, or the one that an alias stands for.
    pub(super) fn members_mut(&mut self) -> Vec<&mut Ty> {
        match self {
            Self::Struct { fields, .. } => fields.iter_mut().map(|field| &mut field.ty).collect(),
            Self::Tagged { variants, .. } => variants.iter_mut().map(|(_, ty)| ty).collect(),
            Self::Untagged(variants) => variants.iter_mut().collect(),
            Self::Alias(ty) | Self::Id(ty) => vec![ty],
            Self::Enum { .. } => Vec::new(),
        }
    }
}

impl Field<'_> {
    /// The enum of a required field that can have only one value.
    pub(super) fn constant(&self, defs: &[Def<'_>]) -> Option<DefId> {
        let has_one_value = |id: &DefId| matches!(&defs[*id].shape, Shape::Enum { values, .. } if values.len() == 1);
        self.ty.def().filter(|id| self.required && has_one_value(id))
    }
}
