//! The list of the files that mcpgen wrote into a folder, and so may replace or remove.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use crate::emit::stays_inside;
use crate::model::Error;
use crate::model::stored::MANIFEST;

/// Where the next manifest is written before it takes the place of the last.
pub(super) const DRAFT: &str = "mcpgen-manifest.txt.new";
const HEADER: &str = "# mcpgen wrote these files, and changes or removes no others.\n";

pub(crate) fn read(folder: &Path) -> BTreeSet<String> {
    let text = fs::read_to_string(folder.join(MANIFEST)).unwrap_or_default();
    text.lines()
        .filter(|line| !line.starts_with('#') && stays_inside(line))
        .map(str::to_owned)
        .collect()
}

pub(super) fn text<'a>(paths: impl IntoIterator<Item = &'a String>) -> String {
    paths.into_iter().fold(HEADER.to_owned(), |text, path| text + path + "\n")
}

/// Replaces the manifest in one step, so that a killed run leaves the old one or the new one.
pub(super) fn write(folder: &Path, text: &str) -> Result<(), Error> {
    let (path, draft) = (folder.join(MANIFEST), folder.join(DRAFT));
    // A link left under the draft's name would be written through.
    let _ = fs::remove_file(&draft);
    if fs::read_to_string(&path).is_ok_and(|old| old.lines().eq(text.lines())) {
        return Ok(());
    }
    fs::write(&draft, text)
        .and_then(|()| fs::rename(&draft, &path))
        .inspect_err(|_| drop(fs::remove_file(&draft)))
        .map_err(Error::io("write", &path))
}
