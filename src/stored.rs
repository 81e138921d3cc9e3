//! Reads the services back from a generated folder, and writes one as it is stored there.

use std::io;
use std::path::Path;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::ser::Formatter;

use crate::ir::{FORMAT_VERSION, Map, Service};
use crate::{Compiled, Error};

pub(crate) const REGISTRY: &str = "registry.json";
/// Lists the files that mcpgen wrote into a folder.
pub(crate) const MANIFEST: &str = "mcpgen-manifest.txt";

#[derive(Serialize, Deserialize)]
struct Stored<S> {
    format_version: u32,
    service: S,
}

/// What is needed of `registry.json` to find the services.
#[derive(Deserialize)]
pub(crate) struct Registry {
    format_version: u32,
    pub(crate) services: Map<Entry>,
}

#[derive(Deserialize)]
pub(crate) struct Entry {
    #[serde(default)]
    pub(crate) sources: Vec<String>,
}

pub(crate) fn is_generated(folder: &Path) -> bool {
    folder.join(MANIFEST).is_file()
        || folder.join("schemas").is_dir() && Registry::read(folder).is_ok()
}

pub(crate) fn service_path(name: &str) -> String {
    format!("schemas/{name}.json")
}

impl Registry {
    pub(crate) fn read(folder: &Path) -> Result<Self, Error> {
        let path = folder.join(REGISTRY);
        let text = std::fs::read_to_string(&path).map_err(Error::io("read", &path))?;
        let registry: Self = serde_json::from_str(&text)
            .map_err(|why| damaged(&path.display().to_string(), &why))?;
        check_version(registry.format_version).map(|()| registry)
    }
}

impl Compiled {
    /// Reads a folder that `generate` wrote. No spec is needed, and nothing is compiled.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self, Error> {
        let folder = folder.as_ref();
        let names: Vec<String> = Registry::read(folder)?.services.into_keys().collect();
        names
            .par_iter()
            .map(|name| open_service(folder, name))
            .collect::<Result<_, _>>()
            .map(Self::new)
    }
}

pub(crate) fn open_service(folder: &Path, name: &str) -> Result<Service, Error> {
    let path = folder.join(service_path(&crate::text::snake_case(name)));
    if !path.exists() {
        return Err(Error::Failed(format!(
            "{} is missing; generate the folder again with `json` in `--emit`",
            path.display()
        )));
    }
    let text = std::fs::read_to_string(&path).map_err(Error::io("read", &path))?;
    parse_service(&text, &path.display().to_string())
}

/// Parses what [`write_service`] gave.
pub(crate) fn read_service(text: &str) -> Result<Service, Error> {
    parse_service(text, "a stored service")
}

fn parse_service(text: &str, name: &str) -> Result<Service, Error> {
    let stored: Stored<Service> = serde_json::from_str(text).map_err(|why| damaged(name, &why))?;
    check_version(stored.format_version).map(|()| stored.service)
}

fn damaged(name: &str, why: &serde_json::Error) -> Error {
    Error::Failed(format!("{name} is not as mcpgen wrote it ({why}); run `mcpgen generate` again"))
}

fn check_version(found: u32) -> Result<(), Error> {
    if found > FORMAT_VERSION {
        return Err(Error::Failed(format!(
            "the folder has format {found}, and this mcpgen reads up to {FORMAT_VERSION}; upgrade mcpgen"
        )));
    }
    Ok(())
}

/// A service as JSON, with a line for each tool and each schema: small, and easy to diff.
pub(crate) fn write_service(service: &Service) -> String {
    let mut bytes = Vec::new();
    let mut serializer = serde_json::Serializer::with_formatter(&mut bytes, OuterLines::default());
    Stored { format_version: FORMAT_VERSION, service }
        .serialize(&mut serializer)
        .expect("the IR has only text keys");
    bytes.push(b'\n');
    String::from_utf8(bytes).expect("JSON is UTF-8")
}

/// Breaks lines in the outer three levels of JSON only.
#[derive(Default)]
struct OuterLines {
    depth: usize,
}

impl OuterLines {
    const LEVELS: usize = 3;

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
