//! The output folder: compares, writes and removes files in it, and nowhere else.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::ErrorKind;
use std::num::Wrapping;
use std::path::Path;

use rayon::prelude::*;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::ChangeKind;

use crate::model::Error;

pub(super) struct Folder<'a> {
    root: &'a Path,
    /// Keeps a second run out until this one is done, where the system can lock a folder.
    _lock: Option<File>,
    /// Nothing was in it, so no file needs a look before it is written.
    was_empty: bool,
}

impl<'a> Folder<'a> {
    pub(super) fn open(root: &'a Path, create: bool) -> Result<Self, Error> {
        if create {
            fs::create_dir_all(root).map_err(Error::io("create", root))?;
        }
        let lock = File::open(root).ok().filter(|folder| folder.lock().is_ok());
        let was_empty = fs::read_dir(root).map_or(true, |mut entries| entries.next().is_none());
        Ok(Self { root, _lock: lock, was_empty })
    }

    /// Makes the folders that files go into. A link in their place could lead out, and is refused.
    pub(super) fn make_parents<'p>(
        &self,
        paths: impl IntoIterator<Item = &'p String>,
    ) -> Result<(), Error> {
        for parent in parents(paths) {
            let path = self.root.join(parent);
            match fs::create_dir(&path) {
                Err(why) if why.kind() != ErrorKind::AlreadyExists => {
                    return Err(Error::io("create", &path)(why));
                }
                Err(_) if path.is_symlink() || !path.is_dir() => {
                    return Err(self.in_the_way(parent));
                }
                _ => {}
            }
        }
        Ok(())
    }

    pub(super) fn holds(&self, path: &str) -> bool {
        !self.was_empty && self.root.join(path).symlink_metadata().is_ok()
    }

    pub(super) fn read(&self, path: &str) -> Option<Vec<u8>> {
        (!self.was_empty).then(|| fs::read(self.root.join(path)).ok()).flatten()
    }

    /// The sum of the files' hashes, unless one cannot be read.
    pub(super) fn hash(&self, paths: &[String]) -> Option<Wrapping<u64>> {
        paths.par_iter().map(|path| Some(hash_file(path, &self.read(path)?))).sum()
    }

    /// How the file differs from `text`. Line ends that git changed are no difference.
    pub(super) fn compare(&self, path: &str, text: &str) -> Option<ChangeKind> {
        let Some(old) = self.read(path) else { return Some(ChangeKind::Added) };
        let without_returns = |bytes: &'_ [u8]| {
            bytes.iter().copied().filter(|byte| *byte != b'\r').collect::<Vec<_>>()
        };
        let is_same = old == text.as_bytes()
            || old.contains(&b'\r') && without_returns(&old) == without_returns(text.as_bytes());
        (!is_same).then_some(ChangeKind::Modified)
    }

    /// Writes in place, which is many times quicker than a rename for each of thousands of files.
    pub(super) fn write(&self, path: &str, text: &str) -> Result<(), Error> {
        let target = self.root.join(path);
        if !self.was_empty && target.is_symlink() {
            return Err(self.in_the_way(path));
        }
        fs::write(&target, text).map_err(Error::io("write", &target))
    }

    /// Removes files, and their folders once empty. A killed run may have made only the folders.
    pub(super) fn remove<'p>(&self, paths: impl Iterator<Item = &'p String>) -> Result<(), Error> {
        let is_behind_link = |path: &String| {
            parents([path]).iter().any(|parent| self.root.join(parent).is_symlink())
        };
        let inside: Vec<&String> = paths.filter(|path| !is_behind_link(path)).collect();
        let present = inside.iter().filter(|path| self.holds(path));
        for path in present.map(|path| self.root.join(path)).filter(|path| !path.is_dir()) {
            fs::remove_file(&path).map_err(Error::io("remove", &path))?;
        }
        for parent in parents(inside).into_iter().rev() {
            // It fails, as it should, where anything is left.
            let _ = fs::remove_dir(self.root.join(parent));
        }
        Ok(())
    }

    pub(super) fn in_the_way(&self, path: &str) -> Error {
        let path = self.root.join(path);
        Error::Failed(format!(
            "{} is in the way, and mcpgen did not write it; move it, or choose another folder",
            path.display()
        ))
    }
}

/// The hashes of files add up to one for a whole folder, in any order.
pub(super) fn hash_file(path: &str, bytes: &[u8]) -> Wrapping<u64> {
    Wrapping(xxh3_64_with_seed(bytes, xxh3_64(path.as_bytes())))
}

/// Every folder above the files, outer ones first.
fn parents<'p>(paths: impl IntoIterator<Item = &'p String>) -> BTreeSet<&'p str> {
    let mut direct: Vec<&str> =
        paths.into_iter().filter_map(|path| Some(path.rsplit_once('/')?.0)).collect();
    direct.dedup();
    direct
        .into_iter()
        .flat_map(|parent| parent.match_indices('/').map(|(at, _)| &parent[..at]).chain([parent]))
        .collect()
}
