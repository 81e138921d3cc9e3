//! Text files as editors and shells save them.

use std::io::{self, Read};

/// Reads UTF-8, or the UTF-16 that a byte order mark names. The mark is dropped.
pub(crate) fn read_text(mut source: impl Read) -> io::Result<String> {
    let mut bytes = Vec::new();
    source.read_to_end(&mut bytes)?;
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, false) if !text.contains('\0') => Ok(text.into_owned()),
        _ => Err(io::Error::new(io::ErrorKind::InvalidData, "it is not UTF-8")),
    }
}
