//! Joins a spec's files, follows references across them, and gives each target an id.

mod files;

use std::borrow::Cow;
use std::path::PathBuf;

use foldhash::HashMap;
use percent_encoding::percent_decode_str;
use url::Url;

use crate::compile::load::{Document, Node};
use crate::model::ir::SchemaId;
use crate::model::{Diagnostic, Severity};
use crate::support::{pointer, text};

/// A run of references that lead only to references is taken for a cycle past this length.
const MAX_HOPS: usize = 256;
/// The most names that are compared in search of those that were meant, if every reference is broken.
const MAX_COMPARISONS: usize = 4_000_000;

/// A spec with every file that it refers to.
#[derive(Default)]
pub(crate) struct Spec {
    /// The spec's own document, then the others.
    documents: Vec<Document>,
    /// Files by their URL, and schemas by their `$id`.
    named: HashMap<Url, Result<Place, Missing>>,
    anchors: HashMap<(Url, String), Place>,
    has_ids: bool,
    pub(crate) references: usize,
    /// Whether a reference leads out of the first document, to a file that is there or not.
    pub(crate) names_other_files: bool,
}

#[derive(Clone, Copy)]
struct Place {
    document: usize,
    index: u32,
}

/// Why a file is not there.
enum Missing {
    Refused,
    Broken(Diagnostic),
}

/// The `$ref` of an object, where it is text and so cannot be a property of that name.
pub(crate) fn reference_in(node: Node<'_>) -> Option<Node<'_>> {
    node.get("$ref").filter(|reference| reference.as_str().is_some())
}

/// The address of a reference, and its decoded fragment.
fn split(reference: Node<'_>) -> (&str, Cow<'_, str>) {
    let text = reference.text().unwrap_or_default();
    let (address, fragment) = text.split_once('#').unwrap_or((text, ""));
    (address, percent_decode_str(fragment).decode_utf8_lossy())
}

impl Spec {
    pub(crate) fn root(&self) -> Node<'_> {
        self.documents[0].root()
    }

    pub(crate) fn documents(&self) -> &[Document] {
        &self.documents
    }

    /// The files that were read or found unsound, both as they were named and past any links.
    pub(crate) fn files(&self) -> impl Iterator<Item = PathBuf> {
        let named = self.named.iter().filter(|(_, found)| !matches!(found, Err(Missing::Refused)));
        let urls = self
            .documents
            .iter()
            .map(|document| &document.origin.url)
            .chain(named.map(|(url, _)| url));
        let paths =
            urls.filter(|url| url.scheme() == "file").filter_map(|url| url.to_file_path().ok());
        paths.filter(|path| path.is_file())
    }

    /// What a node stands for: itself, or the end of its chain of references.
    pub(crate) fn follow<'a>(&'a self, start: Node<'a>) -> Result<Node<'a>, Diagnostic> {
        let mut node = start;
        for _ in 0..MAX_HOPS {
            match reference_in(node) {
                Some(reference) => node = self.target(reference)?,
                None => return Ok(node),
            }
        }
        let message = "this reference leads only to references, so there is nothing at its end";
        Err(reference_in(start).unwrap_or(start).warning(
            "reference-cycle",
            message,
            "make one of them a definition",
        ))
    }

    /// What a discriminator's mapping names, by a reference or by the name of a schema.
    pub(crate) fn mapped<'a>(&'a self, target: Node<'a>) -> Result<Node<'a>, Diagnostic> {
        let named = target.text().and_then(|name| self.shared_schemas()?.get(name));
        named.map_or_else(|| self.target(target), Ok)
    }

    /// The spec's table of named schemas.
    pub(crate) fn shared_schemas(&self) -> Option<Node<'_>> {
        self.root()
            .get("components")
            .and_then(|components| components.get("schemas"))
            .or_else(|| self.root().get("definitions"))
    }

    /// What the text of one reference names.
    pub(crate) fn target<'a>(&'a self, reference: Node<'a>) -> Result<Node<'a>, Diagnostic> {
        let (address, fragment) = split(reference);
        let start = self.named_by(reference, address)?;
        // Inside a schema with an `$id`, `#` is that schema, though many authors still mean the file.
        let mut around = reference.ancestors().take_while(|_| self.has_ids && address.is_empty());
        let resource = around.find(|schema| schema.get("$id").is_some_and(files::declares_id));
        if let Some(found) = resource.and_then(|resource| self.find(resource, &fragment).ok()) {
            return Ok(found);
        }
        // A schema that was pasted into the spec still counts from its own root.
        let pasted = || {
            let is_own_definition = address.is_empty()
                && ["/$defs/", "/definitions/"].iter().any(|table| fragment.starts_with(table));
            let mut around = reference.ancestors().take_while(|_| is_own_definition);
            around.find_map(|outer| self.find(outer, &fragment).ok())
        };
        (self.find(start, &fragment)).or_else(|(reached, step)| {
            pasted().ok_or_else(|| self.broken(reference, reached, &step))
        })
    }

    /// The fault of a reference whose pointer came as far as `reached`, which lacks `step`.
    fn broken(&self, reference: Node<'_>, reached: Node<'_>, step: &str) -> Diagnostic {
        let names = reached.entries().map(|(name, _)| name);
        let alike = names.filter(|name| name.len().abs_diff(step.len()) <= 3);
        let help = match text::nearest(step, alike.take(MAX_COMPARISONS / self.references.max(1))) {
            Some(name) => format!("did you mean `{name}`?"),
            None => format!("define `{step}`, or mend the reference"),
        };
        let message = format!("`{}` refers to nothing", reference.text().unwrap_or_default());
        reference.warning("broken-reference", message, help)
    }

    /// The file or the schema that the part of a reference before its `#` names.
    fn named_by<'a>(&'a self, reference: Node<'a>, address: &str) -> Result<Node<'a>, Diagnostic> {
        if address.is_empty() {
            return Ok(reference.document.root());
        }
        let mut missing = None;
        for url in files::candidates(reference, address, self.has_ids) {
            match self.named.get(&url) {
                Some(Ok(place)) => return Ok(self.node(*place)),
                Some(Err(why)) => missing = Some(why),
                None => {}
            }
        }
        Err(match missing {
            Some(Missing::Refused) => reference.warning(
                "outside-input",
                format!("`{address}` is outside the spec's folder or origin, so it is not read"),
                "allow it with `--allow-ref PATH_OR_URL`, or give a folder that holds both",
            ),
            Some(Missing::Broken(fault)) if fault.code != "unreadable" => {
                Diagnostic { severity: Severity::Warning, ..fault.clone() }
            }
            Some(Missing::Broken(fault)) => reference.warning(
                "broken-reference",
                &fault.message,
                "mend the path, which is relative to this file",
            ),
            None => reference.warning(
                "broken-reference",
                format!("`{address}` names no file"),
                "mend the reference",
            ),
        })
    }

    /// Follows a pointer or an anchor. A failure gives the last node and the step that it lacks.
    fn find<'a>(&'a self, start: Node<'a>, fragment: &str) -> Result<Node<'a>, (Node<'a>, String)> {
        if fragment.is_empty() || fragment.starts_with('/') {
            return pointer::steps(fragment).try_fold(start, |node, step| {
                let through_reference = || self.plain_target(reference_in(node)?)?.step(&step);
                node.step(&step).or_else(through_reference).ok_or_else(|| (node, step.to_string()))
            });
        }
        match self.anchors.get(&(files::base_url(start, self.has_ids), fragment.to_owned())) {
            Some(place) => Ok(self.node(*place)),
            None => self.find(start, &format!("/{fragment}")),
        }
    }

    /// The target of a reference that a pointer passes through. It passes through no further one.
    fn plain_target<'a>(&'a self, reference: Node<'a>) -> Option<Node<'a>> {
        let (address, fragment) = split(reference);
        let start = self.named_by(reference, address).ok()?;
        pointer::steps(&fragment).try_fold(start, |node, step| node.step(&step))
    }

    fn node(&self, place: Place) -> Node<'_> {
        Node::new(&self.documents[place.document], place.index)
    }

    /// A schema's id is its place, so it is unique and the same in any order of work.
    pub(crate) fn id_of(&self, schema: Node<'_>) -> SchemaId {
        let pointer = schema.pointer();
        if !std::ptr::eq(schema.document, self.root().document) {
            return SchemaId::new(&format!("{}#{pointer}", schema.document.origin.name));
        }
        let table = if self.root().get("swagger").is_some() {
            "/definitions/"
        } else {
            "/components/schemas/"
        };
        match pointer.strip_prefix(table) {
            Some(name) if !name.contains('#') => SchemaId::new(name),
            _ => SchemaId::new(&format!("#{pointer}")),
        }
    }
}
