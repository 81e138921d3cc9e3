//! Fills the placeholders of a path so that no value can lead anywhere else.

use std::borrow::Cow;

use serde_json::Value;
use url::Url;

use super::style::{self, Escape};
use crate::model::ir::Place;
use crate::runtime::CallError;
use crate::runtime::arguments::Filled;
use crate::support::text::split_placeholder;

/// The path of `base`, and then the template with its values.
pub(super) fn fill(base: &Url, template: &str, filled: &[Filled<'_>]) -> Result<String, CallError> {
    let mut path =
        String::from(if template.starts_with('/') || template.is_empty() { "" } else { "/" });
    let mut rest = template;
    while let Some((before, name, after)) = split_placeholder(rest) {
        path.push_str(before);
        let missing = || CallError::user(format!("the path needs a value for `{name}`"));
        let (argument, value) = find(filled, name).ok_or_else(missing)?;
        let is_first = path == "/" && argument.encoding.multi_segment;
        let text = match value.as_str().filter(|_| is_first).and_then(|it| under(base, it)) {
            Some(href) => Escape::HREF.apply(href),
            None => {
                let value = quoted(before, value, after);
                style::inline(name, &value, &argument.encoding, Escape::of_path(&argument.encoding))
            }
        };
        let text = if path.ends_with('/') { text.trim_start_matches('/') } else { &text };
        let text = if after.starts_with('/') { text.trim_end_matches('/') } else { text };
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
    Ok(base.path().trim_end_matches('/').to_owned() + &path)
}

/// A template up to the end of the last placeholder whose name `is_wanted`.
pub(super) fn through_last(template: &str, is_wanted: impl Fn(&str) -> bool) -> &str {
    let (mut rest, mut end) = (template, 0);
    while let Some((_, name, after)) = split_placeholder(rest) {
        end = if is_wanted(name) { template.len() - after.len() } else { end };
        rest = after;
    }
    &template[..end]
}

/// What a link of the API's own, such as `/api/v3/tasks/7/`, adds to the base URL.
fn under<'a>(base: &Url, link: &'a str) -> Option<&'a str> {
    let path = link.strip_prefix(&base.origin().ascii_serialization());
    let prefix = base.path().trim_end_matches('/');
    let path = path.or((!prefix.is_empty()).then_some(link))?;
    path.strip_prefix(prefix).filter(|rest| rest.starts_with('/'))
}

/// Between quotes, as in OData's `name='{name}'`, a quote is doubled, unless the caller did that.
fn quoted<'a>(before: &str, value: &'a Value, after: &str) -> Cow<'a, Value> {
    match value.as_str().filter(|_| before.ends_with('\'') && after.starts_with('\'')) {
        Some(text) => Cow::Owned(text.replace("''", "'").replace('\'', "''").into()),
        None => Cow::Borrowed(value),
    }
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
            text += &style::inline(
                name,
                &quoted(before, value, after),
                &argument.encoding,
                Escape::RESERVED,
            );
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
