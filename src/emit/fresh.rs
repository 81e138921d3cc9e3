//! Lets a user's test assert that committed output is what the specs give now.

use std::path::{Path, PathBuf};

use crate::compile::Compiler;
use crate::emit::{Changes, Output};
use crate::model::{Config, Error};

/// Panics, listing the files that differ, unless `mcpgen generate INPUT -o FOLDER` would change nothing.
///
/// Like that command, it heeds `mcpgen.toml` in the current folder, which in a test is the
/// package's. Line ends that git changed are no difference. For other formats or settings, use
/// [`Output::check`].
///
/// ```
/// mcpgen::assert_fresh("specs", "generated");
/// ```
#[track_caller]
pub fn assert_fresh(input: impl AsRef<Path>, folder: impl AsRef<Path>) {
    let (input, folder) = (input.as_ref(), folder.as_ref());
    let changes = match check(input.to_owned(), folder) {
        Ok(changes) => changes,
        Err(error) => panic!("{error}"),
    };
    let (input, folder) = (input.display(), folder.display());
    assert!(
        changes.is_empty(),
        "{folder} is out of date:\n{changes}run `mcpgen generate {input} -o {folder}`"
    );
}

fn check(input: PathBuf, folder: &Path) -> Result<Changes, Error> {
    let config = Config::find(None)?;
    let output = Output::new(folder).templates(&config);
    output.check(&Compiler::new().input(input).config(config).compile()?.ok()?)
}
