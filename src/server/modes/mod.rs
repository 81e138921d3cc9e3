//! The ways to put a runtime's tools before a model, a file for each.

mod tools;

use futures::future::BoxFuture;
use rmcp::model::Tool;

use super::Options;
use crate::runtime::{Call, Runtime, ToolResult};

/// How a server lists its tools.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
#[non_exhaustive]
pub enum Mode {
    /// Chosen by the number of tools
    #[default]
    Auto,
    /// Every operation is a tool
    Tools,
}

/// What one mode shows of a runtime, and how it routes calls.
pub(super) trait Catalog: Send + Sync {
    /// What the model is told once about all the tools.
    fn instructions(&self) -> String;

    /// The answer to `tools/list`. It is asked for once, and kept.
    fn tools(&self) -> Vec<Tool>;

    /// Nothing if there is no such tool. A call that goes on to another tool is made with
    /// [`Call::forward`], which keeps the caller's credential.
    fn call(&self, call: Call) -> Option<BoxFuture<'_, ToolResult>>;
}

pub(super) fn catalog(runtime: &Runtime, options: &Options) -> Box<dyn Catalog> {
    match options.mode {
        Mode::Auto | Mode::Tools => Box::new(tools::EveryTool(runtime.clone())),
    }
}
