//! What is selected where the caller does not say: a few plain fields, which need no arguments.

use apollo_compiler::Schema;
use apollo_compiler::ast::{FieldDefinition, Type};
use apollo_compiler::schema::ExtendedType;
use foldhash::HashMap;

use super::types::{Types, output_fields, well_known};
use crate::model::ir::{PAGE_INFO, Schemas};
use crate::present::reply_shape::rank;

/// How many fields are selected of the thing itself, and of each thing within it.
const OWN_FIELDS: usize = 12;
const INNER_FIELDS: usize = 6;
/// How many things are selected within one that only wraps them.
const INNER_THINGS: usize = 3;

/// A page of a list, as Relay's specification has it.
pub(super) struct Connection<'a> {
    pub(super) node: &'a ExtendedType,
    /// Whether the nodes are reached only through `edges`.
    by_edges: bool,
}

impl<'a> Connection<'a> {
    pub(super) fn of(schema: &'a Schema, definition: &ExtendedType) -> Option<Self> {
        let inner = |outer: &ExtendedType, name: &str| {
            let field = output_fields(outer).find(|field| field.name == name)?;
            schema.types.get(field.ty.inner_named_type())
        };
        let page = inner(definition, "pageInfo")?.name();
        schema.type_field(page, "hasNextPage").and(schema.type_field(page, "endCursor")).ok()?;
        let direct = inner(definition, "nodes");
        let node = direct.or_else(|| inner(inner(definition, "edges")?, "node"))?;
        Some(Self { node, by_edges: direct.is_none() })
    }
}

/// Without its outer braces. It is empty for a scalar or an enum.
pub(super) fn default(types: &Types<'_>, ty: &Type) -> String {
    let schema = types.schema;
    let Some(definition) = schema.types.get(ty.inner_named_type()) else { return String::new() };
    let Some(Connection { node, by_edges }) = Connection::of(schema, definition) else {
        return of_thing(types, definition);
    };
    let node = braced(&of_thing(types, node));
    let mut parts = names(&plain_fields(schema, definition, INNER_FIELDS));
    parts.push(if by_edges { format!("edges {{ node{node} }}") } else { format!("nodes{node}") });
    parts.push(PAGE_INFO.into());
    parts.join(" ")
}

fn of_thing(types: &Types<'_>, definition: &ExtendedType) -> String {
    let schema = types.schema;
    if definition.is_leaf() {
        return String::new();
    }
    let is_root =
        |it: &ExtendedType| super::fields::roots(schema).any(|(_, root)| root.name == *it.name());
    if is_root(definition) {
        return "__typename".into();
    }
    let own = plain_fields(schema, definition, OWN_FIELDS);
    let mut parts = names(&own);
    if definition.is_union() {
        parts.extend(of_members(types, definition));
    } else if own.iter().all(|field| field.name != "id") {
        // With no id of its own it wraps what matters, as the payload of a mutation does.
        let inner =
            output_fields(definition).filter(|field| is_selectable(field)).filter_map(|field| {
                let inner =
                    schema.types.get(field.ty.inner_named_type()).filter(|it| !is_root(it))?;
                let fields = names(&plain_fields(schema, inner, INNER_FIELDS)).join(" ");
                (!fields.is_empty()).then(|| format!("{}{}", field.name, braced(&fields)))
            });
        parts.extend(inner.take(INNER_THINGS));
    }
    if parts.is_empty() || !definition.is_object() {
        parts.insert(0, "__typename".into());
    }
    parts.join(" ")
}

fn of_members(types: &Types<'_>, union: &ExtendedType) -> Vec<String> {
    // Fields of one name must have one type throughout a selection.
    let mut known = HashMap::<&str, &Type>::default();
    let mut parts = Vec::new();
    for member in types.possible_types(union).iter().filter_map(|it| types.schema.types.get(it)) {
        let mut fields = plain_fields(types.schema, member, INNER_FIELDS);
        fields.retain(|&field| *known.entry(&field.name).or_insert(&field.ty) == &field.ty);
        if !fields.is_empty() {
            parts.push(format!("... on {}{}", member.name(), braced(&names(&fields).join(" "))));
        }
    }
    parts
}

/// The most telling of a type's scalars and enums.
fn plain_fields<'a>(
    schema: &'a Schema,
    of: &'a ExtendedType,
    most: usize,
) -> Vec<&'a FieldDefinition> {
    let is_plain = |field: &&FieldDefinition| {
        let ty = schema.types.get(field.ty.inner_named_type());
        ty.is_some_and(ExtendedType::is_leaf) && is_selectable(field)
    };
    let mut fields: Vec<_> = output_fields(of).filter(is_plain).collect();
    fields.sort_by_cached_key(|field| {
        let name = field.ty.inner_named_type();
        let leaf = well_known(name).unwrap_or_default();
        // Flags are many and say little.
        (name == "Boolean", rank(&field.name, &Schemas::default().resolve(&leaf)))
    });
    fields.truncate(most);
    fields
}

fn is_selectable(field: &FieldDefinition) -> bool {
    !field.directives.has("deprecated") && !field.arguments.iter().any(|it| it.is_required())
}

fn names(fields: &[&FieldDefinition]) -> Vec<String> {
    fields.iter().map(|field| field.name.to_string()).collect()
}

fn braced(selection: &str) -> String {
    if selection.is_empty() { String::new() } else { format!(" {{ {selection} }}") }
}
