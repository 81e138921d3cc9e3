//! The commands, and what is generated.

use serde_json::{Value, json};

use super::flow::ADD_AND_GET;
use super::project;
use crate::runtime::stub::{Stub, ok};
use crate::support::{Project, repository, tree};

#[test]
fn a_generated_folder_runs_a_workflow_with_no_other_file() {
    let project = project(ADD_AND_GET, "exclude = ['method:*']\nrust = 'client'");
    project.run(&["generate", "--strict"]).ok();
    project.run(&["validate", "generated", "--strict"]).ok();
    assert_eq!(project.json("generated/registry.json")["format_version"], 2);
    let rust: Vec<u8> = tree(&project.path("generated/rust")).into_values().flatten().collect();
    assert!(String::from_utf8(rust).unwrap().contains("pub id: Option<i64>"));
    for file in ["flows.yaml", "mcpgen.toml", "specs/demo.yaml"] {
        std::fs::remove_file(project.path(file)).unwrap();
    }
    let api = Stub::new([ok(r#"{"id": 7}"#)]);
    let args = r#"{"name": "Ada", "_select": "id"}"#;
    let run =
        project.run(&["call", "demo_main", "generated", "--base-url", &api.url, "--args", args]);
    assert_eq!(run.ok().stdout, "7\n");
}

#[test]
fn an_edited_document_is_noticed() {
    let project = project(ADD_AND_GET, "");
    for _ in 0..3 {
        project.run(&["generate"]).ok();
    }
    project.file(
        "flows.yaml",
        project.read("flows.yaml").replace("{type: string}", "{type: boolean}"),
    );
    project.run(&["generate"]).ok();
    let tool = project.json("generated/tools/demo/demo_main.json");
    assert_eq!(tool["inputSchema"]["properties"]["name"], json!({"type": "boolean"}));
}

#[test]
fn a_dry_run_shows_the_first_request() {
    let api = Stub::new([ok("{}")]);
    let args =
        ["call", "demo_main", "--dry-run", "--base-url", &api.url, "--args", r#"{"name": "Ada"}"#];
    let run = project(ADD_AND_GET, "").run(&args).ok();
    assert!(run.stdout.starts_with("POST ") && run.stdout.ends_with("{\"name\":\"Ada\"}\n"));
    assert!(run.stderr.contains("first request") && api.seen().is_empty());
}

#[test]
fn verify_runs_no_workflow() {
    let flow = "- {workflowId: main, steps: [{stepId: a, operationId: list}]}";
    let api = Stub::new([ok("{}")]);
    let run = project(flow, "").run(&["verify", "--base-url", &api.url, "--json"]);
    assert!(run.stdout.contains("demo_list") && !run.stdout.contains("demo_main"), "{run:?}");
}

#[test]
fn diff_says_when_the_steps_change() {
    let project = project(ADD_AND_GET, "exclude = ['method:*']\ntools.add.redact = ['ssn']");
    project.run(&["generate", "-o", "old"]).ok();
    project.file("flows.yaml", project.read("flows.yaml").replace("}/get", "}/delete"));
    project.file("mcpgen.toml", project.read("mcpgen.toml").replace("ssn", "other"));
    project.run(&["generate", "-o", "new"]).ok();
    let said = project.run(&["diff", "old", "new"]).stdout;
    assert!(said.contains("demo_main") && said.contains("`demo_remove`"), "{said}");
    assert!(said.contains("demo_add: `ssn` is no longer redacted"), "{said}");
}

#[test]
fn a_folder_that_lacks_the_workflows_of_the_config_says_so() {
    let (project, plain) = (project(ADD_AND_GET, "exclude = ['method:POST']"), "plain.toml");
    project.file(plain, "").run(&["generate", "--config", plain]).ok();
    assert!(project.run(&["list", "generated"]).stderr.contains("`workflows` has no effect"));
    project.run(&["generate"]).ok();
    assert_eq!(project.run(&["list", "generated"]).stderr, "");
}

#[test]
fn a_new_crate_has_the_documents() {
    let project = project(ADD_AND_GET, "");
    project.run(&["new", "server"]).ok();
    std::fs::remove_file(project.path("flows.yaml")).unwrap();
    let run = project.run(&["show", "demo_main", "--config", "server/mcpgen.toml"]).ok();
    assert!(run.stdout.contains("Steps"), "{run:?}");
}

#[test]
fn the_example_runs_against_the_mock_and_leads_its_skill() {
    let (project, config) = (Project::new(), repository("specs/workflows.toml"));
    let run =
        |args: &[&str]| project.run(&[args, &["--config", config.to_str().unwrap()]].concat()).ok();
    let inputs =
        json!({"email": "a@example.com", "name": "A", "product_id": "1", "card_token": "t"});
    let only = ["--include", "group:workflows"];
    let call = ["call", "shop_order_by_email", "--mock", "--args", &inputs.to_string()];
    let outputs: Value = serde_json::from_str(&run(&[&call[..], &only].concat()).stdout).unwrap();
    assert!(outputs["order_id"].is_string() && outputs["customer_id"].is_string(), "{outputs}");
    assert!(run(&["search", "order for a new customer"]).stdout.contains("shop_order_by_email"));
    run(&["graph", "--for", "shop_order_by_email"]);

    run(&["generate", "--strict", "-o", "out"]);
    let skill = project.read("out/skills/shop/SKILL.md");
    assert!(skill.contains("## Workflows\n- [Order a product for a customer"), "{skill}");
    let page = project.read("out/skills/shop/tools/shop_order_by_email.md");
    assert!(
        page.contains("Steps: find → add → order") && page.contains("{order_id, customer_id}"),
        "{page}"
    );
}
