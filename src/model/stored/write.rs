//! A service as a generated folder stores it.

use std::io;

use serde::Serialize;
use serde_json::ser::Formatter;

use crate::model::ir::Service;

#[derive(Serialize)]
struct Stored<'a> {
    format_version: u32,
    #[serde(flatten)]
    service: &'a Service,
}

/// A service as JSON, with a line for each tool and each schema: small, and easy to diff.
pub(crate) fn write_service(service: &Service) -> String {
    let without_secrets = service.without_secrets();
    let service = without_secrets.as_ref().unwrap_or(service);
    let mut bytes = Vec::new();
    let mut serializer = serde_json::Serializer::with_formatter(&mut bytes, OuterLines::default());
    Stored { format_version: service.format_version(), service }
        .serialize(&mut serializer)
        .expect("the IR has only text keys");
    bytes.push(b'\n');
    String::from_utf8(bytes).expect("JSON is UTF-8")
}

/// Breaks lines in the outer two levels of JSON only.
#[derive(Default)]
struct OuterLines {
    depth: usize,
}

impl OuterLines {
    const LEVELS: usize = 2;

    fn begin_entry<W: ?Sized + io::Write>(&self, writer: &mut W, first: bool) -> io::Result<()> {
        writer.write_all(if first { b"" } else { b"," })?;
        if self.depth <= Self::LEVELS { write!(writer, "\n{:1$}", "", self.depth) } else { Ok(()) }
    }
}

impl Formatter for OuterLines {
    fn begin_object<W: ?Sized + io::Write>(&mut self, writer: &mut W) -> io::Result<()> {
        self.depth += 1;
        writer.write_all(b"{")
    }

    fn end_object<W: ?Sized + io::Write>(&mut self, writer: &mut W) -> io::Result<()> {
        self.depth -= 1;
        writer.write_all(b"}")
    }

    fn begin_array<W: ?Sized + io::Write>(&mut self, writer: &mut W) -> io::Result<()> {
        self.depth += 1;
        writer.write_all(b"[")
    }

    fn end_array<W: ?Sized + io::Write>(&mut self, writer: &mut W) -> io::Result<()> {
        self.depth -= 1;
        writer.write_all(b"]")
    }

    fn begin_object_key<W: ?Sized + io::Write>(
        &mut self,
        writer: &mut W,
        first: bool,
    ) -> io::Result<()> {
        self.begin_entry(writer, first)
    }

    fn begin_array_value<W: ?Sized + io::Write>(
        &mut self,
        writer: &mut W,
        first: bool,
    ) -> io::Result<()> {
        self.begin_entry(writer, first)
    }
}
