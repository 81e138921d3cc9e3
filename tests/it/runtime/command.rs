//! `mcpgen call`.

use serde_json::{Value, json};

use super::operation;
use super::stub::{Stub, answer, ok};
use crate::support::{Project, Run};

fn project() -> Project {
    Project::with_spec(&operation(
        "GET /pets/{id}",
        "parameters: [{name: owner, in: query, schema: {}}, {name: f, in: query, schema: {type: object}}]",
    ))
}

fn call(project: &Project, api: &Stub, flags: &[&str]) -> Run {
    project.run(&[&["call", "--base-url", &api.url], flags].concat())
}

#[test]
fn the_reply_goes_to_stdout_and_the_status_says_if_it_worked() {
    let (project, api) = (
        project(),
        Stub::new([ok("{ \"a\": 1 }").header("etag", "v1"), ok("{ }"), answer(404, "")]),
    );
    let pet = ["demo_op", "--args", r#"{"id": "7"}"#];
    let run = call(&project, &api, &pet).ok();
    assert_eq!((&*run.stdout, &*run.stderr), ("{\"a\":1}\n", "{\"headers\":{\"ETag\":\"v1\"}}\n"));
    assert_eq!(call(&project, &api, &[&pet[..], &["--raw"]].concat()).ok().stdout, "{ }");
    assert_eq!(call(&project, &api, &pet).code, 1);
    assert_eq!(call(&project, &api, &["demo_opp"]).code, 2);
    assert_eq!(call(&project, &api, &["demo_op", "--args", "[]"]).code, 2);
}

#[test]
fn a_dry_run_masks_secrets_and_shows_what_the_config_pins() {
    let (project, api) = (project(), Stub::new([ok("")]));
    project.file(
        "mcpgen.toml",
        "[services.demo]\npin = { owner = 'acme' }\nheaders = { X-Zone = 'at ${NOT_SET:-sea}' }",
    );
    let flags = ["demo_op", "--dry-run", "-H", "Authorization: token abc", "--args"];
    let run = call(&project, &api, &[&flags[..], &[r#"{"id": "7"}"#]].concat()).ok();
    assert_eq!(
        run.stdout,
        format!("GET {}/pets/7?owner=acme\nx-zone: at sea\nauthorization: ***\n", api.url)
    );
    let run =
        call(&project, &api, &[&flags[..], &[r#"{"id": "7", "f": {"owner": "x"}}"#]].concat());
    assert!(run.stdout.contains("`f` may not set `owner`"), "{run:?}");
    assert!(api.seen().is_empty());
}

#[test]
fn a_batch_reports_each_line_in_order() {
    let (project, api) = (project(), Stub::with(|seen, _| ok(&seen.line)));
    project.file("calls.jsonl", "{\"tool\": \"demo_op\", \"arguments\": {\"id\": \"1\"}}\n\nnonsense\n{\"tool\": \"demo_op\"}\n");
    let run = call(&project, &api, &["--batch", "calls.jsonl", "specs"]);
    let reports: Vec<Value> =
        run.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let content = json!([{"type": "text", "text": "GET /pets/1"}]);
    assert_eq!(
        reports[0],
        json!({"line": 1, "tool": "demo_op", "content": content, "isError": false})
    );
    assert_eq!(
        reports[1..]
            .iter()
            .map(|report| json!([report["line"], report["isError"]]))
            .collect::<Vec<_>>(),
        [json!([3, true]), json!([4, true])]
    );
    assert_eq!((run.code, &*run.stderr), (1, "3 calls, 2 failed\n"));

    project.file("ids.jsonl", "{\"id\": \"2\"}");
    let run =
        call(&project, &api, &["demo_op", "--batch", "ids.jsonl", "--args", r#"{"owner": "me"}"#])
            .ok();
    assert!(run.stdout.contains("GET /pets/2?owner=me"));
}

#[test]
fn a_header_is_refused_for_services_of_different_origins() {
    let project = Project::new();
    for (name, port) in [("one", 1), ("two", 2)] {
        let spec =
            format!("servers: [{{url: 'http://127.0.0.1:{port}'}}]\n{}", operation("GET /a", ""));
        project.file(&format!("specs/{name}.yaml"), crate::support::spec(&spec));
    }
    let run = project.run(&["call", "one_op", "--dry-run", "--header", "X-Key: k"]);
    assert!(run.code == 2 && run.stderr.contains("different origins"), "{run:?}");
}

#[test]
fn output_is_whole_unless_a_flag_cuts_it_and_then_it_warns() {
    let long = json!((0..20_000).collect::<Vec<_>>()).to_string();
    let (project, api) = (project(), Stub::new([ok(&long)]));
    let pet = ["demo_op", "--args", r#"{"id": "7"}"#];
    assert_eq!(call(&project, &api, &pet).ok().stdout.trim_end(), long);
    let cut = call(&project, &api, &[&pet[..], &["--max-result-chars", "100"]].concat());
    assert!(cut.stderr.contains("warning: --max-result-chars has cut"), "{cut:?}");
}

#[test]
fn raw_follows_pages_and_files_are_in_the_current_folder() {
    let first = ok("[1]").header("link", "</pets/7?page=2>; rel=next");
    let (project, api) = (project(), Stub::new([first, ok("[2]")]));
    let pages = ["demo_op", "--raw", "--args", r#"{"id": "7", "_max_pages": 9}"#];
    assert_eq!(call(&project, &api, &pages).ok().stdout, "[1,2]");
    call(&project, &api, &["demo_op", "--args", r#"{"id": "7", "_save": "pet.json"}"#]).ok();
    assert_eq!(project.read("pet.json"), "[2]");
}
