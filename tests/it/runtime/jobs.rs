//! Work that the API accepts now and does later.

use mcpgen::runtime::{Runtime, ToolResult};
use mcpgen::{Compiler, Config};
use serde_json::json;

use super::stub::{Answer, Stub, answer, ok};
use super::{call, error_of, notes_of, operation, runtime};
use crate::support::{only_tool, spec};

fn accepted(header: &str, link: &str) -> Answer {
    answer(202, "").header(header, link)
}

async fn wait(seconds: f64, api: &Stub) -> ToolResult {
    let builder = runtime(&operation("POST /exports", ""), api).variable("T", "s3cret-value");
    call(builder.header("Authorization", "Bearer ${T}"), json!({"_wait": seconds})).await
}

#[test]
fn a_tool_that_may_answer_202_offers_to_wait() {
    let offers = |status: u16| {
        let replies = format!("responses: {{{status}: {{description: ok}}}}");
        only_tool(&operation("POST /a", &replies))["inputSchema"]["properties"]["_wait"].is_object()
    };
    assert!(offers(202) && !offers(200));
}

#[tokio::test]
async fn a_job_that_is_not_waited_for_does_not_read_as_done() {
    let monitor = answer(201, "{}").header("azure-asyncoperation", "/operations/9");
    let api = Stub::new([answer(202, r#"{"id":7}"#), monitor]);
    let start = async || notes_of(&call(runtime(&operation("PUT /a", ""), &api), json!({})).await);
    assert!(start().await["job"].as_str().unwrap().starts_with("202 Accepted"));
    let notes = start().await;
    assert_eq!(notes["headers"]["Azure-AsyncOperation"], "/operations/9");
    assert!(notes["job"].as_str().unwrap().contains("`_wait"));
}

#[tokio::test]
async fn a_job_is_polled_until_it_leads_to_its_product() {
    let api = Stub::new([
        accepted("location", "/jobs/7"),
        answer(301, "").header("location", "/jobs/7/"),
        ok(r#"{"state":"EXPORTING"}"#),
        answer(303, "").header("location", "/orders/1"),
        ok(r#"{"status":"pending"}"#),
    ]);
    assert_eq!(wait(600.0, &api).await, ToolResult::text(r#"{"status":"pending"}"#));
    assert_eq!(
        api.lines(),
        ["POST /exports", "GET /jobs/7", "GET /jobs/7/", "GET /jobs/7", "GET /orders/1"]
    );
    assert!(api.seen().iter().all(|seen| seen.header("authorization").is_some()));
}

#[tokio::test]
async fn a_monitor_is_polled_through_stages_of_its_own() {
    let api = Stub::new([
        accepted("azure-asyncoperation", "$SELF/operations/7").header("location", "/vms/1"),
        ok(r#"{"status":"StageTwo"}"#),
        ok(r#"{"status":"Succeeded"}"#),
    ]);
    let text = "{\"status\":\"Succeeded\"}\n{\"headers\":{\"Location\":\"/vms/1\"}}";
    assert_eq!(wait(600.0, &api).await.to_text(), text);
}

#[tokio::test]
async fn a_job_that_fails_is_a_failure() {
    for (end, message) in [
        (ok(r#"{"status":"Failed","message":"full"}"#), "the job ended as `failed`: full"),
        (ok(r#"{"done":true,"error":{"message":"s3cret-value"}}"#), "as `error`: ***"),
        (answer(404, ""), "/jobs/7 gave 404 Not Found"),
    ] {
        let error =
            error_of(&wait(600.0, &Stub::new([accepted("location", "/jobs/7"), end])).await);
        assert!(error["message"].as_str().unwrap().ends_with(message), "{error}");
    }
}

#[tokio::test]
async fn when_time_runs_out_the_result_says_where_the_job_is() {
    let api = Stub::new([accepted("location", "/jobs/7"), ok(r#"{"status":"running"}"#)]);
    let note = notes_of(&wait(0.3, &api).await)["job"].to_string();
    assert!(note.contains("has not ended") && note.contains(&format!("{}/jobs/7", api.url)));

    let api = Stub::new([accepted("location", "/jobs/7").header("retry-after", "3000")]);
    assert!(notes_of(&wait(600.0, &api).await)["job"].to_string().contains("has not ended"));
    assert_eq!(api.lines(), ["POST /exports"]);
}

#[tokio::test]
async fn a_job_on_another_origin_gets_no_secret() {
    let other = Stub::new([ok("done")]);
    let api = Stub::new([accepted("location", &format!("{}/jobs/7", other.url))]);
    assert_eq!(wait(600.0, &api).await.to_text(), "done");
    assert_eq!(other.seen()[0].header("authorization"), None);
}

#[tokio::test]
async fn a_read_that_is_not_ready_is_made_again() {
    let api = Stub::new([answer(202, "{}"), ok("[1]")]);
    let result = call(runtime(&operation("GET /stats", ""), &api), json!({"_wait": 600})).await;
    assert_eq!((result.to_text(), api.lines()), ("[1]".into(), vec!["GET /stats".into(); 2]));
}

#[tokio::test]
async fn a_job_leads_to_no_route_that_was_left_out() {
    let paths = "paths: {/exports: {post: {operationId: op}}, /keys: {get: {operationId: keys}}}";
    let compiler = Compiler::new().text("demo.yaml", spec(paths));
    let config = Config::parse("[services.demo]\nexclude = ['id:keys']").unwrap();
    let api = Stub::new([accepted("location", "/keys")]);
    let builder = Runtime::builder(compiler.config(config).compile().unwrap()).base_url(&api.url);
    let result = call(builder, json!({"_wait": 600})).await;
    assert!(notes_of(&result)["job"].to_string().contains("not offered"));
    assert_eq!(api.lines(), ["POST /exports"]);
}
