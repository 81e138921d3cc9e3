//! Plays a GraphQL server: runs each operation against made-up things. It remembers nothing.

use apollo_compiler::ast::Type;
use apollo_compiler::resolvers::{Execution, FieldError, ObjectValue, ResolveInfo, ResolvedValue};
use apollo_compiler::response::{JsonMap, JsonValue};
use apollo_compiler::schema::ExtendedType;
use apollo_compiler::validation::Valid;
use apollo_compiler::{ExecutableDocument, Schema};
use axum::Json;
use axum::http::StatusCode;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use serde_json::{Value, json};

use super::SERVICE_HEADER;
use crate::model::ir::{self, Service};
use crate::model::schema::{self, Direction};
use crate::runtime::backend::graphql::parse_schema;

/// The GraphQL services of a mock, each with its schema.
pub(super) struct Endpoints {
    services: Vec<(Service, Valid<Schema>)>,
    /// How many items a list has.
    items: usize,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Request {
    query: String,
    operation_name: Option<String>,
    variables: Option<JsonMap>,
}

struct Thing<'a> {
    service: &'a Service,
    type_name: &'a str,
    /// How many items its lists have.
    items: usize,
    /// Its place in a list, from 1.
    number: usize,
    /// The arguments that led to it, which its fields of the same names repeat.
    given: JsonMap,
}

impl Endpoints {
    /// Takes the GraphQL services out of `all`.
    pub(super) fn take(all: &mut Vec<Service>, items: usize) -> Self {
        let own = all.extract_if(.., |service| service.is_graphql());
        let with_schema = |service: Service| {
            let schema = parse_schema(&service.graphql_schema);
            (service, schema)
        };
        Self { services: own.map(with_schema).collect(), items }
    }

    /// Nothing if the request is not for one of these. The first whose schema it fits answers.
    pub(super) fn answer(&self, head: &Parts, body: &[u8]) -> Option<Response> {
        let wanted = head.headers.get(SERVICE_HEADER);
        let is_endpoint = matches!(head.uri.path(), "/" | "/graphql") && head.method == "POST";
        let request: Request = serde_json::from_slice(is_endpoint.then_some(body)?).ok()?;
        let services =
            self.services.iter().filter(|(it, _)| wanted.is_none_or(|name| name == &it.name));
        let outcomes = services.map(|(service, schema)| self.run(service, schema, &request));
        Some(match outcomes.reduce(|first, next| first.or_else(|why| next.or(Err(why))))? {
            Ok(response) => Json(response).into_response(),
            Err(errors) => {
                (StatusCode::BAD_REQUEST, Json(json!({ "errors": errors }))).into_response()
            }
        })
    }

    fn run(
        &self,
        service: &Service,
        schema: &Valid<Schema>,
        request: &Request,
    ) -> Result<Value, Value> {
        let document = ExecutableDocument::parse_and_validate(schema, &request.query, "query")
            .map_err(|faulty| json!(Vec::from_iter(faulty.errors.iter().map(|it| it.to_json()))))?;
        let refusal = |why: apollo_compiler::request::RequestError| {
            json!([why.to_graphql_error(&document.sources)])
        };
        let operation =
            document.operations.get(request.operation_name.as_deref()).map_err(refusal)?;
        let variables = request.variables.clone().unwrap_or_default();
        let (type_name, items) = (operation.object_type().as_str(), self.items);
        let root = Thing { service, type_name, items, number: 1, given: JsonMap::new() };
        let execution = Execution::new(schema, &document).operation(operation);
        let execution = execution.raw_variable_values(&variables).enable_schema_introspection(true);
        execution.execute_sync(&root).map(|response| json!(response)).map_err(refusal)
    }
}

impl ObjectValue for Thing<'_> {
    fn type_name(&self) -> &str {
        self.type_name
    }

    fn resolve_field<'a>(
        &'a self,
        info: &'a ResolveInfo<'a>,
    ) -> Result<ResolvedValue<'a>, FieldError> {
        Ok(self.value(info, &info.field_definition().ty, self.number))
    }
}

impl Thing<'_> {
    fn value<'a>(
        &'a self,
        info: &'a ResolveInfo<'a>,
        ty: &'a Type,
        number: usize,
    ) -> ResolvedValue<'a> {
        let (schema, name) = (info.schema(), ty.inner_named_type());
        let definition = schema.types.get(name);
        let is_leaf = definition.is_none_or(ExtendedType::is_leaf);
        let given = self.given.get(info.field_name()).filter(|_| is_leaf && number == self.number);
        if let Some(given) =
            given.filter(|given| given.is_array() == ty.is_list() && !given.is_object())
        {
            return ResolvedValue::Leaf(given.clone());
        }
        if ty.is_list() {
            return ResolvedValue::list(
                (1..=self.items).map(|n| self.value(info, ty.item_type(), n)).collect::<Vec<_>>(),
            );
        }
        let implementers = info.implementers_map().get(name).map(|all| &all.objects);
        let type_name = match definition {
            Some(ExtendedType::Enum(all)) => {
                return ResolvedValue::leaf(all.values.keys().next().map_or("", |it| it.as_str()));
            }
            Some(ExtendedType::Object(_)) => Some(name),
            Some(ExtendedType::Union(union)) => {
                union.members.iter().cycle().nth(number - 1).map(|it| &it.name)
            }
            Some(ExtendedType::Interface(_)) => implementers.and_then(|all| all.first()),
            _ => return ResolvedValue::Leaf(self.scalar(info.field_name(), name, number)),
        };
        // A payload repeats the input, whose fields are one level down.
        let arguments = info.arguments().iter();
        let inner = info.arguments().values().filter_map(JsonValue::as_object).flatten();
        let inherited =
            self.given.iter().filter(|_| schema.type_field(self.type_name, "id").is_err());
        let given = inherited
            .chain(inner)
            .chain(arguments)
            .map(|(key, value)| (key.clone(), value.clone()));
        // Lists within lists would multiply without end.
        let items = if info.field_definition().ty.is_list() { 1 } else { self.items };
        let thing = |type_name| Thing {
            service: self.service,
            type_name,
            items,
            number,
            given: given.collect(),
        };
        ResolvedValue::nullable_object(type_name.map(|name| thing(name.as_str())))
    }

    fn scalar(&self, field: &str, scalar: &str, number: usize) -> JsonValue {
        let schemas = &self.service.schemas;
        let own =
            schemas.get(&ir::SchemaId::new(self.type_name)).and_then(|it| it.properties.get(field));
        let example = own.map(|own| schema::example(schemas, own, field, Direction::Reply));
        match (scalar, example) {
            ("ID", _) => number.to_string().into(),
            // Every list is one page.
            ("Boolean", _) => (!matches!(field, "hasNextPage" | "hasPreviousPage")).into(),
            ("Int" | "Float", _) => number.into(),
            (_, Some(Value::String(text))) => text.into(),
            _ => field.into(),
        }
    }
}
