//! The front end for GraphQL: a schema into a service, with a tool for each root field or operation.

mod fields;
mod files;
mod introspection;
mod operations;
mod selection;
mod stages;
mod subjects;
mod types;

use std::collections::BTreeSet;

use apollo_compiler::ast::{self, DirectiveList};
use apollo_compiler::schema::{ExtendedType, ScalarType};
use apollo_compiler::validation::Valid;
use apollo_compiler::{Name, Node, Schema};

use self::files::{File, Files};
pub(crate) use self::introspection::introspect;
use self::types::Types;
use super::Detail;
use super::openapi::Lowered;
use crate::model::Diagnostic;
use crate::model::ir::{Map, Requirement, SecurityScheme, Service};

/// A schema says nothing of credentials, and nearly every server takes a bearer token.
const SCHEME: &str = "token";

/// Lowers the schema in `schema_files`. With `operation_files`, their operations are its only tools.
fn lower(
    schema_files: Vec<File>,
    operation_files: Option<Vec<File>>,
    detail: Detail,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Lowered, Diagnostic> {
    let sources = schema_files.iter().map(|file| file.origin.name.clone()).collect();
    let mut files = Files::default();
    let schema = build(&mut files, schema_files, warnings)?;
    let mut types = Types::new(&schema, detail);
    let (mut operations, skipped) = match operation_files {
        Some(written) => operations::lower(&mut types, &mut files, written, warnings)?,
        None => (fields::lower(&mut types, &files), 0),
    };
    for operation in &mut operations {
        let with_token = Requirement::from_iter([(SCHEME.into(), Vec::new())]);
        operation.security = vec![with_token, Requirement::default()];
    }
    let description = types::prose(schema.schema_definition.description.as_ref());
    let schemas = types.into_schemas();

    let mut bare = without_annotations(schema.into_inner());
    if detail > Detail::Requests {
        bare = bare.validate().map_or_else(
            |faulty| {
                warnings.extend(files.faults(&faulty.errors));
                faulty.partial
            },
            Valid::into_inner,
        );
    }
    let token = SecurityScheme::Token { prefix: "Bearer".into() };
    let service = Service {
        description,
        sources,
        security_schemes: Map::from_iter([(SCHEME.into(), token)]),
        graphql_schema: bare.serialize().no_indent().to_string(),
        operations,
        schemas,
        ..Service::default()
    };
    Ok(Lowered { service, skipped })
}

/// Joins the files. Small faults, which published schemas often have, are warnings.
fn build(
    files: &mut Files,
    given: Vec<File>,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Valid<Schema>, Diagnostic> {
    let first = given[0].origin.clone();
    let mut builder = Schema::builder().adopt_orphan_extensions().ignore_builtin_redefinitions();
    for file in given {
        let mut document = files.parse(introspection::to_sdl(file)?)?;
        document.definitions.retain(|definition| !definition.is_executable_definition());
        builder = builder.add_ast(&document);
    }
    let mut schema = builder.build().unwrap_or_else(|faulty| {
        warnings.extend(files.faults(&faulty.errors));
        faulty.partial
    });
    define_missing_types(&mut schema, files, warnings);
    if fields::roots(&schema).next().is_none() {
        let help =
            "give the schema, with all of its files; operations go in the config's `operations`";
        return Err(first.error("not-a-spec", "the schema has no query or mutation type", help));
    }
    Ok(Valid::assume_valid(schema))
}

/// A type that is used and never defined, as a framework's own scalars often are, takes any value.
fn define_missing_types(schema: &mut Schema, files: &Files, warnings: &mut Vec<Diagnostic>) {
    let mut used = Vec::<&Name>::new();
    for definition in schema.types.values() {
        for field in types::output_fields(definition) {
            let arguments = field.arguments.iter().map(|argument| argument.ty.inner_named_type());
            used.extend(arguments.chain([field.ty.inner_named_type()]));
        }
        let inputs = definition.as_input_object().into_iter().flat_map(|it| it.fields.values());
        used.extend(inputs.map(|field| field.ty.inner_named_type()));
    }
    let missing = used.into_iter().filter(|name| !schema.types.contains_key(*name)).cloned();
    for name in missing.collect::<BTreeSet<_>>() {
        let message = format!("the type `{name}` is not defined, so it takes any value");
        let warning = Diagnostic::warning("bad-graphql", message)
            .with_help("define it, or add the file that does");
        warnings.push(warning.at(files.locate(name.location())));
        let (description, directives) = Default::default();
        let scalar = ScalarType { name: name.clone(), description, directives };
        schema.types.insert(name, Node::new(scalar).into());
    }
}

/// What a selection is checked against. Without directives, those of federation need no definition.
fn without_annotations(mut schema: Schema) -> Schema {
    fn strip_value(value: &mut ast::InputValueDefinition) {
        (value.description, value.directives) = (None, DirectiveList::new());
    }
    fn strip_field(field: &mut ast::FieldDefinition) {
        (field.description, field.directives) = (None, DirectiveList::new());
        field.arguments.iter_mut().for_each(|argument| strip_value(argument.make_mut()));
    }
    macro_rules! stripped {
        ($definition:expr) => {{
            let definition = $definition.make_mut();
            (definition.description, definition.directives) = Default::default();
            definition
        }};
    }
    stripped!(schema.schema_definition);
    for definition in schema.types.values_mut().filter(|definition| !definition.is_built_in()) {
        match definition {
            ExtendedType::Scalar(scalar) => _ = stripped!(scalar),
            ExtendedType::Union(union) => _ = stripped!(union),
            ExtendedType::Enum(values) => {
                stripped!(values).values.values_mut().for_each(|value| _ = stripped!(value));
            }
            ExtendedType::Object(object) => {
                stripped!(object).fields.values_mut().for_each(|it| strip_field(it.make_mut()));
            }
            ExtendedType::Interface(object) => {
                stripped!(object).fields.values_mut().for_each(|it| strip_field(it.make_mut()));
            }
            ExtendedType::InputObject(input) => {
                stripped!(input).fields.values_mut().for_each(|it| strip_value(it.make_mut()));
            }
        }
    }
    schema
}
