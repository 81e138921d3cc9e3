//! Turns the IR and the graph into files. Each output is an [`Emitter`].

mod files;
pub(crate) mod graph;
pub(crate) mod markdown;
#[cfg(feature = "compiler")]
pub(crate) mod report;
#[cfg(feature = "compiler")]
pub(crate) mod rust;
pub(crate) mod skills;

pub use files::Files;

use crate::Compiled;
use crate::ir::Service;

/// An output format: a pure function from the compiled APIs to files.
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
