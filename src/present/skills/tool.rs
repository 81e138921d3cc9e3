//! A tool's page.

use super::TOOL_PAGE_AIM;
use super::budget::TokenBudget;
use super::example::Example;
use super::parameters::Parameters;
use super::replies::{Returns, error_codes, explain_errors};
use crate::model::Compiled;
use crate::model::ir::{Operation, Service};
use crate::support::markdown::{code, prose};
use crate::support::text::first_sentence;

const HEADINGS: &str = "# \n\n\n\n## Parameters\n\n## Returns\n\n## Errors\n\n## Example\n";

/// The Markdown of `tools/<tool>.md`.
pub(super) fn page(compiled: &Compiled, service: &Service, operation: &Operation) -> String {
    let budget = &mut TokenBudget::new(TOOL_PAGE_AIM);
    budget.spend(HEADINGS);
    budget.spend(&operation.name);
    let mut parameters = Parameters::new(&service.schemas, operation, budget);
    let mut returns = Returns::new(&service.schemas, operation, budget);
    let mut errors = error_codes(operation, budget);
    let mut example = Example::new(operation, budget);
    let mut purpose = purpose(operation, budget);
    let mut route = String::new();
    let rules = rules(operation);
    budget.spend(&rules);
    let needs: Vec<_> = compiled.graph().needs(&operation.name).collect();

    // What is left goes to these, the most useful first.
    parameters.add_required_kinds(budget);
    example.add_required(budget);
    returns.add_fields(budget, 4);
    parameters.add_optional(budget, 8);
    parameters.add_sources(budget, &needs, 1);
    budget.append(&mut route, &route_line(service, operation));
    if let Some(requirements) = operation.requirements() {
        budget.append(&mut route, &format!("\nRequires {}", prose(&requirements.to_string(), 160)));
    }
    parameters.add_optional(budget, 16);
    parameters.add_inner_sources(budget, &needs, 1);
    parameters.add_fields(budget, 3);
    returns.add_paging(operation, budget);
    parameters.add_exclusions(budget, operation);
    parameters.add_optional(budget, usize::MAX);
    parameters.add_inner_sources(budget, &needs, 2);
    parameters.add_fields(budget, 8);
    returns.add_fields(budget, 8);
    add_detail(operation, &mut purpose, budget);
    parameters.add_sources(budget, &needs, usize::MAX);
    parameters.add_fields(budget, 16);
    example.add_optional(budget, 3);
    parameters.describe_required(budget);
    parameters.describe_optional(budget);
    returns.add_fields(budget, 16);
    explain_errors(operation, &mut errors, budget);

    format!(
        "# {}\n\n{purpose}{route}{rules}\n\n## Parameters\n{}\n\n## Returns\n{}\n\n\
         ## Errors\n{errors}\n\n## Example\n{}\n",
        operation.name,
        parameters.text(),
        returns.text(),
        example.text,
    )
}

/// What the config does to each call, a line for each thing.
fn rules(operation: &Operation) -> String {
    let curation = &operation.curation;
    let note = Some(curation.note()).filter(|note| !note.is_empty()).map(|note| prose(&note, 160));
    let select =
        curation.select.iter().map(|it| format!("`_select` is {} unless given.", code(it)));
    let defaults = (!curation.defaults.is_empty()).then(|| {
        format!("Sent unless given: {}", code(&crate::support::json::to_text(&curation.defaults)))
    });
    note.into_iter().chain(select).chain(defaults).map(|line| format!("\n{line}")).collect()
}

fn route_line(service: &Service, operation: &Operation) -> String {
    match &operation.operation_id {
        Some(id) if service.upstream.is_some() => format!("\nOn its server: {}", code(id)),
        _ if let Some(workflow) = operation.workflow() => {
            let steps: Vec<_> = workflow.steps.iter().map(|step| prose(&step.id, 32)).collect();
            format!("\nSteps: {}", steps.join(" → "))
        }
        _ if operation.method.is_empty() => String::new(),
        _ => format!("\n{}", code(&operation.route())),
    }
}

/// What a tool does, in one line of at most `limit` bytes.
pub(super) fn summary(operation: &Operation, limit: usize) -> String {
    let is_whole = !operation.title.is_empty() && !operation.title.ends_with('…');
    prose(first_sentence(if is_whole { &operation.title } else { &operation.description }), limit)
}

fn purpose(operation: &Operation, budget: &mut TokenBudget) -> String {
    let limit = if budget.left() < 60 { 48 } else { 110 };
    let warning = if operation.deprecated { "Deprecated. " } else { "" };
    let summary = summary(operation, limit);
    let stop = if summary.ends_with(['.', '…', '。', '?', '!']) { "" } else { "." };
    let purpose = format!("{warning}{summary}{stop}");
    budget.spend(&purpose);
    purpose
}

/// Adds the first of the description's opening sentences that says more than the purpose.
fn add_detail(operation: &Operation, purpose: &mut String, budget: &mut TokenBudget) {
    let first = first_sentence(&operation.description);
    let second = first_sentence(operation.description[first.len()..].trim_start());
    let known = stems(purpose);
    for detail in [first, second].map(|sentence| prose(sentence, 140)) {
        let words = stems(&detail);
        let new = words.iter().filter(|word| !known.contains(word)).count();
        if new >= 3 && detail.ends_with(['.', '。']) && !detail.starts_with('\\') {
            if known.iter().all(|word| words.contains(word)) {
                budget.replace(purpose, detail);
            } else {
                budget.append(purpose, &format!(" {detail}"));
            }
            return;
        }
    }
}

/// The first letters of each word that is long enough to mean something.
fn stems(text: &str) -> Vec<String> {
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| word.len() > 3);
    words.map(|word| word[..word.floor_char_boundary(4)].to_lowercase()).collect()
}
