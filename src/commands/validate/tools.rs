//! Holds each tool's file and page against the stored schemas.

use std::collections::BTreeSet;

use rayon::prelude::*;
use serde_json::{Map, Value, json};

use super::pages::Pages;
use super::{Findings, REGENERATE};
use crate::model::ir::{Operation, Service};
use crate::model::{Compiled, schema};
use crate::present::definitions::{CUT, Definition};
use crate::present::skills::folder_name;

const SECTIONS: [&str; 4] = ["## Parameters", "## Returns", "## Errors", "## Example"];

type Tool<'a> = (&'a Service, &'a Operation);

pub(super) fn check(
    compiled: &Compiled,
    present: &BTreeSet<String>,
    pages: &Pages,
    findings: &mut Findings,
) {
    let folder = findings.folder;
    let check_tool = |tool: Tool<'_>| {
        let mut own = Findings { folder, all: Vec::new() };
        definition(tool, &mut own);
        if !pages.is_empty() {
            page(tool, pages, &mut own);
        }
        own.all
    };
    findings
        .all
        .par_extend(Vec::from_iter(compiled.tools()).into_par_iter().flat_map_iter(check_tool));

    let known: BTreeSet<_> = compiled.tools().map(definition_path).collect();
    for path in present.iter().filter(|path| path.starts_with("tools/") && !known.contains(*path)) {
        findings.warning("orphan", path, "no service has this tool".into(), "remove the file");
    }
}

fn definition_path((service, tool): Tool<'_>) -> String {
    format!("tools/{}/{}.json", service.name, tool.name)
}

/// Leaves out what an earlier release wrote differently: descriptions in a schema, and `_wait`.
fn agrees(found: &Value, expected: &Value) -> bool {
    match (found, expected) {
        (Value::Object(found), Value::Object(expected)) => {
            let counts = |(key, value): &(&String, &Value)| {
                *key != "_wait" && (*key != "description" || !value.is_string())
            };
            let is_found = |(key, value): (&String, _)| {
                found.get(key).is_some_and(|found| agrees(found, value))
            };
            found.iter().filter(counts).count() == expected.iter().filter(counts).count()
                && expected.iter().filter(counts).all(is_found)
        }
        (Value::Array(found), Value::Array(expected)) => {
            found.len() == expected.len() && found.iter().zip(expected).all(|(a, b)| agrees(a, b))
        }
        _ => found == expected,
    }
}

fn definition(tool: Tool<'_>, findings: &mut Findings) {
    let path = &definition_path(tool);
    let Ok(bytes) = std::fs::read(findings.folder.join(path)) else {
        return findings.error(
            "missing-file",
            path,
            format!("{} has no definition", tool.1.name),
            REGENERATE,
        );
    };
    let found: Value = match serde_json::from_slice(&bytes) {
        Ok(found) => found,
        Err(why) => {
            return findings.error(
                "unreadable",
                path,
                format!("it is not JSON: {why}"),
                REGENERATE,
            );
        }
    };
    let expected = json!(Definition::new(tool.0, tool.1));
    let mut members = expected.as_object().into_iter().flatten();
    // Where a schema is cut depends on the length of its notes.
    let is_cut = |schema: &Value| schema.is_object() && schema.to_string().contains(CUT);
    let differs = |found, expected| !(agrees(found, expected) || is_cut(found) && is_cut(expected));
    if let Some((key, _)) = members.find(|(key, value)| differs(&found[key.as_str()], *value)) {
        findings.error(
            "edited-tool",
            path,
            format!("its `{key}` is not what the stored schemas give"),
            REGENERATE,
        );
    }
    match found["_meta"]["mcpgen/operation"]["example"].as_object() {
        Some(arguments) => example(tool, arguments, path, findings),
        None => findings.warning(
            "no-example",
            path,
            "it has no example".into(),
            "give the operation one in the spec",
        ),
    }
}

fn page(tool: Tool<'_>, pages: &Pages, findings: &mut Findings) {
    let path = &format!("skills/{}/tools/{}.md", folder_name(tool.0), tool.1.name);
    let Some(text) = pages.get(path) else {
        return findings.error(
            "missing-file",
            path,
            format!("{} has no page", tool.1.name),
            REGENERATE,
        );
    };
    let required = tool.1.arguments.iter().filter(|argument| argument.required);
    let wanted = SECTIONS.into_iter().chain(required.map(|argument| argument.key.as_str()));
    let missing: Vec<_> = wanted.filter(|words| !text.contains(words)).collect();
    if !missing.is_empty() {
        findings.error(
            "incomplete-page",
            path,
            format!("it lacks `{}`", missing.join("`, `")),
            REGENERATE,
        );
    }
    let shown = text.rsplit_once("## Example").and_then(|(_, rest)| rest.split('`').nth(1));
    match shown.map(serde_json::from_str) {
        Some(Ok(arguments)) => example(tool, &arguments, path, findings),
        Some(Err(why)) => findings.error(
            "bad-example",
            path,
            format!("its example is no JSON object: {why}"),
            REGENERATE,
        ),
        None => {}
    }
}

fn example(
    (service, tool): Tool<'_>,
    arguments: &Map<String, Value>,
    path: &str,
    findings: &mut Findings,
) {
    if let Some(fault) = schema::validate_arguments(&service.schemas, tool, arguments).first() {
        let message = format!("the tool refuses its example: {fault}");
        findings.error("bad-example", path, message, REGENERATE);
    }
}
