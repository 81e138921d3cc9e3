//! `report.json` and `report.md`: what a run made, and what it found on the way.

use std::fmt::{self, Write};

use serde::Serialize;

use super::{Emitter, Files, pretty};
use crate::model::ir::{FORMAT_VERSION, Operation, Service, Variable};
use crate::model::{Compiled, Diagnostic};
use crate::present::modes::cost::Costs;
use crate::present::reply_shape::ReplyShape;
use crate::support::markdown::{code, escape, prose};

/// The diagnostics that `report.md` shows.
const SHOWN_DIAGNOSTICS: usize = 200;

/// Writes the report.
pub(crate) struct Report;

impl Emitter for Report {
    fn emit<'a>(&'a self, compiled: &'a Compiled, files: &mut Files<'a>) {
        files.add_with("report.json", || pretty(&Facts::of(compiled)));
        files.add_with("report.md", || Facts::of(compiled).to_string());
    }
}

#[derive(Serialize)]
struct Facts<'a> {
    format_version: u32,
    totals: Totals,
    modes: Costs,
    diagnostics: &'a [Diagnostic],
    services: Vec<ServiceFacts<'a>>,
}

/// The counts of a run.
#[derive(Serialize)]
pub(crate) struct Totals {
    specs: usize,
    failed_specs: usize,
    services: usize,
    operations: usize,
    tools: usize,
    skipped: usize,
    filtered: usize,
    references: usize,
    cycles: usize,
    errors: usize,
    warnings: usize,
}

#[derive(Serialize)]
struct ServiceFacts<'a> {
    name: &'a str,
    title: &'a str,
    version: &'a str,
    sources: &'a [String],
    base_url: Option<String>,
    env: Vec<Variable>,
    /// How to pass a token, where nothing says how the API takes one.
    #[serde(skip_serializing_if = "Option::is_none")]
    credentials: Option<String>,
    tools: Vec<ToolFacts<'a>>,
}

#[derive(Serialize)]
struct ToolFacts<'a> {
    name: &'a str,
    group: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    route: Option<String>,
    title: &'a str,
    /// How `serve --apps` shows its result.
    #[serde(skip_serializing_if = "Option::is_none")]
    view: Option<&'static str>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    deprecated: bool,
}

impl<'a> Facts<'a> {
    fn of(compiled: &'a Compiled) -> Self {
        Self {
            format_version: FORMAT_VERSION,
            totals: Totals::of(compiled),
            modes: Costs::of(compiled),
            diagnostics: compiled.diagnostics(),
            services: compiled.services().iter().map(ServiceFacts::of).collect(),
        }
    }
}

impl Totals {
    pub(crate) fn of(compiled: &Compiled) -> Self {
        let counts = compiled.counts;
        let errors = compiled.diagnostics().iter().filter(|fault| fault.is_error()).count();
        Self {
            specs: counts.specs,
            failed_specs: counts.failed_specs,
            services: compiled.services().len(),
            operations: counts.operations,
            tools: compiled.services().iter().map(|service| service.operations.len()).sum(),
            skipped: counts.skipped,
            filtered: counts.filtered,
            references: counts.references,
            cycles: counts.cycles,
            errors,
            warnings: compiled.diagnostics().len() - errors,
        }
    }
}

impl<'a> ServiceFacts<'a> {
    fn of(service: &'a Service) -> Self {
        let mut tools: Vec<_> =
            service.operations.iter().map(|tool| ToolFacts::of(service, tool)).collect();
        tools.sort_unstable_by_key(|tool| (tool.group, tool.name));
        Self {
            name: &service.name,
            title: &service.title,
            version: &service.version,
            sources: &service.sources,
            base_url: service.default_base_url(),
            env: service.variables(),
            credentials: service.how_to_pass_a_token(),
            tools,
        }
    }
}

/// A service's section of `report.md`: its variables and its tools.
#[cfg(feature = "cli")]
pub(crate) fn catalog(service: &Service) -> String {
    ServiceFacts::of(service).to_string()
}

impl<'a> ToolFacts<'a> {
    fn of(service: &'a Service, operation: &'a Operation) -> Self {
        Self {
            name: &operation.name,
            group: &operation.group,
            route: (!operation.method.is_empty()).then(|| operation.route()),
            title: &operation.title,
            view: ReplyShape::of(&service.schemas, operation).map(|view| view.name()),
            deprecated: operation.deprecated,
        }
    }
}

impl fmt::Display for Facts<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "# Report\n\n{}", self.totals)?;
        writeln!(f, "## What the list of tools costs\n\n{}", self.modes)?;
        write_diagnostics(f, self.diagnostics)?;
        self.services.iter().try_for_each(|service| write!(f, "\n{service}"))
    }
}

impl fmt::Display for Totals {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "| Total | |\n|---|--:|")?;
        let fields = serde_json::to_value(self).unwrap_or_default();
        let mut fields = fields.as_object().into_iter().flatten();
        fields.try_for_each(|(name, count)| writeln!(f, "| {} | {count} |", name.replace('_', " ")))
    }
}

fn write_diagnostics(f: &mut impl Write, diagnostics: &[Diagnostic]) -> fmt::Result {
    writeln!(f, "## Diagnostics\n")?;
    if diagnostics.is_empty() {
        return writeln!(f, "None.");
    }
    writeln!(f, "| Place | Kind | Fault | Mend |\n|---|---|---|---|")?;
    let (errors, warnings): (Vec<_>, Vec<_>) = diagnostics.iter().partition(|d| d.is_error());
    for fault in errors.iter().chain(&warnings).take(SHOWN_DIAGNOSTICS) {
        let (file, line) = (escape(&fault.location.file), fault.location.line);
        let severity = if fault.is_error() { "error" } else { "warning" };
        let (message, help) = (escape(&fault.message), escape(&fault.help));
        writeln!(f, "| {file}:{line} | {severity} `{}` | {message} | {help} |", fault.code)?;
    }
    match diagnostics.len().saturating_sub(SHOWN_DIAGNOSTICS) {
        0 => Ok(()),
        more => writeln!(f, "\n`report.json` has {more} more."),
    }
}

impl fmt::Display for ServiceFacts<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "## {}\n", self.name)?;
        writeln!(f, "- Title: {} {}", prose(self.title, 200), escape(self.version))?;
        writeln!(f, "- From: {}", escape(&self.sources.join(", ")))?;
        if let Some(url) = &self.base_url {
            writeln!(f, "- Base URL: {}", code(url))?;
        }
        self.credentials.iter().try_for_each(|advice| writeln!(f, "- Credentials: {advice}"))?;
        if !self.env.is_empty() {
            writeln!(f, "\n| Variable | Purpose | Secret |\n|---|---|---|")?;
        }
        for Variable { name, purpose, secret } in &self.env {
            let secret = if *secret { "yes" } else { "no" };
            // It may end with what the spec says.
            let purpose = match purpose.split_once(": ") {
                Some((ours, said)) => format!("{ours}: {}", escape(said)),
                None => purpose.clone(),
            };
            writeln!(f, "| {} | {purpose} | {secret} |", code_cell(name))?;
        }
        writeln!(f, "\n| Group | Tool | Route | Title | View |\n|---|---|---|---|---|")?;
        for tool in &self.tools {
            let route = tool.route.as_deref().map(code_cell).unwrap_or_default();
            let view = tool.view.unwrap_or_default();
            let mark = if tool.deprecated { " (deprecated)" } else { "" };
            let (group, title) = (escape(tool.group), escape(tool.title));
            writeln!(f, "| {group} | `{}` | {route} | {title}{mark} | {view} |", tool.name)?;
        }
        Ok(())
    }
}

fn code_cell(text: &str) -> String {
    code(text).replace('|', "\\|")
}
