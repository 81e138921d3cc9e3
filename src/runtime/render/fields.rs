//! What the name of a reply's field says about it, and how JMESPath spells it.

use crate::support::json;
use crate::support::text::fold;

/// A longer name is no field that anyone would select.
const MAX_NAME_BYTES: usize = 200;

/// Whether a field tells its object from others.
pub(super) fn identifies(name: &str) -> bool {
    const NAMES: [&str; 11] = [
        "id", "uuid", "number", "key", "sha", "slug", "name", "title", "login", "username", "path",
    ];
    NAMES.contains(&fold(name).as_str())
}

pub(super) fn is_link(name: &str) -> bool {
    let name = fold(name);
    ["url", "uri", "href", "link", "self"]
        .iter()
        .any(|end| name.trim_end_matches('s').ends_with(end))
}

/// The JMESPath of a member of the object at `path`, which is empty at the root.
pub(super) fn member(path: &str, name: &str) -> String {
    let is_bare = name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    let name = &name[..name.floor_char_boundary(MAX_NAME_BYTES)];
    let step = if is_bare { name.to_owned() } else { json::to_text(&name) };
    if path.is_empty() { step } else { format!("{path}.{step}") }
}

/// The JMESPath that keeps a few telling fields of each item of a list, if `item` has others too.
pub(super) fn projection(path: &str, item: &str) -> Option<String> {
    const MAX_FIELDS: usize = 4;
    const MAX_VALUE_BYTES: usize = 200;
    let members = json::members(item)?;
    let is_plain = |value: &str| !value.starts_with(['{', '[']) && value.len() <= MAX_VALUE_BYTES;
    let mut fields: Vec<_> = members.iter().filter(|(_, value)| is_plain(value)).collect();
    let rank = |name: &str, value: &str| match fold(name).as_str() {
        _ if identifies(name) => 0,
        "state" | "status" => 1,
        _ if is_link(name) || matches!(value, "null" | "\"\"") => 3,
        _ => 2,
    };
    fields.sort_by_cached_key(|(name, value)| rank(name, value));
    fields.truncate(MAX_FIELDS.min(members.len().saturating_sub(1)));
    let pairs: Vec<_> =
        fields.iter().map(|(name, _)| format!("{0}: {0}", member("", name))).collect();
    (!pairs.is_empty()).then(|| format!("{path}[].{{{}}}", pairs.join(", ")))
}
