//! Checks a folder that `generate` or `map` wrote, as its readers will find it.

pub(super) mod command;
mod live;
mod pages;
mod tools;

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use self::pages::{Figures, Pages};
use crate::emit::output::manifest;
use crate::model::{Compiled, Diagnostic, Error, Location, diagnostic};

const REGENERATE: &str = "run `mcpgen generate` or `mcpgen map` again";

/// What is wrong with a folder, and its measures.
pub(crate) struct Validation {
    pub(crate) diagnostics: Vec<Diagnostic>,
    pub(crate) tools: usize,
    /// None if the folder has no skills.
    pub(crate) tokens: Option<Figures>,
}

/// With `live`, each mapped server is started and asked for its tools.
pub(crate) fn folder(folder: &Path, live: bool) -> Result<Validation, Error> {
    let mut findings = Findings { folder, all: Vec::new() };
    let (listed, present) = (manifest::read(folder), files_in(folder));
    for path in listed.iter().filter(|path| !folder.join(path).is_file()) {
        findings.error("missing-file", path, "it was written, and is gone".into(), REGENERATE);
    }
    let read = |path: &String| {
        Some((
            path.clone(),
            String::from_utf8_lossy(&fs::read(folder.join(path)).ok()?).into_owned(),
        ))
    };
    let is_page = |path: &&String| path.starts_with("skills/") && path.ends_with(".md");
    let pages: Pages = present.iter().filter(is_page).filter_map(read).collect();
    let tokens = (!pages.is_empty()).then(|| pages::check(folder, &pages, &mut findings));

    let compiled = Compiled::open(folder).unwrap_or_else(|why| {
        findings.error("unreadable", crate::model::stored::REGISTRY, why.to_string(), "");
        Compiled::default()
    });
    if !compiled.services().is_empty() {
        tools::check(&compiled, &present, &pages, &mut findings);
    }
    if live {
        live::check(&compiled, &mut findings)?;
    }
    let mut diagnostics = findings.all;
    diagnostic::sort(&mut diagnostics);
    // A file that is gone is one fault, whoever misses it.
    diagnostics.dedup_by(|a, b| {
        a.code == "missing-file" && (&a.code, &a.location) == (&b.code, &b.location)
    });
    Ok(Validation { diagnostics, tools: compiled.tools().count(), tokens })
}

/// The files under `tools` and `skills`, by their paths in the folder.
fn files_in(folder: &Path) -> BTreeSet<String> {
    let entries =
        ["tools", "skills"].into_iter().flat_map(|part| walkdir::WalkDir::new(folder.join(part)));
    let files = entries.flatten().filter(|entry| entry.file_type().is_file());
    files
        .filter_map(|file| {
            Some(file.path().strip_prefix(folder).ok()?.to_str()?.replace('\\', "/"))
        })
        .collect()
}

struct Findings<'a> {
    folder: &'a Path,
    all: Vec<Diagnostic>,
}

impl Findings<'_> {
    fn error(&mut self, code: &'static str, file: &str, message: String, help: &str) {
        self.add(Diagnostic::error(code, message), file, help);
    }

    fn warning(&mut self, code: &'static str, file: &str, message: String, help: &str) {
        self.add(Diagnostic::warning(code, message), file, help);
    }

    fn add(&mut self, fault: Diagnostic, file: &str, help: &str) {
        let mut place = Location::file(file);
        place.excerpt.path = self.folder.join(file).display().to_string();
        self.all.push(fault.with_help(help).at(place));
    }
}
