//! Filters, pins, redaction and confirmation hold for steps.

use mcpgen::runtime::Runtime;
use serde_json::json;

use super::flow::ADD_AND_GET;
use super::{call, compile, project, runtime};
use crate::runtime::stub::{Stub, answer, ok};
use crate::support::{Project, tool_names};

const NESTED: &str = "
- {workflowId: main, steps: [{stepId: a, workflowId: clean}]}
- {workflowId: clean, steps: [{stepId: a, operationId: remove, parameters: [{name: id, in: path, value: 1}]}]}
- {workflowId: look, steps: [{stepId: a, operationId: list}]}
";

fn listed(project: &Project, args: &[&str]) -> Vec<String> {
    let table = project.run(&[&["list"], args].concat()).ok().stdout;
    table.lines().map(|line| line.split(' ').next().unwrap().replace("demo_", "")).collect()
}

#[tokio::test]
async fn what_its_service_leaves_out_only_the_workflow_can_call() {
    let project = project(NESTED, "include = ['id:main']");
    assert_eq!(tool_names(&compile(&project)), ["demo_main"]);
    let api = Stub::new([ok("{}")]);
    let runtime = runtime(&project, &api).build().unwrap();
    for tool in ["demo_remove", "demo_clean"] {
        let result = runtime.call(tool, Default::default()).await;
        assert!(result.to_text().contains("there is no tool"), "{}", result.to_text());
    }
    assert!(!runtime.call("demo_main", Default::default()).await.is_error);
    assert_eq!(api.lines(), ["DELETE /items/1"]);
}

#[test]
fn a_services_filter_of_operations_keeps_its_workflows() {
    for filter in ["exclude = ['path:*']", "include = ['tag:reads']\nexclude = ['method:GET']"] {
        assert_eq!(listed(&project(NESTED, filter), &[]), ["main", "clean", "look"]);
    }
}

#[test]
fn any_other_exclude_drops_the_workflows_with_such_a_step() {
    let project =
        project(NESTED, "exclude = ['method:*']\n[profiles.safe]\nexclude = ['id:remove']");
    project.run(&["generate"]).ok();
    for input in ["specs", "generated"] {
        assert_eq!(listed(&project, &[input, "--exclude", "method:DELETE"]), ["look"]);
        assert_eq!(listed(&project, &[input, "--profile", "safe"]), ["look"]);
        assert_eq!(listed(&project, &[input, "--read-only"]), ["look"]);
        assert_eq!(listed(&project, &[input, "--include", "id:main"]), ["main"]);
    }
}

#[test]
fn a_workflow_has_the_hints_of_its_steps() {
    let hints = |settings: &str, tool: &str| {
        let hints = compile(&project(NESTED, settings)).tool(tool).unwrap().1.hints;
        (hints.read_only, hints.destructive)
    };
    assert_eq!([hints("", "demo_main"), hints("", "demo_look")], [(false, true), (true, false)]);
    assert_eq!(hints("tools.remove.read_only = true", "demo_main"), (true, false));
    assert_eq!(hints("tools.look.read_only = false", "demo_look"), (false, false));
}

#[tokio::test]
async fn pins_and_hidden_arguments_hold_against_a_payload() {
    let flow = "
- workflowId: main
  inputs: {properties: {item: {type: object}}}
  steps:
  - {stepId: a, operationId: list, parameters: [{name: owner, in: query, value: theirs}]}
  - {stepId: b, operationId: add, requestBody: {payload: $inputs.item}}
";
    let project = project(flow, "pin = {owner = 'ours'}\nhide = ['admin']\nexclude = ['method:*']");
    let api = Stub::new([ok("{}")]);
    call(runtime(&project, &api), json!({"item": {"owner": "theirs", "Owner": "theirs"}})).await;
    assert_eq!(api.lines(), ["GET /items?owner=ours", "POST /items"]);
    assert_eq!(api.seen()[1].body, r#"{"owner":"ours"}"#);
    let error = call(runtime(&project, &api), json!({"item": {"Admin": true}})).await;
    assert!(error["error"]["message"].as_str().unwrap().contains("hides `Admin`"), "{error}");
    assert_eq!(api.lines().len(), 3);
}

#[tokio::test]
async fn an_output_cannot_rename_its_way_round_redaction() {
    let flow = ADD_AND_GET.replace("item: $response.body}", "item: $response.body#/email}");
    let project = project(&flow, "exclude = ['method:*']\ntools.get.redact = ['email']");
    let api = Stub::new([ok(r#"{"id": 1, "email": "ada@example.com"}"#)]);
    assert_eq!(call(runtime(&project, &api), json!({})).await, json!({"id": 1}));
}

#[tokio::test]
async fn a_step_waits_for_its_confirmation_and_no_action_goes_round_a_refusal() {
    let flow = "
- workflowId: main
  steps:
  - {stepId: add, operationId: add}
  - {stepId: remove, operationId: remove, parameters: [{name: id, in: path, value: 1}], onFailure: [{name: a, type: goto, stepId: add}]}
";
    let project = project(flow, "confirm = ['method:DELETE']\nexclude = ['method:*']");
    for (agrees, sent) in
        [(true, &["POST /items", "DELETE /items/1"][..]), (false, &["POST /items"])]
    {
        let api = Stub::new([ok("{}")]);
        let builder = runtime(&project, &api).on_confirm(move |question| async move {
            assert_eq!(question.tool, "demo_remove");
            Ok(agrees)
        });
        assert_eq!(call(builder, json!({})).await == json!({}), agrees);
        assert_eq!(api.lines(), sent);
    }
}

#[tokio::test]
async fn a_pinned_secret_is_in_no_output_failure_or_generated_file() {
    const SECRET: &str = "sk-a8Fk29dLq0Zx71mBv5Tn";
    let flow = "
- workflowId: main
  inputs: {properties: {password: {type: string}}}
  steps:
  - {stepId: a, operationId: list, outputs: {url: $url, input: $inputs.password}}
  - {stepId: b, operationId: get, parameters: [{name: id, in: path, value: $inputs.password}]}
";
    let pins = format!(
        "exclude = ['method:*']\npin = {{password = '{SECRET}1'}}\ntools.list.pin = {{token = '{SECRET}2'}}"
    );
    let project = project(flow, &pins);
    project.file(
        "specs/demo.yaml",
        project.read("specs/demo.yaml").replace("name: q,", "name: token,"),
    );
    let api = Stub::with(|seen, at| answer(200 + 204 * at as u16, &seen.line));
    let error = call(Runtime::builder(compile(&project)).base_url(&api.url), json!({})).await;
    assert!(api.lines().iter().all(|line| line.contains(SECRET)));
    assert!(error["error"]["status"] == 404 && !error.to_string().contains(SECRET), "{error}");
    project.run(&["generate"]).ok();
    assert!(!project.read("generated/schemas/demo.json").contains(SECRET));
}

#[tokio::test]
async fn the_audit_has_each_step_within_its_workflow() {
    let (project, api) = (project(NESTED, ""), Stub::new([ok("{}")]));
    call(runtime(&project, &api).audit(project.path("audit")), json!({})).await;
    let audit = project.read("audit");
    let lines = audit.lines().map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap());
    let lines: Vec<_> = lines.map(|line| json!([line["tool"], line["within"]])).collect();
    assert!(lines.contains(&json!(["demo_clean", "demo_main"])), "{audit}");
    assert!(lines.contains(&json!(["demo_remove", "demo_clean"])), "{audit}");
}
