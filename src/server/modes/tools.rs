//! `--mode tools`: every operation is a tool.

use futures::future::BoxFuture;
use rayon::prelude::*;
use rmcp::model::{Tool, ToolAnnotations};

use super::Catalog;
use crate::ir::{Operation, Service};
use crate::runtime::{Call, CustomTool, Runtime, ToolResult};
use crate::tool::Definition;

const INSTRUCTIONS: &str = "Each tool calls one operation of an HTTP API. Any tool also takes \
    `_select`, a JMESPath expression that trims the reply, such as `items[].{id: id, name: name}`. \
    Bytes are base64.";

pub(super) struct EveryTool(pub(super) Runtime);

impl Catalog for EveryTool {
    fn instructions(&self) -> String {
        INSTRUCTIONS.into()
    }

    fn tools(&self) -> Vec<Tool> {
        let operations: Vec<_> = self.0.compiled().tools().collect();
        let mut tools: Vec<Tool> = operations
            .into_par_iter()
            .map(|(service, operation)| of_operation(service, operation))
            .collect();
        tools.extend(self.0.custom_tools().iter().filter_map(of_custom));
        tools
    }

    fn call(&self, call: Call) -> Option<BoxFuture<'_, ToolResult>> {
        self.0.has_tool(&call.tool).then(|| Box::pin(self.0.run(call)) as _)
    }
}

fn of_operation(service: &Service, operation: &Operation) -> Tool {
    let (definition, hints) = (Definition::new(service, operation), operation.hints);
    let mut tool =
        Tool::new(operation.name.clone(), operation.description.clone(), definition.input_schema());
    tool.title = Some(operation.title.clone());
    tool.output_schema = definition.output_schema().map(Into::into);
    let annotations = ToolAnnotations::new().read_only(hints.read_only);
    tool.annotations =
        Some(annotations.destructive(hints.destructive).idempotent(hints.idempotent));
    tool
}

fn of_custom(tool: &CustomTool) -> Option<Tool> {
    serde::Deserialize::deserialize(tool.definition())
        .inspect_err(|error| tracing::error!(tool = tool.name(), %error, "not a valid MCP tool, so not listed"))
        .ok()
}
