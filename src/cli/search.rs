//! `mcpgen search`.

use std::process::ExitCode;

use serde_json::json;

use super::print::{self, note};
use super::source::Source;
use crate::discovery::search::DEFAULT_LIMIT;
use crate::search::{Hit, Index};
use crate::{Detail, Error};

/// Find the tools for a task, and those to call before them
#[derive(clap::Args)]
#[command(after_help = "Example:\n  mcpgen search \"refund an order\" specs/")]
pub(super) struct Args {
    /// What you want done, in plain words
    query: String,
    /// The most tools to print
    #[arg(long, value_name = "N", default_value_t = DEFAULT_LIMIT)]
    limit: usize,
    /// Print what search_tools answers
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    source: Source,
}

pub(super) fn run(args: Args) -> Result<ExitCode, Error> {
    let compiled = args.source.load(Detail::Requests)?;
    let hits = Index::new(&compiled).search(&compiled, &args.query, args.limit, &|_| true);
    if args.json {
        print::json(&json!({ "tools": hits }));
    } else if hits.is_empty() {
        note!("No tool matches. Try other words, or `mcpgen list`.");
    } else {
        print::table(&hits.iter().map(row).collect::<Vec<_>>());
    }
    Ok(ExitCode::SUCCESS)
}

fn row(hit: &Hit<'_>) -> [String; 2] {
    let deprecated = if hit.deprecated { " (deprecated)" } else { "" };
    let before = hit.before.map(|then| format!(" (before {then})")).unwrap_or_default();
    [hit.name.to_owned(), format!("{}{deprecated}{before}", hit.summary)]
}
