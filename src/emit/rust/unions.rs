//! Plans unions: tagged where a property tells the branches apart, else untagged.

use std::cmp::Reverse;

use indexmap::{IndexMap, IndexSet};
use serde_json::Value;

use super::model::{Def, Shape, Site, Ty};
use super::plan::{Planned, Planner, kinds};
use crate::model::ir::{Resolved, Schema, Types};

/// For each value of a tag, the position of its branch.
type Mapping<'a> = IndexMap<&'a str, usize>;

impl<'a> Planner<'a> {
    /// Plans a schema's branches, unless it has none or its own keywords say more than they do.
    pub(super) fn union(&mut self, schema: &'a Schema, site: Site<'a>) -> Option<Planned<'a>> {
        let branches: Vec<_> =
            schema.any_of.iter().map(|branch| self.schemas.resolve(branch)).collect();
        let is_blank = |branch: &Resolved<'_>| {
            branch.types.is_any() && branch.any_of.is_empty() && kinds(branch).next().is_none()
        };
        if branches.is_empty() || branches.iter().any(is_blank) {
            return None;
        }
        let has_all = |branch: &Resolved<'_>| {
            schema.properties.keys().all(|key| branch.properties.contains_key(key))
        };
        if let Some((tag, mapping)) =
            self.tag(schema, &branches).filter(|_| branches.iter().all(has_all))
        {
            let variants = mapping
                .iter()
                .map(|(value, at)| (*value, self.variant(&branches[*at], tag, site.part(value))));
            return Some(Planned::Defined(Shape::Tagged { tag, variants: variants.collect() }));
        }
        let has_own_shape =
            !schema.properties.is_empty() || schema.items.is_some() || !schema.values.is_empty();
        (!has_own_shape).then(|| self.untagged(schema.any_of.iter().collect(), site))
    }

    /// The declared discriminator, or else a property whose values no two branches share.
    fn tag(&self, schema: &'a Schema, branches: &[Resolved<'a>]) -> Option<(&'a str, Mapping<'a>)> {
        let objects =
            || branches.iter().enumerate().filter(|(_, branch)| branch.types != Types::NULL);
        if !objects()
            .all(|(_, branch)| kinds(branch).eq([Types::OBJECT]) && !branch.properties.is_empty())
        {
            return None;
        }
        if let Some(declared) = &schema.details().discriminator {
            let known = declared.branches.iter().filter(|(_, at)| **at < branches.len());
            let mapping: Mapping<'a> = known.map(|(value, at)| (value.as_str(), *at)).collect();
            if objects().all(|(at, _)| mapping.values().any(|mapped| *mapped == at)) {
                return Some((&declared.property, mapping));
            }
        }
        let (_, first) = objects().next().filter(|_| objects().count() > 1)?;
        first.schema.properties.keys().find_map(|key| {
            let mut mapping = Mapping::new();
            for (at, branch) in objects() {
                let values =
                    &self.schemas.resolve(branch.schema.properties.get(key)?).schema.values;
                let [Value::String(value)] = values.as_slice() else { return None };
                if mapping.insert(value, at).is_some() {
                    return None;
                }
            }
            Some((key.as_str(), mapping))
        })
    }

    /// The enum reads and writes the tag, so the struct of a branch must not.
    fn variant(&mut self, branch: &Resolved<'a>, tag: &'a str, site: Site<'a>) -> Ty {
        match branch.id {
            Some(id) => {
                self.shared((id, branch.properties.contains_key(tag).then_some(tag)), branch.schema)
            }
            None => {
                let shape = self.record(branch.schema, Some(tag), site);
                self.place(Planned::Defined(shape), &branch.schema.title, branch.description, site)
            }
        }
    }

    pub(super) fn untagged(
        &mut self,
        mut branches: Vec<&'a Schema>,
        site: Site<'a>,
    ) -> Planned<'a> {
        let schemas = self.schemas;
        branches.retain(|branch| branch.types != Types::NULL);
        // The first variant that fits wins, so those that ask the most go first.
        branches.sort_by_cached_key(|branch| {
            let found = schemas.resolve(branch);
            (found.types.has(Types::NUMBER), Reverse(found.required.len()))
        });
        let mut variants = IndexSet::new();
        for branch in branches {
            variants.insert(self.ty(branch, site.part(word_for(branch))).without_null().clone());
        }
        match variants.first() {
            Some(only) if variants.len() == 1 => Planned::Spelt(only.clone()),
            Some(_) if !variants.contains(&Ty::Any) => {
                Planned::Defined(Shape::Untagged(variants.into_iter().collect()))
            }
            _ => Planned::Spelt(Ty::Any),
        }
    }
}

/// What sets an inline branch apart in a name: its title, a constant, its one property or its type.
fn word_for(branch: &Schema) -> &str {
    let constant =
        branch.properties.values().find_map(|property| match property.values.as_slice() {
            [value] => value.as_str(),
            _ => None,
        });
    let required = branch.required.first().filter(|_| branch.required.len() == 1);
    let kind = kinds(branch).next().and_then(|kind| kind.names().next());
    let words = [Some(branch.title.as_str()), constant, required.map(String::as_str), kind];
    words.into_iter().flatten().find(|word| is_name(word)).unwrap_or("variant")
}

/// Whether a title is short enough to name a type.
pub(super) fn is_name(title: &str) -> bool {
    title.len() <= 40 && title.starts_with(|c: char| c.is_ascii_alphabetic())
}

/// Makes the constants in the variants of untagged unions refuse other values, since they are
/// what tells those variants apart. The union itself keeps a value that fits no variant.
pub(super) fn close_constants(defs: &mut [Def<'_>]) {
    let mut constants = Vec::new();
    for def in defs.iter() {
        let Shape::Untagged(variants) = &def.shape else { continue };
        for variant in variants.iter().filter_map(Ty::def) {
            if let Shape::Struct { fields, .. } = &defs[variant].shape {
                constants.extend(fields.iter().filter_map(|field| field.constant(defs)));
            }
        }
    }
    for id in constants {
        if let Shape::Enum { is_open, .. } = &mut defs[id].shape {
            *is_open = false;
        }
    }
}
