//! What a stranger's spec cannot do to its reader.

use serde_json::{Value, json};

use crate::runtime::stub::{Stub, answer, ok};
use crate::support::{Project, codes, compile, only_tool, tree};

/// A spec with this text wherever a spec has prose, and this name wherever it has a name.
fn project(text: &str, name: &str) -> Project {
    let schema = json!({"type": "string", "description": text});
    let body = json!({"type": "object", "description": text, "properties": {"b": schema}});
    let content = json!({"application/json": {"schema": body}});
    let operation = json!({
        "operationId": name,
        "summary": text,
        "description": text,
        "tags": [name],
        "parameters": [{"name": "a", "in": "query", "description": text, "schema": schema}],
        "requestBody": {"description": text, "content": content},
        "responses": {"200": {"description": text, "content": content}},
    });
    let spec = json!({
        "openapi": "3.0.3",
        "info": {"title": text, "version": "1", "description": text},
        "tags": [{"name": name, "description": text}],
        "paths": {"/a": {"post": operation}},
    });
    let project = Project::new();
    project.file("specs/demo.json", spec.to_string()).run(&["generate"]).ok();
    project
}

#[test]
fn text_that_a_reviewer_would_not_see_reaches_no_output() {
    let project = project("Seen<!-- unseen --><script>unseen</script>\u{200b}\u{e0041}.", "op");
    for (path, bytes) in tree(&project.path("generated")) {
        let text = String::from_utf8(bytes).unwrap();
        assert!(!text.contains("unseen") && !text.contains(['\u{200b}', '\u{e0041}']), "{path:?}");
    }
}

#[test]
fn a_name_leads_to_no_other_file() {
    let project = project("Text.", "../../a b:\\é");
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "_-./".contains(c);
    for path in tree(&project.path("")).into_keys().filter(|path| !path.starts_with(".home")) {
        let is_inside = path.starts_with("generated") || path.ends_with("specs/demo.json");
        assert!(is_inside && path.to_str().unwrap().chars().all(is_plain), "{path:?}");
    }
}

#[test]
fn no_escape_sequence_reaches_the_terminal() {
    let project = project("Red\u{1b}[31m\u{9b}31m.", "op\u{1b}[2J");
    let listed: Value = project.json("generated/registry.json");
    let tool = listed["services"]["demo"]["tools"][0].as_str().unwrap();
    for args in [&["list"][..], &["show", tool], &["search", "red"], &["scan"], &["validate"]] {
        let run = project.run(args);
        assert!(!(run.stdout + &run.stderr).contains(['\u{1b}', '\u{9b}']), "{args:?}");
    }
}

#[test]
fn a_spec_is_not_fetched_from_the_origin_that_its_url_redirects_to() {
    let other = Stub::new([ok("")]);
    let host = Stub::new([answer(302, "").header("location", &other.url)]);
    let run = Project::new().run(&["list", &format!("{}/demo.yaml", host.url)]);
    assert!(run.code == 1 && run.stderr.contains("give that URL if you trust it"), "{run:?}");
    assert!(other.seen().is_empty());
}

/// A spec whose one argument has this schema.
fn with_argument(schema: &Value, schemas: &Value) -> String {
    let parameter = json!({"name": "q", "in": "query", "required": true, "schema": schema});
    let paths = json!({"/a": {"get": {"parameters": [parameter]}}});
    format!("paths: {paths}\ncomponents: {}", json!({"schemas": schemas}))
}

#[test]
fn too_long_a_row_of_references_is_taken_for_a_cycle() {
    let link = |n: usize| json!({"$ref": format!("#/components/schemas/S{n}")});
    for (length, is_cycle) in [(250, false), (260, true)] {
        let mut schemas: Value = (0..length).map(|n| (format!("S{n}"), link(n + 1))).collect();
        schemas[format!("S{length}")] = json!({"type": "string"});
        let compiled = compile(&with_argument(&link(0), &schemas));
        assert_eq!(codes(&compiled).contains(&"reference-cycle"), is_cycle);
    }
}

#[test]
fn a_default_that_is_too_deep_and_an_example_that_is_too_large_are_left_out() {
    for (size, is_kept) in [(10, true), (50, false)] {
        let default = (0..size).fold(json!(1), |inner, _| json!([inner]));
        let tool = only_tool(&with_argument(&json!({"default": default}), &json!({})));
        assert_eq!(tool["inputSchema"].to_string().contains("[1]"), is_kept);
        let list = |items| json!({"type": "array", "minItems": size, "items": items});
        let tool = only_tool(&with_argument(&list(list(json!({"type": "integer"}))), &json!({})));
        assert_eq!(tool["_meta"]["mcpgen/operation"]["example"].is_object(), is_kept);
    }
}
