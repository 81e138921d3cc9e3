//! What `mcpgen search` finds. The server's `search_tools` is the same search.

use serde_json::{Value, json};

use crate::graph::api;
use crate::runtime::stub::{Stub, ok};
use crate::server::modes::Session;
use crate::support::{Project, Run};

fn forge() -> Project {
    Project::with_spec(&api("
        GET /projects list_projects
        POST /projects create_project
        GET /projects/{project} get_project
        PATCH /projects/{project} update_project
        DELETE /projects/{project} delete_project
        DELETE /projects/{project}/hooks/{id}/deliveries delete_project_hook_deliveries
        GET /projects/{project}/pulls list_pull_requests
        POST /projects/{project}/pulls create_pull_request
        PUT /projects/{project}/pulls/{id}/merge merge_pull_request
        POST /healthchecks create_healthcheck
        POST /dead_letter_queues create_dead_letter_queue
        GET /me get_authenticated_user
        GET /users/{id} get_user
    "))
}

fn search(project: &Project, request: &str) -> Vec<Value> {
    let run = project.run(&["search", request, "--json"]).ok();
    serde_json::from_str::<Value>(&run.stdout).unwrap()["tools"].as_array().unwrap().clone()
}

#[test]
fn a_request_finds_its_tool_in_other_words() {
    let project = forge();
    for (request, tool) in [
        ("remove a project", "demo_delete_project"),
        ("show my projects", "demo_list_projects"),
        ("details of a project", "demo_get_project"),
        ("throw this project away", "demo_delete_project"),
        ("open a PR", "demo_create_pull_request"),
        ("please merge this PR", "demo_merge_pull_request"),
        ("set up a health check", "demo_create_healthcheck"),
        ("add a DLQ", "demo_create_dead_letter_queue"),
        ("delete the projcet", "demo_delete_project"),
        ("who am I", "demo_get_authenticated_user"),
        ("demo_get_user", "demo_get_user"),
    ] {
        assert_eq!(search(&project, request)[0]["name"], tool, "{request}");
    }
}

#[test]
fn results_bring_the_tools_that_give_the_ids() {
    let hits = search(&forge(), "merge");
    let after_best: Vec<_> = hits[1..3].iter().map(|hit| (&hit["name"], &hit["before"])).collect();
    assert_eq!(hits[0]["name"], "demo_merge_pull_request");
    assert_eq!(
        after_best,
        [
            (&"demo_list_projects".into(), &hits[0]["name"]),
            (&"demo_list_pull_requests".into(), &hits[0]["name"])
        ]
    );
}

#[test]
fn each_step_of_a_request_gets_its_best_tool() {
    let hits = search(&forge(), "delete the project and then add a health check");
    let mut first: Vec<_> = hits[..2].iter().map(|hit| hit["name"].as_str().unwrap()).collect();
    first.sort_unstable();
    assert_eq!(first, ["demo_create_healthcheck", "demo_delete_project"]);
}

#[test]
fn the_users_synonyms_count_and_are_kept_in_a_generated_folder() {
    let project = forge();
    assert!(search(&project, "add a canary").is_empty());
    project.file("mcpgen.toml", "[synonyms]\nhealthcheck = ['canary', 'liveness probe']");
    project.run(&["generate"]).ok();
    project.file("mcpgen.toml", "inputs = ['generated']");
    assert_eq!(search(&project, "add a canary")[0]["name"], "demo_create_healthcheck");
}

#[test]
fn an_arguments_description_counts() {
    let project = Project::with_spec(&crate::support::spec(
        "paths: {/a: {get: {operationId: a}}, /b: {get: {operationId: b, parameters: \
         [{name: by, in: query, schema: {type: string}, description: The deadline.}]}}}",
    ));
    assert_eq!(search(&project, "deadline")[0]["name"], "demo_b");
}

fn answer(project: &Project, arguments: &[&str]) -> Value {
    serde_json::from_str(&project.run(&[&["search", "--json"], arguments].concat()).ok().stdout)
        .unwrap()
}

#[test]
fn a_weak_answer_says_so_and_a_second_try_can_use_its_words() {
    let project = forge();
    assert_eq!(answer(&project, &["remove a project"])["note"], Value::Null);
    let note = answer(&project, &["add a canary"])["note"].to_string();
    assert!(note.contains("Nothing matches") && note.contains("`group`: projects"), "{note}");

    let again = answer(&project, &["add a canary", "--also", "new health check"]);
    assert_eq!(again["tools"][0]["name"], "demo_create_healthcheck");
    let within = answer(&project, &["get a project or a user", "--group", "Users"]);
    assert_eq!(within["tools"].as_array().unwrap().len(), 1, "{within}");
    let nouns = answer(&project, &["canary", "--group", "projects"])["note"].to_string();
    assert!(nouns.contains("own words: project"), "{nouns}");
    assert!(
        project.run(&["search", "a", "--group", "b"]).stderr.contains("the groups are projects")
    );
}

/// A model to which a canary is a health check. It answers in reverse order, as one may.
fn model() -> Stub {
    Stub::with(|seen, _| {
        let asked: Value = serde_json::from_str(&seen.body).unwrap();
        let item = |(index, text): (usize, &Value)| {
            let text = text.as_str().unwrap();
            let is_near = text.contains("canary") || text.contains("healthcheck");
            json!({"index": index, "embedding": if is_near { [3, 0] } else { [0, 2] }})
        };
        let items = asked["input"].as_array().unwrap().iter().enumerate().rev().map(item);
        ok(json!({"data": items.collect::<Vec<_>>()}).to_string())
    })
}

#[test]
fn a_model_finds_what_words_do_not_and_is_asked_once_for_each_tool() {
    let (project, model) = (forge(), model());
    let url = format!("{}/v1/", model.url);
    let best = |project: &Project| {
        let flags = ["search", "canary", "--embeddings", &url, "--embeddings-model", "m"];
        Run::of(project.command().args(flags).env("MCPGEN_EMBEDDINGS_KEY", "made-up")).ok().stdout
    };
    assert!(best(&project).starts_with("demo_create_healthcheck"));
    assert!(best(&project).starts_with("demo_create_healthcheck"));
    let seen = model.seen();
    let count = |body: &str| {
        serde_json::from_str::<Value>(body).unwrap()["input"].as_array().unwrap().len()
    };
    assert_eq!(seen.iter().map(|it| count(&it.body)).collect::<Vec<_>>(), [13, 1, 1]);
    assert_eq!(seen[0].line, "POST /v1/embeddings");
    assert_eq!(seen[0].header("authorization"), Some("Bearer made-up"));
}

#[test]
fn a_server_searches_by_meaning_or_else_by_words_with_a_warning() {
    let ask = |model: &Stub, query: &str| {
        let project = forge();
        let flags = ["--mode", "search", "--embeddings", &model.url, "--embeddings-model", "m"];
        let mut session = Session::start(&project, &flags);
        session.call("search_tools", json!({ "query": query }))
    };
    let found = ask(&model(), "canary");
    assert_eq!(
        (&found["tools"][0]["name"], &found["warning"]),
        (&json!("demo_create_healthcheck"), &Value::Null)
    );
    let found = ask(&Stub::with(|_, _| ok("{}")), "remove a project");
    assert_eq!(found["tools"][0]["name"], "demo_delete_project");
    assert!(found["warning"].as_str().unwrap().contains("by words alone"));
}

#[test]
fn a_script_without_spaces_is_searched_too() {
    let project = Project::with_spec(
        "paths: {/a: {get: {operationId: a, summary: 查询订单}}, /b: {get: {operationId: b, summary: 删除用户}}}",
    );
    assert_eq!(search(&project, "我的订单")[0]["name"], "demo_a");
}

#[test]
fn a_request_without_words_finds_nothing() {
    for request in ["", "?!", "the", "🦀, , and"] {
        assert!(search(&forge(), request).is_empty(), "{request}");
    }
}
