//! Files as editors and shells save them.

use crate::runtime::operation;
use crate::runtime::stub::{Stub, ok};
use crate::support::{Project, Run, spec};

fn utf16(text: &str) -> Vec<u8> {
    text.encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[test]
fn a_byte_order_mark_is_no_part_of_arguments_a_batch_or_a_secret() {
    let project = Project::with_spec(&operation("GET /a/{id}", ""));
    for save in [|text: &str| text.as_bytes().to_vec(), utf16] {
        project
            .file("args", save("\u{feff}{\"id\": \"é\"}\r\n"))
            .file("key", save("\u{feff}k\r\n"));
        for source in [["--args", "@args"], ["--batch", "args"]] {
            let (api, mut command) = (Stub::new([ok("")]), project.command());
            command.args(["call", "demo_op", "--base-url", &api.url, "-H", "X-Key: ${KEY}"]);
            Run::of(command.args(source).env("KEY_FILE", "key")).ok();
            let seen = api.seen().remove(0);
            assert_eq!((&*seen.line, seen.header("x-key")), ("GET /a/%C3%A9", Some("k")));
        }
    }
    let run = project.file("args", utf16("{}")).run(&["call", "demo_op", "--args", "@args"]);
    assert!(run.stderr.contains("save it as UTF-8"), "{run:?}");
}

#[test]
fn a_spec_in_an_encoding_that_is_not_read_is_an_error() {
    let text = spec(&operation("GET /a", ""));
    let utf32 = |text: &str, order: fn(u32) -> [u8; 4]| -> Vec<u8> {
        text.chars().map(u32::from).flat_map(order).collect()
    };
    let marked = format!("\u{feff}{text}");
    for bytes in [utf16(&text), utf32(&marked, u32::to_le_bytes), utf32(&marked, u32::to_be_bytes)]
    {
        let project = Project::with_spec(&operation("GET /a", ""));
        project.file("specs/notes.json", utf16("{}")).run(&["validate"]).ok();
        let run = project.file("specs/other.yaml", bytes).run(&["validate"]);
        assert!(run.code == 1 && run.stderr.contains("error[not-utf8]"), "{run:?}");
    }
}
