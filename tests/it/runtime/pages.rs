//! `_max_pages`, by each way in which APIs page.

use serde_json::{Value, json};

use super::stub::{Answer, Stub, answer, ok};
use super::{call, configured, error_of, notes_of, operation, runtime};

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
        ("next_key", r#""next_key":"T""#),
        ("pagination.key", r#""pagination":{"next_key":"T"}"#),
        ("pagination.cursor", r#""pagination":{"cursor":"T"}"#),
        ("page.after", r#""meta":{"page":{"after":"T"}}"#),
        ("query.cursor", r#""next_cursor":"T""#),
        ("after_cursor", r#""meta":{"after_cursor":"T"}"#),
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
    let (queries, text) = follow("page:integer", json!({}), [ok("[1]")]).await;
    assert_eq!(queries, " ?page=2");
    assert!(text.starts_with("[1]\n{\"pages\":\"The API gave the same page again"), "{text}");
    let (queries, text) =
        follow("cursor:string", json!({}), [ok(r#"{"rows":[1],"next_cursor":"T"}"#)]).await;
    assert_eq!(queries, " ?cursor=T");
    assert!(text.starts_with("{\"rows\":[1],\"next_cursor\":\"T\"}\n{\"more\":"), "{text}");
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
async fn a_link_to_another_origin_gives_only_its_query() {
    let other = Stub::new([ok("[3]")]);
    let first = |rest| ok("[1]").header("link", &format!("<{}{rest}>; rel=next", other.url));
    let got = follow("page:integer", json!({}), [first("/inner/a?page=2"), ok("[2]")]).await;
    assert_eq!(got, (" ?page=2".into(), "[1,2]".into()));
    let (_, text) = follow("page:integer", json!({}), [first("/a/2")]).await;
    assert!(text.starts_with("[1]\n") && text.contains("leaves the tool's origin"), "{text}");
    assert!(other.seen().is_empty());
}

#[tokio::test]
async fn a_link_keeps_the_pins() {
    let spec = operation(
        "GET /orgs/{org}/a",
        "parameters: [{name: org, in: path}, {name: owner, in: query}, {name: page, in: query}]",
    );
    let links = [
        ("/orgs/us/a?page=2&owner=x&Owner[]=y", "/orgs/us/a?page=2&owner=me"),
        ("/orgs/us/a/2", "/orgs/us/a/2?owner=me"),
        ("/orgs/usurper/a?page=2", "/orgs/us/a?page=2&owner=me"),
    ];
    for (link, sent) in links {
        let api = Stub::new([ok("[1]").header("link", &format!("<{link}>; rel=next")), ok("[2]")]);
        let pinned = configured(&spec, "services.demo.pin = {org = 'us', owner = 'me'}", &api);
        assert_eq!(call(pinned, json!({"_max_pages": 5})).await.to_text(), "[1,2]");
        assert_eq!(api.lines()[1], format!("GET {sent}"));
    }
}

#[tokio::test]
async fn a_link_that_says_it_has_no_results_is_the_end() {
    let page = |body, results| {
        ok(body).header("link", &format!(r#"</a?cursor={body}>; rel="next"; results="{results}""#))
    };
    let got = follow("cursor:string", json!({}), [page("[1]", true), page("[2]", false)]).await;
    assert_eq!(got, (" ?cursor=[1]".into(), "[1,2]".into()));
}

#[tokio::test]
async fn by_a_token_in_a_header() {
    let conventions = [
        ("continuationToken", "x-ms-continuationtoken"),
        ("page", "opc-next-page"),
        ("cursor", "x-pagination-next-cursor"),
    ];
    for (name, header) in conventions {
        let pages = [ok("[1]").header(header, "T"), ok("[]").header("x-prev-cursor", "P")];
        let got = follow(&format!("{name}:string"), json!({}), pages).await;
        assert_eq!(got, (format!(" ?{name}=T"), "[1]".into()), "{header}");
    }
    let empty = |token| ok("[]").header("x-ms-continuation", token);
    let api = Stub::new([empty("S"), empty("T"), ok("[1]")]);
    let spec = operation("GET /a", "parameters: [{name: x-ms-continuation, in: header}]");
    assert_eq!(call(runtime(&spec, &api), json!({"_max_pages": 5})).await.to_text(), "[1]");
    assert_eq!(api.seen()[2].header("x-ms-continuation"), Some("T"));
}

#[tokio::test]
async fn by_pages_that_count_from_zero() {
    for envelope in [
        r#""number":N,"totalPages":3"#,
        r#""page":{"number":N,"totalElements":3}"#,
        r#""page":N,"pages":3"#,
    ] {
        let pages = ["0", "1", "2"]
            .map(|n| ok(format!(r#"{{"rows":[{n}],{}}}"#, envelope.replace('N', n))));
        assert_eq!(
            follow("page:integer", json!({}), pages).await.0,
            " ?page=1 ?page=2",
            "{envelope}"
        );
    }
    let api = Stub::new([ok("[0]"), ok("[]")]);
    let spec =
        operation("GET /a", "parameters: [{name: page, in: query, description: Zero-based index}]");
    call(runtime(&spec, &api), json!({"_max_pages": 5})).await;
    assert_eq!(api.lines()[1], "GET /a?page=1");
}

#[tokio::test]
async fn by_an_offset_under_another_name() {
    let names = [
        "first max",
        "skipCount maxItems",
        "sysparm_offset sysparm_limit",
        "pagination.offset n",
        "start length",
    ];
    for (offset, size) in names.map(|names| names.split_once(' ').unwrap()) {
        let declared = format!("{offset}:integer {size}:integer utc_offset:integer");
        assert_eq!(
            follow(&declared, json!({}), [ok("[1,2]"), ok("[]")]).await.0,
            format!(" ?{offset}=2")
        );
    }
    let scim = [(1, "1,2"), (3, "3")].map(|(start, rows)| {
        ok(format!(r#"{{"startIndex":{start},"totalResults":3,"Resources":[{rows}]}}"#))
    });
    assert_eq!(follow("startIndex:integer", json!({}), scim).await.0, " ?startIndex=3");
}

#[tokio::test]
async fn a_result_says_when_no_way_on_was_found() {
    let topics = [
        (r#"{"rows":[1],"has_more":true}"#, Some("more")),
        (r#"{"rows":[1],"total":9}"#, Some("more")),
        (r#"{"rows":[1],"next_cursor":"T"}"#, Some("more")),
        (r#"{"rows":[1],"mark":"T"}"#, Some("pages")),
        (r#"{"rows":[1],"next":null}"#, None),
        (r#"{"rows":[1],"total":1}"#, None),
    ];
    for (reply, topic) in topics {
        let api = Stub::new([ok(reply)]);
        let notes =
            notes_of(&call(runtime(&list("resume:string"), &api), json!({"_max_pages": 5})).await);
        let is_noted =
            |topic: &&str| notes[*topic].as_str().is_some_and(|it| it.contains("no way"));
        assert_eq!(["more", "pages"].into_iter().find(is_noted), topic, "{reply}");
    }
}

#[tokio::test]
async fn as_the_config_says() {
    let spec = operation(
        "POST /a",
        "requestBody: {content: {application/json: {schema: {properties: {at: {type: object}}}}}}",
    );
    let page = |id, mark| {
        ok(format!(r#"{{"items":["x"],"got":{{"rows":[{{"id":{id}}}],"mark":{mark}}}}}"#))
    };
    let follow = async |items: &str| {
        let api = Stub::new([page(1, "\"m\""), page(2, "\"\"")]);
        let config = format!(
            "[services.demo.tools.op]\npages = {{items = '{items}', next = 'got.mark', argument = 'at.mark'}}"
        );
        let result =
            call(configured(&spec, &config, &api), json!({"at": {"n": 1}, "_max_pages": 5})).await;
        (api.seen().pop().unwrap().body, result.to_text())
    };
    let (sent, text) = follow("got.rows").await;
    assert_eq!(sent, r#"{"at":{"n":1,"mark":"m"}}"#);
    assert_eq!(text, r#"{"items":["x"],"got":{"rows":[{"id":1},{"id":2}],"mark":""}}"#);
    assert_eq!(follow("got.rows[].id").await.1, "[1,2]");
    assert!(follow("got").await.1.contains("`items` gives no list"));
}

#[test]
fn a_way_of_paging_that_cannot_work_is_reported() {
    let config = |items, argument| {
        mcpgen::Config::parse(&format!(
            "services.demo.pages = {{items = '{items}', next = 'n', argument = '{argument}'}}"
        ))
    };
    assert!(
        config("a[", "resume").unwrap_err().to_string().contains("`services.demo.pages` must be")
    );
    let compiler =
        mcpgen::Compiler::new().text("demo.yaml", crate::support::spec(&list("resume:string")));
    let compiled = compiler.config(config("a", "resum").unwrap()).compile().unwrap();
    assert_eq!(crate::support::codes(&compiled), ["no-match"]);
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
