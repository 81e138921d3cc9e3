//! As much of the wire format of Protocol Buffers as OTLP's spans need.

#[derive(Default)]
pub(super) struct Message(pub(super) Vec<u8>);

impl Message {
    pub(super) fn number(self, field: u64, value: u64) -> Self {
        self.varint(field << 3).varint(value)
    }

    pub(super) fn fixed64(self, field: u64, value: u64) -> Self {
        self.varint(field << 3 | 1).raw(&value.to_le_bytes())
    }

    /// Bytes, text or another message.
    pub(super) fn bytes(self, field: u64, value: impl AsRef<[u8]>) -> Self {
        self.varint(field << 3 | 2).varint(value.as_ref().len() as u64).raw(value.as_ref())
    }

    /// Fields that are written already.
    pub(super) fn raw(mut self, bytes: &[u8]) -> Self {
        self.0.extend_from_slice(bytes);
        self
    }

    fn varint(mut self, mut value: u64) -> Self {
        while value >= 0x80 {
            self.0.push(value as u8 | 0x80);
            value >>= 7;
        }
        self.0.push(value as u8);
        self
    }
}

impl AsRef<[u8]> for Message {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}
