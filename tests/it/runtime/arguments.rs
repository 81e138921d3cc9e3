//! Arguments as models write them.

use serde_json::{Value, json};

use super::stub::{Stub, ok};
use super::{call, configured, error_of, operation, preview};
use crate::support::{Project, only_tool};

/// The JSON that is sent for a body with these properties, or the reason why none is.
fn body(properties: &str, given: Value) -> String {
    let content = format!("{{application/json: {{schema: {{properties: {{{properties}}}}}}}}}");
    let spec =
        operation("POST /a", &format!("requestBody: {{required: true, content: {content}}}"));
    preview(&spec, given).replace("POST /a\ncontent-type: application/json\n\n", "")
}

fn query(schema: &str, value: Value) -> String {
    let spec =
        operation("GET /a", &format!("parameters: [{{name: q, in: query, schema: {schema}}}]"));
    preview(&spec, json!({"q": value}))
}

#[test]
fn a_long_number_is_sent_digit_for_digit() {
    const LONG: &str = "0.123456789012345678901";
    assert_eq!(body("n: {type: number}", json!({"n": LONG})), format!(r#"{{"n":{LONG}}}"#));
    assert_eq!(query("{type: number}", LONG.into()), format!("GET /a?q={LONG}"));
    let ids = "[123456789012345678901234,123456789012345678901235]";
    let nested = format!(r#"{{"ids":{ids},"text":"{LONG}"}}"#);
    assert_eq!(body("o: {type: object}", json!({"o": nested})), format!(r#"{{"o":{nested}}}"#));
    assert!(body("n: {type: number, minimum: 1}", json!({"n": LONG})).contains("at least 1"));
}

#[test]
fn a_whole_number_is_taken_for_a_string() {
    let ids = "ids: {type: array, items: {type: string}}";
    assert_eq!(body(ids, json!({"ids": [7, "8"]})), r#"{"ids":["7","8"]}"#);
    assert_eq!(query("{type: string, enum: ['1', '2']}", 2.into()), "GET /a?q=2");
    assert_eq!(body("n: {type: string, format: decimal}", json!({"n": 9.5})), r#"{"n":"9.5"}"#);
    for unsure in [json!(3.1), json!(1e20)] {
        assert!(query("{type: string}", unsure).contains("expected string"));
    }
}

#[test]
fn an_empty_string_means_unset_where_it_can_mean_nothing_else() {
    for schema in ["{type: integer}", "{type: string, enum: [a]}", "{type: array, items: {}}"] {
        assert_eq!(query(schema, "".into()), "GET /a", "{schema}");
    }
    assert_eq!(query("{type: string}", "".into()), "GET /a?q=");
    let fields = "a: {type: boolean}, b: {type: string}";
    assert_eq!(body(fields, json!({"a": "", "b": ""})), r#"{"b":""}"#);
}

#[test]
fn a_blank_deep_in_a_body_means_unset_unless_it_is_required_or_allowed() {
    let lines = "lines: {type: array, items: {required: [id], properties: {
        id: {type: integer}, n: {type: integer}, m: {type: integer}, note: {type: string, nullable: true}}}}";
    let given = json!({"lines": [{"id": 1, "n": null, "m": "", "note": null}]});
    assert_eq!(body(lines, given), r#"{"lines":[{"id":1,"note":null}]}"#);
    assert!(body(lines, json!({"lines": [{"id": null}]})).contains("lines/0/id: expected integer"));
    let labels = "labels: {additionalProperties: {type: string}}";
    assert!(body(labels, json!({"labels": {"a": null}})).contains("expected string"));
}

#[test]
fn the_shell_rounds_no_number() {
    let project =
        Project::with_spec(&operation("POST /a", "requestBody: {content: {application/json: {}}}"));
    let body = r#"{"id":123456789012345678901234,"sum":0.10000000000000000001}"#;
    let given = format!(r#"{{"body":{body}}}"#);
    let run = project.run(&[
        "call",
        "demo_op",
        "--dry-run",
        "--base-url",
        "http://127.0.0.1:1",
        "--args",
        &given,
    ]);
    assert!(run.ok().stdout.contains(body));
}

#[test]
fn the_values_of_a_discriminator_are_offered() {
    let pet = "{oneOf: [{$ref: '#/components/schemas/A'}, {$ref: '#/components/schemas/B'}],
        discriminator: {propertyName: kind, mapping: {cat: A, kitten: A}}}";
    let spec = operation(
        "POST /a",
        &format!("requestBody: {{content: {{application/json: {{schema: {pet}}}}}}}"),
    ) + "components: {schemas: {A: {properties: {kind: {type: string}}}, B: {properties: {kind: {enum: [dog]}}}}}";
    let branches = &only_tool(&spec)["inputSchema"]["properties"]["body"]["anyOf"];
    assert_eq!(branches[0]["description"], r#"(`kind` is "cat" or "kitten".)"#);
    assert_eq!(branches[1]["description"], Value::Null);
}

#[tokio::test]
async fn the_config_overrules_a_schema_but_no_rule_that_protects() {
    let spec = operation(
        "POST /a/{id}",
        "parameters: [{name: id, in: path, schema: {type: integer}}, {name: owner, in: query}, {name: q, in: query}],
        requestBody: {required: true, content: {application/json: {schema: {required: [key], properties: {
            key: {type: integer}, content: {type: string}, due: {type: string}, n: {type: string}}}}}}",
    );
    let api = Stub::new([ok("{}")]);
    let lax = |given| {
        call(configured(&spec, "[services.demo]\nvalidate = false\npin.owner = 'us'", &api), given)
    };
    assert!(!lax(json!({"id": "x", "content": {"a": 1}, "due": null, "n": 7})).await.is_error);
    assert_eq!(api.lines(), ["POST /a/x?owner=us"]);
    assert_eq!(api.seen()[0].body, r#"{"content":{"a":1},"due":null,"n":7}"#);
    for given in [
        json!({}),
        json!({"id": ".."}),
        json!({"id": 1, "owner": "x"}),
        json!({"id": 1, "q": {"owner": "x"}}),
    ] {
        assert_eq!(error_of(&lax(given).await)["category"], "user");
    }
    let strict =
        configured(&spec, "[services.demo]\nvalidate = false\ntools.op.validate = true", &api);
    assert!(call(strict, json!({"id": 1})).await.to_text().contains("`key` (integer) is missing"));
    assert_eq!(api.seen().len(), 1);
}
