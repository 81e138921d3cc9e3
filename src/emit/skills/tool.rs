//! A tool's page.

use serde_json::Value;

use super::TOOL_PAGE_AIM;
use super::parameters::Parameters;
use super::room::Room;
use super::shape::{self, Fields};
use crate::Compiled;
use crate::emit::markdown::{code, escape, prose};
use crate::ir::{Operation, Response, Schemas, Service};
use crate::paging::Paging;
use crate::text::first_sentence;

const HEADINGS: &str = "# \n\n\n\n## Parameters\n\n## Returns\n\n## Errors\n\n## Example\n";
const UNDECLARED: &str = "Not declared.";

/// The Markdown of `tools/<tool>.md`.
pub(crate) fn page(compiled: &Compiled, service: &Service, operation: &Operation) -> String {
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
    parameters.add_fields(room, 4);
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

struct Returns<'a> {
    status: String,
    /// What is said while no field is shown.
    kind: String,
    fields: Option<Fields<'a>>,
    paging: String,
}

impl<'a> Returns<'a> {
    fn new(schemas: &'a Schemas, operation: &'a Operation, room: &mut Room) -> Self {
        let redirect = || operation.responses.iter().find(|reply| reply.status.starts_with('3'));
        let reply = operation.success().or_else(redirect);
        let status = reply.map(|reply| reply.status.as_str()).filter(|status| *status != "default");
        let status = status.filter(|_| !operation.method.is_empty());
        let status = status.map(|status| escape(status) + " ").unwrap_or_default();
        let kind = reply.map_or(UNDECLARED.into(), |reply| reply_kind(schemas, reply));
        room.spend(&status);
        room.spend(&kind);
        let fields = reply.and_then(|reply| Fields::of_reply(schemas, reply.schema.as_deref()?));
        Self { status, kind, fields, paging: String::new() }
    }

    fn add_fields(&mut self, room: &mut Room, limit: usize) {
        if let Some(fields) = &mut self.fields {
            fields.grow(room, limit);
        }
    }

    fn add_paging(&mut self, operation: &Operation, room: &mut Room) {
        if Paging::of(operation).is_some() {
            room.append(&mut self.paging, "\nPaged: `_max_pages`");
        }
    }

    fn text(&self) -> String {
        let fields = self.fields.as_ref().and_then(Fields::text);
        format!("{}{}{}", self.status, fields.as_ref().unwrap_or(&self.kind), self.paging)
    }
}

fn reply_kind(schemas: &Schemas, reply: &Response) -> String {
    match (reply.media_types.first(), &reply.schema) {
        (Some(media_type), _) if !media_type.contains("json") && media_type != "*/*" => {
            prose(media_type, 48)
        }
        (_, Some(schema)) if shape::kind(schemas, schema) != "any" => shape::kind(schemas, schema),
        _ if says_something(reply) => prose(first_sentence(&reply.description), 64),
        (Some(_), _) => "JSON".into(),
        (None, _) if reply.status == "204" => "No content.".into(),
        (None, _) => "No body is declared.".into(),
    }
}

/// Whether a description is more than a phrase such as "Not Found".
fn says_something(reply: &Response) -> bool {
    reply.description.split(' ').nth(3).is_some()
}

fn failures(operation: &Operation) -> impl Iterator<Item = &Response> {
    operation.responses.iter().filter(|reply| reply.status.starts_with(['4', '5']))
}

fn error_codes(operation: &Operation, room: &mut Room) -> String {
    const FEW: usize = 6;
    let mut codes: Vec<_> = failures(operation).map(|reply| prose(&reply.status, 8)).collect();
    // A long list is every operation's, and the failures of the server tell a caller the least.
    if codes.len() > FEW && codes.iter().any(|code| code.starts_with('5')) {
        codes.retain(|code| code.starts_with('4'));
        codes.push("5XX".into());
    }
    codes.truncate(2 * FEW);
    let has_catch_all = operation.responses.iter().skip(1).any(|reply| reply.status == "default");
    let text = match codes.as_slice() {
        [] if has_catch_all => "4XX 5XX".into(),
        [] => UNDECLARED.into(),
        codes => codes.join(" "),
    };
    room.spend(&text);
    text
}

fn explain_errors(operation: &Operation, errors: &mut String, room: &mut Room) {
    if room.left() < 8 || !failures(operation).any(says_something) {
        return;
    }
    let explain = |reply: &Response| match prose(&reply.status, 8) {
        code if !says_something(reply) => code,
        code => format!("{code} {}", prose(first_sentence(&reply.description), 80)),
    };
    let explained: Vec<_> = failures(operation).map(explain).collect();
    room.replace(errors, explained.join("; "));
}

/// As much of the tool's example as fits. Any part that is shown is itself a valid call.
struct Example<'a> {
    operation: &'a Operation,
    /// The JSON members that are shown, once the required ones fit.
    members: Option<Vec<String>>,
    text: String,
}

impl<'a> Example<'a> {
    fn new(operation: &'a Operation, room: &mut Room) -> Self {
        let text = if operation.example.is_some() { "Too long to show." } else { "None." };
        room.spend(text);
        Self { operation, members: None, text: text.into() }
    }

    /// The members of the example that are required, or those that are not.
    fn members(&self, required: bool) -> impl Iterator<Item = String> + use<'a> {
        let operation = self.operation;
        // A body that may be left out can have fields that go together.
        let together = operation.body.as_ref().map_or(&[][..], |body| &body.required_fields);
        let is_required = move |key: &String| {
            together.contains(key) || operation.argument(key).is_some_and(|known| known.required)
        };
        let member = |(key, value): (&String, &Value)| format!("\"{key}\":{value}");
        let all = operation.example.iter().flatten();
        all.filter(move |(key, _)| is_required(key) == required).map(member)
    }

    fn add_required(&mut self, room: &mut Room) {
        if self.operation.example.is_some() {
            self.show(self.members(true).collect(), room);
        }
    }

    fn add_optional(&mut self, room: &mut Room, limit: usize) {
        for member in self.members(false).take(limit) {
            if let Some(shown) = &self.members {
                self.show([shown.as_slice(), &[member]].concat(), room);
            }
        }
    }

    fn show(&mut self, members: Vec<String>, room: &mut Room) {
        let json = members.join(",").replace('`', "\\u0060");
        if room.replace(&mut self.text, format!("`{{{json}}}`")) {
            self.members = Some(members);
        }
    }
}
