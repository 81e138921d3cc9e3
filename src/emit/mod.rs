//! Turns the IR and the graph into files. Each output is an [`Emitter`].

#[cfg(feature = "compiler")]
pub(crate) mod build;
mod files;
#[cfg(feature = "compiler")]
mod formats;
#[cfg(feature = "compiler")]
pub(crate) mod fresh;
#[cfg(feature = "compiler")]
pub(crate) mod graph;
#[cfg(feature = "compiler")]
mod html;
#[cfg(feature = "compiler")]
pub(crate) mod json;
#[cfg(feature = "compiler")]
pub(crate) mod output;
#[cfg(feature = "compiler")]
mod registry;
#[cfg(feature = "compiler")]
pub(crate) mod report;
#[cfg(feature = "compiler")]
pub(crate) mod rust;
#[cfg(feature = "compiler")]
mod skills;
#[cfg(feature = "compiler")]
pub(crate) mod templates;

pub use files::Files;
#[cfg(feature = "compiler")]
pub(crate) use files::{Render, shared_path, stays_inside};
#[cfg(feature = "compiler")]
pub(crate) use formats::ALWAYS;
#[cfg(feature = "compiler")]
pub use formats::Format;
#[cfg(feature = "compiler")]
pub(crate) use output::{ChangeKind, Changes, Output};

use crate::model::Compiled;
use crate::model::ir::Service;

/// An output format: a pure function from the compiled APIs to files.
///
/// ```
/// use mcpgen::emit::{Emitter, Files};
/// use mcpgen::{Compiled, Output};
///
/// struct Names;
///
/// impl Emitter for Names {
///     fn emit<'a>(&'a self, compiled: &'a Compiled, files: &mut Files<'a>) {
///         files.add("names.txt", compiled.tools().map(|(_, tool)| tool.name.clone() + "\n").collect());
///     }
/// }
///
/// # let folder = tempfile::tempdir().unwrap();
/// let output = Output::new(folder.path()).formats([]).emitter(Names);
/// let changes = output.write(&Compiled::open("generated")?)?;
/// assert!(changes.iter().any(|(path, _)| path == "names.txt"));
/// # Ok::<(), mcpgen::Error>(())
/// ```
pub trait Emitter: Send + Sync {
    /// Adds the files that concern the whole run.
    fn emit<'a>(&'a self, _compiled: &'a Compiled, _files: &mut Files<'a>) {}

    /// Adds the files of one service.
    fn emit_service<'a>(
        &'a self,
        _compiled: &'a Compiled,
        _service: &'a Service,
        _files: &mut Files<'a>,
    ) {
    }
}

/// The text of a JSON file.
#[cfg(feature = "compiler")]
fn pretty(value: &impl serde::Serialize) -> String {
    serde_json::to_string_pretty(value).expect("every key is text") + "\n"
}
