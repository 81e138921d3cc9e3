//! What frameworks write into a path beside a parameter's name.

/// The name within `{id:int}`, `{id?}`, `{+name}`, `{*rest}`, `{path...}` or `{name=shelves/*}`.
pub(super) fn name(held: &str) -> &str {
    let name = held.split([':', '=', '?']).next().unwrap_or(held);
    Some(name.trim_end_matches("...").trim_matches(['+', '*', ' ']))
        .filter(|it| !it.is_empty())
        .unwrap_or(held)
}

/// Whether the text between the braces says that the value holds segments.
pub(super) fn holds_segments(held: &str) -> bool {
    let (marked, constraint) = held.split_once([':', '=']).unwrap_or((held, ""));
    marked.starts_with(['+', '*'])
        || ["+", "*", "..."].iter().any(|mark| marked.ends_with(mark))
        || matches!(constraint.trim(), "path" | "**" | ".*" | ".+")
        || demands_slash(constraint)
}

/// As [`holds_segments`], for `*rest`, `:path*`, `:path(.*)` or `<path:name>`.
pub(super) fn unbraced_holds_segments(written: &str) -> bool {
    ["*", "<path:"].iter().any(|mark| written.starts_with(mark))
        || ["*", "+", "(.*)", "(.+)"].iter().any(|mark| written.ends_with(mark))
}

/// Whether a value is the start of the path: all of it, or the link that a reply gave.
pub(super) fn is_link(path: &str, held: &str) -> bool {
    let after = path.trim_start_matches('/').strip_prefix(&format!("{{{held}}}"));
    after.is_some_and(|after| {
        after.is_empty() || !path.starts_with('/') && !after.starts_with('/') || is_href(held)
    })
}

/// Whether a value is part of a URL, and so escaped already.
pub(super) fn is_href(held: &str) -> bool {
    held.to_ascii_lowercase().ends_with("href")
}

/// Whether a pattern has a slash that is not just one of the characters of a class.
pub(super) fn demands_slash(pattern: &str) -> bool {
    // These slashes only enclose the pattern, as in JavaScript.
    let enclosed = pattern.strip_prefix("/^").and_then(|rest| Some(rest.rsplit_once('/')?.0));
    let (mut in_class, mut is_escaped) = (false, false);
    let is_bare_slash = |character: char| {
        if matches!(character, '[' | ']') && !is_escaped {
            in_class = character == '[';
        }
        is_escaped = character == '\\' && !is_escaped;
        character == '/' && !in_class
    };
    // An ARN has slashes, and AWS takes it as one segment.
    !pattern.contains("arn:") && enclosed.unwrap_or(pattern).chars().any(is_bare_slash)
}
