//! What a model is told of one tool when it asks.

use serde_json::{Map, Value, json};

use super::returns;
use crate::model::Compiled;
use crate::model::ir::{Operation, Service};
use crate::present::definitions::{self, Definition};

/// How many ids of a tool are explained. Those of its path and its shallow fields come first.
const MAX_IDS: usize = 24;
const RETURNS: &str = "returns";

/// A tool with its example, its reply, its sources of ids and its requirements, or a part of its
/// schema or its reply.
pub(crate) fn describe(
    compiled: &Compiled,
    service: &Service,
    operation: &Operation,
    pointer: &str,
) -> Result<Value, String> {
    let is_whole = pointer.trim_matches(['#', '/']).is_empty();
    let within = pointer
        .split(['#', '/'])
        .filter(|step| !matches!(*step, "" | "properties" | "items" | "inputSchema"));
    let keys: Vec<_> = within.filter(|step| step.parse::<usize>().is_err()).collect();
    if keys.first() == Some(&RETURNS) && operation.argument(RETURNS).is_none() {
        let steps = pointer.split(['#', '/']).filter(|step| !step.is_empty()).skip(1);
        let keys: Vec<_> = steps.filter(|step| step.parse::<usize>().is_err()).collect();
        let part = returns::part(&service.schemas, operation, &keys)?;
        return Ok(json!({"name": operation.name, "pointer": pointer, RETURNS: part}));
    }
    let within = keys.join(".");
    let ids: Map<_, _> = (compiled.graph().needs(&operation.name))
        .filter(|need| !need.givers.is_empty() && need.via.starts_with(&within))
        .map(|need| (need.via.to_owned(), json!(need.givers)))
        .take(MAX_IDS)
        .collect();
    let mut facts = if is_whole {
        json!({
            "name": operation.name,
            "description": operation.description,
            "route": operation.route().trim(),
            "readOnly": operation.hints.read_only,
            "inputSchema": Definition::new(service, operation).input_schema(),
            "example": operation.example,
            RETURNS: returns::outline(&service.schemas, operation),
            "requires": operation.requirements(),
        })
    } else {
        json!({"name": operation.name, "pointer": pointer, "schema": definitions::part(service, operation, pointer, service.budget)?})
    };
    facts["ids_from"] = ids.into();
    if let Value::Object(members) = &mut facts {
        members.retain(|_, value| !(value.is_null() || *value == json!({}) || value == ""));
    }
    Ok(facts)
}
