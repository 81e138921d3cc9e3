//! The Returns and Errors sections of a tool's page.

use super::budget::TokenBudget;
use super::shape::{self, Fields};
use crate::model::graph::words::words;
use crate::model::ir::{Operation, Response, Schemas};
use crate::model::paging::Paging;
use crate::support::markdown::{escape, prose};
use crate::support::text::first_sentence;

const UNDECLARED: &str = "Not declared.";

/// The words with which a description only repeats its status.
const STOCK_WORDS: &str = "a an and api action bad body empty error forbidden found internal is no not operation \
    request response returned server success successful the unauthorized was when";

pub(super) struct Returns<'a> {
    status: String,
    /// What is said while no field is shown.
    kind: String,
    fields: Option<Fields<'a>>,
    paging: String,
}

impl<'a> Returns<'a> {
    pub(super) fn new(
        schemas: &'a Schemas,
        operation: &'a Operation,
        budget: &mut TokenBudget,
    ) -> Self {
        let redirect = || operation.responses.iter().find(|reply| reply.status.starts_with('3'));
        let reply = operation.success().or_else(redirect);
        let status = reply.map(|reply| reply.status.as_str()).filter(|status| *status != "default");
        let status = status.filter(|_| !operation.method.is_empty());
        let status = status.map(|status| escape(status) + " ").unwrap_or_default();
        let kind = reply.map_or(UNDECLARED.into(), |reply| reply_kind(schemas, reply));
        budget.spend(&status);
        budget.spend(&kind);
        let fields = reply.and_then(|reply| Fields::of_reply(schemas, reply.schema.as_deref()?));
        Self { status, kind, fields, paging: String::new() }
    }

    pub(super) fn add_fields(&mut self, budget: &mut TokenBudget, limit: usize) {
        if let Some(fields) = &mut self.fields {
            fields.grow(budget, limit);
        }
    }

    pub(super) fn add_paging(&mut self, operation: &Operation, budget: &mut TokenBudget) {
        if Paging::of(operation).is_some() {
            budget.append(&mut self.paging, "\nPaged: `_max_pages`");
        }
    }

    pub(super) fn text(&self) -> String {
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
    let is_stock =
        |word: &&str| STOCK_WORDS.split(' ').any(|stock| stock.eq_ignore_ascii_case(word));
    reply.description.split(' ').nth(3).is_some()
        && words(&reply.description).filter(|word| !is_stock(word)).nth(1).is_some()
}

fn failures(operation: &Operation) -> impl Iterator<Item = &Response> {
    operation.responses.iter().filter(|reply| reply.status.starts_with(['4', '5']))
}

pub(super) fn error_codes(operation: &Operation, budget: &mut TokenBudget) -> String {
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
    budget.spend(&text);
    text
}

pub(super) fn explain_errors(operation: &Operation, errors: &mut String, budget: &mut TokenBudget) {
    // These mean the same in every API.
    let is_common = |reply: &Response| {
        matches!(reply.status.as_str(), "401" | "429") || reply.status.starts_with('5')
    };
    let is_telling = |reply: &Response| !is_common(reply) && says_something(reply);
    if budget.left() < 8 || !failures(operation).any(is_telling) {
        return;
    }
    let explain = |reply: &Response| match prose(&reply.status, 8) {
        code if !is_telling(reply) => code,
        code => format!(
            "{code} {}",
            prose(first_sentence(&reply.description), 80).trim_end_matches('.')
        ),
    };
    let explained: Vec<_> = failures(operation).map(explain).collect();
    budget.replace(errors, explained.join("; "));
}
