//! `mcpgen validate`.

use std::process::ExitCode;

use serde_json::json;

use super::print::{self, count, out};
use super::source::Source;
use super::{diagnostics, exit_code};
use crate::audit::{self, Audit};
use crate::{Detail, Error, stored};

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
    /// For a mapped folder, start its servers and compare their tools
    #[arg(long)]
    live: bool,
    /// Print the findings as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    source: Source,
}

pub(super) fn run(args: Args) -> Result<ExitCode, Error> {
    let Audit { diagnostics: found, tools, tokens } = &check(&args)?;
    let errors = found.iter().filter(|diagnostic| diagnostic.is_error()).count();
    let warnings = found.len() - errors;
    let verdict = match (errors, warnings) {
        (0, 0) => "pass",
        (0, _) if !args.strict => "warnings",
        _ => "fail",
    };
    if args.json {
        print::json(&json!({"verdict": verdict, "diagnostics": found, "tokens": tokens}));
    } else {
        diagnostics::print_all(found, !args.all);
        tokens.iter().for_each(|figures| out!("{figures}"));
        out!(
            "{verdict}: {}, {}, {}",
            count(*tools, "tool"),
            count(errors, "error"),
            count(warnings, "warning")
        );
    }
    Ok(exit_code(verdict != "fail"))
}

fn check(args: &Args) -> Result<Audit, Error> {
    match args.source.inputs.as_slice() {
        [folder] if stored::is_generated(folder) => audit::folder(folder, args.live),
        inputs if args.live || inputs.iter().any(|input| stored::is_generated(input)) => {
            Err(Error::Usage("a generated or mapped folder is checked alone, and --live needs one; give just that folder".into()))
        }
        _ => {
            let compiled = args.source.compile(Detail::Structure)?;
            Ok(Audit {
                tools: compiled.tools().count(),
                diagnostics: compiled.diagnostics,
                tokens: None,
            })
        }
    }
}
