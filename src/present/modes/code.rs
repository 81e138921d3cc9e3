//! The tools that run a model's script, which `--code` adds to any mode.

use serde_json::{Value, json};

use super::{READS, definition, weakest};
use crate::model::Compiled;

pub(crate) const RUN: &str = "run_code";
pub(crate) const RUN_WRITE: &str = "run_write_code";

const USE: &str = "Run JavaScript that calls tools, for jobs with many calls, pages or large replies. \
    `code` is the body of an async function; you see only what it returns and logs. \
    `await tools.NAME(args)` gives the whole reply: JSON as values, text as a string, bytes as a Uint8Array. \
    `await tools.NAME.all(args)` gives the items of every page as one array, and `.withHeaders(args)` gives {body, headers, total}. \
    A failed call throws an Error with status and body. Promise.all runs calls at once. \
    For bytes or base64 pass a Uint8Array, such as new TextEncoder().encode(text); \
    to read base64, new TextDecoder().decode(Uint8Array.fromBase64(s)). \
    No fetch, files or imports, and nothing is kept between runs.";

/// One tool, or with `split_calls` one for scripts that only read and one for the others.
pub(crate) fn definitions(
    compiled: &Compiled,
    split_calls: bool,
    has_own_writes: bool,
) -> Vec<Value> {
    let mut hints = weakest(compiled.tools().map(|(_, operation)| operation.hints));
    hints.read_only &= !has_own_writes;
    hints.destructive |= has_own_writes;
    // A script that is run again may find other things to change.
    hints.idempotent = hints.read_only;
    let tool = |name, description: &str, hints| {
        definition(name, description, json!({"code": {"type": "string"}}), hints)
    };
    if !split_calls || hints.read_only {
        return vec![tool(RUN, USE, hints)];
    }
    vec![
        tool(RUN, &format!("{USE} It calls only tools that read."), READS),
        tool(RUN_WRITE, &format!("As {RUN}, for a script that changes something."), hints),
    ]
}
