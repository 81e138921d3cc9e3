//! Paths, queries, headers, cookies and servers.

use mcpgen::runtime::{Call, Runtime};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::{arguments, operation, preview};
use crate::support::compile;

/// The request for one parameter, `p`, that takes any value.
fn sent(place: &str, fields: &str, value: Value) -> String {
    let route = if place == "path" { "GET /a/{p}/z" } else { "GET /a" };
    let fields =
        if fields.contains("content") { fields.into() } else { format!("schema: {{}}, {fields}") };
    let spec = operation(route, &format!("parameters: [{{name: p, in: {place}, {fields}}}]"));
    preview(
        &format!("openapi: 3.2.0\ninfo: {{title: D, version: '1'}}\n{spec}"),
        json!({"p": value}),
    )
}

#[test]
fn each_place_has_its_default_style() {
    let (list, object) = (|| json!(["a", "b c"]), || json!({"x": 1, "y": true}));
    assert_eq!(sent("path", "", list()), "GET /a/a,b%20c/z");
    assert_eq!(sent("query", "", list()), "GET /a?p=a&p=b%20c");
    assert_eq!(sent("query", "", object()), "GET /a?x=1&y=true");
    assert_eq!(sent("header", "", list()), "GET /a\np: a,b c");
    assert_eq!(sent("header", "", object()), "GET /a\np: x,1,y,true");
    assert_eq!(sent("header", "explode: true", object()), "GET /a\np: x=1,y=true");
    assert_eq!(sent("cookie", "", list()), "GET /a\ncookie: p=a; p=b%20c");
    assert_eq!(sent("cookie", "explode: false", list()), "GET /a\ncookie: p=a,b%20c");
    assert_eq!(sent("cookie", "style: cookie", json!("a=%20")), "GET /a\ncookie: p=a=%20");
}

#[test]
fn allow_reserved_and_the_cookie_style_escape_no_more_than_they_must() {
    assert_eq!(sent("path", "allowReserved: true", json!("a%2Fb/c:d")), "GET /a/a%2Fb%2Fc:d/z");
    assert_eq!(
        sent("cookie", "allowReserved: true", json!("a%2C b")),
        "GET /a\ncookie: p=a%2C%20b"
    );
    assert_eq!(sent("cookie", "style: cookie", json!({"a|b": 1})), "GET /a\ncookie: a|b=1");
    assert_eq!(
        sent("cookie", "style: cookie", json!({"a=b": 1})),
        "`a=b` cannot be a cookie's name"
    );
    assert!(sent("path", "allowReserved: true", json!("%2e%2E")).contains("`.` or `..`"));
}

#[test]
fn a_parameter_with_content_is_one_string_of_that_type() {
    let as_json = "content: {application/json: {schema: {}}}";
    assert_eq!(sent("query", as_json, json!(["a"])), "GET /a?p=%5B%22a%22%5D");
    assert_eq!(sent("header", as_json, json!({"n": 1})), "GET /a\np: {\"n\":1}");
    let as_form = "content: {application/x-www-form-urlencoded: {schema: {type: object}}}";
    assert_eq!(sent("querystring", as_form, json!({"q": "a&b", "n": 2})), "GET /a?q=a%26b&n=2");
}

#[test]
fn an_empty_string_is_sent_and_an_empty_list_is_not() {
    assert_eq!(sent("query", "", json!("")), "GET /a?p=");
    assert_eq!(sent("query", "explode: false", json!([])), "GET /a");
    assert_eq!(sent("query", "", Value::Null), "GET /a");
}

#[test]
fn no_value_leaves_its_place() {
    assert_eq!(sent("path", "", json!("../x?y#z")), "GET /a/..%2Fx%3Fy%23z/z");
    assert_eq!(sent("path", "", json!("%2e%2e")), "GET /a/%252e%252e/z");
    assert_eq!(sent("path", "x-multi-segment: true", json!("b/c d")), "GET /a/b/c%20d/z");
    assert_eq!(sent("query", "allowReserved: true", json!("a/b&c=d")), "GET /a?p=a/b%26c=d");
    assert_eq!(sent("cookie", "", json!("a; admin=1")), "GET /a\ncookie: p=a%3B%20admin%3D1");

    assert_eq!(sent("path", "", json!("")), "`p` may not be empty");
    assert_eq!(sent("path", "", json!([])), "`p` may not be empty");
    assert_eq!(sent("cookie", "style: cookie", json!("a; admin=1")), "`p` may not hold `;`");
    assert!(sent("header", "", json!("a\r\nX: 1")).contains("no line break"));
    for (fields, value) in [("", ".."), ("style: label", "."), ("x-multi-segment: true", "b/../..")]
    {
        assert!(sent("path", fields, json!(value)).contains("`.` or `..`"), "{fields}");
    }
}

#[test]
fn a_header_of_the_connection_is_no_argument() {
    for name in ["Host", "Upgrade", "TE"] {
        let spec = operation("GET /a", &format!("parameters: [{{name: {name}, in: header}}]"));
        assert_eq!(compile(&spec).services()[0].operations[0].arguments, []);
    }
}

#[test]
fn a_stray_brace_in_a_path_is_text() {
    let spec = operation("GET /{}/{a{b}", "");
    assert_eq!(preview(&spec, json!({"b": "x"})), "GET /%7B%7D/%7Bax");
}

#[test]
fn a_query_in_the_path_key_is_kept() {
    let spec = operation("GET /a?acl&v=2#x", "parameters: [{name: n, in: query, schema: {}}]");
    assert_eq!(preview(&spec, json!({"n": 1})), "GET /a?acl&v=2&n=1");
}

#[test]
fn text_is_converted_only_where_no_string_is_allowed() {
    let spec = operation(
        "GET /a",
        "parameters: [
          {name: n, in: query, schema: {type: integer}},
          {name: ids, in: query, schema: {type: array, items: {type: integer}}},
          {name: either, in: query, schema: {oneOf: [{type: string}, {type: array, items: {}}]}}]",
    );
    let given = json!({"n": "7.0", "ids": "[1, \"2\"]", "either": "[1]"});
    assert_eq!(preview(&spec, given), "GET /a?n=7&ids=1&ids=2&either=%5B1%5D");
    let long = "123456789012345678901234";
    assert_eq!(preview(&spec, json!({"n": long})), format!("GET /a?n={long}"));
}

#[test]
fn one_message_names_every_fault() {
    let spec = operation(
        "GET /a",
        "parameters: [
          {name: owner, in: query, required: true, schema: {type: string}},
          {name: state, in: query, schema: {type: string, enum: [open, closed]}}]",
    );
    let message = preview(&spec, json!({"ownr": "me", "state": "shut"}));
    for part in ["did you mean `owner`", r#""open", "closed""#, "`owner` (string) is missing"] {
        assert!(message.contains(part), "{message}");
    }
}

#[test]
fn the_base_url_comes_from_the_nearest_source() {
    let spec =
        "servers: [{url: 'http://127.0.0.1:1/{v}', variables: {v: {default: v1}}}]\n".to_owned();
    let url = |spec: &str, variables: &[(&str, &str)]| {
        let start = Runtime::builder(compile(spec));
        let runtime =
            variables.iter().fold(start, |all, (name, value)| all.variable(*name, *value));
        let request = runtime.build().unwrap().preview(Call::new("demo_op", arguments(json!({}))));
        request.map_or_else(|error| error.help.unwrap(), |request| request.url.into())
    };
    let plain = spec.clone() + &operation("GET /a", "");
    let own = spec + &operation("GET /a", "servers: [{url: 'http://127.0.0.1:2/up'}]");
    assert_eq!(url(&plain, &[]), "http://127.0.0.1:1/v1/a");
    assert_eq!(url(&plain, &[("DEMO_V", "v2")]), "http://127.0.0.1:1/v2/a");
    assert_eq!(url(&plain, &[("DEMO_BASE_URL", "${DEMO_BASE_URL}")]), "http://127.0.0.1:1/v1/a");
    assert_eq!(url(&own, &[]), "http://127.0.0.1:2/up/a");
    assert_eq!(url(&own, &[("DEMO_BASE_URL", "http://127.0.0.1:3/")]), "http://127.0.0.1:3/a");
    assert_eq!(
        url(&operation("GET /a", ""), &[]),
        "Set the base URL with --base-url or DEMO_BASE_URL."
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 128, ..ProptestConfig::default() })]

    #[test]
    fn a_path_value_is_refused_or_stays_between_its_neighbours(
        value in r"([./\\?#@: %]|2e|2F|a|é){0,8}",
        fields in prop::sample::select(&["", "x-multi-segment: true", "allowReserved: true", "style: label"]),
    ) {
        let request = sent("path", fields, json!(value));
        let Some(path) = request.strip_prefix("GET ") else { return Ok(()) };
        let between = path.strip_prefix("/a/").and_then(|rest| rest.strip_suffix("/z")).unwrap();
        let decode = |text| percent_encoding::percent_decode_str(text).decode_utf8_lossy();
        let meant = if fields.contains("allowReserved") { decode(&value) } else { (&value).into() };
        prop_assert!(!between.contains(['?', '#', '\\']));
        prop_assert!(decode(between).ends_with(meant.trim_start_matches('/')), "{request}");
    }
}
