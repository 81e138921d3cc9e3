//! Paths as frameworks write them, and the routes that no value or link may reach.

use serde_json::{Value, json};

use super::stub::{Stub, ok};
use super::{call, configured, error_of, operation, preview, runtime};
use crate::support::{Project, only_tool};

fn with_id(path: &str, schema: &str) -> String {
    let parameters =
        format!("parameters: [{{name: id, in: path, required: true, schema: {schema}}}]");
    operation(&format!("GET {}", path.replace('\'', "''")), &parameters)
}

fn sent(path: &str, id: impl Into<Value>) -> String {
    preview(&with_id(path, "{}"), json!({"id": id.into()})).replace("GET ", "")
}

#[test]
fn what_a_framework_writes_beside_a_name_is_not_sent() {
    let forms = [
        "{id:int}",
        "{id?}",
        "{id:int?}",
        r"{id: \d+}",
        "{id:[^/]+}",
        r"{id:\d{4}}",
        "{id:(?:a|#)}",
        "{id=*}",
        "{{id}}",
        ":id",
        r":id(\d+)",
        "<id>",
        "<int:id>",
    ];
    for form in forms {
        assert_eq!(sent(&format!("/a/{form}/b"), "x/y"), "/a/x%2Fy/b", "{form}");
    }
    assert_eq!(sent("/a:id/:idx/:id.json", "x"), "/a:id/:idx/x.json");
    assert_eq!(sent("/a/{id}:id", "x"), "/a/x:id");
}

#[test]
fn a_value_keeps_its_slashes_where_the_spec_says_that_it_has_some() {
    for form in [
        "{id:path}",
        "{id:.*}",
        "{**id}",
        "{id...}",
        "{id=x/*}",
        "{id=**}",
        "*id",
        ":id*",
        "<path:id>",
    ] {
        assert_eq!(sent(&format!("/a/{form}"), "x/y"), "/a/x/y", "{form}");
    }
    let by_pattern = |pattern| {
        preview(&with_id("/a/{id}", &format!("{{pattern: '{pattern}'}}")), json!({"id": "x/y"}))
    };
    for pattern in ["^x/[^/]+$", r"^x\/.*", "^x/(?!z).*"] {
        assert_eq!(by_pattern(pattern), "GET /a/x/y", "{pattern}");
    }
    for pattern in ["^[a-z/]+$", ".*", "^(arn:a/)?.*"] {
        assert_eq!(by_pattern(pattern), "GET /a/x%2Fy", "{pattern}");
    }
}

#[tokio::test]
async fn a_link_of_the_api_may_be_a_path() {
    assert_eq!(sent("/{id}", "shelves/1"), "/shelves/1");
    assert_eq!(sent("{id}sync/", "/repos/1/"), "/repos/1/sync/");
    assert_eq!(sent("/{id}/b", "x/y"), "/x%2Fy/b");
    let api = Stub::new([ok("{}")]);
    let spec = operation("GET {task_href}", "parameters: [{name: task_href, in: path}]");
    for href in ["/v3/a%20b/", &format!("{}/v3/a%20b/", api.url), "a%20b/"] {
        let under = runtime(&spec, &api).base_url(format!("{}/v3", api.url));
        call(under, json!({"task_href": href})).await;
    }
    assert_eq!(api.lines(), ["GET /v3/a%20b/"; 3]);
    assert!(preview(&spec, json!({"task_href": "/a/%2e%2E/b"})).contains("`..`"));
}

#[test]
fn a_quote_in_an_odata_string_is_doubled_once() {
    for id in ["Ada's", "Ada''s"] {
        assert_eq!(sent("/a(q='{id}')", id), "/a(q='Ada%27%27s')");
    }
    assert_eq!(sent("/a({id})", "'Ada'"), "/a(%27Ada%27)");
}

#[tokio::test]
async fn the_name_that_an_argument_had_still_works() {
    let spec = with_id("/a/{id:int}", "{type: integer}");
    assert_eq!(only_tool(&spec)["inputSchema"]["required"], json!(["id"]));
    assert_eq!(preview(&spec, json!({"id_int": "7"})), "GET /a/7");
    let api = Stub::new([ok("{}")]);
    call(configured(&spec, "services.demo.pin.id_int = 7", &api), json!({})).await;
    assert_eq!(api.lines(), ["GET /a/7"]);
    let taken =
        operation("GET /a/{id:int}", "parameters: [{name: id, in: path}, {name: id, in: query}]");
    assert_eq!(preview(&taken, json!({"id_int": "7", "id": "8"})), "GET /a/7?id=8");
}

const FILES: &str = "paths:
  /files/{+path}: {get: {operationId: op, parameters: [{name: path, in: path}]}}
  /files/{id}/keys: {parameters: [{name: id, in: path}], get: {operationId: keys}}
  /files/public/keys: {get: {operationId: public}}
  /files/{id}/purge: {parameters: [{name: id, in: path}], post: {operationId: purge}}
  /{+any}: {get: {operationId: any, parameters: [{name: any, in: path}]}}
";

#[tokio::test]
async fn an_escaped_slash_passes_a_filter_but_no_confirmation() {
    let yaml = FILES.replace("{+path}", "{path}");
    for (config, is_error) in
        [("exclude = ['id:keys']", false), ("services.demo.confirm = ['id:keys']", true)]
    {
        let api = Stub::new([ok("{}")]);
        let result = call(configured(&yaml, config, &api), json!({"path": "a/keys"})).await;
        assert_eq!(result.is_error, is_error, "{config}");
    }
}

#[tokio::test]
async fn no_value_leads_to_an_operation_that_is_left_out_or_needs_confirmation() {
    let configs = [
        ("exclude = ['id:keys', 'id:purge', 'id:any']", "is not offered"),
        ("services.demo.include = ['id:op', 'id:public']", "is not offered"),
        ("services.demo.confirm = ['id:keys', 'id:any']", "needs the user's confirmation"),
    ];
    for (config, why) in configs {
        let api = Stub::new([ok("{}")]);
        let get = |path| call(configured(FILES, config, &api), json!({"path": path}));
        for path in ["a/keys", "a//KEYS/"] {
            assert!(
                error_of(&get(path).await)["message"].as_str().unwrap().ends_with(why),
                "{path}"
            );
        }
        assert!(api.seen().is_empty());
        for path in ["a", "a/b/keys", "a/purge", "public/keys"] {
            assert!(!get(path).await.is_error, "{config}: {path}");
        }
    }
}

#[tokio::test]
async fn no_link_leads_to_an_operation_that_is_left_out() {
    for link in
        ["/files/a/%6Beys?page=2", "/files/a%2Fkeys", "/files/a/keys;x", "/b%2F..%2Ffiles/a/keys"]
    {
        let api = Stub::new([ok("[1]").header("link", &format!("<{link}>; rel=next")), ok("[2]")]);
        let runtime = configured(FILES, "exclude = ['id:keys']", &api);
        let text = call(runtime, json!({"path": "a", "_max_pages": 5})).await.to_text();
        assert!(text.starts_with("[1]\n") && text.contains("is not offered"), "{link}: {text}");
        assert_eq!(api.seen().len(), 1);
    }
}

#[test]
fn a_generated_folder_and_the_flags_remember_what_is_left_out() {
    let project = Project::with_spec(FILES);
    project.file(
        "specs/admin.yaml",
        crate::support::spec("paths: {/files/all: {get: {x-mcp: false}}, /b: {get: {}}}"),
    );
    project.run(&["generate", "--exclude", "id:keys"]).ok();
    let refusal = |path: &str| {
        let (given, nowhere) = (json!({"path": path}).to_string(), "http://127.0.0.1:1");
        let flags =
            ["--exclude", "id:public", "--dry-run", "--base-url", nowhere, "--args", &given];
        let run = project.run(&[&["call", "demo_op", "generated"], &flags[..]].concat());
        (run.stdout + &run.stderr).contains("is not offered")
    };
    assert_eq!(["a/keys", "public/keys", "all", "a"].map(refusal), [true, true, true, false]);
}
