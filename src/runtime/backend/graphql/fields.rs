//! `_fields`: lets through only a selection within the tool's own field, which dodges no rule.

use apollo_compiler::ast::{self, Definition, Selection};
use apollo_compiler::parser::Parser;
use apollo_compiler::schema::ExtendedType;
use apollo_compiler::validation::DiagnosticList;
use apollo_compiler::{ExecutableDocument, Name, Node, Schema, name};

use super::schema_of;
use crate::model::ir::{FieldNames, PAGE_INFO};
use crate::runtime::{CallError, Target};
use crate::support::text;

const MAX_BYTES: usize = 16 << 10;
const MAX_DEPTH: usize = 12;

struct Checker<'a> {
    schema: &'a Schema,
    redacted: FieldNames,
    hidden: FieldNames,
}

/// The selection as it was parsed, with what paging and telling types apart need.
pub(super) fn complete(target: Target<'_>, asked: &str) -> Result<String, CallError> {
    let mut selections = parse(asked).map_err(refusal)?;
    let (schema, operation) = (schema_of(target), target.operation);
    let kind = match operation.method.as_str() {
        "QUERY" => ast::OperationType::Query,
        _ => ast::OperationType::Mutation,
    };
    let field =
        schema.root_operation(kind).and_then(|root| schema.type_field(root, &operation.path).ok());
    let field =
        field.ok_or_else(|| CallError::system("the stored schema lacks the tool's field"))?;
    let ty = field.ty.inner_named_type();
    let (redact, hide) = (&operation.curation.redact, &operation.curation.hide);
    let checker =
        Checker { schema, redacted: FieldNames::new(redact), hidden: FieldNames::new(hide) };
    checker.check(ty, &mut selections, 1).map_err(refusal)?;

    let page = schema.type_field(ty, "pageInfo").ok().map(|info| info.ty.inner_named_type());
    let has = |name| page.is_some_and(|page| schema.type_field(page, name).is_ok());
    let paging = (has("hasNextPage") && has("endCursor")).then(|| PAGE_INFO.to_owned());
    let spelt = selections.iter().map(|selection| selection.serialize().no_indent().to_string());
    Ok(spelt.chain(paging).collect::<Vec<_>>().join(" "))
}

/// Holds a whole document to the rest of GraphQL's rules.
pub(super) fn validate(target: Target<'_>, query: &str) -> Result<(), CallError> {
    let document =
        ExecutableDocument::parse_and_validate(schema_of(target), query, "query.graphql");
    document.map(drop).map_err(|faulty| refusal(first_of(&faulty.errors)))
}

/// Refuses an operation of the user's that would rename a field past redaction.
pub(super) fn check_document(target: Target<'_>, text: &str) -> Result<(), CallError> {
    let redact = &target.operation.curation.redact;
    if redact.is_empty() {
        return Ok(());
    }
    let document =
        ast::Document::parse(text, "query.graphql").unwrap_or_else(|faulty| faulty.partial);
    let (redacted, mut pending) = (FieldNames::new(redact), Vec::new());
    for definition in &document.definitions {
        pending.extend(
            definition.as_operation_definition().into_iter().flat_map(|it| &it.selection_set),
        );
        pending.extend(
            definition.as_fragment_definition().into_iter().flat_map(|it| &it.selection_set),
        );
    }
    while let Some(selection) = pending.pop() {
        if let Some(field) = selection.as_field() {
            keeps_redaction(field, &redacted)
                .map_err(|why| CallError::system(format!("the operation {why}")))?;
            pending.extend(&field.selection_set);
        }
        pending.extend(selection.as_inline_fragment().into_iter().flat_map(|it| &it.selection_set));
    }
    Ok(())
}

fn parse(asked: &str) -> Result<Vec<Selection>, String> {
    if asked.len() > MAX_BYTES {
        return Err(format!("is longer than the limit of {MAX_BYTES} bytes"));
    }
    let braced =
        if asked.trim_start().starts_with('{') { asked.into() } else { format!("{{{asked}\n}}") };
    let mut parser = Parser::new().recursion_limit(4 * MAX_DEPTH);
    let document =
        parser.parse_ast(braced, "fields.graphql").map_err(|faulty| first_of(&faulty.errors))?;
    match document.definitions.as_slice() {
        [Definition::OperationDefinition(only)] => Ok(only.selection_set.clone()),
        _ => Err("must be one selection, with no operation or named fragment".into()),
    }
}

impl Checker<'_> {
    fn check(
        &self,
        ty: &Name,
        selections: &mut Vec<Selection>,
        depth: usize,
    ) -> Result<(), String> {
        if depth > MAX_DEPTH {
            return Err(format!("is deeper than the limit of {MAX_DEPTH} levels"));
        }
        for selection in &mut *selections {
            match selection {
                Selection::Field(field) => self.check_field(ty, field.make_mut(), depth)?,
                Selection::InlineFragment(fragment) => {
                    let fragment = fragment.make_mut();
                    let narrowed = fragment.type_condition.as_ref().unwrap_or(ty);
                    if !self.schema.types.contains_key(narrowed) {
                        return Err(unknown(
                            "is wrong: there is no type",
                            narrowed,
                            self.schema.types.keys(),
                        ));
                    }
                    self.check(narrowed, &mut fragment.selection_set, depth + 1)?;
                }
                Selection::FragmentSpread(_) => {
                    return Err("has a named fragment; write `... on Type { … }`".into());
                }
            }
        }
        let is_abstract =
            self.schema.types.get(ty).is_some_and(|it| it.is_union() || it.is_interface());
        let is_typename =
            |it: &Selection| it.as_field().is_some_and(|it| it.response_name() == "__typename");
        if is_abstract && !selections.iter().any(is_typename) {
            let (alias, arguments, directives, selection_set) = Default::default();
            let field = ast::Field {
                name: name!("__typename"),
                alias,
                arguments,
                directives,
                selection_set,
            };
            selections.push(Selection::Field(Node::new(field)));
        }
        Ok(())
    }

    fn check_field(&self, ty: &Name, field: &mut ast::Field, depth: usize) -> Result<(), String> {
        let name = field.name.clone();
        let mut roots = self.schema.schema_definition.iter_root_operations();
        if name != "__typename" && roots.any(|(_, root)| root.name == *ty) {
            return Err(format!("may not reach the root field `{name}`; call its own tool"));
        }
        let definition = self.schema.type_field(ty, &name).map_err(|_| match self.schema.types.get(ty) {
            Some(ExtendedType::Object(it)) => unknown(&format!("is wrong: {ty} has no field"), &name, it.fields.keys()),
            Some(ExtendedType::Interface(it)) => unknown(&format!("is wrong: {ty} has no field"), &name, it.fields.keys()),
            Some(ExtendedType::Union(it)) => {
                let members = listed(it.members.iter().map(|member| member.as_str()));
                format!("selects `{name}` from a union; put it in `... on Type {{ … }}`, for {members}")
            }
            _ => format!("selects `{name}` from {ty}, which has no fields"),
        })?;
        keeps_redaction(field, &self.redacted)?;
        let of_directives = field.directives.iter().flat_map(|directive| &directive.arguments);
        for argument in field.arguments.iter().chain(of_directives) {
            self.check_value(&argument.name, &argument.value)?;
        }
        if field.selection_set.is_empty() {
            return Ok(());
        }
        self.check(definition.ty.inner_named_type(), &mut field.selection_set, depth + 1)
    }

    fn check_value(&self, name: &str, value: &ast::Value) -> Result<(), String> {
        match value {
            _ if self.hidden.has(name) => Err(format!("may not set `{name}`")),
            // It could be a pinned one, which the caller is not to move or read.
            ast::Value::Variable(_) => Err("may use no variable; write the value itself".into()),
            ast::Value::List(items) => {
                items.iter().try_for_each(|item| self.check_value(name, item))
            }
            ast::Value::Object(fields) => {
                fields.iter().try_for_each(|(name, value)| self.check_value(name, value))
            }
            _ => Ok(()),
        }
    }
}

/// Redaction goes by the names in a reply, which an alias changes.
fn keeps_redaction(field: &ast::Field, redacted: &FieldNames) -> Result<(), String> {
    match &field.alias {
        Some(alias) if redacted.has(&field.name) && !redacted.has(alias) => {
            Err(format!("renames `{}`, which replies leave out", field.name))
        }
        _ => Ok(()),
    }
}

fn unknown<'a>(what: &str, name: &str, known: impl Iterator<Item = &'a Name> + Clone) -> String {
    let known = known.map(Name::as_str);
    match text::nearest(name, known.clone()) {
        Some(near) => format!("{what} `{name}`; did you mean `{near}`?"),
        None => format!("{what} `{name}`; there are {}", listed(known)),
    }
}

fn listed<'a>(names: impl Iterator<Item = &'a str>) -> String {
    text::shorten(&names.collect::<Vec<_>>().join(", "), 600).into_owned()
}

fn first_of(errors: &DiagnosticList) -> String {
    let first = errors.iter().next().map(|fault| fault.error.to_string());
    format!("is not valid: {}", first.unwrap_or_default())
}

fn refusal(why: String) -> CallError {
    CallError::user(format!("`_fields` {why}"))
        .with_help("It is a GraphQL selection, such as `id owner { name }`. Nothing was sent.")
}
