//! Holds one reply against the spec.

use indexmap::IndexSet;
use serde_json::Value;

use super::Tool;
use super::call::{Exchange, Reply};
use super::report::{Check, Kind, Outcome, Step};
use crate::model::ir::{Operation, Response, Schema};
use crate::model::schema::{Direction, validate};
use crate::present::reply_shape::ReplyShape;
use crate::runtime::Category;
use crate::support::media::{MediaKind, essence};
use crate::support::pointer;

/// These are about the caller, and few specs list them for each operation.
const ABOUT_THE_CALLER: [u16; 3] = [401, 403, 429];

pub(super) fn judge(tool: Tool, step: Step, exchange: &Exchange) -> Check {
    let mut check = Check::new(tool, step, Outcome::Passed, String::new());
    check.milliseconds = milliseconds(exchange.elapsed);
    let reply = match &exchange.reply {
        Ok(reply) => reply,
        // The runtime found fault with the arguments, and sent nothing.
        Err(why) if why.category == Category::User => {
            return Check::new(tool, step, Outcome::Skipped, why.to_string());
        }
        Err(why) => {
            check.fail(Kind::NoReply, why.to_string());
            return check;
        }
    };
    let status = reply.status;
    check.status = Some(status);
    if step == Step::ReadDeleted && reply.is_missing() {
        return check;
    }
    if status >= 400 {
        (check.outcome, check.note) = (Outcome::Refused, reply.complaint());
    }
    let operation = tool.operation;
    let is_silent = if status < 400 {
        operation.success().is_none()
    } else {
        ABOUT_THE_CALLER.contains(&status)
    };
    match declared(operation, status) {
        _ if status >= 500 => check.fail(Kind::Status, format!("{status} is a server error")),
        Some(response) if reply.is_success() => judge_body(tool, response, reply, &mut check),
        None if !is_silent => {
            let known: Vec<&str> =
                operation.responses.iter().map(|it| it.status.as_str()).collect();
            check.fail(
                Kind::Status,
                format!("{status} is not in the spec, which has {}", known.join(", ")),
            );
        }
        _ => {}
    }
    check
}

pub(super) fn milliseconds(elapsed: std::time::Duration) -> f64 {
    elapsed.as_micros() as f64 / 1000.0
}

/// Beside a success of its own, an operation's `default` describes its failures.
fn declared(operation: &Operation, status: u16) -> Option<&Response> {
    let named = |name: &str| operation.responses.iter().find(|response| response.status == name);
    let has_success = operation.responses.iter().any(|response| response.status.starts_with('2'));
    named(&status.to_string())
        .or_else(|| named(&format!("{}XX", status / 100)))
        .or_else(|| named("default").filter(|_| status >= 300 || !has_success))
}

fn judge_body(tool: Tool, response: &Response, reply: &Reply, check: &mut Check) {
    let Some(first) = response.media_types.first() else { return };
    if tool.operation.method == "HEAD" || reply.status == 204 {
        return;
    }
    let is_json = |media_type: &str| MediaKind::of(media_type) == MediaKind::Json;
    let sent = essence(&reply.media_type);
    let admits = |offered: &String| {
        wildmatch::WildMatch::new(&essence(offered)).matches(&sent)
            || is_json(offered) && is_json(&sent)
    };
    let schema =
        response.schema.as_deref().filter(|schema| !tool.schemas.resolve(schema).is_binary());
    if reply.body.is_empty() {
        if schema.is_some() && is_json(first) {
            check.fail(Kind::Schema, "the body is empty");
        }
        return;
    }
    if schema.is_some() && !response.media_types.iter().any(admits) {
        let sent = if sent.is_empty() { "missing" } else { &sent };
        check.fail(
            Kind::MediaType,
            format!(
                "the Content-Type is {sent}, and the spec has {}",
                response.media_types.join(", ")
            ),
        );
    }
    match (&reply.json, schema) {
        (Err(why), _) if is_json(&sent) => {
            check.fail(Kind::Schema, format!("the body is not JSON: {why}"))
        }
        (Ok(value), Some(schema)) if is_json(first) || is_json(&sent) && first.contains('*') => {
            check.fail_at(Kind::Schema, violations(tool, schema, value));
        }
        _ => {}
    }
}

/// The validator stops after a few dozen, so the items of a faulty list each get a run of their own.
fn violations(tool: Tool, schema: &Schema, reply: &Value) -> IndexSet<(String, String)> {
    let under = |at: String, schema: &Schema, value: &Value| {
        let found = validate(tool.schemas, schema, value, Direction::Reply).into_iter();
        found.map(move |violation| (format!("{at}{}", violation.pointer), violation.message))
    };
    let mut all: IndexSet<_> = under(String::new(), schema, reply).collect();
    if let Some(ReplyShape { list: Some(keys), item }) =
        ReplyShape::of(tool.schemas, tool.operation).filter(|_| !all.is_empty())
    {
        let list: String = keys.iter().map(|key| format!("/{}", pointer::escape(key))).collect();
        for (index, value) in
            reply.pointer(&list).and_then(Value::as_array).into_iter().flatten().enumerate()
        {
            all.extend(under(format!("{list}/{index}"), item, value));
        }
    }
    all
}
