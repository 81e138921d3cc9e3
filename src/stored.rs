//! Reads the services back from a generated folder, and writes one as it is stored there.

use std::io;
use std::path::Path;

use jiter::{Jiter, JiterError, Peek};
use rayon::prelude::*;
use serde::{Deserialize, Serialize, de};
use serde_json::Value;
use serde_json::ser::Formatter;

use crate::ir::{FORMAT_VERSION, Map, Operation, Schema, SchemaId, Service};
use crate::{Compiled, Error};

pub(crate) const REGISTRY: &str = "registry.json";
/// Lists the files that mcpgen wrote into a folder.
pub(crate) const MANIFEST: &str = "mcpgen-manifest.txt";

#[derive(Serialize)]
struct Stored<'a> {
    format_version: u32,
    #[serde(flatten)]
    service: &'a Service,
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
        open_services(folder.as_ref(), true).map(Self::new)
    }
}

/// Without `with_replies`, the schemas of replies are read only where tools have them as output.
pub(crate) fn open_services(folder: &Path, with_replies: bool) -> Result<Vec<Service>, Error> {
    let names: Vec<String> = Registry::read(folder)?.services.into_keys().collect();
    names.par_iter().map(|name| open_service(folder, name, with_replies)).collect()
}

pub(crate) fn open_service(
    folder: &Path,
    name: &str,
    with_replies: bool,
) -> Result<Service, Error> {
    let path = folder.join(service_path(&crate::text::snake_case(name)));
    if !path.exists() {
        return Err(Error::Failed(format!(
            "{} is missing; generate the folder again with `json` in `--emit`",
            path.display()
        )));
    }
    let text = std::fs::read_to_string(&path).map_err(Error::io("read", &path))?;
    parse_service(&text, with_replies).map_err(|why| damaged(&path.display().to_string(), &why))
}

/// Parses what [`write_service`] gave.
pub(crate) fn read_service(text: &str) -> Result<Service, Error> {
    parse_service(text, true).map_err(|why| damaged("a stored service", &why))
}

/// The text of a stored service, cut into parts that are not parsed yet.
#[derive(Default)]
struct Parts<'t> {
    tools: Option<Vec<&'t str>>,
    schemas: Map<&'t str>,
    others: Map<&'t str>,
}

impl<'t> Parts<'t> {
    fn of(text: &'t str) -> Result<Self, JiterError> {
        let skip = |tokens: &mut Jiter<'_>, first: Peek| {
            let start = tokens.current_index();
            tokens.known_skip(first).map(|()| &text[start..tokens.current_index()])
        };
        let (mut tokens, mut parts) = (Jiter::new(text.as_bytes()), Self::default());
        let mut field = tokens.next_object()?.map(str::to_owned);
        while let Some(name) = field {
            if name == "tools" {
                let (tools, mut tool) = (parts.tools.insert(Vec::new()), tokens.next_array()?);
                while let Some(first) = tool {
                    tools.push(skip(&mut tokens, first)?);
                    tool = tokens.array_step()?;
                }
            } else if name == "$defs" {
                let mut schema = tokens.next_object()?.map(str::to_owned);
                while let Some(id) = schema {
                    let first = tokens.peek()?;
                    parts.schemas.insert(id, skip(&mut tokens, first)?);
                    schema = tokens.next_key()?.map(str::to_owned);
                }
            } else {
                let first = tokens.peek()?;
                parts.others.insert(name, skip(&mut tokens, first)?);
            }
            field = tokens.next_key()?.map(str::to_owned);
        }
        tokens.finish().map(|()| parts)
    }
}

/// Parses the tools in parallel, and then only the schemas that they reach.
fn parse_service(text: &str, with_replies: bool) -> serde_json::Result<Service> {
    let Parts { tools, schemas: mut unread, others } =
        Parts::of(text).map_err(de::Error::custom)?;
    let tools = tools.ok_or_else(|| de::Error::missing_field("tools"))?;
    let others =
        others.into_iter().map(|(name, value)| Ok((name, serde_json::from_str::<Value>(value)?)));
    let mut service: Service = serde_json::from_value(others.collect::<serde_json::Result<_>>()?)?;
    let with_replies = with_replies || service.output_schema;
    let parse_tool = |tool: &&str| {
        let mut operation: Operation = serde_json::from_str(tool)?;
        operation
            .responses
            .iter_mut()
            .filter(|_| !with_replies)
            .for_each(|reply| reply.schema = None);
        operation.schemas_mut().for_each(|schema| schema.walk_mut(&mut Schema::compact));
        operation.compact();
        Ok(operation)
    };
    // In two steps, the tools are parsed into their final place and never copied.
    let tools: Vec<_> = tools.par_iter().map(parse_tool).collect();
    service.operations = tools.into_iter().collect::<serde_json::Result<_>>()?;
    let mut wanted = references_in(service.operations.iter().flat_map(Operation::schemas));
    while !wanted.is_empty() {
        let wave: Vec<_> = wanted
            .into_iter()
            .filter_map(|id| Some((unread.swap_remove(id.as_str())?, id)))
            .collect();
        let parsed =
            wave.into_par_iter().map(|(schema, id)| Ok((id, serde_json::from_str(schema)?)));
        let parsed: Vec<(SchemaId, Schema)> = parsed.collect::<serde_json::Result<_>>()?;
        wanted = references_in(parsed.iter().map(|(_, schema)| schema));
        service.schemas.0.extend(parsed);
    }
    service.schemas.0.sort_unstable_keys();
    Ok(service)
}

fn references_in<'a>(schemas: impl Iterator<Item = &'a Schema>) -> Vec<SchemaId> {
    let mut ids = Vec::new();
    schemas.for_each(|schema| schema.walk(&mut |inner| ids.extend(inner.reference.clone())));
    ids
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

/// Whether a header holds a credential as it is, and so must not be stored.
pub(crate) fn is_literal_secret(name: &str, value: &str) -> bool {
    !value.contains("${") && crate::text::names_a_secret(name)
}

/// A service as JSON, with a line for each tool and each schema: small, and easy to diff.
pub(crate) fn write_service(service: &Service) -> String {
    if service.headers.iter().any(|(name, value)| is_literal_secret(name, value)) {
        let mut without_secrets = service.clone();
        without_secrets.headers.retain(|name, value| !is_literal_secret(name, value));
        return write_service(&without_secrets);
    }
    let mut bytes = Vec::new();
    let mut serializer = serde_json::Serializer::with_formatter(&mut bytes, OuterLines::default());
    Stored { format_version: FORMAT_VERSION, service }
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
