//! Replies that never end.

use std::time::Duration;

use mcpgen::runtime::{Builder, Call};
use serde_json::json;

use super::stub::{Stub, ok};
use super::{arguments, call, error_of, notes_of, operation, runtime};

fn endless(media_type: &str, body: &str) -> Builder {
    let api = Stub::new([ok(body).header("content-type", media_type).endless()]);
    runtime(&operation("POST /a", ""), &api).timeout(Duration::from_secs(3))
}

#[tokio::test]
async fn a_stream_gives_the_events_or_lines_that_are_whole() {
    let streams = [
        ("text/event-stream", "data: 1\n\ndata: 2\n\n", "data: 3\n"),
        ("application/x-ndjson", "{\"n\":1}\n{\"n\":2}\n", "{\"n\""),
        ("application/json", "{\"n\":1}\n{\"n\":2}\n", "{\"n\""),
        ("text/plain", "a line\n", "half a"),
    ];
    let read = streams.map(async |(media_type, whole, rest)| {
        let result = call(endless(media_type, &format!("{whole}{rest}")), json!({})).await;
        assert_eq!(result.content[0].as_text(), Some(whole));
        assert!(notes_of(&result)["stream"].as_str().unwrap().contains("still open after 3 s"));
    });
    futures::future::join_all(read).await;
}

#[tokio::test]
async fn a_part_never_passes_for_the_whole() {
    let program = endless("text/plain", "a line\n").build().unwrap();
    let (document, sent) = tokio::join!(
        call(endless("application/json", "[\n1,\n"), json!({})),
        program.send(Call::new("demo_op", arguments(json!({})))),
    );
    assert!(error_of(&document)["message"].as_str().unwrap().contains("timed out"));
    assert!(sent.unwrap_err().message.contains("did not end"));
}
