//! `oneOf`, `anyOf` and discriminators.

use foldhash::HashMap;
use indexmap::IndexSet;

use super::parts::Parts;
use crate::compile::load::Node;
use crate::compile::openapi::context::Lowering;
use crate::model::ir::{Additional, Discriminator, Map, Schema, Types};

impl<'a> Lowering<'_, 'a> {
    pub(super) fn read_unions(&mut self, schema: &mut Schema, parts: &Parts<'a>, depth: usize) {
        for part in parts.objects.iter().filter(|part| part.has_shape) {
            let discriminator = part.node.get("discriminator");
            for key in ["oneOf", "anyOf"].into_iter().filter(|key| part.node.get(key).is_some()) {
                let (branches, has_null) = self.branches(part.node, key);
                if branches.is_empty() && has_null {
                    schema.types = Types::NULL;
                }
                // A subtype that extends the union of all subtypes is already one of them.
                let is_self = |branch: &Node<'a>| {
                    self.spec
                        .follow(*branch)
                        .is_ok_and(|target| parts.objects.iter().any(|own| own.node == target))
                };
                if branches.len() > 1 && !(part.is_inherited && branches.iter().any(is_self)) {
                    self.add_union(schema, &branches, key == "oneOf", discriminator, depth);
                }
            }
            if let Some(discriminator) =
                discriminator.filter(|_| !part.is_inherited && schema.any_of.is_empty())
            {
                self.add_subtypes(schema, part.node, discriminator);
            }
        }
        // Its authors mean an object to allow the properties that its branches add.
        let adds_properties =
            |branch: &Schema| branch.reference.is_some() || !branch.properties.is_empty();
        if schema.additional_properties == Additional::Forbidden
            && schema.any_of.iter().any(adds_properties)
        {
            schema.additional_properties = Additional::Any;
        }
    }

    fn add_union(
        &mut self,
        schema: &mut Schema,
        nodes: &[Node<'a>],
        is_one_of: bool,
        discriminator: Option<Node<'a>>,
        depth: usize,
    ) {
        let mut branches: Vec<Schema> =
            nodes.iter().map(|branch| self.merged(&[*branch], depth + 1)).collect();
        // In an enum whose values are branches, a title says what a value means.
        for branch in &mut branches {
            if branch.values.len() == 1 && branch.description.is_empty() {
                branch.description.clone_from(&branch.title);
            }
        }
        if let Some(group) = exclusive_group(&branches).filter(|_| is_one_of) {
            schema.details_mut().exclusive.push(group);
        }
        if !schema.any_of.is_empty() {
            let mut further = Schema::default();
            further.any_of = branches.into();
            schema.details_mut().all_of.push(further);
            return;
        }
        schema.any_of = branches.into();
        if let Some(discriminator) = discriminator {
            let targets: Vec<_> =
                nodes.iter().map(|branch| self.spec.follow(*branch).unwrap_or(*branch)).collect();
            schema.details_mut().discriminator = self.discriminator(discriminator, &targets);
        }
    }

    /// Makes a discriminated base a union of all that inherit from it and, last, of any other object.
    fn add_subtypes(&mut self, schema: &mut Schema, base: Node<'a>, discriminator: Node<'a>) {
        let mapped = self.mapping(discriminator).into_iter().map(|(_, target)| target);
        let mut family: IndexSet<_> = [base].into_iter().chain(mapped).collect();
        let children = self.context.subtypes.get_or_init(|| self.index_subtypes());
        let mut next = 0;
        while let Some(parent) = family.get_index(next).copied() {
            family.extend(children.get(&parent).into_iter().flatten());
            next += 1;
        }
        let subtypes: Vec<_> = family.into_iter().skip(1).collect();
        schema.details_mut().discriminator = self.discriminator(discriminator, &subtypes);
        schema.any_of = subtypes.iter().map(|subtype| self.reference_to(&[*subtype])).collect();
        schema.any_of.extend((!subtypes.is_empty()).then(|| Schema::of(Types::OBJECT)));
        if schema.types.is_any() {
            schema.types = Types::OBJECT;
        }
    }

    fn index_subtypes(&self) -> HashMap<Node<'a>, Vec<Node<'a>>> {
        let mut index = HashMap::<_, Vec<_>>::default();
        for (_, schema) in self.spec.shared_schemas().into_iter().flat_map(Node::entries) {
            let Ok(schema) = self.spec.follow(schema) else { continue };
            for base in schema
                .get("allOf")
                .into_iter()
                .flat_map(Node::items)
                .filter_map(|base| self.spec.follow(base).ok())
            {
                index.entry(base).or_default().push(schema);
            }
        }
        index
    }

    fn mapping(&mut self, discriminator: Node<'a>) -> Vec<(&'a str, Node<'a>)> {
        let spec = self.spec;
        let entries = discriminator.get("mapping").into_iter().flat_map(Node::entries);
        entries
            .filter_map(|(value, target)| {
                Some((
                    value,
                    self.tolerate(spec.mapped(target).and_then(|target| spec.follow(target)))?,
                ))
            })
            .collect()
    }

    fn discriminator(&mut self, node: Node<'a>, branches: &[Node<'a>]) -> Option<Discriminator> {
        // Swagger 2.0 gives only the property's name.
        let property = node.text_at("propertyName").or(node.as_str())?;
        let index_of: HashMap<Node<'a>, usize> = branches.iter().copied().zip(0..).collect();
        let mapping = self.mapping(node).into_iter();
        let mut by_value: Map<usize> = mapping
            .filter_map(|(value, target)| Some((value.to_owned(), *index_of.get(&target)?)))
            .collect();
        let mapped: foldhash::HashSet<usize> = by_value.values().copied().collect();
        let mut claims = Map::<Vec<usize>>::default();
        for (index, branch) in
            branches.iter().enumerate().filter(|(index, _)| !mapped.contains(index))
        {
            for value in self.tags_of(*branch, property) {
                claims.entry(value.to_owned()).or_default().push(index);
            }
        }
        // A value that several branches claim picks none of them.
        for (value, claimants) in claims.into_iter().filter(|(_, claimants)| claimants.len() == 1) {
            by_value.entry(value).or_insert(claimants[0]);
        }
        Some(Discriminator { property: property.to_owned(), branches: by_value })
    }

    /// The values that stand for a branch with no mapping: those that it fixes, or else its name.
    fn tags_of(&mut self, branch: Node<'a>, property: &str) -> Vec<&'a str> {
        if let Some(value) = branch
            .text_at("x-ms-discriminator-value")
            .or_else(|| branch.text_at("x-discriminator-value"))
        {
            return vec![value];
        }
        let parts = self.gather(&[branch], true);
        let declared =
            parts.objects.iter().rev().filter_map(|part| {
                self.spec.follow(part.node.get("properties")?.get(property)?).ok()
            });
        let mut fixed = declared.filter_map(|tag| {
            tag.get("const")
                .map(|only| vec![only])
                .or_else(|| Some(tag.get("enum")?.items().collect()))
        });
        let values: Vec<_> =
            fixed.next().unwrap_or_default().into_iter().filter_map(Node::as_str).collect();
        let name = branch.key();
        if values.contains(&name) || values.is_empty() && !name.is_empty() {
            vec![name]
        } else {
            values
        }
    }
}

/// The properties of a `oneOf` whose branches do nothing but each require another one.
fn exclusive_group(branches: &[Schema]) -> Option<Vec<String>> {
    let only_required = |branch: &Schema| match branch.required.as_slice() {
        [name] if branch.properties.is_empty() && branch.any_of.is_empty() => Some(name.clone()),
        _ => None,
    };
    let group: Vec<String> = branches.iter().map(only_required).collect::<Option<_>>()?;
    (group.iter().collect::<foldhash::HashSet<_>>().len() == group.len()).then_some(group)
}
