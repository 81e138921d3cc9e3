//! An operation as an MCP tool that every client accepts.

mod definition;
mod outline;
mod part;
mod piece;
mod shown;

pub(crate) use definition::Definition;
pub(crate) use part::part;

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

/// The length of a value as compact JSON.
pub(crate) fn json_len(value: &(impl serde::Serialize + ?Sized)) -> usize {
    struct Counter(usize);
    impl std::io::Write for Counter {
        fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
            self.0 += bytes.len();
            Ok(bytes.len())
        }

        fn flush(&mut self) -> std::io::Result<()> {
            Ok(())
        }
    }
    let mut counter = Counter(0);
    serde_json::to_writer(&mut counter, value).map_or(0, |()| counter.0)
}
