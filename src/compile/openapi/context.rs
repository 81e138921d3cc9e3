//! What the lowering of one operation or one schema reads from, and what it collects.

use std::sync::OnceLock;

use foldhash::HashMap;
use serde_json::Value;

use super::{Options, Version, prose};
use crate::compile::load::Node;
use crate::compile::resolve::Spec;
use crate::model::Diagnostic;
use crate::model::ir::{Extensions, SchemaId};

/// Examples, defaults and extensions that nest deeper than this are left out.
const MAX_VALUE_DEPTH: usize = 24;

/// What is the same for all of one spec.
pub(super) struct Context<'a> {
    pub(super) spec: &'a Spec,
    pub(super) version: Version,
    pub(super) options: &'a Options<'a>,
    /// For each named schema, those that extend it through `allOf`.
    pub(super) subtypes: OnceLock<HashMap<Node<'a>, Vec<Node<'a>>>>,
}

/// One piece of work. Pieces share nothing that changes, so they run in parallel.
pub(super) struct Lowering<'c, 'a> {
    pub(super) context: &'c Context<'a>,
    pub(super) spec: &'a Spec,
    pub(super) warnings: Vec<Diagnostic>,
    /// The shared schemas that were referred to, each with the nodes that define it.
    pub(super) wanted: Vec<(SchemaId, Vec<Node<'a>>)>,
    /// The schemas with a `$dynamicAnchor` in the parts of the shared schema that is being lowered.
    pub(super) dynamic_anchors: Vec<Node<'a>>,
}

impl<'a> Context<'a> {
    pub(super) fn begin(&self) -> Lowering<'_, 'a> {
        Lowering {
            context: self,
            spec: self.spec,
            warnings: Vec::new(),
            wanted: Vec::new(),
            dynamic_anchors: Vec::new(),
        }
    }
}

impl<'a> Lowering<'_, 'a> {
    pub(super) fn is_swagger(&self) -> bool {
        self.context.version == Version::Swagger2
    }

    /// Notes a slip whose meaning is plain, and what was assumed.
    pub(super) fn repaired(
        &mut self,
        node: Node<'_>,
        code: &'static str,
        message: impl Into<String>,
        help: &str,
    ) {
        self.warnings.push(node.warning(code, message, help));
    }

    /// Notes a value of the wrong kind, which is then ignored.
    pub(super) fn unexpected(&mut self, node: Node<'_>, expected: &str) {
        let message = format!("expected {expected}, found {}; it is ignored", node.kind());
        self.warnings.push(node.warning("wrong-shape", message, format!("write {expected} here")));
    }

    /// Goes on without what failed, and keeps the fault as a warning.
    pub(super) fn tolerate<T>(&mut self, result: Result<T, Diagnostic>) -> Option<T> {
        result.map_err(|fault| self.warnings.push(fault)).ok()
    }

    /// The value under `key`, through references. `null` counts as absent.
    pub(super) fn field(&mut self, node: Node<'a>, key: &str) -> Option<Node<'a>> {
        self.tolerate(self.spec.follow(node.get(key)?)).filter(|value| !value.is_null())
    }

    /// The members of the object under `key`.
    pub(super) fn entries(
        &mut self,
        node: Node<'a>,
        key: &str,
    ) -> impl Iterator<Item = (&'a str, Node<'a>)> + Clone + use<'a> {
        let value = self.field(node, key);
        // PHP writes an empty map as `[]`.
        if let Some(value) =
            value.filter(|value| !(value.is_object() || value.is_array() && value.len() == 0))
        {
            self.unexpected(value, "an object");
        }
        value.into_iter().flat_map(Node::entries)
    }

    /// The items of the list under `key`. A lone value is taken for a list of one.
    pub(super) fn items(&mut self, node: Node<'a>, key: &str) -> Vec<Node<'a>> {
        match self.field(node, key) {
            Some(list) if list.is_array() || list.is_object() && list.len() == 0 => {
                list.items().collect()
            }
            Some(one) => {
                let message =
                    format!("expected a list, found {}; it is read as a list of one", one.kind());
                self.repaired(one, "wrong-shape", message, "put it in a list");
                vec![one]
            }
            None => Vec::new(),
        }
    }

    /// The texts in the list under `key`.
    pub(super) fn texts(&mut self, node: Node<'a>, key: &str) -> Vec<&'a str> {
        self.items(node, key).into_iter().filter_map(Node::text).collect()
    }

    /// The texts of an operation's list in Swagger 2.0, or else of the whole spec's.
    pub(super) fn inherited_texts(&mut self, operation: Node<'a>, key: &str) -> Vec<&'a str> {
        self.texts(if operation.get(key).is_some() { operation } else { self.spec.root() }, key)
    }

    /// The cleaned text under `key`.
    pub(super) fn prose(&mut self, node: Node<'a>, key: &str) -> String {
        self.field(node, key).and_then(Node::text).map(prose::clean).unwrap_or_default()
    }

    /// The description of what is `listed` at a place: one beside a `$ref` overrides its target's.
    pub(super) fn description(&mut self, listed: Node<'a>, target: Node<'a>) -> String {
        match self.prose(listed, "description") {
            words if words.is_empty() && listed != target => self.prose(target, "description"),
            words => words,
        }
    }

    /// The `x-*` fields that a transformer reads.
    pub(super) fn extensions(&self, node: Node<'_>) -> Extensions {
        let is_read =
            |key: &str| self.context.options.extensions.iter().any(|start| key.starts_with(start));
        let read = node.entries().filter(|(key, _)| key.starts_with("x-") && is_read(key));
        read.filter_map(|(key, value)| Some((key.to_owned(), value_of(value)?))).collect()
    }

    /// The values of `example` and `examples` of a parameter or a media type.
    pub(super) fn examples(&self, node: Node<'a>) -> Vec<Value> {
        const MOST: usize = 3;
        let follow = |node| self.spec.follow(node).ok();
        let named = node
            .get("examples")
            .and_then(follow)
            .into_iter()
            .flat_map(Node::entries)
            .filter_map(|(_, example)| follow(example));
        let named =
            named.filter_map(|example| example.get("dataValue").or_else(|| example.get("value")));
        node.get("example")
            .into_iter()
            .chain(named)
            .filter_map(follow)
            .filter_map(value_of)
            .take(MOST)
            .collect()
    }
}

pub(super) fn value_of(node: Node<'_>) -> Option<Value> {
    node.to_value(MAX_VALUE_DEPTH)
}
