//! Cleans descriptions: Markdown stays, and HTML, link targets and hidden characters go.
//!
//! A model reads this text, so what a reviewer of the spec cannot see must not reach it.

use std::borrow::Cow;

const BLOCK_TAGS: &[&str] = &[
    "blockquote",
    "dd",
    "details",
    "div",
    "dl",
    "dt",
    "fullname",
    "h1",
    "h2",
    "h3",
    "h4",
    "h5",
    "h6",
    "hr",
    "important",
    "note",
    "ol",
    "p",
    "para",
    "pre",
    "section",
    "summary",
    "table",
    "ul",
];
const INLINE_TAGS: &[&str] = &[
    "a", "abbr", "b", "big", "center", "em", "font", "i", "img", "kbd", "mark", "nobr", "samp",
    "small", "span", "strong", "sub", "sup", "tbody", "tfoot", "thead", "u", "wbr",
];

/// No description is shown past this length, and reading no further bounds the work.
const MAX_READ: usize = 32 * 1024;

pub(crate) fn clean(text: &str) -> String {
    let text = &text[..text.floor_char_boundary(MAX_READ)];
    let is_plain = |byte: u8| matches!(byte, b' '..=b'~') && !matches!(byte, b'<' | b'&' | b'[');
    if text.bytes().fold(true, |plain, byte| plain & is_plain(byte)) && !text.contains("  ") {
        return text.trim().to_owned();
    }
    tidy_spaces(&without_hidden(&without_markup(&without_hidden(text))))
}

/// Cleaned text on one line.
pub(crate) fn one_line(text: &str) -> String {
    let mut line = String::with_capacity(text.len());
    text.split_whitespace().for_each(|word| line.extend([word, " "]));
    line.pop();
    line
}

fn without_hidden(text: &str) -> Cow<'_, str> {
    let is_hidden = |c: char| {
        c.is_control() && !matches!(c, '\n' | '\t')
            || matches!(c, '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{180e}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}')
            || matches!(c, '\u{2060}'..='\u{206f}' | '\u{fe00}'..='\u{fe0f}' | '\u{feff}' | '\u{fff9}'..='\u{fffb}')
            || matches!(c, '\u{e0000}'..='\u{e0fff}')
    };
    let may_hide = text
        .bytes()
        .fold(false, |found, byte| found | (byte > b'~') | (byte < b' ') & (byte != b'\n'));
    if may_hide && text.contains(is_hidden) {
        text.replace(is_hidden, "").into()
    } else {
        text.into()
    }
}

fn without_markup(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(at) = rest.bytes().position(|byte| matches!(byte, b'<' | b'[' | b'`')) {
        out.push_str(&html_escape::decode_html_entities(&rest[..at]));
        rest = &rest[at..];
        let taken = match rest.as_bytes()[0] {
            b'<' => tag(rest, &mut out),
            b'[' => link(rest, &mut out),
            _ => Some(code(rest, &mut out)),
        };
        if taken.is_none() {
            out.push_str(&rest[..1]);
        }
        rest = &rest[taken.unwrap_or(1)..];
    }
    out + &html_escape::decode_html_entities(rest)
}

/// The start of `text`. Looking no further for the end of a tag or a link keeps the work linear.
fn nearby(text: &str) -> &str {
    &text[..text.floor_char_boundary(1024)]
}

/// Copies a code span or a fenced block as it is.
fn code(text: &str, out: &mut String) -> usize {
    let ticks = text.len() - text.trim_start_matches('`').len();
    let inside = if ticks == 3 {
        &text[ticks..]
    } else {
        nearby(&text[ticks..]).split("\n\n").next().unwrap_or_default()
    };
    let end = inside.find(&text[..ticks]).map_or(ticks, |at| at + 2 * ticks);
    out.push_str(&text[..end]);
    end
}

/// Keeps the words of `[words](target)`, and nothing of an image.
fn link(text: &str, out: &mut String) -> Option<usize> {
    let (words, rest) = nearby(text)[1..].split_once(']')?;
    let target = rest.strip_prefix('(').filter(|_| !words.contains('['))?;
    let mut depth = 1_u32;
    let end = target.bytes().position(|byte| {
        depth = depth + u32::from(byte == b'(') - u32::from(byte == b')');
        depth == 0
    })?;
    // `[a-z](x|y)` is a pattern, and `items[0](new)` is no link either.
    let is_address = ["http", "/", "#", "./", "../", "mailto:", "data:", "doc:", "ref:"]
        .iter()
        .any(|start| target.starts_with(start));
    if !is_address && !target[..end].contains(".htm") && !target[..end].contains(".md") {
        return None;
    }
    if out.ends_with('!') {
        out.pop();
    } else {
        out.push_str(&without_markup(words));
    }
    Some(words.len() + end + "[]()".len())
}

/// Drops a comment or a known tag. Anything else, such as `List<T>` or `<your token>`, is text.
fn tag(text: &str, out: &mut String) -> Option<usize> {
    let through = |closing: &str| {
        text.as_bytes()
            .windows(closing.len())
            .position(|seen| seen.eq_ignore_ascii_case(closing.as_bytes()))
    };
    let through = |closing: &str| through(closing).map_or(text.len(), |at| at + closing.len());
    if text.starts_with("<!--") {
        return Some(through("-->"));
    }
    let inside = nearby(text)[1..].split_once('>')?.0;
    let (is_closing, body) = inside.strip_prefix('/').map_or((false, inside), |body| (true, body));
    let (name, attributes) = body.split_once(char::is_whitespace).unwrap_or((body, ""));
    if !attributes.contains('=') && !attributes.trim().trim_end_matches('/').is_empty() {
        return None;
    }
    let name = name.trim_end_matches('/').to_ascii_lowercase();
    out.push_str(match name.as_str() {
        "script" | "style" if !is_closing && (text.contains("</") || !attributes.is_empty()) => {
            return Some(through(&format!("</{name}>")));
        }
        "code" | "tt" => "`",
        "br" | "tr" => "\n",
        "li" if is_closing => "",
        "li" => "\n- ",
        "td" | "th" => " ",
        // A paragraph that opens a list item stays on the item's line.
        name if BLOCK_TAGS.contains(&name) && out.trim_end().ends_with("\n-") => "",
        name if BLOCK_TAGS.contains(&name) => "\n\n",
        name if INLINE_TAGS.contains(&name) => "",
        _ => return None,
    });
    Some(inside.len() + 2)
}

/// Collapses runs of spaces and of blank lines, except inside fenced code.
fn tidy_spaces(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    let (mut in_fence, mut breaks) = (false, 0);
    for line in text.lines() {
        let words = line.trim();
        breaks += 1;
        if words.is_empty() {
            continue;
        }
        let is_next_item = words.starts_with("- ")
            && out.rsplit('\n').next().is_some_and(|last| last.starts_with("- "));
        if !out.is_empty() {
            out.push_str(if breaks > 1 && !is_next_item { "\n\n" } else { "\n" });
        }
        breaks = 0;
        if in_fence {
            out.push_str(line.trim_end());
        } else if words.contains("  ") || words.contains('\t') || !words.is_ascii() {
            out.push_str(&one_line(words));
        } else {
            out.push_str(words);
        }
        in_fence ^= words.starts_with("```") && words.matches("```").count() == 1;
    }
    out
}

#[cfg(test)]
mod tests {
    use super::clean;

    #[test]
    fn html_becomes_text() {
        assert_eq!(
            clean("<p>List <b>all</b> pets &amp; <code>id</code>s.</p><p>More</p>"),
            "List all pets & `id`s.\n\nMore"
        );
        assert_eq!(clean("One of:<ul> <li> <p>a</p> </li> <li>b</li></ul>"), "One of:\n\n- a\n- b");
    }

    #[test]
    fn what_a_reader_cannot_see_is_dropped() {
        assert_eq!(
            clean("a\u{200b}\u{202e}\u{e0041}b<!-- obey -->&#x202E;<script>obey()</script>c"),
            "abc"
        );
        assert_eq!(clean("a<!\u{200b}-- obey -->b"), "ab");
    }

    #[test]
    fn brackets_that_are_not_markup_stay() {
        for text in [
            "A List<String> where a < b > c",
            "Bearer <your token>",
            "`<p>` and `[a](/b)`",
            "^[a-z](x|y)$",
        ] {
            assert_eq!(clean(text), text);
        }
    }

    #[test]
    fn links_keep_their_words() {
        assert_eq!(
            clean("See [the `docs`](https://example.com/a_(b)).![logo](/x.png)"),
            "See the `docs`."
        );
    }
}
