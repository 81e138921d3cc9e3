//! `--emit html`, and `serve --apps --mock`. The tests in `ui/` show both pages in a browser.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::mock::ZOO;
use crate::support::Project;

/// The results of these requests, made one after another of `mcpgen serve --mock`.
fn session<const N: usize>(
    project: &Project,
    flags: &[&str],
    requests: [(&str, Value); N],
) -> [Value; N] {
    let mut command = project.command();
    command.args(["serve", "--mock"]).args(flags).stderr(Stdio::null());
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut input = child.stdin.take().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    let mut ask = |(method, params): (&str, Value)| {
        writeln!(
            input,
            "{}",
            json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
        )
        .unwrap();
        serde_json::from_str::<Value>(&lines.next().unwrap().unwrap()).unwrap()["result"].take()
    };
    let client = json!({"name": "test", "version": "1"});
    ask((
        "initialize",
        json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client}),
    ));
    let results = requests.map(ask);
    drop(input);
    child.wait().unwrap();
    results
}

fn call(name: &str, arguments: Value) -> (&'static str, Value) {
    ("tools/call", json!({"name": name, "arguments": arguments}))
}

#[test]
fn a_mock_needs_no_credentials_and_keeps_services_apart() {
    let spec = |word| {
        crate::support::spec(&format!(
            "
security: [{{key: []}}]
components: {{securitySchemes: {{key: {{type: http, scheme: bearer}}}}}}
paths:
  /me: {{get: {{operationId: me, responses: {{200: {{description: ok, content: {{text/plain: {{example: {word}}}}}}}}}}}}}"
        ))
    };
    let project = Project::new();
    project.file("specs/cats.yaml", spec("miaow")).file("specs/dogs.yaml", spec("woof"));
    let results = session(&project, &[], [call("dogs_me", json!({})), call("cats_me", json!({}))]);
    assert!(results[0].get("_meta").is_none());
    assert_eq!(results.map(|mut result| result["content"][0]["text"].take()), ["woof", "miaow"]);
}

#[test]
fn tools_with_a_view_link_to_the_app() {
    let uri = "ui://mcpgen/view.html";
    let requests = [("tools/list", json!({})), ("resources/read", json!({"uri": uri}))];
    let [list, page] = session(&Project::with_spec(ZOO), &["--apps"], requests);
    let without = list["tools"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|tool| tool["_meta"]["ui"]["resourceUri"] != uri);
    assert_eq!(
        without.map(|tool| &tool["name"]).collect::<Vec<_>>(),
        ["demo_delete_pen", "demo_delete_animal"]
    );
    assert_eq!(page["contents"][0]["mimeType"], "text/html;profile=mcp-app");
}

#[test]
fn a_result_gives_its_columns_and_the_call_for_its_next_page() {
    let through_search =
        |arguments| call("call_tool", json!({"name": "demo_list_animals", "arguments": arguments}));
    let first = through_search(json!({"pen_id": 1, "limit": 2}));
    let second = through_search(json!({"pen_id": 1, "limit": 2, "cursor": "2"}));
    let results =
        session(&Project::with_spec(ZOO), &["--apps", "--mode", "search"], [first, second.clone()]);
    let [view, last] = results.map(|mut result| result["_meta"]["mcpgen/view"].take());
    assert_eq!((&view["list"], &view["fields"][1]["key"]), (&json!(["data"]), &json!("name")));
    assert_eq!((&view["next"], &last["next"]), (&second.1, &Value::Null));
}

#[test]
fn the_next_call_keeps_a_long_number_and_goes_through_a_group_with_a_tools_name() {
    let project = Project::with_spec(ZOO);
    project
        .file("mcpgen.toml", "[services.demo.tools.'DELETE /pens/{pen_id}']\nname = 'demo_pens'");
    let arguments = json!({"pen_id": 1_234_567_890_123_456_789_u64, "limit": 2});
    let first = call("demo_pens", json!({"action": "list_animals", "arguments": arguments}));
    let flags = ["--apps", "--mode", "grouped"];
    let [result] = session(&project, &flags, [first]);
    let next = &result["_meta"]["mcpgen/view"]["next"];
    let expected = json!({"pen_id": "1234567890123456789", "limit": 2, "cursor": "2"});
    assert_eq!(next["arguments"]["arguments"], expected, "{result}");
    let [last] = session(&project, &flags, [("tools/call", next.clone())]);
    assert_ne!(last["isError"], true, "{last}");
}

fn page_data(project: &Project) -> Value {
    let page = project.read("generated/report.html");
    let data = page.split_once(r#"id="report">"#).unwrap().1.split_once('<').unwrap().0;
    serde_json::from_str(data).unwrap()
}

#[test]
fn the_page_holds_a_specs_markup_as_data() {
    let project = Project::with_spec(&ZOO.replace("title: Zoo", "title: '</script>'"));
    project.run(&["generate", "--emit", "html"]).ok();
    let data = page_data(&project);
    assert_eq!(data["services"][0]["title"], "</script>");
    let views: Value =
        data["tools"].as_array().unwrap().iter().map(|tool| tool["view"].clone()).collect();
    assert_eq!(
        views,
        json!(["table", "detail", "detail", "detail", null, "table", "detail", null])
    );
}

#[test]
fn the_page_marks_the_tools_that_a_failed_run_kept() {
    let project = Project::with_spec(ZOO);
    project.run(&["generate", "--emit", "json,html"]).ok();
    let data = page_data(&project);
    assert_eq!([&data["is_beside_json"], &data["services"][0]["is_old"]], [true, false]);
    project.file("specs/demo.yaml", "openapi: 3.1.0\npaths: {");
    let _ = project.run(&["generate", "--emit", "json,html"]);
    assert_eq!(page_data(&project)["services"][0]["is_old"], true);
}

#[test]
fn the_example_of_a_body_holds_more_than_an_annotation() {
    let project = Project::with_spec(
        "
paths:
  /notes:
    post:
      operationId: add
      responses: {204: {description: ok}}
      requestBody:
        content:
          application/json:
            schema:
              required: ['@type']
              properties:
                '@type': {type: string, default: Note}
                id: {type: string}
                ownerName: {type: string, readOnly: true}
                colour: {type: string}
                shortTitle: {type: string, example: Milk}",
    );
    project.run(&["generate", "--emit", "json"]).ok();
    let tool: Value =
        serde_json::from_str(&project.read("generated/tools/demo/demo_add.json")).unwrap();
    let example = &tool["_meta"]["mcpgen/operation"]["example"];
    assert_eq!(example["body"], json!({"@type": "Note", "shortTitle": "Milk"}));
}
