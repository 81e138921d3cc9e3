//! What a run says when it stops.

use serde_json::Value;
use serde_json::value::RawValue;

use crate::model::ir::Map;
use crate::model::ir::workflow::Criterion;
use crate::runtime::CallError;
use crate::support::secrets::Secrets;
use crate::support::{exact, json, text};

/// How much of one value a failure quotes.
const MAX_QUOTED_BYTES: usize = 2000;
const CAUTION: &str = "What earlier steps changed stays so, and a new call repeats them.";

/// Names the step, and keeps the outputs of those that were `done`.
pub(super) fn at_step(
    id: &str,
    cause: CallError,
    done: &Map<Value>,
    has_written: bool,
) -> CallError {
    let outputs = |(id, outputs): (&String, &Value)| {
        let each = outputs.as_object().into_iter().flatten();
        (id.clone(), each.map(|(name, value)| (name, quoted(value))).collect())
    };
    let done = exact::to_json(&done.iter().map(outputs).collect::<Map<Value>>());
    let step = json::to_text(&id);
    let said = cause.body.as_deref().map(|body| ("cause", body.get()));
    let body = json::object([("step", &*step), ("done", &*done)].into_iter().chain(said));
    let help: Vec<_> =
        cause.help.as_deref().into_iter().chain(has_written.then_some(CAUTION)).collect();
    CallError {
        message: format!("the step `{id}` failed: {}", cause.message),
        help: (!help.is_empty()).then(|| help.join(" ")),
        body: RawValue::from_string(body).ok(),
        ..cause
    }
}

pub(super) fn masked(mut error: CallError, secrets: &Secrets) -> CallError {
    error.message = secrets.mask(error.message);
    error.body =
        error.body.and_then(|body| RawValue::from_string(secrets.mask(body.get().into())).ok());
    error
}

/// The error for a reply that the API calls a success.
pub(super) fn unmet(criterion: &Criterion, exchange: &Value) -> CallError {
    let (Criterion::Simple { condition }
    | Criterion::Regex { condition, .. }
    | Criterion::JsonPath { condition, .. }) = criterion;
    let body = exchange["response"].get("body");
    CallError {
        status: exchange["statusCode"].as_u64().and_then(|code| code.try_into().ok()),
        body: body.and_then(|body| RawValue::from_string(exact::to_json(&quoted(body))).ok()),
        ..CallError::user(format!("the reply does not meet `{condition}`"))
    }
}

/// The value, or the start of its text if it is long.
fn quoted(value: &Value) -> Value {
    match json::json_len(value) > MAX_QUOTED_BYTES {
        true => text::shorten(&exact::to_json(value), MAX_QUOTED_BYTES).into(),
        false => value.clone(),
    }
}
