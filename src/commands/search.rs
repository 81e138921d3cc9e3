//! `mcpgen search`.

use std::path::Path;
use std::process::ExitCode;

use clap::builder::RangedU64ValueParser;
use serde_json::json;

use super::print::{self, note};
use super::source::Source;
use crate::compile::Detail;
use crate::model::Error;
use crate::present::modes::search::DEFAULT_LIMIT;
use crate::present::search::{Hit, Index};

/// Find the tools for a task, and those to call before them
#[derive(clap::Args)]
#[command(after_help = "Example:\n  mcpgen search \"refund an order\" specs/")]
pub(super) struct Args {
    /// What you want done, in plain words
    #[arg(value_parser = words)]
    query: String,
    /// The most tools to print
    #[arg(long, value_name = "N", default_value_t = DEFAULT_LIMIT, value_parser = RangedU64ValueParser::<usize>::new().range(1..))]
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

/// Refuses an INPUT in the place of the QUERY.
fn words(text: &str) -> Result<String, &'static str> {
    if text.contains(['.', '/']) && Path::new(text).exists() {
        return Err("say what you want done before any input: mcpgen search \"add a pet\" INPUT");
    }
    Ok(text.to_owned())
}

fn row(hit: &Hit<'_>) -> [String; 2] {
    let deprecated = if hit.deprecated { " (deprecated)" } else { "" };
    let before = hit.before.map(|then| format!(" (before {then})")).unwrap_or_default();
    [hit.name.to_owned(), format!("{}{deprecated}{before}", hit.summary)]
}
