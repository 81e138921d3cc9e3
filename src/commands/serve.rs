//! `mcpgen serve`.

use std::process::ExitCode;
use std::sync::Arc;

use super::mock;
use super::source::Source;
use super::watch::Watch;
use crate::compile::Detail;
use crate::model::{Compiled, Error, stored};
use crate::runtime::Runtime;
use crate::server::{Mode, ServeArgs, Server};

/// Serve the tools over MCP, on stdio or HTTP
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  mcpgen serve specs/\n  mcpgen serve generated/ --http 8080")]
pub(super) struct Args {
    /// Reload the tools when a spec or the config changes, and tell the client
    #[arg(long)]
    watch: bool,
    /// Call a mock of the API, which needs no account
    #[arg(long, conflicts_with_all = ["base_url", "credential_header", "watch"])]
    mock: bool,
    #[command(flatten)]
    source: Source,
    #[command(flatten)]
    serving: ServeArgs,
}

pub(super) fn run(args: Args) -> Result<ExitCode, Error> {
    if args.mock {
        args.serving.run(mock::command::behind(args.source.load(Detail::Examples)?)?)?;
        return Ok(ExitCode::SUCCESS);
    }
    let inputs = &args.source.inputs;
    if !inputs.is_empty() && inputs.iter().all(|input| stored::is_generated(input)) {
        use_small_pages();
    }
    // A plain list of tools says nothing of replies, and starts sooner without their schemas.
    let is_plain = args.serving.mode == Mode::Tools && !args.serving.apps;
    let detail = if is_plain { Detail::Requests } else { Detail::Responses };
    let compiled = Arc::new(args.source.load(detail)?);
    let server = args.serving.server(Runtime::builder(Arc::clone(&compiled)))?.reloads(args.watch);
    if args.watch {
        let (mut watch, server) = (Watch::default(), server.clone());
        watch.add(&compiled);
        std::thread::spawn(move || keep_current(&server, &args.source, detail, watch, compiled));
    }
    args.serving.serve(&server)?;
    Ok(ExitCode::SUCCESS)
}

/// The allocator's huge pages pay while specs are parsed, and are otherwise a fifth of a server's memory.
fn use_small_pages() {
    #[cfg(target_os = "linux")]
    let _ = nix::sys::prctl::set_thp_disable(true);
}

fn keep_current(
    server: &Server,
    source: &Source,
    detail: Detail,
    mut watch: Watch,
    mut served: Arc<Compiled>,
) {
    loop {
        watch.wait();
        let compiled = source.compile_with_servers(detail).inspect(|compiled| watch.add(compiled));
        let outcome = compiled.and_then(Compiled::ok).map(Arc::new).and_then(|compiled| {
            if compiled.services() != served.services() {
                server.reload(Arc::clone(&compiled))?;
                tracing::info!(tools = compiled.tools().count(), "reloaded");
                served = compiled;
            }
            Ok(())
        });
        if let Err(error) = outcome {
            tracing::error!(%error, "cannot reload, so the tools stay as they were");
        }
    }
}
