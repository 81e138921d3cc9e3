//! The copy of mcpgen's source that a new crate builds with.
//!
//! The program carries it, since the place that it was installed from may be gone.

use std::path::Path;

use include_dir::{Dir, DirEntry, include_dir};
use toml_edit::{DocumentMut, Item, Table, value};

use super::Tree;
use crate::model::Error;

const FOLDER: &str = "vendor/mcpgen";
static SOURCE: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/src");

pub(super) fn files() -> Result<Tree, Error> {
    let root = Path::new(FOLDER);
    let mut tree = Tree::from([
        (root.join("Cargo.toml"), manifest()?.into()),
        (root.join("LICENSE"), include_bytes!("../../../LICENSE").into()),
        // The versions that mcpgen was tested with. Cargo drops those that the crate does not need.
        ("Cargo.lock".into(), include_bytes!("../../../Cargo.lock").into()),
    ]);
    let mut entries: Vec<_> = SOURCE.entries().iter().collect();
    while let Some(entry) = entries.pop() {
        match entry {
            _ if entry.path() == Path::new("commands") || entry.path() == Path::new("main.rs") => {}
            DirEntry::Dir(folder) => entries.extend(folder.entries()),
            DirEntry::File(file) => {
                tree.extend([(root.join("src").join(file.path()), file.contents().into())])
            }
        }
    }
    Ok(tree)
}

/// Our own manifest, less the program, the tests and the workspace, which are not copied.
fn manifest() -> Result<String, Error> {
    let parsed = include_str!("../../../Cargo.toml").parse::<DocumentMut>();
    let mut manifest = parsed
        .map_err(|why| Error::Failed(format!("mcpgen's own Cargo.toml is damaged: {why}")))?;
    manifest.retain(|key, _| matches!(key, "package" | "features" | "dependencies" | "target"));
    if let Some(package) = manifest["package"].as_table_mut() {
        package.retain(|key, _| {
            matches!(key, "name" | "version" | "edition" | "rust-version" | "license")
        });
    }
    if let Some(features) = manifest["features"].as_table_mut() {
        features.retain(|key, _| !matches!(key, "default" | "cli"));
    }
    // Cargo hides the warnings of a dependency only if it comes from a registry.
    manifest["lints"] = Item::Table(Table::new());
    manifest["lints"]["rust"]["warnings"] = value("allow");
    Ok(manifest.to_string())
}
