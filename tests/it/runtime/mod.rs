//! What a call sends and what it gives back, against a scripted API on loopback.

mod arguments;
mod bodies;
mod command;
mod credentials;
mod curated;
mod digest;
mod files;
mod fixed;
mod grants;
mod hooks;
mod jobs;
mod lean;
mod network;
mod pages;
mod parameters;
mod paths;
mod redirects;
mod replies;
mod retries;
mod select;
mod streams;
pub(crate) mod stub;
mod supplied;

use std::time::Duration;

use mcpgen::runtime::{Arguments, Builder, Call, Runtime, ToolResult};
use mcpgen::{Compiler, Config};
use serde_json::Value;

use self::stub::Stub;
use crate::support::compile;

/// A spec whose one operation, the tool `demo_op`, is at `route` and has these fields.
pub(crate) fn operation(route: &str, fields: &str) -> String {
    let (method, path) = route.split_once(' ').unwrap();
    format!("paths: {{'{path}': {{{}: {{operationId: op, {fields}}}}}}}\n", method.to_lowercase())
}

/// A runtime that calls the stub, and retries without a noticeable wait.
fn runtime(spec: &str, api: &Stub) -> Builder {
    Runtime::builder(compile(spec)).base_url(&api.url).retry_delay(Duration::from_millis(1))
}

/// As [`runtime`], under a config.
fn configured(spec: &str, config: &str, api: &Stub) -> Builder {
    let compiler = Compiler::new().text("demo.yaml", crate::support::spec(spec));
    let compiled = compiler.config(Config::parse(config).unwrap()).compile().unwrap();
    assert_eq!(crate::support::codes(&compiled), [""; 0]);
    Runtime::builder(compiled).base_url(&api.url)
}

fn arguments(object: Value) -> Arguments {
    serde_json::from_value(object).unwrap()
}

async fn call(builder: Builder, given: Value) -> ToolResult {
    builder.build().unwrap().call("demo_op", arguments(given)).await
}

/// The request that a call would send, less its origin, or the reason why it is refused.
pub(crate) fn preview(spec: &str, given: Value) -> String {
    const NOWHERE: &str = "http://127.0.0.1:1";
    let runtime = Runtime::builder(compile(spec)).base_url(NOWHERE).build().unwrap();
    match runtime.preview(Call::new("demo_op", arguments(given))) {
        Ok(request) => request.to_string().replacen(NOWHERE, "", 1),
        Err(error) => error.message,
    }
}

#[track_caller]
fn error_of(result: &ToolResult) -> Value {
    assert!(result.is_error, "{}", result.to_text());
    serde_json::from_str::<Value>(&result.to_text()).unwrap()["error"].take()
}

/// The second block of a result.
fn notes_of(result: &ToolResult) -> Value {
    result
        .content
        .get(1)
        .map(|notes| serde_json::from_str(notes.as_text().unwrap()).unwrap())
        .unwrap_or_default()
}
