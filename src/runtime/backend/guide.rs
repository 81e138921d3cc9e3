//! The backend of a guide: gives a skill's instructions, or one of its files.

use std::sync::Arc;

use serde_json::Value;

use crate::runtime::arguments::Checked;
use crate::runtime::{CallError, Content, Reply, Target};

pub(super) fn call(target: Target<'_>, checked: &Checked<'_>) -> Result<Reply, CallError> {
    let name = target.operation.operation_id.as_ref();
    let guide = target.service.guides.iter().find(|guide| Some(&guide.name) == name);
    let text = guide.and_then(|guide| match checked.values().get("file").and_then(Value::as_str) {
        Some(file) => guide.read(file),
        None => Some(guide.text.clone()),
    });
    let text = text.ok_or_else(|| CallError::user("the file is gone, or is not text"))?;
    Ok(Reply::of_blocks(Arc::clone(&checked.call), vec![Content::Text(text)]))
}
