//! What keeps a result small: `--lean`, and the notes that lead to a better `_select`.

use mcpgen::runtime::ToolResult;
use serde_json::{Value, json};

use super::stub::{Stub, ok};
use super::{call, error_of, notes_of, operation, runtime};

/// `$API` in the reply is the base URL, and `$WEB` its origin.
async fn lean(reply: &str, given: Value) -> ToolResult {
    let reply = reply.replace("$API", "$WEB/v1");
    let api = Stub::with(move |seen, _| {
        ok(reply.replace("$WEB", &format!("http://{}", seen.header("host").unwrap())))
    });
    let builder = runtime(&operation("GET /a", ""), &api).base_url(format!("{}/v1", api.url));
    call(builder.lean(true), given).await
}

fn body_of(result: &ToolResult) -> Value {
    serde_json::from_str(result.content[0].as_text().unwrap()).unwrap()
}

#[tokio::test]
async fn empty_values_go_and_other_values_stay_as_they_are() {
    let reply =
        r#"{"a":null,"b":"","c":{"d":[]},"no":false,"zero":0,"sum":1.10,"row":[null,{},2]}"#;
    let result = lean(reply, json!({})).await;
    let kept = r#"{"no":false,"zero":0,"sum":1.10,"row":[null,{},2]}"#;
    assert_eq!(result.content[0].as_text(), Some(kept));
    assert!(notes_of(&result)["lean"].as_str().unwrap().starts_with("Left out: nulls"));
    assert_eq!(lean(r#"{"items":[]}"#, json!({})).await, ToolResult::text(r#"{"items":[]}"#));
}

#[tokio::test]
async fn only_links_to_the_api_go() {
    let reply = r#"{"url":"$API/a/1","_links":{"up":{"href":"$API"}},"avatar_url":"$WEB/v10/me.png",
        "owner":"$API/users/7","next_url":"$API/a?page=2","download_url":"$API/a/1.zip"}"#;
    let body = body_of(&lean(reply, json!({})).await);
    let names: Vec<_> = body.as_object().unwrap().keys().collect();
    assert_eq!(names, ["avatar_url", "owner", "next_url", "download_url"]);
}

#[tokio::test]
async fn a_repeat_is_shortened_to_what_tells_which_it_is() {
    let ada = json!({"id": 1, "login": "ada", "bio": "Wrote the first program."});
    let changed = json!({"id": 1, "login": "ada", "bio": "Wrote notes on an engine."});
    let rights = json!({"may_read": true, "may_write": true, "may_share": false});
    let reply = json!([ada, ada, changed, changed, {"r": rights, "n": 1}, {"r": rights}]);
    assert_eq!(
        body_of(&lean(&reply.to_string(), json!({})).await),
        json!([ada, {"id": 1, "login": "ada"}, changed, {"same_as": "[2]"},
            {"r": rights, "n": 1}, {"r": {"same_as": "[4].r"}}])
    );
}

#[tokio::test]
async fn a_selection_sees_and_gives_the_whole_reply() {
    let reply = r#"[{"id":1,"to":null},{"id":2,"to":null}]"#;
    let select = async |text| body_of(&lean(reply, json!({"_select": text})).await);
    assert_eq!(select("[0]").await, json!({"id": 1, "to": null}));
    assert_eq!(select("[1:]").await, json!([{"id": 2}]));
}

#[tokio::test]
async fn a_cut_list_suggests_a_projection_that_works() {
    let row =
        |id| json!({"text": "x".repeat(300), "url": "/a", "a b": 1, "state": "open", "id": id});
    let api = Stub::new([ok(json!({"rows": (0..9).map(row).collect::<Vec<_>>()}).to_string())]);
    let get = |given| call(runtime(&operation("GET /a", ""), &api).result_budget(1000), given);
    let projection = r#"rows[].{id: id, state: state, "a b": "a b", url: url}"#;
    let note = notes_of(&get(json!({})).await)["cut"].as_str().unwrap().to_owned();
    assert!(note.contains(projection) && note.ends_with("rows[2:]"), "{note}");
    assert_eq!(body_of(&get(json!({"_select": projection})).await).as_array().unwrap().len(), 9);
}

#[tokio::test]
async fn a_selection_that_misses_gets_an_outline() {
    let api =
        Stub::new([ok(r#"[{"id":1,"tags":[],"by":null},{"id":2,"tags":[{"n":1}],"by":{"n":1}}]"#)]);
    let select = |route, text| call(runtime(&operation(route, ""), &api), json!({"_select": text}));
    let outline = "The reply is: [{id, tags: [{n}], by: {n}}]";
    for (text, note) in
        [("[].{t: titel}", "Only nulls were found."), ("[].titel", "Nothing matched.")]
    {
        assert_eq!(notes_of(&select("GET /a", text).await)["select"], format!("{note} {outline}"));
    }
    assert_eq!(notes_of(&select("GET /a", "[].{b: by}").await), Value::Null);
    assert_eq!(error_of(&select("GET /a", "sum(@)").await)["help"], outline);
    let written = select("POST /a", "sum(@)").await;
    assert!(!written.is_error && body_of(&written)[0]["id"] == 1);
}

#[tokio::test]
async fn a_total_is_noted() {
    let paged = operation("GET /a", "parameters: [{name: page, in: query}]");
    for (reply, total) in [
        (ok("[]").header("x-total-count", "300"), json!(300)),
        (ok("[]").header("x-wp-total", "300"), json!(300)),
        (ok("[]").header("content-range", "0-24/300"), json!(300)),
        (ok(r#"{"data":[1],"meta":{"totalCount":300}}"#), json!(300)),
        (ok("[]").header("x-total-pages", "3").header("x-ratelimit-total", "9"), Value::Null),
    ] {
        let result = call(runtime(&paged, &Stub::new([reply])), json!({"_select": "data"})).await;
        assert_eq!(notes_of(&result)["total"], total);
    }
}

#[tokio::test]
async fn long_text_can_be_searched_and_encoded_text_read() {
    let api = Stub::new([ok("all is well\n".repeat(20) + "a WORD\n")]);
    let get = |api, given| call(runtime(&operation("GET /a", ""), api).result_budget(100), given);
    let search = "lines(@)[?contains(@, 'WORD')]";
    assert!(notes_of(&get(&api, json!({})).await)["cut"].as_str().unwrap().contains(search));
    assert_eq!(body_of(&get(&api, json!({"_select": search})).await), json!(["a WORD"]));

    let file = Stub::new([ok(r#"{"content":"R3LD\ntsOfZQ==\n"}"#)]);
    assert_eq!(body_of(&get(&file, json!({"_select": "from_base64(content)"})).await), "Größe");
}
