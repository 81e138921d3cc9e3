//! `x-mcp`, with which a spec's authors shape an operation's tool.

use serde_json::Value;

use super::extension;
use crate::compile::Transformer;
use crate::compile::openapi::prose;
use crate::model::ir::Service;
use crate::model::limits;
use crate::support::text;

/// Reads `x-mcp: {name, description, hidden}`. `x-mcp: false` hides the operation too.
pub(super) struct XMcp;

impl Transformer for XMcp {
    fn extensions(&self) -> &[&str] {
        &["x-mcp"]
    }

    fn transform(&self, service: &mut Service) {
        service.retain(|operation| {
            let settings = extension(&operation.extensions, "x-mcp");
            settings.is_none_or(|settings| *settings != false && settings["hidden"] != true)
        });
        for operation in &mut service.operations {
            let Some(settings) = extension(&operation.extensions, "x-mcp") else { continue };
            let text_at = |key: &str| settings.get(key).and_then(Value::as_str);
            if let Some(name) = text_at("name") {
                operation.name = text::snake_case(name);
            }
            if let Some(words) =
                text_at("description").map(prose::clean).filter(|words| !words.is_empty())
            {
                operation.description = text::shorten(&words, limits::MAX_DESCRIPTION).into_owned();
            }
        }
    }
}
