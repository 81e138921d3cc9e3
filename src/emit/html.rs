//! `report.html`: the report as one page that needs no network. `ui/src/report` is its source.

mod index;

use base64::prelude::{BASE64_STANDARD, Engine};
use rayon::prelude::*;

use self::index::Index;
use super::{Emitter, Files};
use crate::model::Compiled;
use crate::model::ir::{Operation, Service};
use crate::present::definitions::Definition;

const PAGE: &str = include_str!("html/report.bundle.html");
const DATA_GOES_HERE: &str = "<!--data-->";

/// Neighbours share schemas, so they compress well together. The page unpacks one chunk at a time.
const TOOLS_PER_CHUNK: usize = 64;

/// Writes `report.html`.
pub(crate) struct Html {
    /// Whether the folder has the JSON that makes it an input of the page's commands.
    pub(crate) is_beside_json: bool,
}

impl Emitter for Html {
    fn emit<'a>(&'a self, compiled: &'a Compiled, files: &mut Files<'a>) {
        files.add_with("report.html", || PAGE.replacen(DATA_GOES_HERE, &self.data(compiled), 1));
    }
}

impl Html {
    fn data(&self, compiled: &Compiled) -> String {
        let index = Index::of(compiled, self.is_beside_json);
        // With no `<` in it, no text of a spec can end the element.
        let index = serde_json::to_string(&index).unwrap_or_default().replace('<', "\\u003c");
        let tools: Vec<_> = compiled.tools().collect();
        let chunks: String = tools.par_chunks(TOOLS_PER_CHUNK).enumerate().map(chunk).collect();
        format!("\n<script type=\"application/json\" id=\"report\">{index}</script>{chunks}")
    }
}

fn chunk((number, tools): (usize, &[(&Service, &Operation)])) -> String {
    let definitions: Vec<_> = tools
        .iter()
        .map(|(service, tool)| Definition::new(service, tool).with_meta().fit().with_titles())
        .collect();
    let json = serde_json::to_vec(&definitions).unwrap_or_default();
    let packed = BASE64_STANDARD.encode(miniz_oxide::deflate::compress_to_vec_zlib(&json, 4));
    format!("\n<script type=\"text/plain\" id=\"chunk-{number}\">{packed}</script>")
}
