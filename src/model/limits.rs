//! What every MCP client accepts of a tool.

/// The longest description that no client cuts.
pub(crate) const MAX_DESCRIPTION: usize = 2048;
pub(crate) const MAX_KEY_LENGTH: usize = 64;
/// The arguments that steer a call and are not sent.
pub(crate) const CONTROL_KEYS: [&str; 4] = ["_select", "_max_pages", "_content_type", "_accept"];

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
