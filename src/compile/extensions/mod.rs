//! What particular vendors' extensions mean, as transformers: one vendor to a file.

mod azure;
mod f5;
mod x_mcp;

use serde_json::Value;

use crate::compile::Transformer;
use crate::model::ir::Extensions;

pub(crate) const BUILT_IN: [&dyn Transformer; 3] = [&azure::Azure, &f5::F5, &x_mcp::XMcp];

fn extension<'a>(extensions: &'a Extensions, name: &str) -> Option<&'a Value> {
    extensions.iter().rfind(|(key, _)| key == name).map(|(_, value)| value)
}
