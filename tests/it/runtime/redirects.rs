//! A write that is redirected is done, or is no success.

use mcpgen::runtime::ToolResult;
use serde_json::json;

use super::stub::{Answer, Stub, answer, ok};
use super::{call, error_of, notes_of, operation, runtime};

async fn write(method: &str, api: &Stub) -> ToolResult {
    let body = "requestBody: {content: {application/json: {schema: {properties: {a: {}}}}}}";
    call(runtime(&operation(&format!("{method} /a"), body), api), json!({"a": 1})).await
}

fn to(status: u16, location: &str) -> Answer {
    answer(status, "").header("location", location)
}

#[tokio::test]
async fn a_move_repeats_the_write_on_the_same_origin_only() {
    let api = Stub::new([to(301, "/a/"), ok("{}")]);
    assert_eq!(write("POST", &api).await, ToolResult::text("{}"));
    assert_eq!((api.lines()[1].as_str(), api.seen()[1].body.as_str()), ("POST /a/", r#"{"a":1}"#));

    let other = Stub::new([ok("{}")]);
    for method in ["POST", "PUT"] {
        let error = error_of(&write(method, &Stub::new([to(301, &other.url)])).await);
        assert!(error["message"].as_str().unwrap().contains(&other.url), "{error}");
    }
    assert!(other.seen().is_empty());
}

#[tokio::test]
async fn a_write_that_ends_at_a_web_page_or_nowhere_is_a_failure() {
    let page = || ok("<html>Sign in").header("content-type", "text/html; charset=utf-8");
    for (method, status) in [("POST", 302), ("POST", 303), ("DELETE", 302), ("PUT", 307)] {
        let error =
            error_of(&write(method, &Stub::new([to(status, "/login?next=a"), page()])).await);
        assert_eq!(error["status"], status);
        assert!(error["message"].as_str().unwrap().ends_with("/login"), "{error}");
    }
    assert_eq!(error_of(&write("POST", &Stub::new([answer(301, "")])).await)["status"], 301);
    assert!(!write("POST", &Stub::new([page()])).await.is_error);
    assert!(!write("GET", &Stub::new([to(302, "/b"), page()])).await.is_error);
}

#[tokio::test]
async fn a_post_that_a_302_turns_into_a_get_says_so() {
    let found = write("POST", &Stub::new([to(302, "/a/"), ok("[]")])).await;
    assert!(notes_of(&found)["redirect"].as_str().unwrap().contains("the reply to GET"));
    assert_eq!(
        write("POST", &Stub::new([to(303, "/a/1"), ok("{}")])).await,
        ToolResult::text("{}")
    );
}
