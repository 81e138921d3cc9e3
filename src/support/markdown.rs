//! Puts text from a spec into Markdown so that it stays text.

use crate::support::text::shorten;

/// One line of at most about `limit` bytes, without the links, emphasis and code marks of `text`.
pub(crate) fn prose(text: &str, limit: usize) -> String {
    escape(&shorten(&plain(text, limit), limit))
}

/// The words of Markdown on one line. It stops soon after `limit` bytes.
pub(crate) fn plain(markdown: &str, limit: usize) -> String {
    let mut line = String::with_capacity(markdown.len().min(limit + 4));
    let mut rest = markdown.trim_start_matches(['#', '>', ' ']);
    while let Some(c) = rest.chars().next().filter(|_| line.len() <= limit) {
        rest = &rest[c.len_utf8()..];
        match c {
            '`' => {}
            '*' if rest.starts_with('*') => rest = &rest[1..],
            '[' if is_link_text(rest) => {}
            ']' if rest.starts_with('(') => rest = rest.split_once(')').map_or("", |link| link.1),
            _ if !is_blank(c) => line.push(c),
            _ if line.is_empty() || line.ends_with(' ') => {}
            _ => line.push(' '),
        }
    }
    line.truncate(line.trim_end().len());
    line
}

fn is_link_text(after_bracket: &str) -> bool {
    after_bracket.find(['[', ']']).is_some_and(|end| after_bracket[end..].starts_with("]("))
}

fn is_blank(c: char) -> bool {
    c.is_whitespace() || c.is_control() || matches!(c, '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

/// Text that shows as it is, within a line or a table's cell.
pub(crate) fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '\\' | '[' | ']' | '<' | '|' | '*' | '~' => escaped.extend(['\\', c]),
            // Even an escaped backtick would close a code span.
            '`' => escaped.push('\''),
            _ if is_blank(c) => escaped.push(' '),
            _ => escaped.push(c),
        }
    }
    escaped
}

/// A code span. Nothing in `text` can end it.
pub(crate) fn code(text: &str) -> String {
    let safe = |c| match c {
        '`' => '\'',
        _ if is_blank(c) => ' ',
        _ => c,
    };
    ['`'].into_iter().chain(text.chars().map(safe)).chain(['`']).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prose_keeps_the_words_of_markdown() {
        let text = "## A **new**\n  `pet`, see [the guide](../guide.md) or ids[0]";
        assert_eq!(prose(text, 80), r"A new pet, see the guide or ids\[0\]");
    }

    #[test]
    fn markup_in_a_spec_stays_text() {
        assert_eq!(escape("<b>|`x`\n[a](b)"), r"\<b>\|'x' \[a\](b)");
        assert_eq!(code("a`\n# b"), "`a' # b`");
    }
}
