//! What a reply becomes.

use base64::prelude::{BASE64_STANDARD, Engine};
use mcpgen::runtime::{Content, Runtime, ToolResult};
use mcpgen::{Compiler, Config};
use serde_json::{Value, json};

use super::stub::{Answer, Stub, answer, ok};
use super::{call, error_of, notes_of, operation, runtime};
use crate::support::{Project, spec};

async fn result_of(answer: Answer, given: Value) -> ToolResult {
    let declared = "responses: {200: {description: ok, headers: {X-Job: {}, Set-Cookie: {}}}}";
    call(runtime(&operation("GET /a", declared), &Stub::new([answer])).result_budget(100), given)
        .await
}

#[tokio::test]
async fn json_is_compact_and_exact() {
    let result =
        result_of(ok(r#"{ "id": 123456789012345678901234, "sum": 1.10 }"#), json!({})).await;
    assert_eq!(result, ToolResult::text(r#"{"id":123456789012345678901234,"sum":1.10}"#));
}

#[tokio::test]
async fn text_is_read_in_its_charset() {
    let latin = ok(b"Gr\xf6\xdfe").header("content-type", "text/plain; charset=ISO-8859-1");
    assert_eq!(result_of(latin, json!({})).await.to_text(), "Größe");
    let json = ok(r#""Größe""#).header("content-type", "application/json; charset=ISO-8859-1");
    assert_eq!(result_of(json, json!({})).await.to_text(), r#""Größe""#);
}

#[tokio::test]
async fn what_cannot_be_unpacked_is_not_asked_for_or_stays_bytes() {
    let api =
        Stub::new([ok("x").header("content-type", "text/plain").header("content-encoding", "br")]);
    let range = operation("GET /a", "parameters: [{name: Range, in: header}]");
    let result = call(runtime(&range, &api), json!({"Range": "bytes=0-9"})).await;
    assert!(matches!(result.content[0], Content::Resource { .. }));
    call(runtime(&operation("HEAD /a", ""), &api), json!({})).await;
    assert!(api.seen().iter().all(|seen| seen.header("accept-encoding") == Some("identity")));
}

#[tokio::test]
async fn bytes_become_the_block_of_their_kind() {
    let block = async |media_type| {
        result_of(ok(b"\xff\x00").header("content-type", media_type), json!({}))
            .await
            .content
            .remove(0)
    };
    assert!(
        matches!(block("image/png").await, Content::Image { bytes, .. } if bytes == b"\xff\x00")
    );
    assert!(matches!(block("audio/mpeg").await, Content::Audio { .. }));
    assert!(
        matches!(block("application/pdf").await, Content::Resource { uri, .. } if uri.ends_with("/a"))
    );
}

#[tokio::test]
async fn headers_that_a_next_call_needs_follow_but_never_cookies() {
    let accepted = answer(201, "").header("location", "/jobs/7").header("x-job", "7");
    let result =
        result_of(accepted.header("set-cookie", "sid=1").header("x-other", "1"), json!({})).await;
    assert_eq!(
        result.to_text(),
        "{\"status\":201}\n{\"headers\":{\"Location\":\"/jobs/7\",\"X-Job\":\"7\"}}"
    );
}

#[tokio::test]
async fn the_advice_on_a_cut_reply_leads_to_all_the_rest() {
    let rows = || ok(json!({"total": 60, "rows": (100..160).collect::<Vec<_>>()}).to_string());
    let (mut got, mut given) = (Vec::<u32>::new(), json!({}));
    loop {
        let result = result_of(rows(), given).await;
        let text = result.content[0].as_text().unwrap();
        assert!(text.len() <= 100);
        let body: Value = serde_json::from_str(text).unwrap();
        got.extend(
            serde_json::from_value::<Vec<u32>>(body.get("rows").unwrap_or(&body).clone()).unwrap(),
        );
        let Value::String(advice) = notes_of(&result)["cut"].clone() else { break };
        given = json!({"_select": advice.split_once("set to: ").unwrap().1});
    }
    assert_eq!(got, (100..160).collect::<Vec<_>>());
}

#[tokio::test]
async fn long_text_is_cut_after_a_line_and_can_be_read_on() {
    let log = || ok("a line of a long log\n".repeat(6) + "the end");
    let first = result_of(log(), json!({})).await;
    assert_eq!(first.content[0].as_text().unwrap(), "a line of a long log\n".repeat(4));
    assert!(notes_of(&first)["cut"].as_str().unwrap().ends_with("skip(@, `84`)"));
    let rest = result_of(log(), json!({"_select": "skip(@, `84`)"})).await;
    assert_eq!(rest.to_text(), "a line of a long log\n".repeat(2) + "the end");
}

#[tokio::test]
async fn an_invalid_selection_sends_nothing() {
    let api = Stub::new([ok("{}")]);
    let result = call(runtime(&operation("POST /a", ""), &api), json!({"_select": "a[["})).await;
    assert_eq!(error_of(&result)["category"], "user");
    assert!(api.seen().is_empty());
}

#[tokio::test]
async fn a_failure_has_a_category_and_the_words_of_the_api() {
    let missing =
        result_of(answer(404, r#"{"message": "no such pet"}"#), json!({"_select": "a"})).await;
    assert_eq!(
        error_of(&missing),
        json!({"category": "user", "status": 404, "message": "404 Not Found: no such pet"})
    );
    let invalid = result_of(answer(422, r#"{"errors": [{"field": "age"}]}"#), json!({})).await;
    assert_eq!(error_of(&invalid)["body"], json!({"errors": [{"field": "age"}]}));
    for (status, category) in [(401, "auth"), (403, "auth"), (429, "rate_limit"), (502, "system")] {
        let result = result_of(answer(status, "<html>".repeat(10_000)), json!({})).await;
        assert_eq!(error_of(&result)["category"], category);
        assert!(result.to_text().len() < 5000);
    }
}

#[tokio::test]
async fn the_cap_is_on_the_unpacked_size() {
    let thousand_bytes =
        BASE64_STANDARD.decode("H4sIAAAAAAACA0tMHAWjYBQMdwAAA9o4mugDAAA=").unwrap();
    let api = Stub::new([ok(thousand_bytes).header("content-encoding", "gzip")]);
    let capped =
        |bytes| call(runtime(&operation("GET /a", ""), &api).max_reply_bytes(bytes), json!({}));
    assert_eq!(capped(1000).await.to_text(), "a".repeat(1000));
    assert_eq!(error_of(&capped(999).await)["message"], "the reply is larger than 999 bytes");
}

#[tokio::test]
async fn structured_content_is_given_where_there_is_an_output_schema() {
    let project = Project::new();
    project.file("mcpgen.toml", "output_schema = true");
    let replies = "responses: {200: {description: ok, content: {application/json: {schema: {type: object}}}}}";
    let compiler = Compiler::new().text("demo.yaml", spec(&operation("GET /a", replies)));
    let compiled =
        compiler.config(Config::read(project.path("mcpgen.toml")).unwrap()).compile().unwrap();
    let api = Stub::new([ok("[1]")]);
    let result = call(Runtime::builder(compiled).base_url(&api.url), json!({})).await;
    assert_eq!(result.structured_content, Some(json!({"result": [1]})));
}

async fn block_of(media_type: &str, body: &[u8]) -> Content {
    result_of(ok(body).header("content-type", media_type), json!({})).await.content.remove(0)
}

#[tokio::test]
async fn text_is_text_under_any_label() {
    let labelled: [(&str, &[u8]); 4] = [
        ("application/vnd.example.diff", "Größe\n".as_bytes()),
        ("application/octet-stream", "Größe\n".as_bytes()),
        ("application/csv; charset=latin1", b"Gr\xf6\xdfe\n"),
        ("application/vnd.ms-excel", b"\xff\xfeG\0r\0\xf6\0\xdf\0e\0\n\0"),
    ];
    for (media_type, body) in labelled {
        assert_eq!(block_of(media_type, body).await.as_text(), Some("Größe\n"), "{media_type}");
    }
    for bytes in [&b"PK\x03\x04"[..], b"%PDF-1.4\n", b"Gr\xf6\xdfe"] {
        let block = block_of("application/octet-stream", bytes).await;
        assert!(matches!(block, Content::Resource { .. }), "{block:?}");
    }
}

#[tokio::test]
async fn markup_is_read_in_the_encoding_that_it_declares() {
    let latin = b"<?xml version='1.0' encoding='ISO-8859-1'?><a>\xf6</a>";
    let utf_16: Vec<u8> = "<?xml?><a>ö</a>".encode_utf16().flat_map(u16::to_be_bytes).collect();
    let documents: [(&str, &[u8]); 6] = [
        ("application/xml", latin),
        ("application/atom+xml; charset=utf-8", latin),
        ("application/xml", &utf_16),
        ("text/xml", "<?xml version='1.0' encoding='utf-16'?><a>ö</a>".as_bytes()),
        ("text/xml; charset=utf-8", "<?xml version='1.0' encoding='latin1'?><a>ö</a>".as_bytes()),
        ("text/html", b"<meta charset=\"windows-1252\"><a>\xf6</a>"),
    ];
    for (media_type, body) in documents {
        let block = block_of(media_type, body).await;
        assert!(block.as_text().unwrap().ends_with("<a>ö</a>"), "{media_type}: {block:?}");
    }
}

#[tokio::test]
async fn an_image_block_holds_only_what_models_read() {
    for (label, body) in
        [("image/tiff", b"II*\0"), ("image/x-icon", b"\0\0\x01\0"), ("image/png", b"II*\0")]
    {
        assert!(matches!(block_of(label, body).await, Content::Resource { .. }), "{label}");
    }
    let mislabelled = block_of("image/jpg", b"\xff\xd8\xff\xe0").await;
    assert!(matches!(mislabelled, Content::Image { media_type, .. } if media_type == "image/jpeg"));
}
