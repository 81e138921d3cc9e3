//! What a model is told of one tool when it asks.

use serde_json::{Map, Value, json};

use crate::model::Compiled;
use crate::model::ir::{Operation, Service};
use crate::present::definitions::{self, Definition};

/// How many ids of a tool are explained. Those of its path and its shallow fields come first.
const MAX_IDS: usize = 24;

/// A tool with its example, its sources of ids and its requirements, or a part of its schema.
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
    let within = within.filter(|step| step.parse::<usize>().is_err()).collect::<Vec<_>>().join(".");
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
