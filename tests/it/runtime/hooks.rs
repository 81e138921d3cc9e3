//! What a library user can plug in.

use mcpgen::runtime::{Call, CallError, Category, Content, CustomTool, ToolResult};
use serde_json::json;

use super::stub::{Stub, answer, ok};
use super::{arguments, call, error_of, operation, runtime};

#[tokio::test]
async fn interceptors_see_each_request_and_the_final_reply() {
    let api = Stub::new([answer(503, ""), ok("quiet")]);
    let builder = runtime(&operation("GET /a", ""), &api)
        .on_request(|request| {
            request.headers.insert("x-tool", request.tool.parse().unwrap());
            Ok(())
        })
        .on_reply(|reply| {
            reply.body.make_ascii_uppercase();
            Ok(())
        });
    assert_eq!(call(builder, json!({})).await.to_text(), "QUIET");
    assert_eq!(
        api.seen().iter().map(|seen| seen.header("x-tool")).collect::<Vec<_>>(),
        [Some("demo_op"); 2]
    );
}

#[tokio::test]
async fn an_interceptor_can_refuse_a_request() {
    let api = Stub::new([ok("")]);
    let builder = runtime(&operation("DELETE /a", ""), &api)
        .on_request(|_| Err(CallError::new(Category::User, "not on Fridays")));
    assert_eq!(error_of(&call(builder, json!({})).await)["message"], "not on Fridays");
    assert!(api.seen().is_empty());
}

#[tokio::test]
async fn a_handler_wraps_its_tool_and_a_custom_tool_calls_it() {
    let api = Stub::new([ok("one")]);
    let builder = runtime(&operation("GET /a", ""), &api)
        .handler("demo_op", |runtime, call| async move {
            let mut result = runtime.call_api(call).await;
            result.content.push(Content::Text("two".into()));
            result
        })
        .tool(
            CustomTool::new("shout", "Shouts.", json!({"type": "object"})),
            |runtime, call| async move {
                let inner = runtime.run(call.forward("demo_op", arguments(json!({})))).await;
                ToolResult::text(inner.to_text().to_uppercase())
            },
        );
    assert_eq!(
        builder.build().unwrap().call("shout", arguments(json!({}))).await.to_text(),
        "ONE\nTWO"
    );
}

#[test]
fn a_handler_for_no_tool_is_an_error() {
    let builder = runtime(&operation("GET /a", ""), &Stub::new([ok("")]));
    let error =
        builder.handler("demo_opp", |_, _| async { ToolResult::default() }).build().unwrap_err();
    assert_eq!(error.to_string(), "there is no tool `demo_opp`; did you mean `demo_op`?");
}

#[tokio::test]
async fn send_gives_the_whole_reply_and_the_way_to_the_next_page() {
    let api = Stub::new([ok("[ 1 ]").header("link", "</a?page=2>; rel=next"), answer(404, "gone")]);
    let runtime = runtime(&operation("GET /a", ""), &api).build().unwrap();
    let first = runtime.send(Call::new("demo_op", arguments(json!({})))).await.unwrap();
    assert_eq!(first.body, b"[ 1 ]");
    let second = runtime.send(runtime.next_page(&first).unwrap()).await.unwrap();
    assert_eq!((second.status.as_u16(), &*api.lines()[1]), (404, "GET /a?page=2"));
}
