//! What a GraphQL tool sends, and what it makes of the answer.

use std::time::Duration;

use mcpgen::runtime::{Call, Runtime, ToolResult};
use serde_json::{Value, json};

use super::{compile, library};
use crate::runtime::stub::{Answer, Stub, answer, ok};

const RELAY: &str =
    "extend type Book { viewer: Query similar(sudo: Boolean, like: NewBook): [Book] }";

fn runtime(settings: &str, url: &str) -> Runtime {
    let builder = Runtime::builder(compile(&(library() + RELAY), settings)).base_url(url);
    builder.retry_delay(Duration::from_millis(1)).build().unwrap()
}

/// The body that a call would send, or the reason why it is refused.
fn sent(settings: &str, tool: &str, arguments: Value) -> Result<Value, String> {
    let call = Call::new(tool, serde_json::from_value(arguments).unwrap());
    let request = runtime(settings, "http://127.0.0.1:1/graphql").preview(call);
    request.map(|it| serde_json::from_slice(&it.body.unwrap()).unwrap()).map_err(|it| it.message)
}

fn refusal(settings: &str, fields: &str) -> String {
    sent(settings, "demo_book", json!({"id": "1", "_fields": fields})).unwrap_err()
}

async fn call(answers: Vec<Answer>, tool: &str, arguments: Value) -> (ToolResult, Stub) {
    let api = Stub::new(answers);
    let arguments = serde_json::from_value(arguments).unwrap();
    (runtime("", &api.url).call(tool, arguments).await, api)
}

#[test]
fn arguments_travel_as_variables_and_null_is_not_absence() {
    let body = sent(
        "",
        "demo_books",
        json!({"genre": null, "after": "\") { x", "_fields": "nodes { id }"}),
    )
    .unwrap();
    let query = "query($genre: Genre, $after: String) { books(genre: $genre, after: $after) { nodes { id } pageInfo { hasNextPage endCursor } } }";
    assert_eq!(body, json!({"query": query, "variables": {"genre": null, "after": "\") { x"}}));
    let pinned = sent("pin = { id = '7' }", "demo_book", json!({})).unwrap();
    assert_eq!(pinned["variables"], json!({"id": "7"}));
}

#[test]
fn a_selection_stays_within_its_field() {
    for (fields, why) in [
        ("titel", "Book has no field `titel`; did you mean `title`?"),
        ("author { books { id } }", "Author.books(first:)"),
        ("id } members { email", "is not valid"),
        ("id } { id", "must be one selection"),
        ("viewer { members { email } }", "may not reach the root field `members`"),
        ("viewer { ... on Query { __schema { description } } }", "may not reach the root field"),
        ("...Rest", "named fragment"),
        ("author { books(first: $id) { id } }", "no variable"),
        (&("similar { ".repeat(12) + "id" + &"}".repeat(12)), "deeper than the limit of 12"),
        (&"{".repeat(9000), "is not valid"),
        (&"id ".repeat(6000), "longer than the limit"),
    ] {
        assert!(refusal("", fields).contains(why), "{fields:.40}: {}", refusal("", fields));
    }
    let union =
        sent("", "demo_search", json!({"text": "a", "_fields": "{ ... on Book { id } }"})).unwrap();
    assert!(union["query"].as_str().unwrap().contains("{ ... on Book { id } __typename }"));
}

#[test]
fn an_alias_or_a_fragment_dodges_no_rule() {
    let rules = "redact = ['name']\nhide = ['sudo', 'genre']";
    assert!(refusal(rules, "author { x: name }").contains("renames `name`"));
    assert!(refusal(rules, "author { ... on Author { ... { x: name } } }").contains("renames"));
    assert!(
        refusal(rules, "... on Book { similar(sudo: true) { id } }").contains("not set `sudo`")
    );
    assert!(refusal(rules, "similar(like: {genre: HISTORY}) { id }").contains("not set `genre`"));
    assert!(sent(rules, "demo_book", json!({"id": "1", "_fields": "x: title"})).is_ok());
}

#[tokio::test]
async fn errors_with_no_data_are_a_failure_of_their_kind() {
    let errors = |code: &str| {
        json!({"data": {"book": null}, "errors": [{"message": "No.", "extensions": {"code": code}}]}).to_string()
    };
    let response = |status, body: String| {
        answer(status, body).header("content-type", "application/graphql-response+json")
    };
    for (answer, category) in [
        (response(200, errors("NOT_FOUND")), "user"),
        (response(200, errors("UNAUTHENTICATED")), "auth"),
        (response(400, errors("RATELIMITED")), "rate_limit"),
        (response(200, errors("INTERNAL_SERVER_ERROR")), "system"),
        (response(401, errors("")), "auth"),
        (response(200, r#"{"message": "No."}"#.into()), "system"),
    ] {
        let (result, _) = call(vec![answer], "demo_book", json!({"id": "1"})).await;
        let error = serde_json::from_str::<Value>(&result.to_text()).unwrap()["error"].take();
        assert!(result.is_error && error["message"].as_str().unwrap().ends_with("No."), "{error}");
        assert_eq!(error["category"], category);
    }
    let (nothing, _) =
        call(vec![ok(r#"{"data": {"book": null}}"#)], "demo_book", json!({"id": "1"})).await;
    assert_eq!((nothing.is_error, nothing.to_text()), (false, "null".into()));
}

#[tokio::test]
async fn pages_are_followed_and_the_errors_of_each_are_noted() {
    let page = |id: u8, has_more: bool| {
        let books = json!({"nodes": [{"id": id}], "pageInfo": {"hasNextPage": has_more, "endCursor": format!("c{id}")}});
        let errors =
            json!([{"message": format!("lost {id}"), "path": ["books", "nodes", 0, "title"]}]);
        ok(json!({"data": {"books": books}, "errors": errors}).to_string())
    };
    let (result, api) =
        call(vec![page(1, true), page(2, false)], "demo_books", json!({"_max_pages": 5})).await;
    let text = result.to_text();
    assert!(!result.is_error && text.starts_with(r#"{"nodes":[{"id":1},{"id":2}]"#), "{text}");
    assert!(text.contains("books.nodes.0.title: lost 1") && text.contains("lost 2"), "{text}");
    assert!(api.seen().len() == 2 && api.seen()[1].body.contains(r#""after":"c1""#));
}

#[tokio::test]
async fn a_query_is_retried_and_a_mutation_is_not() {
    let answers = || vec![answer(503, ""), ok(r#"{"data": {"a": {"id": "1"}}}"#)];
    let (result, api) = call(answers(), "demo_book", json!({"id": "1"})).await;
    assert_eq!((result.is_error, api.seen().len()), (false, 2));
    let (result, api) =
        call(answers(), "demo_create_loan", json!({"bookId": "1", "memberId": "2"})).await;
    assert_eq!((result.is_error, api.seen().len()), (true, 1));
}
