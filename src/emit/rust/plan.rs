//! Decides which Rust types stand for the schemas that a service's tools reach.

use std::collections::VecDeque;

use foldhash::HashMap;
use indexmap::IndexSet;
use serde_json::Value;

use super::model::{Def, DefId, Field, Origin, Shape, Site, Ty};
use crate::model::ir::{Additional, Argument, Operation, Place, Schema, SchemaId, Schemas, Types};
use crate::model::schema::properties;
use crate::model::typed::ReplyKind;

/// A shared schema, and the tag that its type leaves out.
type SharedKey<'a> = (&'a SchemaId, Option<&'a str>);

pub(super) struct Planner<'a> {
    pub(super) schemas: &'a Schemas,
    pub(super) defs: Vec<Def<'a>>,
    /// The group that new definitions go to.
    pub(super) group: usize,
    with_replies: bool,
    is_input: bool,
    shared: HashMap<SharedKey<'a>, DefId>,
    inline: HashMap<(&'a str, Shape<'a>), DefId>,
    ids: HashMap<(&'a str, Ty), DefId>,
    /// Shared schemas wait here, so that a chain of references costs no stack.
    pending: VecDeque<(DefId, &'a Schema, Option<&'a str>)>,
}

/// What a schema comes to: a type that can be spelt in place, or one that needs a name.
pub(super) enum Planned<'a> {
    Spelt(Ty),
    Defined(Shape<'a>),
}

impl<'a> Planner<'a> {
    pub(super) fn new(schemas: &'a Schemas, with_replies: bool) -> Self {
        Self {
            schemas,
            defs: Vec::new(),
            group: 0,
            with_replies,
            is_input: true,
            shared: HashMap::default(),
            inline: HashMap::default(),
            ids: HashMap::default(),
            pending: VecDeque::new(),
        }
    }

    /// Defines a tool's argument struct. `ids` has the resource of each argument that takes an id.
    pub(super) fn arguments(
        &mut self,
        operation: &'a Operation,
        ids: &HashMap<&str, &'a str>,
    ) -> DefId {
        let tool =
            self.define(Shape::Alias(Ty::Any), "", Origin::Tool { operation, reply: Ty::Any });
        let resource_of = |argument: &Argument| ids.get(argument.key.as_str()).copied();
        let fields = operation
            .arguments
            .iter()
            .map(|argument| self.argument(argument, Site::top(tool), resource_of(argument)));
        let mut fields: Vec<_> = fields.collect();
        let media = operation.body.as_ref().and_then(|body| body.media.first());
        if media.is_some_and(|media| media.media_type.contains("merge-patch")) {
            // There `null` removes a property, whatever its schema says.
            let removable =
                |field: &&mut Field<'_>| !field.required && field.place == Some(Place::BodyField);
            fields
                .iter_mut()
                .filter(removable)
                .for_each(|field| field.ty = field.ty.clone().or_null());
        }
        self.defs[tool].shape = Shape::Struct { fields, extra: None };
        self.define_pending();
        tool
    }

    /// Gives a tool its reply type. It comes after the arguments of all tools.
    pub(super) fn reply(&mut self, tool: DefId, operation: &'a Operation) {
        self.is_input = false;
        self.group = self.defs[tool].group;
        let reply = match ReplyKind::of(operation) {
            ReplyKind::Nothing => Ty::Unit,
            ReplyKind::Text => Ty::String,
            ReplyKind::Bytes => Ty::Bytes,
            ReplyKind::Json => self.json_reply(operation, Site::top(tool).property("reply")),
        };
        self.defs[tool].origin = Origin::Tool { operation, reply };
        self.define_pending();
    }

    fn json_reply(&mut self, operation: &'a Operation, site: Site<'a>) -> Ty {
        let successes =
            || operation.responses.iter().filter(|response| response.status.starts_with('2'));
        let mut bodies: Vec<_> =
            successes().filter_map(|response| response.schema.as_deref()).collect();
        if bodies.is_empty() {
            bodies.extend(operation.success().and_then(|response| response.schema.as_deref()));
        }
        let ty = match bodies.as_slice() {
            [only] => self.ty(only, site),
            _ => {
                let planned = self.untagged(bodies, site);
                self.place(planned, "", "", site)
            }
        };
        if successes().any(|response| response.schema.is_none()) { ty.or_null() } else { ty }
    }

    fn argument(
        &mut self,
        argument: &'a Argument,
        site: Site<'a>,
        resource: Option<&'a str>,
    ) -> Field<'a> {
        let mut ty = self.ty(&argument.schema, site.property(&argument.key));
        // For a parameter, `null` only means unset.
        if !argument.place.is_body() && !argument.required {
            ty = ty.without_null().clone();
        }
        let core = ty.core_mut(true);
        if let (Some(resource), Ty::String | Ty::Integer) = (resource, &core) {
            *core = self.id(resource, core.clone());
        }
        let doc = self.schemas.resolve(&argument.schema).description;
        Field {
            key: &argument.key,
            doc,
            ty,
            required: argument.required,
            place: Some(argument.place),
        }
    }

    fn id(&mut self, resource: &'a str, inner: Ty) -> Ty {
        let next = self.defs.len();
        let id = *self.ids.entry((resource, inner.clone())).or_insert(next);
        if id == next {
            self.define(Shape::Id(inner), "", Origin::Id(resource));
        }
        Ty::Named(id)
    }

    /// The type of a schema's values.
    pub(super) fn ty(&mut self, schema: &'a Schema, site: Site<'a>) -> Ty {
        let found = self.schemas.resolve(schema);
        let ty = match found.id {
            Some(id) if !is_plain(found.schema) => self.shared((id, None), found.schema),
            _ => {
                let planned = self.plan(found.schema, site);
                self.place(planned, &found.schema.title, found.description, site)
            }
        };
        if found.nullable || found.values.contains(&Value::Null) { ty.or_null() } else { ty }
    }

    pub(super) fn shared(&mut self, key: SharedKey<'a>, schema: &'a Schema) -> Ty {
        let next = self.defs.len();
        let id = *self.shared.entry(key).or_insert(next);
        if id == next {
            let (name, tag) = (key.0.as_str(), key.1);
            let origin = if tag.is_some() { Origin::Variant(name) } else { Origin::Shared(name) };
            self.define(Shape::Alias(Ty::Any), &schema.description, origin);
            self.pending.push_back((id, schema, tag));
        }
        Ty::Named(id)
    }

    fn define_pending(&mut self) {
        while let Some((id, schema, tag)) = self.pending.pop_front() {
            let planned = match tag {
                Some(_) => Planned::Defined(self.record(schema, tag, Site::top(id))),
                None => self.plan(schema, Site::top(id)),
            };
            self.defs[id].shape = match planned {
                Planned::Spelt(ty) => Shape::Alias(ty),
                Planned::Defined(shape) => shape,
            };
        }
    }

    /// Gives an inline schema its type. Those of one key and shape share a definition.
    pub(super) fn place(
        &mut self,
        planned: Planned<'a>,
        title: &'a str,
        doc: &'a str,
        site: Site<'a>,
    ) -> Ty {
        let shape = match planned {
            Planned::Spelt(ty) => return ty,
            Planned::Defined(shape) => shape,
        };
        let key = (if shape.scalars().is_some() { "" } else { site.key }, shape);
        let Some(&id) = self.inline.get(&key) else {
            self.inline.insert(key.clone(), self.defs.len());
            return Ty::Named(self.define(
                key.1,
                doc,
                Origin::Inline { site, title, is_reused: false },
            ));
        };
        let def = &mut self.defs[id];
        if def.doc != doc {
            def.doc = "";
        }
        if let Origin::Inline { is_reused, site: first, .. } = &mut def.origin {
            *is_reused |= first.owner != site.owner;
            // `state` is a better name for it than the `item` of a list called `state`.
            if site.part.is_empty() && !first.part.is_empty() {
                *first = site;
            }
        }
        Ty::Named(id)
    }

    fn define(&mut self, shape: Shape<'a>, doc: &'a str, origin: Origin<'a>) -> DefId {
        let (group, is_input) = (self.group, self.is_input);
        self.defs.push(Def { name: String::new(), doc, shape, origin, group, is_input });
        self.defs.len() - 1
    }

    fn plan(&mut self, schema: &'a Schema, site: Site<'a>) -> Planned<'a> {
        if let Some(union) = self.union(schema, site) {
            return union;
        }
        match kinds(schema).collect::<Vec<_>>().as_slice() {
            [] => Planned::Spelt(Ty::Any),
            [kind] => self.plan_kind(schema, *kind, site),
            several => {
                let variants = several.iter().map(|kind| {
                    let planned = self.plan_kind(schema, *kind, site);
                    self.place(planned, "", "", site.part(kind.names().next().unwrap_or_default()))
                });
                Planned::Defined(Shape::Untagged(variants.collect()))
            }
        }
    }

    /// Plans those of a schema's values that have one JSON type.
    fn plan_kind(&mut self, schema: &'a Schema, kind: Types, site: Site<'a>) -> Planned<'a> {
        Planned::Spelt(match kind {
            Types::OBJECT if schema.properties.is_empty() => {
                Ty::Map(Box::new(self.unlisted(schema, site)))
            }
            Types::OBJECT => return Planned::Defined(self.record(schema, None, site)),
            Types::ARRAY => {
                let items =
                    schema.items.as_deref().filter(|_| schema.details().prefix_items.is_empty());
                Ty::List(Box::new(items.map_or(Ty::Any, |items| self.ty(items, site.part("item")))))
            }
            Types::STRING if schema.is_binary() => Ty::Base64,
            Types::STRING
                if schema.values.iter().all(|value| value.as_str().is_none_or(str::is_empty)) =>
            {
                Ty::String
            }
            Types::STRING => {
                let values: IndexSet<_> = schema.values.iter().filter_map(Value::as_str).collect();
                return Planned::Defined(Shape::Enum {
                    values: values.into_iter().collect(),
                    is_open: true,
                });
            }
            Types::INTEGER if is_unsigned(schema) => Ty::Unsigned,
            Types::INTEGER => Ty::Integer,
            Types::NUMBER => Ty::Number,
            _ => Ty::Bool,
        })
    }

    /// The struct of an object, less the property `tag`.
    pub(super) fn record(
        &mut self,
        schema: &'a Schema,
        tag: Option<&str>,
        site: Site<'a>,
    ) -> Shape<'a> {
        let mut fields = Vec::with_capacity(schema.properties.len());
        for (key, property, required) in properties(schema) {
            let found = self.schemas.resolve(property);
            if Some(key) == tag || (found.read_only && !self.with_replies) {
                continue;
            }
            // One type serves requests and replies, so a field that only one has is optional.
            let required = !found.read_only && !found.write_only && required;
            let ty = self.ty(property, site.property(key));
            fields.push(Field { key, doc: found.description, ty, required, place: None });
        }
        let lists_all = fields.len() + usize::from(tag.is_some()) >= schema.properties.len();
        let extra = if lists_all { self.unlisted(schema, site) } else { Ty::Any };
        Shape::Struct { fields, extra: Some(extra) }
    }

    fn unlisted(&mut self, schema: &'a Schema, site: Site<'a>) -> Ty {
        match &schema.additional_properties {
            Additional::Matching(values) if schema.details().pattern_properties.is_empty() => {
                self.ty(values, site.part("value"))
            }
            _ => Ty::Any,
        }
    }
}

/// The JSON types other than `null` that a schema names, or else that its keywords suggest.
pub(super) fn kinds(schema: &Schema) -> impl Iterator<Item = Types> {
    let types = if !schema.types.is_any() {
        schema.types
    } else if !schema.properties.is_empty()
        || matches!(schema.additional_properties, Additional::Matching(_))
    {
        Types::OBJECT
    } else if schema.items.is_some() {
        Types::ARRAY
    } else if schema.is_binary() {
        Types::STRING
    } else {
        Types::of_all(&schema.values)
    };
    let all =
        [Types::BOOLEAN, Types::INTEGER, Types::NUMBER, Types::STRING, Types::ARRAY, Types::OBJECT];
    all.into_iter().filter(move |kind| types.has(*kind))
}

/// Whether a schema is one scalar or anything at all, which reads better in place than as an alias.
fn is_plain(schema: &Schema) -> bool {
    let is_scalar = |kind: Types| !kind.has(Types::OBJECT | Types::ARRAY);
    let has_cases = !schema.any_of.is_empty() || schema.values.iter().any(Value::is_string);
    !has_cases && kinds(schema).count() <= 1 && kinds(schema).all(is_scalar)
}

fn is_unsigned(schema: &Schema) -> bool {
    let limits = schema.limits();
    let past_signed = limits.maximum.as_ref().is_some_and(|most| most.is_u64() && !most.is_i64());
    let from_zero = limits.minimum.as_ref().is_some_and(serde_json::Number::is_u64);
    schema.format == "uint64" || (past_signed && from_zero)
}
