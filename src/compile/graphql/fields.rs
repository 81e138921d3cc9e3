//! A tool for each field of the query and mutation types.

use apollo_compiler::Node;
use apollo_compiler::ast::{FieldDefinition, InputValueDefinition, OperationType};
use apollo_compiler::schema::ObjectType;

use super::files::Files;
use super::selection;
use super::types::{Types, about};
use crate::compile::openapi::{assign_keys, describe};
use crate::model::ir::{
    Argument, FIELDS, GraphQl, Hints, Kind, Operation, Place, Response, RootField, Schema, Subject,
    Types as Json,
};
use crate::support::text::snake_case;

/// How many items the example of a connection asks for. Many servers demand a number.
const EXAMPLE_PAGE: u8 = 10;

/// The query type and the mutation type.
pub(super) fn roots(
    schema: &apollo_compiler::Schema,
) -> impl Iterator<Item = (OperationType, &Node<ObjectType>)> {
    [OperationType::Query, OperationType::Mutation]
        .into_iter()
        .filter_map(|kind| Some((kind, schema.get_object(schema.root_operation(kind)?)?)))
}

pub(super) fn lower(types: &mut Types<'_>, files: &Files) -> Vec<Operation> {
    let mut tools = Vec::new();
    for (kind, root) in roots(types.schema) {
        for field in root.fields.values() {
            let origin = files.locate(field.name.location());
            tools.push(Operation { origin, ..of_field(types, kind, field) });
        }
    }
    tools
}

fn of_field(types: &mut Types<'_>, kind: OperationType, field: &FieldDefinition) -> Operation {
    let (description, deprecated) = about(field.description.as_ref(), &field.directives);
    let reply = types.with_replies.then(|| types.of(&field.ty));
    let subject = types.entities.subject(kind, field);
    let inputs = field.arguments.iter().map(|argument| &**argument);
    let mut tool = tool(types, (kind, &field.name), subject, inputs, reply);
    describe(&mut tool, "", description);

    let selection = selection::default(types, &field.ty);
    if !selection.is_empty() {
        let mut schema = Schema::of(Json::STRING);
        schema.description = format!(
            "The GraphQL selection within {}. describe_tool gives its fields, at the pointer /returns.",
            field.ty.inner_named_type()
        );
        schema.default = Some(Box::new(selection.as_str().into()));
        let (key, name, place) = (FIELDS.into(), FIELDS.into(), Place::BodyField);
        tool.arguments.push(Argument { key, name, place, schema, ..Argument::default() });
    }
    let variables = field.arguments.iter().map(|it| {
        // A variable that is left out must be allowed to be, so that the field's default holds.
        let ty = if it.is_required() { (*it.ty).clone() } else { (*it.ty).clone().nullable() };
        (it.name.to_string(), ty.to_string())
    });
    let field = RootField { variables: variables.collect(), selection };
    Operation { kind: Kind::GraphQl(Box::new(GraphQl::Field(field))), deprecated, ..tool }
}

/// What the tool of a field and the tool of an operation have in common.
pub(super) fn tool<'v>(
    types: &mut Types<'_>,
    (kind, name): (OperationType, &str),
    subject: Subject,
    inputs: impl Iterator<Item = &'v InputValueDefinition>,
    reply: Option<Schema>,
) -> Operation {
    let argument = |input: &InputValueDefinition| {
        let mut schema = types.input(input);
        if schema.details().refers_to.as_deref() == Some("") {
            schema.set_refers_to(&subject.resource);
        }
        let (name, required) = (input.name.to_string(), input.is_required());
        Argument { name, place: Place::BodyField, required, schema, ..Argument::default() }
    };
    let mut arguments: Vec<_> = inputs.map(argument).collect();
    assign_keys(&mut arguments);
    let has_first = arguments.iter().any(|argument| argument.key == "first");
    let response = Response {
        status: "default".into(),
        description: "The data that was selected.".into(),
        media_types: vec!["application/json".into()],
        schema: reply.map(Box::new),
        ..Response::default()
    };
    let destructive = snake_case(name).split('_').all(|word| !matches!(word, "create" | "add"));
    Operation {
        operation_id: Some(name.into()),
        method: kind.name().to_ascii_uppercase(),
        path: name.into(),
        group: subject.resource.clone(),
        hints: match kind {
            OperationType::Query => Hints::of_method("GET"),
            _ => Hints { destructive, ..Hints::of_method("POST") },
        },
        subject: Some(Box::new(subject)),
        example: has_first.then(|| [("first".into(), EXAMPLE_PAGE.into())].into_iter().collect()),
        arguments,
        responses: vec![response],
        ..Operation::default()
    }
}
