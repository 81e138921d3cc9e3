//! What `mcpgen search` finds. The server's `search_tools` is the same search.

use serde_json::Value;

use crate::graph::api;
use crate::support::Project;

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
        ("make a project private", "demo_update_project"),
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
