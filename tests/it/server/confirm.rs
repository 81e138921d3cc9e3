//! Asking the user, in both generations of the protocol.

use serde_json::{Value, json};

use super::{Served, command, request};
use crate::runtime::stub::{Stub, ok};
use crate::support::Project;

const NEW: &str = "2026-07-28";
const KEY: &str = "a made-up key that is long enough";

fn project() -> Project {
    let project = Project::with_spec(
        "security: [{key: []}, {}]\ncomponents: {securitySchemes: {key: {type: http, scheme: bearer}}}\n\
         paths: {/a: {get: {operationId: read}, post: {operationId: add, parameters: [{name: at, in: query}]}, \
         delete: {operationId: drop, parameters: [{name: id, in: query}]}}}",
    );
    project.file("mcpgen.toml", "services.demo.confirm = ['method:DELETE']");
    project
}

fn replica(project: &Project, api: &Stub, key: &str, flags: &[&str]) -> Served {
    Served::start(command(project, api, flags).env("MCPGEN_STORE_KEY", key))
}

fn dropping(id: &str) -> Value {
    json!({"name": "demo_drop", "arguments": {"id": id}})
}

fn yes() -> Value {
    json!({"action": "accept", "content": {"confirm": true}})
}

/// A call of MCP 2026-07-28, from a client that shows forms.
fn with_meta(mut params: Value) -> Value {
    params["_meta"] = json!({
        "io.modelcontextprotocol/protocolVersion": NEW,
        "io.modelcontextprotocol/clientInfo": {"name": "test", "version": "1"},
        "io.modelcontextprotocol/clientCapabilities": {"elicitation": {"form": {}}},
    });
    params
}

fn call(server: &mut Served, params: Value) -> Value {
    server.ask(&request(1, "tools/call", with_meta(params)))["result"].take()
}

/// The call again, with one answer to each of the questions of a result.
fn answering(mut params: Value, asked: &Value, answer: &Value) -> Value {
    let names = asked["inputRequests"].as_object().unwrap_or_else(|| panic!("{asked}")).keys();
    params["inputResponses"] = names.map(|name| (name, answer.clone())).collect();
    params["requestState"] = asked["requestState"].clone();
    params
}

#[test]
fn an_older_client_is_asked_while_its_request_is_open() {
    let (project, api) = (project(), Stub::new([ok("{}")]));
    let mut server = replica(&project, &api, KEY, &[]);
    let hello = json!({"protocolVersion": "2025-11-25", "capabilities": {"elicitation": {}},
        "clientInfo": {"name": "test", "version": "1"}});
    server.ask(&request(0, "initialize", hello));
    server.send(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
    let unticked = json!({"action": "accept", "content": {"confirm": false}});
    for (answer, is_error) in
        [(json!({"action": "cancel"}), true), (unticked, true), (yes(), false)]
    {
        let form = server.ask(&request(1, "tools/call", dropping("7")));
        assert!(form["params"]["message"].as_str().unwrap().ends_with("id: \"7\""), "{form}");
        let reply = server.ask(&json!({"jsonrpc": "2.0", "id": form["id"], "result": answer}));
        assert_eq!(reply["result"]["isError"], is_error);
    }

    // A client that leaves in the middle of a question does not keep the server.
    server.ask(&request(2, "tools/call", dropping("8")));
    drop(server.process.stdin.take());
    assert!(server.process.wait().unwrap().success());
    assert_eq!(api.lines(), ["DELETE /a?id=7"]);
}

#[test]
fn an_answer_is_good_once_for_its_own_call_at_any_replica_with_the_key() {
    let (project, api) = (project(), Stub::new([ok("{}")]));
    let start = |key| replica(&project, &api, key, &[]);
    let asked = call(&mut start(KEY), dropping("7"));
    let answered = answering(dropping("7"), &asked, &yes());
    let (mut other, mut stranger) = (start(KEY), start("another key that is long enough too"));

    assert_eq!(call(&mut stranger, answered.clone())["isError"], true);
    assert_eq!(call(&mut other, answering(dropping("8"), &asked, &yes()))["isError"], true);
    let mut unasked = answered.clone();
    unasked.as_object_mut().unwrap().remove("requestState");
    assert_eq!(call(&mut other, unasked)["resultType"], "input_required");
    assert!(api.seen().is_empty());

    assert_eq!(call(&mut other, answered.clone())["isError"], false);
    assert!(call(&mut other, answered).to_string().contains("was used before"));
    let asked = call(&mut other, dropping("7"));
    let declined =
        call(&mut other, answering(dropping("7"), &asked, &json!({"action": "decline"})));
    assert!(declined.to_string().contains("the user declined"));
    assert_eq!(api.lines(), ["DELETE /a?id=7"]);
}

fn script(code: &str) -> Value {
    json!({"name": "run_code", "arguments": {"code": code}})
}

#[test]
fn a_script_goes_on_at_another_replica_and_repeats_no_call() {
    let (project, api) = (project(), Stub::with(|_, at| ok(at.to_string())));
    let start = || replica(&project, &api, KEY, &["--code", "--files", "."]);
    let script = script(
        "const first = await tools.demo_read({_save: 'first.txt'});
         const made = await tools.demo_add({at: `${new Date().getTime()}${Math.random()}`});
         await Promise.all(['a', 'b'].map((id) => tools.demo_drop({id})));
         await tools.demo_drop({id: 'a'});
         return [first.path, made];",
    );
    let (mut result, mut forms) = (call(&mut start(), script.clone()), 0);
    while let Some(asked) = result["inputRequests"].as_object() {
        forms += asked.len();
        assert!(forms <= 3, "{result}");
        result = call(&mut start(), answering(script.clone(), &result, &yes()));
    }
    assert_eq!((forms, &result["content"][0]["text"]), (3, &json!(r#"["first.txt","1"]"#)));
    let methods: Vec<_> = api.lines().iter().map(|line| line[..3].to_owned()).collect();
    assert_eq!(methods, ["GET", "POS", "DEL", "DEL", "DEL"]);
}

#[test]
fn a_script_that_would_write_something_else_is_stopped() {
    // The first reply is too large to keep, so it is read again.
    let api =
        Stub::with(|_, at| ok(format!("{at}{}", " ".repeat(if at == 0 { 3 << 20 } else { 0 }))));
    let project = project();
    let mut server = replica(&project, &api, KEY, &["--code"]);
    let script = script(
        "await tools.demo_add({at: (await tools.demo_read()).trim()}); await tools.demo_drop()",
    );
    let asked = call(&mut server, script.clone());
    let result = call(&mut server, answering(script, &asked, &yes())).to_string();
    assert!(result.contains("These writes were made: demo_add"), "{result}");
    assert_eq!(api.lines(), ["GET /a", "POST /a?at=0", "GET /a"]);
}

#[tokio::test]
async fn over_http_an_answer_is_its_callers_and_an_older_client_cannot_ask() {
    let (project, api) = (project(), Stub::new([ok("{}")]));
    let mut server = replica(&project, &api, KEY, &["--http", "0", "--credential-header", "x-key"]);
    let url = server.logged("serving")["url"].as_str().unwrap().to_owned();
    #[expect(deprecated, reason = "no TLS is spoken, but the client wants a provider")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let client = reqwest::Client::builder().no_proxy().build().unwrap();
    let post = async |caller: &str, version: &str, params: Value| {
        let request = (client.post(&url).json(&request(1, "tools/call", params)))
            .header("accept", "application/json, text/event-stream")
            .header("mcp-protocol-version", version)
            .header("mcp-method", "tools/call")
            .header("mcp-name", "demo_drop")
            .header("x-key", caller);
        request.send().await.unwrap().json::<Value>().await.unwrap()["result"].take()
    };
    assert!(post("ada-key", "2025-11-25", dropping("7")).await.to_string().contains("cannot ask"));
    let asked = post("ada-key", NEW, with_meta(dropping("7"))).await;
    let answered = with_meta(answering(dropping("7"), &asked, &yes()));
    assert!(post("bob-key", NEW, answered.clone()).await.to_string().contains("is not one that"));
    assert!(api.seen().is_empty());
    post("ada-key", NEW, answered).await;
    assert_eq!(api.lines(), ["DELETE /a?id=7"]);
}

#[test]
fn a_workflow_asks_for_a_step_that_is_no_tool_and_repeats_no_write() {
    let (project, api) = (project(), Stub::new([ok(r#"{"id":"7","ssn":"123-45-6789"}"#)]));
    let rules =
        "[services.demo]\nworkflows = ['flows.yaml']\nexclude = ['id:drop']\nredact = ['ssn']";
    project.file("mcpgen.toml", format!("{rules}\nconfirm = ['method:DELETE']")).file(
        "flows.yaml",
        "arazzo: 1.0.1
info: {title: Flows, version: '1'}
sourceDescriptions: [{name: demo, url: specs/demo.yaml, type: openapi}]
workflows:
  - workflowId: swap
    steps:
      - {stepId: add, operationId: add, outputs: {all: $response.body, id: '$response.body#/id'}}
      - {stepId: drop, operationId: drop, parameters: [{name: id, in: query, value: $steps.add.outputs.id}]}
    outputs: {made: $steps.add.outputs.all}",
    );
    let swap = json!({"name": "demo_swap"});
    let asked = call(&mut replica(&project, &api, KEY, &[]), swap.clone());
    let result = call(&mut replica(&project, &api, KEY, &[]), answering(swap, &asked, &yes()));
    assert_eq!(result["content"][0]["text"], r#"{"made":{"id":"7"}}"#);
    assert_eq!(api.lines(), ["POST /a", "DELETE /a?id=7"]);

    project.run(&["generate"]).ok();
    project.file("mcpgen.toml", rules);
    assert!(project.run(&["diff", "generated"]).stdout.contains("demo_drop: no longer asks"));
}
