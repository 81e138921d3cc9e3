//! Gathers the objects that together define one schema: those that `allOf` and `$ref` bring in.

use foldhash::HashSet;

use crate::compile::load::Node;
use crate::compile::openapi::Version;
use crate::compile::openapi::context::Lowering;
use crate::compile::resolve::reference_in;

/// The parts of a schema, bases before what extends them.
#[derive(Default)]
pub(super) struct Parts<'a> {
    pub(super) objects: Vec<Part<'a>>,
    /// The referenced schemas that were not entered.
    pub(super) references: Vec<Node<'a>>,
    pub(super) nullable: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Part<'a> {
    pub(super) node: Node<'a>,
    /// Brought in by a reference, and not written at the place itself.
    pub(super) is_inherited: bool,
    /// Stands beside a `$ref` in a version that ignores constraints there.
    pub(super) only_annotates: bool,
    /// Has a keyword that limits values, other than `type`.
    pub(super) has_shape: bool,
}

impl<'a> Parts<'a> {
    /// Whether only `properties` names any, so that "unevaluated" ones are the unlisted ones.
    pub(super) fn list_every_property(&self) -> bool {
        const OTHERS: [&str; 9] = [
            "additionalProperties",
            "patternProperties",
            "anyOf",
            "oneOf",
            "if",
            "dependentSchemas",
            "discriminator",
            "$dynamicRef",
            "$recursiveRef",
        ];
        let mut keys = self.objects.iter().flat_map(|part| part.node.entries());
        !keys.any(|(key, _)| OTHERS.contains(&key))
    }

    /// What the parts put in the place of a `$dynamicRef`, the outermost first.
    pub(super) fn dynamic_anchors(&self) -> Vec<Node<'a>> {
        self.objects.iter().rev().flat_map(|part| dynamic_anchors_in(part.node)).collect()
    }
}

fn dynamic_anchors_in(schema: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let definitions = schema.get("$defs").into_iter().flat_map(Node::entries);
    let all = definitions.map(|(_, definition)| definition).chain([schema]);
    all.filter(|schema| schema.get("$dynamicAnchor").is_some())
}

enum Step<'a> {
    Enter(Node<'a>, bool),
    Keep(Part<'a>),
}

impl<'a> Lowering<'_, 'a> {
    /// With `deep`, references are entered. Each object is taken once, so cycles end.
    pub(super) fn gather(&mut self, nodes: &[Node<'a>], deep: bool) -> Parts<'a> {
        let mut parts = Parts::default();
        let mut entered = HashSet::default();
        let mut steps: Vec<_> = nodes.iter().rev().map(|node| Step::Enter(*node, false)).collect();
        while let Some(step) = steps.pop() {
            match step {
                Step::Keep(part) => parts.objects.push(part),
                Step::Enter(node, _) if !node.is_object() => {
                    if node.as_bool().is_none() && !node.is_null() {
                        self.unexpected(node, "a schema object");
                    }
                }
                Step::Enter(node, _) if deep && !entered.insert(node) => {}
                Step::Enter(node, is_inherited) => {
                    let (part, bases, members) =
                        self.read_part(node, is_inherited, &mut parts.nullable);
                    steps.push(Step::Keep(part));
                    steps.extend(
                        members.into_iter().rev().map(|member| Step::Enter(member, is_inherited)),
                    );
                    match bases {
                        Some(base) if deep => steps.push(Step::Enter(base, true)),
                        Some(base) if !parts.references.contains(&base) => {
                            parts.references.push(base)
                        }
                        _ => {}
                    }
                }
            }
        }
        parts
    }

    /// One object, what it refers to, and the schemas inside it that are merged with it.
    fn read_part(
        &mut self,
        node: Node<'a>,
        is_inherited: bool,
        nullable: &mut bool,
    ) -> (Part<'a>, Option<Node<'a>>, Vec<Node<'a>>) {
        let only_annotates = self.context.version < Version::V3_1 && reference_in(node).is_some();
        let mut part = Part { node, is_inherited, only_annotates, has_shape: false };
        let (mut base, mut members) = (None, Vec::new());
        for (key, value) in node.entries() {
            match key {
                "$ref" if value.as_str().is_some() => base = self.referenced(value),
                "$dynamicRef" if value.as_str().is_some() => base = self.dynamic_target(value),
                "$recursiveRef" => {
                    base = node.ancestors().find(|outer| outer.flag("$recursiveAnchor"))
                }
                "nullable" | "x-nullable" => *nullable |= value.is_true(),
                _ if only_annotates => {}
                "type" => *nullable |= value.items().any(names_null),
                // A generic schema with its placeholders filled is a new one.
                "$defs" => part.has_shape |= dynamic_anchors_in(node).next().is_some(),
                "allOf" => members.extend(self.items(node, key)),
                "anyOf" | "oneOf" => {
                    let (branches, has_null) = self.branches(node, key);
                    *nullable |= has_null;
                    part.has_shape |= branches.len() > 1 || has_null && branches.is_empty();
                    members.extend(branches.first().filter(|_| branches.len() == 1));
                }
                _ => part.has_shape |= gives_shape(key, value),
            }
        }
        (part, base, members)
    }

    /// The target of a reference, past those that are nothing but another reference.
    fn referenced(&mut self, reference: Node<'a>) -> Option<Node<'a>> {
        let mut target = self.tolerate(self.spec.target(reference))?;
        self.tolerate(self.spec.follow(target))?;
        while let Some(next) = reference_in(target).filter(|_| target.len() == 1) {
            target = self.spec.target(next).ok()?;
        }
        Some(target)
    }

    /// What the schemas that are being merged give for a placeholder, or else the placeholder.
    fn dynamic_target(&mut self, reference: Node<'a>) -> Option<Node<'a>> {
        let placeholder = self.referenced(reference)?;
        let name = reference.text()?.rsplit('#').next();
        let has_name = |schema: &Node<'a>| schema.text_at("$dynamicAnchor") == name;
        let given = self.dynamic_anchors.iter().copied().find(has_name);
        Some(given.filter(|_| has_name(&placeholder)).unwrap_or(placeholder))
    }

    /// The branches of a union other than those that stand for `null`, and whether there is one.
    pub(super) fn branches(&mut self, node: Node<'a>, key: &str) -> (Vec<Node<'a>>, bool) {
        let mut branches = self.items(node, key);
        let all = branches.len();
        // OpenAPI 3.0 cannot make a reference nullable, so OData's converter adds this branch.
        let beside_reference =
            all == 2 && branches.iter().any(|branch| reference_in(*branch).is_some());
        let is_null = |branch: &Node<'_>| {
            let is_bare = |len: usize| branch.flag("nullable") && branch.len() == len;
            let is_null_enum = branch
                .get("enum")
                .is_some_and(|values| values.len() == 1 && values.items().all(Node::is_null));
            branch.get("type").is_some_and(names_null)
                || is_null_enum
                || beside_reference
                    && (is_bare(1) || is_bare(2) && branch.text_at("type") == Some("object"))
        };
        branches.retain(|branch| !is_null(branch));
        let has_null = branches.len() < all;
        branches.retain(|branch| branch.as_bool() != Some(false));
        (branches, has_null)
    }
}

/// YAML reads an unquoted `null` in a list of types as no value.
fn names_null(name: Node<'_>) -> bool {
    name.is_null() || name.as_str() == Some("null")
}

fn gives_shape(key: &str, value: Node<'_>) -> bool {
    match key {
        "properties" | "patternProperties" => value.len() > 0,
        "required" => value.len() > 0 || super::is_name(value),
        "additionalProperties" => value.len() > 0 || value.as_bool() == Some(false),
        "items"
        | "prefixItems"
        | "enum"
        | "const"
        | "not"
        | "if"
        | "pattern"
        | "multipleOf"
        | "uniqueItems"
        | "discriminator"
        | "unevaluatedProperties" => true,
        _ => ["min", "max", "exclusiveM", "dependen"].iter().any(|start| key.starts_with(start)),
    }
}
