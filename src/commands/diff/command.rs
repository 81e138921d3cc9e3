//! `mcpgen diff`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use crate::commands::diff::Diff;
use crate::commands::exit_code;
use crate::commands::print::{self, out};
use crate::commands::source::{Shaping, Source};
use crate::compile::{Compiler, Detail, ServiceNamer};
use crate::model::{Compiled, Error, stored};

/// Say what a change of spec does to the tools
#[derive(clap::Args)]
#[command(after_help = "Examples:
  mcpgen diff v1.yaml v2.yaml
  mcpgen diff generated/ specs/ --format markdown --fail-on breaking")]
pub(in crate::commands) struct Args {
    /// The specs or the generated folder before the change
    old: PathBuf,
    /// The same after it
    new: PathBuf,
    /// How to print the changes
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// The same as --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
    /// Exit with status 1 on such a change
    #[arg(long, value_name = "CHANGE")]
    fail_on: Option<FailOn>,
    #[command(flatten)]
    shaping: Shaping,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
    Markdown,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum FailOn {
    Breaking,
    Any,
}

pub(in crate::commands) fn run(args: Args) -> Result<ExitCode, Error> {
    let (old, new) = load_both(&args)?;
    let diff = Diff::between(&old, &new);
    match if args.json { Format::Json } else { args.format } {
        Format::Text => out!("{}", diff.text().trim_end()),
        Format::Json => print::json(&diff),
        Format::Markdown => out!("{}", diff.markdown().trim_end()),
    }
    Ok(exit_code(match args.fail_on {
        Some(FailOn::Breaking) => !diff.breaking,
        Some(FailOn::Any) => diff.lines().next().is_none(),
        None => true,
    }))
}

/// Two versions of one API are one service, whatever their files are called.
fn load_both(args: &Args) -> Result<(Compiled, Compiled), Error> {
    let source =
        |input: &Path| Source { inputs: vec![input.into()], shaping: args.shaping.clone() };
    let load = |input: &Path| source(input).load(Detail::Responses);
    let (old, new, config) = (load(&args.old)?, load(&args.new)?, source(&args.new).config()?);
    let ([before], [after]) = (old.services(), new.services()) else { return Ok((old, new)) };
    let (before, after) = (before.name.clone(), after.name.clone());
    let is_settled =
        |input: &Path, name: &str| stored::is_generated(input) || config.service(name).is_some();
    let load_as = |input: &Path, name: String| {
        Compiler::new().config(config.clone()).input(input).service_namer(Always(name)).compile()
    };
    Ok(match (is_settled(&args.old, &before), is_settled(&args.new, &after)) {
        _ if before == after => (old, new),
        (true, true) => (old, new),
        (true, false) => (old, load_as(&args.new, before)?),
        (false, _) => (load_as(&args.old, after)?, new),
    })
}

struct Always(String);

impl ServiceNamer for Always {
    fn name(&self, _source: &str, _title: &str) -> Option<String> {
        Some(self.0.clone())
    }
}
