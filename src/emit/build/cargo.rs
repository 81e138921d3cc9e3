//! The lines that a build script prints for Cargo.

use std::path::Path;

use crate::model::{Compiled, Diagnostic, Error};

/// Cargo repeats the warnings on every build, so a flood of them would hide the crate's own.
const MOST_WARNINGS: usize = 10;

/// Names every file that was read, and every folder in which a new spec would be found.
pub(super) fn dependencies(compiled: &Compiled, out: &Path) -> String {
    let real_out = out.canonicalize().unwrap_or_default();
    // A folder that holds the build's own output changes with every build.
    let folders = compiled
        .folders_read
        .iter()
        .filter(|folder| folder.canonicalize().is_ok_and(|real| !real_out.starts_with(real)));
    let paths = compiled.files_read.iter().chain(folders);
    paths.map(|path| line("rerun-if-changed", &path.display().to_string())).collect()
}

pub(super) fn warnings(warnings: &[Diagnostic]) -> String {
    let hidden = warnings.len().saturating_sub(MOST_WARNINGS);
    let rest = (hidden > 0).then(|| format!("and {hidden} more; `mcpgen validate` shows them all"));
    let shown = warnings.iter().take(MOST_WARNINGS).map(ToString::to_string);
    shown.chain(rest).map(|text| line("warning", &text)).collect()
}

pub(super) fn errors(error: &Error) -> String {
    error.to_string().lines().map(|text| line("error", text)).collect()
}

/// A line break in a spec's text would start an instruction of its own.
fn line(instruction: &str, text: &str) -> String {
    format!("cargo::{instruction}={}\n", text.replace(['\n', '\r'], " "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_warning_is_one_line_and_a_flood_is_counted() {
        let warning = Diagnostic::warning("odd", "one\ncargo::rustc-cfg=two");
        let text = warnings(&vec![warning; 12]);
        assert_eq!(text.lines().next(), Some("cargo::warning=one cargo::rustc-cfg=two [odd]"));
        assert_eq!(
            text.lines().nth(10),
            Some("cargo::warning=and 2 more; `mcpgen validate` shows them all")
        );
    }
}
