//! `mcpgen generate`.

mod receipt;
mod summary;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use self::receipt::Receipt;
use self::summary::{Summary, print_changes};
use super::print::{RED, note};
use super::source::Source;
use super::watch::Watch;
use super::{diagnostics, exit_code};
use crate::{Changes, Compiled, Compiler, Detail, Error, Format, Output};

const DEFAULT_FOLDER: &str = "generated";

/// Compile specs into tool definitions, Rust, skill pages, a graph and a report
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  mcpgen generate specs/\n  mcpgen generate specs/ --check\n  mcpgen generate api.yaml -o tools --emit json"
)]
pub(super) struct Args {
    /// The output folder [default: from the config, else generated]
    #[arg(short, long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// What to write beside the registry, the graph and the report
    #[arg(long, value_name = "FORMATS", value_delimiter = ',', default_value = "json,rust,skills")]
    emit: Vec<Format>,
    /// Write nothing, and fail if the folder is not up to date
    #[arg(long)]
    check: bool,
    /// Keep running, and generate again when an input changes
    #[arg(long, conflicts_with = "check")]
    watch: bool,
    /// Fail on a warning
    #[arg(long)]
    strict: bool,
    /// Print the summary as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    source: Source,
}

pub(super) fn run(args: Args) -> Result<ExitCode, Error> {
    let (compiled, is_success) = generate(&args, !args.watch)?;
    if args.watch {
        watch(&args, compiled);
    }
    // The process is about to end, and freeing a large IR piece by piece takes a tenth of the run.
    std::mem::forget(compiled);
    Ok(exit_code(is_success))
}

fn watch(args: &Args, mut compiled: Compiled) -> ! {
    let mut watch = Watch::default();
    loop {
        watch.add(&std::mem::take(&mut compiled));
        note!("Watching for changes; Ctrl-C stops.");
        watch.wait();
        match generate(args, false) {
            Ok((fresh, _)) => compiled = fresh,
            Err(error) => diagnostics::print_error(&error),
        }
    }
}

/// Gives what was compiled, which is nothing if `may_skip` let the last run's receipt stand.
fn generate(args: &Args, may_skip: bool) -> Result<(Compiled, bool), Error> {
    let start = Instant::now();
    let config = args.source.config()?;
    let folder = args
        .out
        .clone()
        .or(config.out.clone())
        .unwrap_or_else(|| config.folder().join(DEFAULT_FOLDER));
    let cache = dirs::cache_dir().map(|cache| cache.join("mcpgen"));
    let output = Output::new(&folder)
        .formats(args.emit.iter().copied())
        .templates(&config)
        .cache(cache.clone());
    let receipt = cache.filter(|_| may_skip).and_then(|cache| {
        let compiler =
            args.source.inputs.iter().fold(Compiler::new().config(config.clone()), Compiler::input);
        Receipt::open(&cache, &folder, compiler.local_sources()?, &config, &args.emit)
    });

    let (mut compiled, mut changes) = (Compiled::default(), Changes::default());
    let summary =
        if let Some(summary) = receipt.as_ref().and_then(|receipt| receipt.replay(&output)) {
            diagnostics::print_all(&summary.diagnostics, true);
            summary
        } else {
            compiled = args.source.compile(Detail::Responses)?;
            diagnostics::print_all(compiled.diagnostics(), true);
            compiled.files_read.extend(config.templates.iter().map(|each| each.template.clone()));
            changes = if args.check { output.check(&compiled) } else { output.write(&compiled) }?;
            let summary = Summary::of(&compiled);
            receipt
                .iter()
                .filter(|_| !args.check)
                .for_each(|receipt| receipt.save(&compiled, &summary, &changes));
            summary
        };

    if args.json {
        summary.print_json(&changes, start.elapsed());
    } else {
        summary.print(start.elapsed());
        print_changes(&changes, &folder, args.check);
    }
    let has_errors =
        summary.diagnostics.iter().any(|diagnostic| args.strict || diagnostic.is_error());
    if has_errors && summary.counts.failed_specs == 0 {
        note!("{RED}error{RED:#}: there are warnings, and --strict is on");
    }
    Ok((compiled, !has_errors && (changes.is_empty() || !args.check)))
}
