//! `mcpgen validate`.

use std::process::ExitCode;

use serde_json::json;

use super::print::{self, count, out};
use super::source::Source;
use super::{diagnostics, exit_code};
use crate::{Detail, Error};

/// Check specs, or a generated folder, and say how to mend each fault
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  mcpgen validate specs/\n  mcpgen validate generated/")]
pub(super) struct Args {
    /// Fail on a warning
    #[arg(long)]
    strict: bool,
    /// Show every warning, and not only the first of each kind
    #[arg(long)]
    all: bool,
    /// Print the findings as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    source: Source,
}

pub(super) fn run(args: Args) -> Result<ExitCode, Error> {
    let compiled = args.source.compile(Detail::Structure)?;
    let found = compiled.diagnostics();
    let errors = found.iter().filter(|diagnostic| diagnostic.is_error()).count();
    let warnings = found.len() - errors;
    let verdict = match (errors, warnings) {
        (0, 0) => "pass",
        (0, _) if !args.strict => "warnings",
        _ => "fail",
    };
    if args.json {
        print::json(&json!({"verdict": verdict, "diagnostics": found}));
    } else {
        diagnostics::print_all(found, !args.all);
        out!(
            "{verdict}: {}, {}, {}",
            count(compiled.tools().count(), "tool"),
            count(errors, "error"),
            count(warnings, "warning")
        );
    }
    Ok(exit_code(verdict != "fail"))
}
