//! `_max_pages`, by each way in which APIs page.

use serde_json::{Value, json};

use super::stub::{Answer, Stub, answer, ok};
use super::{call, error_of, notes_of, operation, runtime};

/// A list whose query parameters are these, each as `name:type`.
fn list(parameters: &str) -> String {
    let declare = |(name, kind)| format!("{{name: '{name}', in: query, schema: {{type: {kind}}}}}");
    let declared: Vec<_> =
        parameters.split(' ').filter_map(|one| one.split_once(':')).map(declare).collect();
    operation("GET /a", &format!("parameters: [{}]", declared.join(", ")))
}

/// The queries that are sent for up to five pages, and the result.
async fn follow(
    parameters: &str,
    mut given: Value,
    pages: impl IntoIterator<Item = Answer>,
) -> (String, String) {
    let api = Stub::new(pages);
    given["_max_pages"] = 5.into();
    let result = call(runtime(&list(parameters), &api), given).await;
    (api.lines().join(" ").replace("GET /a", ""), result.to_text())
}

#[tokio::test]
async fn by_link_header() {
    let pages = [ok("[1]").header("link", "<$SELF/a?p=x>; rel=\"next\""), ok("[2.50]")];
    assert_eq!(follow("page:integer", json!({}), pages).await, (" ?p=x".into(), "[1,2.50]".into()));
}

#[tokio::test]
async fn by_a_token_in_the_reply() {
    let conventions = [
        ("cursor", r#""next_cursor":"T""#),
        ("cursor", r#""response_metadata":{"next_cursor":"T"}"#),
        ("pageToken", r#""nextPageToken":"T""#),
        ("NextToken", r#""NextToken":"T""#),
        ("continue", r#""metadata":{"continue":"T"}"#),
        ("after", r#""pageInfo":{"endCursor":"T","hasNextPage":true}"#),
        ("after", r#""has_more":true,"last_id":"T""#),
        ("page", r#""has_more":true,"next_page":"T""#),
        ("offset", r#""offset":"T""#),
        ("key", r#""next_key":"T""#),
    ];
    for (name, fields) in conventions {
        let pages = [ok(format!(r#"{{"rows":[1],{fields}}}"#)), ok(r#"{"rows":[2]}"#)];
        let got = follow(&format!("{name}:string"), json!({}), pages).await;
        assert_eq!(got, (format!(" ?{name}=T"), r#"{"rows":[1,2]}"#.into()), "{fields}");
    }
}

#[tokio::test]
async fn by_a_url_in_the_reply() {
    for fields in [
        r#""@odata.nextLink":"a?t=2""#,
        r#""links":{"pages":{"next":"/a?t=2"}}"#,
        r#""_links":{"next":{"href":"?t=2"}}"#,
    ] {
        let pages = [ok(format!(r#"{{"value":[1],{fields}}}"#)), ok(r#"{"value":[2]}"#)];
        let got = follow("$skip:integer", json!({}), pages).await;
        assert_eq!(got, (" ?t=2".into(), r#"{"value":[1,2]}"#.into()), "{fields}");
    }
}

#[tokio::test]
async fn by_the_id_of_the_last_item() {
    let pages = [
        ok(r#"{"data":[{"id":"a"},{"id":"b"}],"has_more":true}"#),
        ok(r#"{"data":[{"id":"c"}],"has_more":false}"#),
    ];
    let (queries, text) = follow("starting_after:string", json!({}), pages).await;
    assert_eq!(queries, " ?starting_after=b");
    assert_eq!(text, r#"{"data":[{"id":"a"},{"id":"b"},{"id":"c"}],"has_more":false}"#);
}

#[tokio::test]
async fn by_page_number_until_a_page_is_empty_short_or_the_last() {
    let numbered = "page:integer per_page:integer";
    let pages = || [ok("[1,2]"), ok("[3]"), ok("[]")];
    assert_eq!(
        follow(numbered, json!({}), pages()).await,
        (" ?page=2 ?page=3".into(), "[1,2,3]".into())
    );
    assert_eq!(
        follow(numbered, json!({"page": 4, "per_page": 2}), pages()).await.0,
        "?page=4&per_page=2 ?page=5&per_page=2"
    );
    let counted = [ok(r#"{"rows":[1],"total_pages":2}"#), ok(r#"{"rows":[2],"total_pages":2}"#)];
    assert_eq!(follow(numbered, json!({}), counted).await.0, " ?page=2");
}

#[tokio::test]
async fn by_page_number_up_to_the_total_though_the_api_gives_less_than_was_asked() {
    let pages = ["1,2", "3,4", "5"].map(|rows| ok(format!(r#"{{"total":5,"rows":[{rows}]}}"#)));
    let (queries, text) = follow("page:integer limit:integer", json!({"limit": 9}), pages).await;
    assert_eq!(queries, "?limit=9 ?page=2&limit=9 ?page=3&limit=9");
    assert_eq!(text, r#"{"total":5,"rows":[1,2,3,4,5]}"#);
}

#[tokio::test]
async fn by_offset_up_to_the_total_though_the_api_gives_less_than_was_asked() {
    let pages = [ok(r#"{"total":3,"rows":[1,2]}"#), ok(r#"{"total":3,"rows":[3]}"#)];
    let (queries, text) = follow("offset:integer limit:integer", json!({"limit": 9}), pages).await;
    assert_eq!(queries, "?limit=9 ?offset=2&limit=9");
    assert_eq!(text, r#"{"total":3,"rows":[1,2,3]}"#);
}

#[tokio::test]
async fn an_api_that_does_not_move_on_gives_its_items_once() {
    assert_eq!(
        follow("page:integer", json!({}), [ok("[1]")]).await,
        (" ?page=2".into(), "[1]".into())
    );
    let stuck = follow("cursor:string", json!({}), [ok(r#"{"rows":[1],"next_cursor":"T"}"#)]).await;
    assert_eq!(stuck, (" ?cursor=T".into(), r#"{"rows":[1],"next_cursor":"T"}"#.into()));
}

#[tokio::test]
async fn a_result_says_how_to_go_on() {
    let api = Stub::new([ok("[1]").header("link", "</a?page=2>; rel=next")]);
    let result = call(runtime(&list("page:integer"), &api), json!({})).await;
    let more =
        r#"There are more pages; `_max_pages` gets several at once. For the next, add {"page":2}."#;
    assert_eq!((api.seen().len(), notes_of(&result)), (1, json!({"more": more})));
}

#[tokio::test]
async fn a_page_that_fails_loses_no_other() {
    let (_, text) = follow("page:integer", json!({}), [ok("[1]"), answer(400, "")]).await;
    assert!(text.starts_with("[1]\n{\"more\":\"Page 2 failed: 400 Bad Request."), "{text}");
}

#[tokio::test]
async fn a_link_to_another_origin_is_not_followed() {
    let other = Stub::new([ok("[2]")]);
    let first = ok("[1]").header("link", &format!("<{}/a?page=2>; rel=next", other.url));
    let (_, text) = follow("page:integer", json!({}), [first]).await;
    assert!(text.starts_with("[1]\n") && text.contains("another origin"), "{text}");
    assert!(other.seen().is_empty());
}

#[tokio::test]
async fn a_search_pages_by_its_body_and_no_other_post_does() {
    let body = "requestBody: {content: {application/json: {schema: {properties: {cursor: {type: string}}}}}}";
    let api = Stub::new([ok(r#"{"hits":[1],"next_cursor":"T"}"#), ok(r#"{"hits":[2]}"#)]);
    let given = || json!({"_max_pages": 5, "_select": "hits"});
    assert_eq!(
        call(runtime(&operation("POST /search", body), &api), given()).await.to_text(),
        "[1,2]"
    );
    assert_eq!(api.seen()[1].body, r#"{"cursor":"T"}"#);
    let refused = call(runtime(&operation("POST /bookmarks", body), &api), given()).await;
    assert_eq!(error_of(&refused)["message"], "this tool does not page; leave out `_max_pages`");
}
