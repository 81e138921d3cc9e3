//! `mcpgen serve`.

use std::process::ExitCode;

use super::source::Source;
use crate::runtime::Runtime;
use crate::server::ServeArgs;
use crate::{Detail, Error};

/// Serve the tools over MCP, on stdio or HTTP
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  mcpgen serve specs/\n  mcpgen serve generated/ --http 8080")]
pub(super) struct Args {
    #[command(flatten)]
    source: Source,
    #[command(flatten)]
    serving: ServeArgs,
}

pub(super) fn run(args: Args) -> Result<ExitCode, Error> {
    let server = args.serving.server(Runtime::builder(args.source.load(Detail::Requests)?))?;
    args.serving.serve(&server)?;
    Ok(ExitCode::SUCCESS)
}
