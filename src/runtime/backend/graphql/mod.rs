//! The backend of a GraphQL tool. It writes the request and reads the reply; HTTP does the rest.

mod fields;
mod reply;

use std::sync::OnceLock;

use apollo_compiler::Schema;
use apollo_compiler::validation::Valid;
use reqwest::Method;
use reqwest::header::{ACCEPT, CONTENT_TYPE};
use serde_json::json;

pub(super) use self::reply::read;
use crate::model::ir::{FIELDS, GraphQl, RootField};
use crate::runtime::arguments::Checked;
use crate::runtime::{Arguments, CallError, Request, Target};
use crate::support::exact;

/// A service's schema, which is parsed when a selection first has to be checked.
#[derive(Default)]
pub(in crate::runtime) struct LazySchema(OnceLock<Valid<Schema>>);

/// Reads the schema that a service stores. Its faults were reported when it was compiled.
pub(crate) fn parse_schema(text: &str) -> Valid<Schema> {
    let schema = Schema::parse(text, "schema.graphql");
    Valid::assume_valid(schema.unwrap_or_else(|faulty| faulty.partial))
}

fn schema_of(target: Target<'_>) -> &Valid<Schema> {
    target.state.graphql_schema.0.get_or_init(|| parse_schema(&target.service.graphql_schema))
}

pub(super) fn request(
    target: Target<'_>,
    checked: &Checked<'_>,
    tool: &GraphQl,
) -> Result<Request, CallError> {
    let filled = checked.filled().map(|(argument, value)| (argument.name.clone(), value.clone()));
    let mut variables: Arguments = filled.collect();
    let query = match tool {
        GraphQl::Document(text) => fields::check_document(target, text).map(|()| text.clone())?,
        GraphQl::Field(field) => {
            match variables.shift_remove(FIELDS).as_ref().and_then(|it| it.as_str()) {
                Some(asked) if !asked.trim().is_empty() => {
                    let query =
                        document(target, field, &variables, &fields::complete(target, asked)?);
                    fields::validate(target, &query).map(|()| query)?
                }
                _ => document(target, field, &variables, &field.selection),
            }
        }
    };
    let mut request = Request::new(&target.operation.name, Method::POST, target.base_url()?);
    request.set_header(CONTENT_TYPE, "application/json")?;
    request.set_header(ACCEPT, "application/graphql-response+json, application/json;q=0.9")?;
    request.body = Some(exact::to_json(&json!({ "query": query, "variables": variables })).into());
    Ok(request)
}

/// Names only the arguments that are given, and holds none of their values.
fn document(target: Target<'_>, field: &RootField, given: &Arguments, selection: &str) -> String {
    let (kind, name) = (target.operation.method.to_ascii_lowercase(), &target.operation.path);
    let list = |spell: fn(&str, &str) -> String| {
        let sent = field.variables.iter().filter(|(name, _)| given.contains_key(*name));
        let list = sent.map(|(name, ty)| spell(name, ty)).collect::<Vec<_>>().join(", ");
        if list.is_empty() { list } else { format!("({list})") }
    };
    let variables = list(|name, ty| format!("${name}: {ty}"));
    let arguments = list(|name, _| format!("{name}: ${name}"));
    match selection {
        "" => format!("{kind}{variables} {{ {name}{arguments} }}"),
        _ => format!("{kind}{variables} {{ {name}{arguments} {{ {selection} }} }}"),
    }
}
