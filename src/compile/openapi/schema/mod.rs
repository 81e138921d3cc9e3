//! Every dialect of schema into [`Schema`], with `allOf` merged as its authors mean it.

mod conditions;
mod limits;
mod parts;
mod pattern;
mod scalars;
mod unions;

use indexmap::IndexMap;

use self::parts::{Part, Parts};
pub(crate) use self::pattern::portable as portable_pattern;
use super::context::{Lowering, value_of};
use super::prose;
use crate::compile::load::Node;
use crate::compile::resolve::reference_in;
use crate::model::Diagnostic;
use crate::model::ir::{Additional, Schema, SchemaId, Types, Xml};

/// A schema written deeper than this inside another gets an id, so no walk of one goes deep.
const MAX_INLINE_DEPTH: usize = 20;
/// How many of the declarations of one property are merged, the nearest first.
const MAX_DECLARATIONS: usize = 4;

/// The nodes that the parts of a schema give for each thing inside it.
#[derive(Default)]
struct Inner<'a> {
    properties: IndexMap<&'a str, Vec<Node<'a>>, foldhash::fast::RandomState>,
    items: Vec<Node<'a>>,
    values: Vec<Node<'a>>,
    unevaluated: Vec<Node<'a>>,
}

impl<'a> Lowering<'_, 'a> {
    /// The schema at one place, such as a parameter or a body.
    pub(super) fn schema(&mut self, node: Node<'a>) -> Schema {
        self.merged(&[node], 1)
    }

    /// A schema without which a request cannot be made, so a broken reference to it is a fault.
    pub(super) fn required_schema(&mut self, node: Node<'a>) -> Result<Schema, Diagnostic> {
        match self.spec.follow(node) {
            Err(fault) if fault.code != "reference-cycle" => Err(fault),
            _ => Ok(self.schema(node)),
        }
    }

    /// The definition of a shared schema.
    pub(super) fn definition(&mut self, nodes: &[Node<'a>]) -> Schema {
        self.merged(nodes, 0)
    }

    fn merged(&mut self, nodes: &[Node<'a>], depth: usize) -> Schema {
        let nodes = &nodes[nodes.len().saturating_sub(MAX_DECLARATIONS)..];
        let parts = self.gather(nodes, false);
        let has_shape = parts.objects.iter().any(|part| part.has_shape);
        match parts.references[..] {
            [target] if !has_shape => self.annotated_reference(&[target], &parts),
            [] if depth <= MAX_INLINE_DEPTH => self.fold(&parts, depth),
            // Merging a referenced schema in place could go on for ever, so the result is shared.
            _ if depth > 0 => self.annotated_reference(nodes, &parts),
            _ => {
                let all = self.gather(nodes, true);
                self.dynamic_anchors = all.dynamic_anchors();
                self.fold(&all, depth)
            }
        }
    }

    fn reference_to(&mut self, nodes: &[Node<'a>]) -> Schema {
        let id = match nodes {
            [only] => self.spec.id_of(*only),
            _ => SchemaId::new(
                &nodes
                    .iter()
                    .map(|node| self.spec.id_of(*node).to_string())
                    .collect::<Vec<_>>()
                    .join("+"),
            ),
        };
        self.wanted.push((id.clone(), nodes.to_vec()));
        Schema::referring_to(id)
    }

    fn annotated_reference(&mut self, target: &[Node<'a>], parts: &Parts<'a>) -> Schema {
        let mut schema = self.reference_to(target);
        if parts.nullable {
            let reference = std::mem::take(&mut schema);
            schema.any_of = vec![reference, Schema::of(Types::NULL)].into();
        }
        for part in parts
            .objects
            .iter()
            .filter(|part| part.node.len() > 1 || reference_in(part.node).is_none())
        {
            self.annotate(&mut schema, *part);
        }
        schema
    }

    fn fold(&mut self, parts: &Parts<'a>, depth: usize) -> Schema {
        let (mut schema, mut inner) = (Schema::default(), Inner::default());
        for part in &parts.objects {
            self.annotate(&mut schema, *part);
            if !part.only_annotates {
                self.read_type(&mut schema, part.node);
            }
        }
        for part in parts.objects.iter().filter(|part| part.has_shape) {
            self.read_structure(&mut schema, &mut inner, part.node, depth);
            self.read_limits(&mut schema, part.node);
            self.read_conditions(&mut schema, part.node, depth);
        }
        if let [values] = inner.unevaluated[..]
            && parts.list_every_property()
        {
            read_unlisted(&mut schema, &mut inner, values);
        }
        self.lower_inner(&mut schema, inner, depth);
        self.read_unions(&mut schema, parts, depth);
        self.settle_values(&mut schema, parts);
        schema
    }

    /// Takes a part's annotations. A later part is nearer to the place of use, so it wins.
    fn annotate(&mut self, schema: &mut Schema, part: Part<'a>) {
        let mut has_extensions = false;
        for (key, value) in part.node.entries() {
            match key {
                "description" => {
                    let text =
                        value.text().map_or_else(|| self.prose(part.node, key), prose::clean);
                    if !text.is_empty() {
                        schema.description = text;
                    }
                }
                "title" if !part.is_inherited => {
                    schema.title = value.text().map(prose::clean).unwrap_or_default()
                }
                "default" => {
                    schema.default = value_of(value).filter(|value| !value.is_null()).map(Box::new)
                }
                "example" | "x-example" if !part.is_inherited => {
                    schema.examples.extend(self.spec.follow(value).ok().and_then(value_of))
                }
                "examples" if !part.is_inherited => {
                    schema.examples.extend(value.items().take(2).filter_map(value_of))
                }
                "readOnly" => schema.read_only = value.is_true(),
                "writeOnly" => schema.write_only = value.is_true(),
                "deprecated" => schema.deprecated = value.is_true(),
                "xml" => schema.details_mut().xml = Some(xml_of(value)),
                _ => has_extensions |= key.starts_with("x-"),
            }
        }
        if has_extensions {
            schema.extensions.extend(self.extensions(part.node));
        }
    }

    fn read_structure(
        &mut self,
        schema: &mut Schema,
        inner: &mut Inner<'a>,
        node: Node<'a>,
        depth: usize,
    ) {
        for (key, value) in node.entries() {
            match key {
                "properties" => {
                    for (name, property) in self.entries(node, key) {
                        inner.properties.entry(name).or_default().push(property);
                    }
                }
                "required" if value.is_array() => {
                    schema.required.extend(value.items().filter_map(Node::text).map(str::to_owned))
                }
                "required" if is_name(value) => {
                    schema.required.extend(self.texts(node, key).into_iter().map(str::to_owned));
                }
                "additionalProperties" => read_unlisted(schema, inner, value),
                "unevaluatedProperties" => inner.unevaluated.push(value),
                // Without `additionalItems`, a list of one schema is a slip for that schema.
                "items" | "prefixItems"
                    if value.is_array()
                        && (key != "items"
                            || value.len() > 1
                            || node.get("additionalItems").is_some()) =>
                {
                    schema.details_mut().prefix_items =
                        value.items().map(|item| self.merged(&[item], depth + 1)).collect();
                    let rest = node.get(if key == "items" { "additionalItems" } else { "items" });
                    if rest.is_some_and(admits_nothing) {
                        schema.limits_mut().max_items = u32::try_from(value.len()).ok();
                    }
                }
                "items" if value.is_array() => inner.items.extend(value.items()),
                "items" => inner.items.push(value),
                _ => {}
            }
        }
        for (pattern, values) in self.entries(node, "patternProperties") {
            let Some(pattern) = pattern::portable(pattern) else {
                // Without the pattern, the properties that it allowed would count as additional.
                schema.additional_properties = Additional::Any;
                inner.values.clear();
                continue;
            };
            let values = self.merged(&[values], depth + 1);
            schema.details_mut().pattern_properties.insert(pattern, values);
        }
    }

    fn lower_inner(&mut self, schema: &mut Schema, inner: Inner<'a>, depth: usize) {
        if !inner.properties.is_empty() {
            schema.properties.reserve_exact(inner.properties.len());
        }
        for (name, nodes) in inner.properties {
            if nodes.iter().any(|node| admits_nothing(*node)) {
                let mut forbidden = Schema::default();
                forbidden.details_mut().not = Some(Box::default());
                schema.properties.insert(name.to_owned(), forbidden);
                continue;
            }
            if let Some(flag) =
                nodes.iter().filter_map(|node| node.get("required")).find(|flag| flag.is_true())
            {
                let message = format!(
                    "`required: true` stands on the property `{name}`; it is taken as required"
                );
                self.repaired(
                    flag,
                    "misplaced-required",
                    message,
                    "list the property in its object's `required`",
                );
                schema.required.push(name.to_owned());
            }
            schema.properties.insert(name.to_owned(), self.merged(&nodes, depth + 1));
        }
        if !inner.items.is_empty() {
            schema.items = Some(Box::new(self.merged(&inner.items, depth + 1)));
        }
        if !inner.values.is_empty() {
            schema.additional_properties =
                Additional::Matching(Box::new(self.merged(&inner.values, depth + 1)));
        }
        let is_closed = schema.additional_properties == Additional::Forbidden;
        let mut seen = foldhash::HashSet::default();
        let required = std::mem::take(&mut schema.required);
        let possible = required.iter().filter(|name| {
            seen.insert(*name) && (!is_closed || schema.properties.contains_key(*name))
        });
        schema.required = possible.cloned().collect();
    }
}

/// Takes the schema of the properties that an object does not list.
fn read_unlisted<'a>(schema: &mut Schema, inner: &mut Inner<'a>, values: Node<'a>) {
    if admits_nothing(values) {
        schema.additional_properties = Additional::Forbidden;
    } else if values.len() > 0 {
        inner.values.push(values);
    }
}

/// Whether a schema is `false`, or `{not: {}}`, which is how OpenAPI 3.0 has to say that.
fn admits_nothing(schema: Node<'_>) -> bool {
    let admits_all = |not: Node<'_>| not.is_true() || not.is_object() && not.len() == 0;
    schema.as_bool() == Some(false)
        || schema.len() == 1 && schema.get("not").is_some_and(admits_all)
}

/// Whether a `required` that is no list gives a property's name, and not a flag in quotes.
fn is_name(required: Node<'_>) -> bool {
    required.as_str().is_some_and(|text| !["", "true", "false"].contains(&&*text.to_lowercase()))
}

fn xml_of(node: Node<'_>) -> Xml {
    let text = |key: &str| node.text_at(key).map(str::to_owned);
    let kind = node.text_at("nodeType");
    Xml {
        name: text("name"),
        namespace: text("namespace"),
        prefix: text("prefix"),
        attribute: node.flag("attribute") || kind == Some("attribute"),
        text: node.flag("x-ms-text") || matches!(kind, Some("text" | "cdata")),
        wrapped: node.flag("wrapped") || kind == Some("element"),
    }
}
