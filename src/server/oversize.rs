//! Refuses a message that is too large before it is decoded, which takes some 250 bytes a value.

use std::borrow::Cow;

use rmcp::ErrorData;
use rmcp::model::{RequestId, ServerJsonRpcMessage};

use crate::support::exact;

/// Room for a file of 12 MiB as base64.
pub(super) const MAX_BYTES: usize = 16 << 20;
const MAX_VALUES: usize = 500_000;
/// The top level of a message has only a few short members.
const MAX_OUTLINE_BYTES: usize = 4096;

/// One JSON-RPC message as it arrives. Past a limit, only enough is kept to answer it.
#[derive(Default)]
pub(super) struct Incoming {
    text: Vec<u8>,
    bytes: usize,
    values: usize,
    /// The message with nothing inside its inner objects and arrays. The id may come last.
    outline: Vec<u8>,
    depth: usize,
    is_in_string: bool,
    is_escaped: bool,
}

impl Incoming {
    pub(super) fn push(&mut self, chunk: &[u8]) {
        self.bytes += chunk.len();
        chunk.iter().for_each(|&byte| self.scan(byte));
        if self.is_too_large() {
            self.text = Vec::new();
        } else {
            self.text.extend_from_slice(chunk);
        }
    }

    /// The whole message, with its long numbers safe from the decoder, or the answer that refuses it.
    pub(super) fn finish(self) -> Result<Vec<u8>, Box<ServerJsonRpcMessage>> {
        #[derive(serde::Deserialize)]
        struct Head {
            id: RequestId,
        }
        if !self.is_too_large() {
            let marked = match str::from_utf8(&self.text).map(exact::mark) {
                Ok(Cow::Owned(marked)) => Some(marked.into_bytes()),
                _ => None,
            };
            return Ok(marked.unwrap_or(self.text));
        }
        let message = format!(
            "a request may have {} MiB and {MAX_VALUES} JSON values, and this has {} bytes and {} \
             values; send less at a time",
            MAX_BYTES >> 20,
            self.bytes,
            self.values
        );
        tracing::warn!(self.bytes, self.values, "refused a request that is too large");
        let id = serde_json::from_slice(&self.outline).ok().map(|Head { id }| id);
        Err(Box::new(ServerJsonRpcMessage::error(ErrorData::invalid_request(message, None), id)))
    }

    fn is_too_large(&self) -> bool {
        self.bytes > MAX_BYTES || self.values > MAX_VALUES
    }

    fn scan(&mut self, byte: u8) {
        let before = self.depth;
        match byte {
            _ if self.is_escaped => self.is_escaped = false,
            b'"' => self.is_in_string = !self.is_in_string,
            b'\\' => self.is_escaped = self.is_in_string,
            _ if self.is_in_string => {}
            b'{' | b'[' => (self.depth, self.values) = (self.depth + 1, self.values + 1),
            b'}' | b']' => self.depth = self.depth.saturating_sub(1),
            b',' => self.values += 1,
            _ => {}
        }
        if before.min(self.depth) <= 1 && self.outline.len() < MAX_OUTLINE_BYTES {
            self.outline.push(byte);
        }
    }
}
