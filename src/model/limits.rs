//! What every MCP client accepts of a tool.

/// The longest description that no client cuts.
pub(crate) const MAX_DESCRIPTION: usize = 2048;
/// A title is one short line.
pub(crate) const MAX_TITLE: usize = 100;
pub(crate) const MAX_KEY_LENGTH: usize = 64;
/// The arguments that steer a call and are not sent.
pub(crate) const CONTROL_KEYS: [&str; 4] = ["_select", "_max_pages", "_content_type", "_accept"];

/// The steps of one run of a workflow, those of the workflows within it too.
pub(crate) const MAX_STEPS: usize = 1000;
pub(crate) const MAX_NESTED_WORKFLOWS: usize = 50;
/// The longest wait before a step is taken again.
pub(crate) const MAX_RETRY_SECONDS: f64 = 300.0;

pub(crate) fn is_key_character(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '.' | '-')
}

/// Whether clients accept this as a top-level key of an input schema.
pub(crate) fn is_accepted_key(key: &str) -> bool {
    (1..=MAX_KEY_LENGTH).contains(&key.len()) && key.chars().all(is_key_character)
}

/// Whether clients accept this as a tool's name.
pub(crate) fn is_accepted_name(name: &str) -> bool {
    (1..=128).contains(&name.len()) && name.chars().all(|c| is_key_character(c) && c != '.')
}
