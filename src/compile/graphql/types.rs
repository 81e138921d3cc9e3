//! GraphQL's types into the IR's schemas. Only those that a tool reaches are lowered.

use apollo_compiler::ast::{self, DirectiveList, FieldDefinition, InputValueDefinition, Type};
use apollo_compiler::collections::HashMap;
use apollo_compiler::schema::{ExtendedType, Implementers, InputObjectType};
use apollo_compiler::validation::Valid;
use apollo_compiler::{Name, Node};
use serde_json::{Value, json};

use super::subjects::Entities;
use crate::compile::Detail;
use crate::compile::openapi::prose::clean;
use crate::model::ir::{Additional, Discriminator, Schema, SchemaId, Schemas, Types as Json};
use crate::support::text::fold;

/// Lists within lists past this depth take any value, so that the IR stays shallow.
const MAX_LISTS: usize = 16;

pub(super) struct Types<'a> {
    pub(super) schema: &'a Valid<apollo_compiler::Schema>,
    pub(super) entities: Entities<'a>,
    pub(super) with_replies: bool,
    implementers: HashMap<Name, Implementers>,
    /// The types that were referred to, which may not be lowered yet.
    wanted: indexmap::IndexSet<Name>,
}

impl<'a> Types<'a> {
    pub(super) fn new(schema: &'a Valid<apollo_compiler::Schema>, detail: Detail) -> Self {
        let (entities, implementers) = (Entities::of(schema), schema.implementers_map());
        let with_replies = detail > Detail::Requests;
        Self { schema, entities, with_replies, implementers, wanted: Default::default() }
    }

    /// Lowers the types that were referred to, then those that they refer to, and so on.
    pub(super) fn into_schemas(mut self) -> Schemas {
        let mut schemas = Schemas::default();
        while let Some(name) = self.wanted.get_index(schemas.0.len()).cloned() {
            let definition = self.schema.types.get(&name).map(|it| self.definition(it));
            schemas.insert(SchemaId::new(&name), definition.unwrap_or_default());
        }
        schemas
    }

    /// An argument, a variable or a field of an input.
    pub(super) fn input(&mut self, value: &InputValueDefinition) -> Schema {
        let mut schema = self.of(&value.ty);
        annotate(&mut schema, value.description.as_ref(), &value.directives);
        schema.default = value.default_value.as_deref().map(|value| Box::new(to_json(value)));
        if let Some(resource) = self.entities.referred_to_by(value) {
            schema.set_refers_to(&resource);
        }
        schema
    }

    pub(super) fn of(&mut self, ty: &Type) -> Schema {
        wrapped(ty, self.named(ty.inner_named_type()))
    }

    fn named(&mut self, name: &Name) -> Schema {
        let is_scalar = self.schema.get_scalar(name).is_some();
        well_known(name).filter(|_| is_scalar).unwrap_or_else(|| {
            self.wanted.insert(name.clone());
            Schema::referring_to(SchemaId::new(name))
        })
    }

    fn definition(&mut self, definition: &'a ExtendedType) -> Schema {
        let mut schema = match definition {
            ExtendedType::Scalar(_) => Schema::default(),
            ExtendedType::Enum(definition) => {
                let mut schema = Schema::of(Json::STRING);
                schema.set_values(definition.values.keys().map(|value| value.as_str().into()));
                schema
            }
            ExtendedType::InputObject(definition) => self.input_object(definition),
            ExtendedType::Object(_) | ExtendedType::Interface(_) | ExtendedType::Union(_) => {
                self.output_object(definition)
            }
        };
        schema.description = prose(definition.description());
        schema
    }

    fn input_object(&mut self, definition: &InputObjectType) -> Schema {
        let is_one_of = definition.directives.has("oneOf");
        let mut schema = Schema::of(Json::OBJECT);
        schema.additional_properties = Additional::Forbidden;
        for (name, field) in &definition.fields {
            let mut field = (***field).clone();
            schema.set_required(name, field.is_required());
            if is_one_of {
                field.ty = Node::new((*field.ty).clone().non_null());
            }
            schema.properties.insert(name.to_string(), self.input(&field));
        }
        if is_one_of {
            schema.details_mut().exclusive = vec![schema.properties.keys().cloned().collect()];
            schema.limits_mut().min_properties = Some(1);
        }
        schema
    }

    /// No property is required, since a reply has only those that were selected.
    fn output_object(&mut self, definition: &'a ExtendedType) -> Schema {
        let mut schema = Schema::of(Json::OBJECT);
        // A root type within a reply cannot be selected from.
        let is_root =
            super::fields::roots(self.schema).any(|(_, root)| root.name == *definition.name());
        for field in output_fields(definition).filter(|_| !is_root) {
            let mut property = self.of(&field.ty);
            annotate(&mut property, field.description.as_ref(), &field.directives);
            if !field.arguments.is_empty() {
                let arguments = field.arguments.iter().map(|it| format!("{}: {}", it.name, it.ty));
                let takes = format!("Takes ({}).", arguments.collect::<Vec<_>>().join(", "));
                property.description = format!("{} {takes}", property.description).trim().into();
            }
            schema.properties.insert(field.name.to_string(), property);
        }
        let members = self.possible_types(definition);
        if !members.is_empty() {
            let branches = members.iter().map(Name::to_string).zip(0..).collect();
            let property = "__typename".into();
            schema.details_mut().discriminator = Some(Discriminator { property, branches });
        }
        schema.any_of = members.iter().map(|member| self.named(member)).collect();
        schema
    }

    /// The members of a union, or the objects that implement an interface.
    pub(super) fn possible_types(&self, definition: &ExtendedType) -> Vec<Name> {
        let members = definition.as_union().into_iter().flat_map(|union| &union.members);
        let implementers = self.implementers.get(definition.name());
        let objects = implementers.into_iter().flat_map(|all| &all.objects);
        members.map(|member| &member.name).chain(objects).cloned().collect()
    }
}

/// The schema of a type's lists and nulls, around that of its named type.
pub(super) fn wrapped(ty: &Type, named: Schema) -> Schema {
    fn wrap(ty: &Type, named: Schema, lists: usize) -> Schema {
        let mut schema = match ty.is_list() {
            true if lists == MAX_LISTS => return Schema::default(),
            true => {
                let mut list = Schema::of(Json::ARRAY);
                list.items = Some(Box::new(wrap(ty.item_type(), named, lists + 1)));
                list
            }
            false => named,
        };
        if ty.is_non_null() {
            return schema;
        }
        if schema.reference.is_none() {
            schema.types = schema.types | Json::NULL;
            return schema;
        }
        let mut or_null = Schema::default();
        or_null.any_of = vec![schema, Schema::of(Json::NULL)].into();
        or_null
    }
    wrap(ty, named, 0)
}

/// The built-in scalars, and those that most servers which have them spell alike.
pub(super) fn well_known(scalar: &str) -> Option<Schema> {
    let (types, format) = match fold(scalar).as_str() {
        "string" | "id" => (Json::STRING, ""),
        "int" => (Json::INTEGER, "int32"),
        "float" => (Json::NUMBER, ""),
        "boolean" => (Json::BOOLEAN, ""),
        "datetime" | "datetimeiso" | "iso8601datetime" | "timestamptz" => {
            (Json::STRING, "date-time")
        }
        "date" | "localdate" | "iso8601date" => (Json::STRING, "date"),
        "uri" | "url" => (Json::STRING, "uri"),
        "uuid" => (Json::STRING, "uuid"),
        "email" | "emailaddress" => (Json::STRING, "email"),
        _ => return None,
    };
    let mut schema = Schema::of(types);
    schema.format = format.into();
    Some(schema)
}

/// The fields of an object or an interface.
pub(super) fn output_fields(
    definition: &ExtendedType,
) -> impl Iterator<Item = &FieldDefinition> + Clone {
    let of_object = definition.as_object().map(|object| &object.fields);
    let fields = of_object.or(definition.as_interface().map(|interface| &interface.fields));
    fields.into_iter().flat_map(|fields| fields.values()).map(|field| &***field)
}

pub(super) fn prose(description: Option<&Node<str>>) -> String {
    description.map(|text| clean(text)).unwrap_or_default()
}

/// The description, followed by why the thing is deprecated, and whether it is.
pub(super) fn about(description: Option<&Node<str>>, directives: &DirectiveList) -> (String, bool) {
    let (text, deprecation) = (prose(description), directives.get("deprecated"));
    let reason = deprecation.and_then(|it| it.specified_argument_by_name("reason")?.as_str());
    let text = match reason {
        Some(reason) => format!("{text}\n\nDeprecated: {}", clean(reason)).trim().to_owned(),
        None => text,
    };
    (text, deprecation.is_some())
}

fn annotate(schema: &mut Schema, description: Option<&Node<str>>, directives: &DirectiveList) {
    (schema.description, schema.deprecated) = about(description, directives);
}

fn to_json(value: &ast::Value) -> Value {
    match value {
        ast::Value::Null | ast::Value::Variable(_) => Value::Null,
        ast::Value::Enum(name) => json!(name.as_str()),
        ast::Value::String(text) => json!(text),
        ast::Value::Boolean(is_true) => json!(is_true),
        ast::Value::Int(number) => number.as_str().parse().unwrap_or_default(),
        ast::Value::Float(number) => number.as_str().parse().unwrap_or_default(),
        ast::Value::List(items) => items.iter().map(|item| to_json(item)).collect(),
        ast::Value::Object(fields) => {
            fields.iter().map(|(name, value)| (name.as_str(), to_json(value))).collect()
        }
    }
}
