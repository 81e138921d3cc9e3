//! Our files in a folder that also holds the user's own.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use rayon::prelude::*;

use super::{Edit, Outcome};
use crate::emit::{Files, stays_inside};
use crate::model::Error;

/// A folder, with the list of what an earlier run wrote there. Nothing else is ever touched.
pub(super) struct Owned {
    folder: PathBuf,
    list: PathBuf,
    paths: BTreeSet<String>,
    dry_run: bool,
}

impl Owned {
    pub(super) fn open(folder: PathBuf, owner: &str, dry_run: bool) -> Self {
        let list = folder.join(format!(".{owner}-files.txt"));
        let text = fs::read_to_string(&list).unwrap_or_default();
        let paths = text.lines().filter(|path| stays_inside(path)).map(String::from).collect();
        Self { folder, list, paths, dry_run }
    }

    pub(super) fn has(&self, path: &str) -> bool {
        self.paths.contains(path)
    }

    /// Makes our files equal to `files`. There is no edit to tell of if there were and are none.
    pub(super) fn replace(self, files: &Files<'_>) -> Result<Option<Edit>, Error> {
        let mut fresh = files.by_path.keys().filter(|path| !self.has(path));
        if let Some(taken) =
            fresh.find_map(|path| Some(self.folder.join(path)).filter(|path| path.exists()))
        {
            let taken = taken.display();
            return Err(Error::Failed(format!(
                "{taken} is not from this install; move it, or rename the service"
            )));
        }
        let changed: Vec<_> = (files.by_path.par_iter())
            .map(|(path, render)| (self.folder.join(path), render()))
            .filter(|(path, text)| !fs::read(path).is_ok_and(|old| old == text.as_bytes()))
            .collect();
        let stale: Vec<_> =
            self.paths.iter().filter(|path| !files.by_path.contains_key(*path)).collect();
        let outcome = match (self.paths.is_empty(), files.by_path.is_empty()) {
            (true, true) => return Ok(None),
            (true, false) => Outcome::Added,
            (false, true) => Outcome::Removed,
            _ if changed.is_empty() && stale.is_empty() => Outcome::Unchanged,
            _ => Outcome::Updated,
        };
        if !self.dry_run && outcome != Outcome::Unchanged {
            // The list always covers the folder, so that a run that is killed can be repeated.
            self.write_list(files.by_path.keys().chain(stale.iter().copied()))?;
            changed.par_iter().try_for_each(|(path, text)| write(path, text))?;
            stale.into_iter().try_for_each(|path| self.delete(path))?;
            self.write_list(files.by_path.keys())?;
        }
        Ok(Some(Edit { path: self.folder, outcome }))
    }

    fn write_list<'a>(&self, paths: impl Iterator<Item = &'a String>) -> Result<(), Error> {
        match paths.map(|path| format!("{path}\n")).collect::<String>().as_str() {
            "" => fs::remove_file(&self.list).map_err(Error::io("remove", &self.list)),
            text => write(&self.list, text),
        }
    }

    /// Also deletes the folders that are then empty.
    fn delete(&self, path: &str) -> Result<(), Error> {
        let path = self.folder.join(path);
        if path.exists() {
            fs::remove_file(&path).map_err(Error::io("remove", &path))?;
        }
        let parents = path.ancestors().skip(1).take_while(|parent| *parent != self.folder);
        parents.for_each(|parent| _ = fs::remove_dir(parent));
        Ok(())
    }
}

fn write(path: &std::path::Path, text: &str) -> Result<(), Error> {
    let folder = path.parent().map_or(Ok(()), fs::create_dir_all);
    folder.and_then(|()| fs::write(path, text)).map_err(Error::io("write", path))
}
