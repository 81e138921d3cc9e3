//! The tools of `search` mode, whose size does not grow with the API.

use serde_json::{Value, json};

use super::{READS, definition, weakest};
use crate::model::Compiled;
use crate::support::text::shorten;

pub(crate) const SEARCH: &str = "search_tools";
pub(crate) const DESCRIBE: &str = "describe_tool";
pub(crate) const CALL: &str = "call_tool";
pub(crate) const CALL_READ: &str = "call_read_tool";
pub(crate) const CALL_WRITE: &str = "call_write_tool";

pub(crate) const DEFAULT_LIMIT: usize = 8;
pub(crate) const MAX_LIMIT: usize = 50;

/// The three tools, or with `split_calls` four: one call for reads and one for writes.
pub(crate) fn definitions(compiled: &Compiled, split_calls: bool) -> Vec<Value> {
    let hints = || compiled.tools().map(|(_, operation)| operation.hints);
    let search = format!(
        "Find among {} tools for {} by saying what you want done. Best first. \
         One marked `before` gives the ids that another needs.",
        hints().count(),
        subject(compiled),
    );
    let limit =
        json!({"type": "integer", "minimum": 1, "maximum": MAX_LIMIT, "default": DEFAULT_LIMIT});
    let also = json!({"type": "array", "items": {"type": "string"}, "description": "Other wordings of the query."});
    let describe = "Get a tool's input schema, an example, its reply's fields, and the tools that give its ids.";
    let pointer = json!({"type": "string", "description": "Opens a part that is cut, such as /spec/routes or /returns/owner."});
    let mut all = vec![
        definition(
            SEARCH,
            &search,
            json!({"query": {"type": "string"}, "also": also, "group": {"type": "string"}, "limit": limit}),
            READS,
        ),
        definition(
            DESCRIBE,
            describe,
            json!({"name": {"type": "string"}, "pointer": pointer}),
            READS,
        ),
    ];
    let call = |name, description, hints| {
        let arguments = json!({"type": "object", "description": "As describe_tool gives them. Add _select (JMESPath) to trim the reply."});
        definition(
            name,
            description,
            json!({"name": {"type": "string"}, "arguments": arguments}),
            hints,
        )
    };
    if !split_calls {
        all.push(call(CALL, "Call a tool that search_tools found.", weakest(hints())));
        return all;
    }
    all.push(call(CALL_READ, "Call a tool that only reads.", READS));
    if hints().any(|hints| !hints.read_only) {
        all.push(call(CALL_WRITE, "Call a tool that changes something.", weakest(hints())));
    }
    all
}

/// What the tools are for, which is all that a model knows of them before it searches.
fn subject(compiled: &Compiled) -> String {
    let names: Vec<_> = match compiled.services() {
        [only] if !only.title.is_empty() => vec![only.title.as_str()],
        all => all.iter().map(|service| service.name.as_str()).collect(),
    };
    shorten(&names.join(", "), 160).into_owned()
}
