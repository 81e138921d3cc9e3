//! A question as an MCP form.

use rmcp::model::{ElicitRequest, ElicitResult, ElicitationAction};
use serde_json::json;

use crate::runtime::Question;

/// The form has a box to tick, so that a client which accepts an empty form unseen says no yes.
const BOX: &str = "confirm";

pub(super) fn of(question: &Question) -> ElicitRequest {
    let properties = json!({ BOX: { "type": "boolean", "title": "Yes, make this call" } });
    let schema = json!({ "type": "object", "properties": properties, "required": [BOX] });
    let form =
        json!({ "mode": "form", "message": question.to_string(), "requestedSchema": schema });
    ElicitRequest::new(serde_json::from_value(form).expect("the form has a fixed shape"))
}

pub(super) fn is_yes(answer: &ElicitResult) -> bool {
    answer.action == ElicitationAction::Accept
        && answer.content.as_ref().is_some_and(|content| content[BOX] == true)
}
