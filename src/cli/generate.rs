//! `mcpgen generate`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use serde_json::json;

use super::print::{self, GREEN, RED, count, note, out};
use super::source::Source;
use super::{diagnostics, exit_code};
use crate::{ChangeKind, Changes, Compiled, Detail, Error, Format, Output};

const DEFAULT_FOLDER: &str = "generated";

/// Compile specs into tool definitions, Rust, skill pages, a graph and a report
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  mcpgen generate specs/\n  mcpgen generate api.yaml -o tools --emit json --check"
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
    let (compiled, is_success) = generate(&args)?;
    // The process is about to end, and freeing a large IR piece by piece takes a tenth of the run.
    std::mem::forget(compiled);
    Ok(exit_code(is_success))
}

fn generate(args: &Args) -> Result<(Compiled, bool), Error> {
    let start = Instant::now();
    let config = args.source.config()?;
    let folder = args
        .out
        .clone()
        .or(config.out.clone())
        .unwrap_or_else(|| config.folder().join(DEFAULT_FOLDER));
    let compiled = args.source.compile(Detail::Responses)?;
    diagnostics::print_all(compiled.diagnostics(), true);
    let output = Output::new(&folder)
        .formats(args.emit.iter().copied())
        .templates(&config)
        .cache(dirs::cache_dir().map(|cache| cache.join("mcpgen")));
    let changes = if args.check { output.check(&compiled) } else { output.write(&compiled) }?;

    let is_stale = args.check && !changes.is_empty();
    let has_errors =
        compiled.diagnostics().iter().any(|diagnostic| args.strict || diagnostic.is_error());
    if args.json {
        print_json(&compiled, &changes, start.elapsed());
    } else {
        print_summary(&compiled, start.elapsed());
        print_changes(&changes, &folder, args.check);
    }
    if has_errors && compiled.counts.failed_specs == 0 {
        note!("{RED}error{RED:#}: there are warnings, and --strict is on");
    }
    Ok((compiled, !has_errors && !is_stale))
}

fn print_summary(compiled: &Compiled, time: Duration) {
    let counts = compiled.counts;
    let unless_none = |number: usize, words: &str| {
        (number > 0).then(|| format!(", {number} {words}")).unwrap_or_default()
    };
    let warnings =
        compiled.diagnostics().iter().filter(|diagnostic| !diagnostic.is_error()).count();
    let graph = compiled.graph();
    let rows = [
        ("Specs", format!("{}{}", counts.specs, unless_none(counts.failed_specs, "failed"))),
        ("References", format!("{}, {}", counts.references, count(counts.cycles, "cycle"))),
        (
            "Dependencies",
            format!("{} among {}", graph.edge_count(), count(graph.resources().len(), "resource")),
        ),
        (
            "Tools",
            format!(
                "{} of {}{}{}",
                compiled.tools().count(),
                count(counts.operations, "operation"),
                unless_none(counts.skipped, "skipped"),
                unless_none(counts.filtered, "filtered out")
            ),
        ),
        ("Warnings", warnings.to_string()),
        ("Time", format!("{:.2} s", time.as_secs_f64())),
    ];
    for (label, value) in rows {
        out!("{GREEN}{label:>12}{GREEN:#}  {value}");
    }
}

fn print_changes(changes: &Changes, folder: &Path, is_check: bool) {
    let folder = folder.display();
    let removed = changes.iter().filter(|(_, kind)| *kind == ChangeKind::Removed).count();
    if changes.is_empty() {
        out!("{GREEN}{:>12}{GREEN:#}  {folder} is up to date", "Output");
    } else if is_check {
        out!(
            "{RED}{:>12}{RED:#}  {folder} is out of date; run this without --check\n{}",
            "Output",
            changes.to_string().trim_end()
        );
    } else {
        let written = count(changes.changed.len() - removed, "file");
        out!(
            "{GREEN}{:>12}{GREEN:#}  {folder}: {written} written, {removed} removed, {} unchanged",
            "Output",
            changes.unchanged
        );
    }
}

fn print_json(compiled: &Compiled, changes: &Changes, time: Duration) {
    let counts = compiled.counts;
    print::json(&json!({
        "specs": counts.specs,
        "failed_specs": counts.failed_specs,
        "references": counts.references,
        "cycles": counts.cycles,
        "resources": compiled.graph().resources().len(),
        "dependencies": compiled.graph().edge_count(),
        "operations": counts.operations,
        "tools": compiled.tools().count(),
        "skipped": counts.skipped,
        "filtered": counts.filtered,
        "seconds": time.as_secs_f64(),
        "changes": changes.iter().map(|(path, change)| json!({"path": path, "change": change})).collect::<Vec<_>>(),
        "diagnostics": compiled.diagnostics(),
    }));
}
