//! A tool's page.

use super::TOOL_PAGE_AIM;
use super::example::Example;
use super::parameters::Parameters;
use super::replies::{Returns, error_codes, explain_errors};
use super::room::Room;
use crate::Compiled;
use crate::emit::markdown::{code, prose};
use crate::ir::{Operation, Service};
use crate::text::first_sentence;

const HEADINGS: &str = "# \n\n\n\n## Parameters\n\n## Returns\n\n## Errors\n\n## Example\n";

/// The Markdown of `tools/<tool>.md`.
pub(super) fn page(compiled: &Compiled, service: &Service, operation: &Operation) -> String {
    let room = &mut Room::new(TOOL_PAGE_AIM);
    room.spend(HEADINGS);
    room.spend(&operation.name);
    let mut parameters = Parameters::new(&service.schemas, operation, room);
    let mut returns = Returns::new(&service.schemas, operation, room);
    let mut errors = error_codes(operation, room);
    let mut example = Example::new(operation, room);
    let mut purpose = purpose(operation, room);
    let mut route = String::new();
    let needs: Vec<_> = compiled.graph().needs(&operation.name).collect();

    // What is left goes to these, the most useful first.
    parameters.add_required_kinds(room);
    example.add_required(room);
    returns.add_fields(room, 4);
    parameters.add_optional(room, 8);
    parameters.add_sources(room, &needs, 1);
    room.append(&mut route, &route_line(service, operation));
    if let Some(requirements) = operation.requirements() {
        room.append(&mut route, &format!("\nRequires {}", prose(&requirements.to_string(), 160)));
    }
    parameters.add_optional(room, 16);
    parameters.add_inner_sources(room, &needs, 1);
    parameters.add_fields(room, 3);
    returns.add_paging(operation, room);
    parameters.add_exclusions(room, operation);
    parameters.add_optional(room, usize::MAX);
    parameters.add_inner_sources(room, &needs, 2);
    parameters.add_fields(room, 8);
    returns.add_fields(room, 8);
    add_detail(operation, &mut purpose, room);
    parameters.add_sources(room, &needs, usize::MAX);
    parameters.add_fields(room, 16);
    example.add_optional(room, 3);
    parameters.describe_required(room);
    parameters.describe_optional(room);
    returns.add_fields(room, 16);
    explain_errors(operation, &mut errors, room);

    format!(
        "# {}\n\n{purpose}{route}\n\n## Parameters\n{}\n\n## Returns\n{}\n\n\
         ## Errors\n{errors}\n\n## Example\n{}\n",
        operation.name,
        parameters.text(),
        returns.text(),
        example.text,
    )
}

fn route_line(service: &Service, operation: &Operation) -> String {
    match &operation.operation_id {
        Some(id) if service.upstream.is_some() => format!("\nOn its server: {}", code(id)),
        _ if operation.method.is_empty() => String::new(),
        _ => format!("\n{}", code(&operation.route())),
    }
}

/// What a tool does, in one line of at most `limit` bytes.
pub(super) fn summary(operation: &Operation, limit: usize) -> String {
    let is_whole = !operation.title.is_empty() && !operation.title.ends_with('…');
    prose(first_sentence(if is_whole { &operation.title } else { &operation.description }), limit)
}

fn purpose(operation: &Operation, room: &mut Room) -> String {
    let limit = if room.left() < 60 { 48 } else { 110 };
    let warning = if operation.deprecated { "Deprecated. " } else { "" };
    let summary = summary(operation, limit);
    let stop = if summary.ends_with(['.', '…', '。', '?', '!']) { "" } else { "." };
    let purpose = format!("{warning}{summary}{stop}");
    room.spend(&purpose);
    purpose
}

/// Adds the first of the description's opening sentences that says more than the purpose.
fn add_detail(operation: &Operation, purpose: &mut String, room: &mut Room) {
    let first = first_sentence(&operation.description);
    let second = first_sentence(operation.description[first.len()..].trim_start());
    let known = stems(purpose);
    for detail in [first, second].map(|sentence| prose(sentence, 140)) {
        let words = stems(&detail);
        let new = words.iter().filter(|word| !known.contains(word)).count();
        if new >= 3 && detail.ends_with(['.', '。']) && !detail.starts_with('\\') {
            if known.iter().all(|word| words.contains(word)) {
                room.replace(purpose, detail);
            } else {
                room.append(purpose, &format!(" {detail}"));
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
