//! Brings a folder up to date with the files that emitters give, or says how it differs.

mod changes;
mod earlier;
mod folder;
mod manifest;

use std::collections::BTreeSet;
use std::path::PathBuf;

use rayon::prelude::*;

pub use self::changes::{ChangeKind, Changes};
use self::earlier::Earlier;
use self::folder::Folder;
use crate::emit::{self, Emitter, Files, Format};
use crate::{Compiled, Config, Error, stored};

/// Writes compiled services to a folder.
///
/// Only files that changed are written, and only files that an earlier run wrote are removed.
///
/// ```
/// use mcpgen::{Compiler, Format, Output};
///
/// let compiled = Compiler::new().input("specs").compile()?.ok()?;
/// # let folder = tempfile::tempdir().unwrap();
/// let output = Output::new(folder.path()).formats([Format::Json]);
/// output.write(&compiled)?;
/// assert!(output.check(&compiled)?.is_empty());
/// # Ok::<(), mcpgen::Error>(())
/// ```
#[must_use]
pub struct Output {
    folder: PathBuf,
    formats: BTreeSet<Format>,
    emitters: Vec<Box<dyn Emitter>>,
}

impl Output {
    /// Output in JSON, Rust and skills. The registry, the graph and the report are always there.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into(), formats: Format::DEFAULT.into(), emitters: Vec::new() }
    }

    /// Sets the built-in formats.
    pub fn formats(mut self, formats: impl IntoIterator<Item = Format>) -> Self {
        self.formats = formats.into_iter().collect();
        self
    }

    /// Adds a format of the caller's own.
    pub fn emitter(mut self, emitter: impl Emitter + 'static) -> Self {
        self.emitters.push(Box::new(emitter));
        self
    }

    /// Adds the templates that a config names.
    pub fn templates(self, config: &Config) -> Self {
        self.emitter(emit::templates::Templates(config.templates.clone()))
    }

    /// Brings the folder up to date.
    pub fn write(&self, compiled: &Compiled) -> Result<Changes, Error> {
        self.run(compiled, true)
    }

    /// Says what [`write`](Self::write) would change, and changes nothing.
    pub fn check(&self, compiled: &Compiled) -> Result<Changes, Error> {
        self.run(compiled, false)
    }

    fn run(&self, compiled: &Compiled, is_writing: bool) -> Result<Changes, Error> {
        let folder = Folder::open(&self.folder, is_writing)?;
        let earlier = earlier::to_keep(compiled, &self.folder);
        let compiled = if let Earlier::Restored(restored) = &earlier { restored } else { compiled };
        let files = self.files(compiled)?;

        let listed = manifest::read(&self.folder);
        let unwanted =
            listed.iter().filter(|path| !files.by_path.contains_key(*path) && folder.holds(path));
        let (kept, stale): (Vec<_>, Vec<_>) =
            unwanted.partition(|_| matches!(earlier, Earlier::FilesOnly));
        let wanted: BTreeSet<&String> = files.by_path.keys().chain(kept).collect();
        if is_writing {
            refuse_foreign_files(&files, &listed, &folder)?;
            // Stale files go first: where case is ignored, one may have the name of a new one.
            folder.remove(&stale)?;
            // Listing new files before they exist lets the next run repair one that is killed.
            manifest::write(&self.folder, &manifest::text(wanted.iter().copied()))?;
            folder.make_parents(files.by_path.keys())?;
        }

        let update = |(path, render): (&String, &emit::Render<'_>)| {
            let text = render();
            let change = folder.compare(path, &text);
            if is_writing && change.is_some() {
                folder.write(path, &text)?;
            }
            Ok(change.map(|kind| (path.clone(), kind)))
        };
        let entries: Vec<_> = files.by_path.iter().collect();
        let updates: Vec<_> =
            entries.into_par_iter().with_max_len(16).map(update).collect::<Result<_, Error>>()?;
        let mut changed: Vec<_> = updates.into_iter().flatten().collect();
        let unchanged = wanted.len() - changed.len();
        changed.extend(stale.into_iter().map(|path| (path.clone(), ChangeKind::Removed)));
        if !is_writing {
            changed.extend(
                folder
                    .compare(stored::MANIFEST, &manifest::text(wanted))
                    .map(|kind| (stored::MANIFEST.to_owned(), kind)),
            );
        }
        changed.sort();
        Ok(Changes { changed, unchanged })
    }

    fn files<'a>(&'a self, compiled: &'a Compiled) -> Result<Files<'a>, Error> {
        let built_in =
            emit::ALWAYS.into_iter().chain(self.formats.iter().map(|format| format.emitter()));
        let emitters: Vec<&dyn Emitter> =
            built_in.chain(self.emitters.iter().map(AsRef::as_ref)).collect();
        let of_service = |service| {
            let mut files = Files::default();
            emitters.iter().for_each(|emitter| emitter.emit_service(compiled, service, &mut files));
            files
        };
        // Built here, since a parallel build that a waiting thread asks for again would deadlock.
        compiled.graph();
        let mut all = Files::default();
        emitters.iter().for_each(|emitter| emitter.emit(compiled, &mut all));
        compiled
            .services
            .par_iter()
            .map(of_service)
            .collect::<Vec<_>>()
            .into_iter()
            .for_each(|files| all.append(files));
        if all.faults.is_empty() { Ok(all) } else { Err(Error::Invalid(all.faults)) }
    }
}

/// A file that mcpgen did not write is the user's, unless it already is what would be written.
fn refuse_foreign_files(
    files: &Files<'_>,
    listed: &BTreeSet<String>,
    folder: &Folder<'_>,
) -> Result<(), Error> {
    let lower_case: foldhash::HashSet<String> = listed
        .iter()
        .filter(|path| !files.by_path.contains_key(*path))
        .map(|path| path.to_lowercase())
        .collect();
    let mut unlisted = files.by_path.iter().filter(|(path, _)| {
        !listed.contains(*path) && folder.holds(path) && !lower_case.contains(&path.to_lowercase())
    });
    unlisted
        .find(|(path, render)| folder.compare(path, &render()).is_some())
        .map_or(Ok(()), |(path, _)| Err(folder.in_the_way(path)))
}
