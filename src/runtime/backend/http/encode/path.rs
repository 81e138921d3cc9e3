//! Fills the placeholders of a path so that no value can lead anywhere else.

use super::style::{self, Escape};
use crate::model::ir::Place;
use crate::runtime::CallError;
use crate::runtime::arguments::Filled;
use crate::support::text::split_placeholder;

pub(super) fn fill(template: &str, filled: &[Filled<'_>]) -> Result<String, CallError> {
    let mut path =
        String::from(if template.starts_with('/') || template.is_empty() { "" } else { "/" });
    let mut rest = template;
    while let Some((before, name, after)) = split_placeholder(rest) {
        path.push_str(before);
        let missing = || CallError::user(format!("the path needs a value for `{name}`"));
        let (argument, value) = find(filled, name).ok_or_else(missing)?;
        let text =
            style::inline(name, value, &argument.encoding, Escape::of_path(&argument.encoding));
        let text = if path.ends_with('/') { text.trim_start_matches('/') } else { &text };
        if text.is_empty() || value == "" {
            return Err(CallError::user(format!("`{}` may not be empty", argument.key)));
        }
        path.push_str(text);
        rest = after;
    }
    path.push_str(rest);
    let dots = |path: &str| path.split('/').filter(|segment| is_dots(segment)).count();
    if dots(&path) > dots(template) {
        return Err(CallError::user(
            "a value in the path may not be, or hold as a segment, `.` or `..`",
        ));
    }
    Ok(path)
}

/// Fills a query that the spec wrote into the path, less what a query parameter sets anyway.
pub(super) fn fill_query(template: &str, filled: &[Filled<'_>]) -> String {
    let is_parameter = |name: &str| {
        filled.iter().any(|(argument, _)| argument.place == Place::Query && argument.name == name)
    };
    let fill_pair = |pair: &str| {
        let (mut text, mut rest) = (String::new(), pair);
        while let Some((before, name, after)) = split_placeholder(rest) {
            let (argument, value) = find(filled, name)?;
            text += before;
            text += &style::inline(name, value, &argument.encoding, Escape::RESERVED);
            rest = after;
        }
        Some(text + rest)
    };
    let pairs =
        template.split('&').filter(|pair| !is_parameter(pair.split('=').next().unwrap_or(pair)));
    pairs.filter_map(fill_pair).collect::<Vec<_>>().join("&")
}

fn find<'a>(filled: &[Filled<'a>], name: &str) -> Option<Filled<'a>> {
    filled
        .iter()
        .copied()
        .find(|(argument, _)| argument.place == Place::Path && argument.name == name)
}

/// URLs read an escaped dot as a dot.
fn is_dots(segment: &str) -> bool {
    segment.len() <= 6
        && matches!(segment.to_ascii_lowercase().replace("%2e", ".").as_str(), "." | "..")
}
