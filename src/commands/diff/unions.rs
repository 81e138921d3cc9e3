//! Which branch of an old union is which of a new one.

use super::values;
use crate::model::ir::{Resolved, Schema, Schemas, Types};

/// Whether the branches say all that there is to say.
pub(super) fn is_bare_union(schema: &Schema) -> bool {
    !schema.any_of.is_empty() && schema.properties.is_empty() && schema.items.is_none()
}

/// The branches of a union less `null`, or else the schema itself.
pub(super) fn branches<'a>(
    schema: &'a Schema,
    schemas: &'a Schemas,
) -> impl Iterator<Item = Resolved<'a>> {
    let all = if schema.any_of.is_empty() { std::slice::from_ref(schema) } else { &schema.any_of };
    all.iter().map(|branch| schemas.resolve(branch)).filter(|branch| branch.types != Types::NULL)
}

/// The new branch that is most like an old one. If `strict`, only one that has its name or none.
pub(super) fn counterpart<'a>(
    old: Resolved<'a>,
    candidates: impl Iterator<Item = Resolved<'a>>,
    strict: bool,
) -> Option<Resolved<'a>> {
    let tag_differs = |new: &Schema| {
        old.properties.iter().any(|(name, field)| {
            match (&field.values[..], new.properties.get(name)) {
                ([tag], Some(other)) => other.values.len() == 1 && !other.values.contains(tag),
                _ => false,
            }
        })
    };
    let fits = |new: &Resolved<'a>| {
        let is_another = strict && old.id.zip(new.id).is_some_and(|(old, new)| old != new);
        let has_type =
            values::types(&old).is_any() || values::types(new).admits(values::types(&old));
        has_type && !is_another && !tag_differs(new)
    };
    let likeness = |new: &Resolved<'a>| {
        let shared =
            old.properties.keys().filter(|name| new.properties.contains_key(*name)).count();
        let same_values =
            new.values.is_empty() || old.values.iter().any(|v| new.values.contains(v));
        let same_id = old.id.is_some() && old.id == new.id;
        let same_items = old.items.as_ref().map(|items| items.types)
            == new.items.as_ref().map(|items| items.types);
        (
            old.schema == new.schema,
            same_id,
            same_values,
            same_items,
            shared,
            old.required == new.required,
        )
    };
    candidates.filter(fits).max_by_key(likeness)
}
