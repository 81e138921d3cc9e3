//! The public API as rustdoc shows it. Its pages are read, since its JSON needs a nightly toolchain.

use std::path::Path;

use regex_lite::Regex;

use crate::support::tree;

#[test]
#[ignore = "needs the pages of `cargo doc`, which .ci/api makes first"]
fn the_public_api_is_as_promised() {
    let pages = tree(&Path::new(env!("CARGO_TARGET_TMPDIR")).join("../doc/mcpgen"));
    let mut api = String::new();
    for (path, html) in pages.iter().filter(|(path, _)| path.extension() == Some("html".as_ref())) {
        let lines = signatures(&String::from_utf8_lossy(html));
        if !lines.is_empty() {
            api += &format!("# {}\n{}\n\n", path.with_extension("").display(), lines.join("\n"));
        }
    }
    assert!(api.contains("pub fn compile(&self) -> Result<Compiled, Error>"), "{api}");
    super::assert_snapshot("api", &api);
}

/// A page's re-exports, or its declaration, functions and traits.
fn signatures(html: &str) -> Vec<String> {
    let mut lines = Vec::new();
    for section in html.split("<h2 id=\"") {
        let texts = |start: &str, end: &str| -> Vec<String> {
            let parts = section.split(start).skip(1);
            parts.filter_map(|rest| Some(text(rest.split_once(end)?.0))).collect()
        };
        let impls = || texts("<h3 class=\"code-header\">", "</h3>");
        lines.extend(match section.split('"').next().unwrap_or_default() {
            "reexports" => texts("<code>", "</code>"),
            "implementations" => texts("<h4 class=\"code-header\">", "</h4>"),
            "trait-implementations" => impls(),
            // Which other automatic traits there are depends on the toolchain.
            "synthetic-implementations" => {
                let is_promised = |it: &String| it.contains("Send for") || it.contains("Sync for");
                impls().into_iter().filter(is_promised).collect()
            }
            "aliased-type" => break,
            _ => texts("<pre class=\"rust item-decl\">", "</pre>"),
        });
    }
    lines.retain(|line| !line.contains("StructuralPartialEq"));
    lines
}

fn text(html: &str) -> String {
    let markup = Regex::new("<summary.*?</summary>|<[^>]*>").unwrap();
    let lines = html.replace("<div class=\"where\">", "\n").replace("</div>", "\n");
    let plain = markup.replace_all(&lines, "");
    let plain = html_escape::decode_html_entities(&plain);
    plain.lines().filter(|line| !line.trim().is_empty()).collect::<Vec<_>>().join("\n")
}
