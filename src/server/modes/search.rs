//! `--mode search`: tools to find, describe and call all the others.

use futures::future::BoxFuture;
use rmcp::model::Tool;
use serde::Deserialize;
use serde_json::json;

use super::Catalog;
use super::finder::{Finder, Outcome, take};
use crate::present::modes::search::{
    CALL, CALL_READ, CALL_WRITE, DEFAULT_LIMIT, DESCRIBE, MAX_LIMIT, SEARCH, definitions,
};
use crate::runtime::{Arguments, Call, CallError, ToolResult};

pub(super) struct Search {
    pub(super) finder: Finder,
    pub(super) split_calls: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct SearchArguments {
    query: String,
    limit: Option<usize>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct DescribeArguments {
    name: String,
    pointer: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct CallArguments {
    name: String,
    arguments: Option<Arguments>,
}

impl Catalog for Search {
    fn instructions(&self) -> String {
        "Find a tool with search_tools, read it with describe_tool, then call it. Bytes are base64."
            .into()
    }

    fn tools(&self) -> Vec<Tool> {
        self.finder.list(definitions(self.finder.runtime.compiled(), self.split_calls))
    }

    fn call(&self, mut call: Call) -> Option<BoxFuture<'_, ToolResult>> {
        let outcome = match (call.tool.as_str(), self.split_calls) {
            (SEARCH, _) => Some(take(&mut call).map(|given| self.search(given))),
            (DESCRIBE, _) => Some(take(&mut call).and_then(|given| self.describe(given))),
            (CALL, false) | (CALL_READ | CALL_WRITE, true) => {
                Some(take(&mut call).and_then(|given| self.forward(&call, given)))
            }
            _ => None,
        };
        self.finder.run(call, outcome)
    }
}

impl Search {
    fn search(&self, SearchArguments { query, limit }: SearchArguments) -> Outcome {
        let hits =
            self.finder.search(&query, limit.unwrap_or(DEFAULT_LIMIT).min(MAX_LIMIT), &|_| true);
        let mut answer = json!({ "tools": hits });
        if hits.is_empty() {
            answer["note"] =
                "Nothing matches. Name the thing and what to do with it, in other words.".into();
        }
        Outcome::Answer(answer)
    }

    fn describe(&self, given: DescribeArguments) -> Result<Outcome, CallError> {
        self.finder.describe(&given.name, given.pointer.as_deref()).map(Outcome::Answer)
    }

    /// A user who approved `call_read_tool` has approved no write.
    fn forward(&self, through: &Call, given: CallArguments) -> Result<Outcome, CallError> {
        self.finder.runtime.record_if_withheld(&given.name, &through.context);
        let (_, operation) = self.finder.tool(&given.name)?;
        if through.tool == CALL_READ && !operation.hints.read_only {
            let message =
                format!("`{}` may change something; call it with {CALL_WRITE}", given.name);
            return Err(CallError::user(message));
        }
        Ok(Outcome::Forward(given.name, given.arguments.unwrap_or_default()))
    }
}
