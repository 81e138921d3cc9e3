//! `report.html`: the report as one page that needs no network. `ui/src/report` is its source.

use base64::prelude::{BASE64_STANDARD, Engine};
use rayon::prelude::*;
use serde::Serialize;

use super::report::Totals;
use super::{Emitter, Files};
use crate::model::ir::{Operation, Service};
use crate::model::{Compiled, Diagnostic, graph};
use crate::present::definitions::Definition;
use crate::present::modes::cost::Costs;
use crate::present::reply_shape::ReplyShape;

const PAGE: &str = include_str!("html/report.bundle.html");
const DATA_GOES_HERE: &str = "<!--data-->";

/// Neighbours share schemas, so they compress well together. The page unpacks one chunk at a time.
const TOOLS_PER_CHUNK: usize = 64;

/// Writes `report.html`.
pub(crate) struct Html;

impl Emitter for Html {
    fn emit<'a>(&'a self, compiled: &'a Compiled, files: &mut Files<'a>) {
        files.add_with("report.html", || PAGE.replacen(DATA_GOES_HERE, &data(compiled), 1));
    }
}

/// What the page reads at once. `ui/src/report/data.ts` has the same types.
#[derive(Serialize)]
struct Index<'a> {
    totals: Totals,
    modes: Costs,
    services: Vec<ServiceRow<'a>>,
    diagnostics: &'a [Diagnostic],
    tools: Vec<ToolRow<'a>>,
    #[serde(flatten)]
    graph: graph::Document<'a>,
}

#[derive(Serialize)]
struct ServiceRow<'a> {
    name: &'a str,
    title: &'a str,
    version: &'a str,
    tools: usize,
}

#[derive(Serialize)]
struct ToolRow<'a> {
    name: &'a str,
    title: &'a str,
    method: &'a str,
    path: &'a str,
    group: &'a str,
    chunk: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    view: Option<&'static str>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    deprecated: bool,
}

fn data(compiled: &Compiled) -> String {
    let tools: Vec<_> = compiled.tools().collect();
    let graph = compiled.graph();
    let index = Index {
        totals: Totals::of(compiled),
        modes: Costs::of(compiled),
        services: compiled.services().iter().map(ServiceRow::of).collect(),
        diagnostics: compiled.diagnostics(),
        tools: tools
            .iter()
            .enumerate()
            .map(|(at, &(service, tool))| ToolRow::of(service, tool, at))
            .collect(),
        graph: graph.document(graph.resources()),
    };
    // With no `<` in it, no text of a spec can end the element.
    let index = serde_json::to_string(&index).unwrap_or_default().replace('<', "\\u003c");
    let chunks: String = tools.par_chunks(TOOLS_PER_CHUNK).enumerate().map(chunk).collect();
    format!("\n<script type=\"application/json\" id=\"report\">{index}</script>{chunks}")
}

fn chunk((number, tools): (usize, &[(&Service, &Operation)])) -> String {
    let definitions: Vec<_> =
        tools.iter().map(|(service, tool)| Definition::new(service, tool).with_meta()).collect();
    let json = serde_json::to_vec(&definitions).unwrap_or_default();
    let packed = BASE64_STANDARD.encode(miniz_oxide::deflate::compress_to_vec_zlib(&json, 4));
    format!("\n<script type=\"text/plain\" id=\"chunk-{number}\">{packed}</script>")
}

impl<'a> ServiceRow<'a> {
    fn of(service: &'a Service) -> Self {
        let Service { name, title, version, operations, .. } = service;
        Self { name, title, version, tools: operations.len() }
    }
}

impl<'a> ToolRow<'a> {
    fn of(service: &'a Service, operation: &'a Operation, index: usize) -> Self {
        let Operation { name, title, method, path, group, deprecated, .. } = operation;
        let view = ReplyShape::of(&service.schemas, operation).map(|view| view.name());
        Self {
            name,
            title,
            method,
            path,
            group,
            chunk: index / TOOLS_PER_CHUNK,
            view,
            deprecated: *deprecated,
        }
    }
}
