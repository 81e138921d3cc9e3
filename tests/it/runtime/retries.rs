//! Retries, rate limits, timeouts and redirects.

use std::time::Duration;

use serde_json::json;

use super::stub::{Answer, Stub, answer, hang_up, ok, silence};
use super::{arguments, call, error_of, operation, runtime};

/// How many requests a call makes to an API that always answers so.
async fn requests(route: &str, always: Answer) -> usize {
    let api = Stub::new([always]);
    call(runtime(&operation(route, ""), &api), json!({})).await;
    api.seen().len()
}

#[tokio::test]
async fn only_what_is_safe_to_repeat_is_repeated() {
    assert_eq!(requests("GET /a", answer(503, "")).await, 4);
    assert_eq!(requests("PUT /a", hang_up()).await, 4);
    assert_eq!(requests("POST /a", answer(429, "")).await, 4);
    assert_eq!(requests("GET /a", answer(404, "")).await, 1);
    assert_eq!(requests("POST /a", answer(503, "").header("retry-after", "0")).await, 1);
    assert_eq!(requests("PATCH /a", hang_up()).await, 1);
}

#[tokio::test]
async fn an_idempotency_key_makes_a_post_safe() {
    let spec =
        operation("POST /a", "parameters: [{name: Idempotency-Key, in: header, schema: {}}]");
    let api = Stub::new([answer(502, ""), ok("paid")]);
    assert_eq!(call(runtime(&spec, &api), json!({"Idempotency-Key": "k"})).await.to_text(), "paid");
    assert_eq!(api.seen()[1].header("idempotency-key"), Some("k"));
}

#[tokio::test]
async fn a_post_that_times_out_warns_against_a_repeat() {
    let api = Stub::new([silence()]);
    let hasty = runtime(&operation("POST /a", ""), &api).timeout(Duration::from_millis(50));
    let error = error_of(&call(hasty, json!({})).await);
    assert_eq!(error["message"], format!("{} timed out after 0.05 s", api.url));
    assert_eq!(error["help"], "The API may have acted on the call. Check before you repeat it.");
}

#[tokio::test]
async fn a_used_up_limit_holds_back_the_other_calls() {
    let last = ok("{}").header("x-ratelimit-remaining", "0").header("x-ratelimit-reset", "3600");
    for (first, is_error) in [(last, false), (answer(429, "").header("retry-after", "3600"), true)]
    {
        let api = Stub::new([first]);
        let runtime = runtime(&operation("GET /a", ""), &api).build().unwrap();
        assert_eq!(runtime.call("demo_op", arguments(json!({}))).await.is_error, is_error);
        let error = error_of(&runtime.call("demo_op", arguments(json!({}))).await);
        assert_eq!(error["category"], "rate_limit");
        assert!(error["retry_after"].as_u64().unwrap() > 3000);
        assert_eq!(api.seen().len(), 1);
    }
}

#[tokio::test]
async fn a_redirect_keeps_or_drops_the_body_by_its_status() {
    let spec =
        operation("POST /a", "requestBody: {content: {text/plain: {schema: {type: string}}}}");
    let to = |status, path| answer(status, "").header("location", path);
    let api = Stub::new([to(307, "/b"), to(303, "/c"), answer(503, ""), ok("done")]);
    assert_eq!(call(runtime(&spec, &api), json!({"body": "x"})).await.to_text(), "done");
    let seen: Vec<String> =
        api.seen().iter().map(|seen| format!("{} {}", seen.line, seen.body)).collect();
    assert_eq!(seen, ["POST /a x", "POST /b x", "GET /c ", "GET /c "]);
}

#[tokio::test]
async fn redirects_in_a_circle_end() {
    assert_eq!(requests("GET /a", answer(302, "").header("location", "/a")).await, 11);
}
