//! What the list of tools costs a model in each mode.

use std::fmt;

use serde::Serialize;

use super::{grouped, search};
use crate::model::Compiled;
use crate::model::ir::Budget;
use crate::support::json::json_len;

/// The bytes of tool definitions to ten tokens of o200k_base, as measured on real APIs. Counting
/// megabytes of them exactly would take longer than the rest of a run.
const BYTES_TO_TEN_TOKENS: usize = 45;

#[derive(Serialize)]
pub(crate) struct Costs {
    tools: Cost,
    grouped: Cost,
    search: Cost,
}

#[derive(Serialize)]
struct Cost {
    tools: usize,
    bytes: usize,
    tokens: usize,
}

impl Costs {
    pub(crate) fn of(compiled: &Compiled) -> Self {
        let groups = grouped::groups(compiled, grouped::DEFAULT_MAX_GROUPS);
        let groups: Vec<_> =
            groups.iter().map(|group| group.definition(Budget::default().bytes)).collect();
        let searches = search::definitions(compiled, false);
        let all = compiled.services().iter().map(|service| compiled.definition_bytes(service));
        Self {
            tools: Cost::new(compiled.tools().count(), all.sum()),
            grouped: Cost::new(groups.len(), json_len(&groups)),
            search: Cost::new(searches.len(), json_len(&searches)),
        }
    }
}

impl Cost {
    fn new(tools: usize, bytes: usize) -> Self {
        Self { tools, bytes, tokens: bytes * 10 / BYTES_TO_TEN_TOKENS }
    }
}

/// A Markdown table.
impl fmt::Display for Costs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "| `serve --mode` | Tools listed | Bytes | Tokens, estimated |\n|---|--:|--:|--:|"
        )?;
        let modes = [("tools", &self.tools), ("grouped", &self.grouped), ("search", &self.search)];
        modes.into_iter().try_for_each(|(mode, Cost { tools, bytes, tokens })| {
            writeln!(f, "| {mode} | {tools} | {bytes} | {tokens} |")
        })
    }
}
