//! The ways to put an API before a model, as plain data: the server lists these tools, and the
//! report counts their tokens.

#[cfg(feature = "scripts")]
pub(crate) mod code;
#[cfg(feature = "compiler")]
pub(crate) mod cost;
#[cfg(feature = "server")]
pub(crate) mod describe;
pub(crate) mod grouped;
#[cfg(feature = "server")]
mod returns;
pub(crate) mod search;

use serde_json::{Value, json};

use crate::model::ir::Hints;

/// The most tools that `auto` lists one by one. Every known client takes this many.
pub(crate) const MAX_LISTED: usize = 40;

/// The hints of a tool that changes nothing.
const READS: Hints = Hints { read_only: true, destructive: false, idempotent: true };

/// An MCP Tool object that stands for many tools. The first of its properties is required.
fn definition(name: &str, description: &str, properties: Value, hints: Hints) -> Value {
    let first = properties.as_object().and_then(|all| all.keys().next());
    json!({
        "name": name,
        "description": description,
        "inputSchema": {"type": "object", "properties": properties, "required": [first]},
        "annotations": {
            "readOnlyHint": hints.read_only,
            "destructiveHint": hints.destructive,
            "idempotentHint": hints.idempotent,
        },
    })
}

/// What can be promised of a tool that may do what any of these do.
fn weakest(hints: impl Iterator<Item = Hints>) -> Hints {
    hints.fold(READS, |all, one| Hints {
        read_only: all.read_only && one.read_only,
        destructive: all.destructive || one.destructive,
        idempotent: all.idempotent && one.idempotent,
    })
}
