//! The Parameters section of a tool's page.

use std::fmt::Write;

use super::budget::TokenBudget;
use super::shape::{self, Fields};
use crate::model::graph::Need;
use crate::model::ir::{Argument, Operation, Schemas};
use crate::support::markdown::{escape, prose};
use crate::support::text::{first_sentence, snake_case};

const DESCRIPTION_BYTES: usize = 90;
/// Past this many optional arguments, their order in the spec says little about their use.
const CROWD: usize = 8;

/// The arguments that a page shows, and what it says of each.
pub(super) struct Parameters<'a> {
    schemas: &'a Schemas,
    required: Vec<Row<'a>>,
    optional: Vec<Row<'a>>,
    /// The optional arguments that are not shown, the most useful last.
    hidden: Vec<&'a Argument>,
    /// Paragraphs after the lists.
    exclusions: String,
    inner_sources: String,
}

struct Row<'a> {
    argument: &'a Argument,
    /// Such as ` (integer)`. A string has none.
    kind: String,
    fields: Option<Fields<'a>>,
    /// Such as ` from shop_list_orders`.
    source: String,
    /// Such as `: The order to pay.`
    description: String,
}

impl<'a> Parameters<'a> {
    /// Names every required argument, whether there is room or not.
    pub(super) fn new(
        schemas: &'a Schemas,
        operation: &'a Operation,
        budget: &mut TokenBudget,
    ) -> Self {
        let (required, mut hidden): (Vec<_>, Vec<_>) =
            operation.arguments.iter().partition(|argument| argument.required);
        let is_crowded = hidden.len() > CROWD;
        let in_example = |key| operation.example.as_ref().is_some_and(|all| all.contains_key(key));
        hidden.sort_by_cached_key(|argument| {
            let plainness =
                is_crowded.then(|| (!in_example(&argument.key), shape::rank(&argument.key)));
            (argument.schema.deprecated, !argument.place.is_body(), plainness)
        });
        hidden.reverse();
        budget.spend(if required.is_empty() { "None.\n" } else { "Required:\n" });
        budget.spend(if hidden.is_empty() { "" } else { "\nOptional: 10 more\n" });
        for argument in &required {
            budget.spend(&format!(" {},", argument.key));
        }
        let required = required.into_iter().map(|argument| Row::new(argument, String::new()));
        Self {
            schemas,
            required: required.collect(),
            optional: Vec::new(),
            hidden,
            exclusions: String::new(),
            inner_sources: String::new(),
        }
    }

    pub(super) fn add_required_kinds(&mut self, budget: &mut TokenBudget) {
        for row in &mut self.required {
            budget.append(&mut row.kind, &kind(self.schemas, row.argument));
        }
    }

    /// Shows optional arguments until there are `limit` or the budget is used up.
    pub(super) fn add_optional(&mut self, budget: &mut TokenBudget, limit: usize) {
        while let Some(&argument) = self.hidden.last().filter(|_| self.optional.len() < limit) {
            let mut kind = kind(self.schemas, argument);
            if kind.len() > 24 && budget.left() < 4 * self.hidden.len() {
                kind = " (…)".into();
            }
            if !budget.take(&format!(" {}{kind},", argument.key)) {
                return;
            }
            self.optional.push(Row::new(argument, kind));
            self.hidden.pop();
        }
    }

    /// Names up to `limit` fields of each object.
    pub(super) fn add_fields(&mut self, budget: &mut TokenBudget, limit: usize) {
        for row in self.required.iter_mut().chain(&mut self.optional) {
            if row.fields.is_none() && row.kind.contains("object") && budget.left() > 0 {
                row.fields = Fields::of_argument(self.schemas, &row.argument.schema);
            }
            if let Some(fields) = &mut row.fields {
                fields.grow(budget, limit);
            }
        }
    }

    /// Says which tool gives each of up to `limit` ids. A path's last is the hardest to guess.
    pub(super) fn add_sources(
        &mut self,
        budget: &mut TokenBudget,
        needs: &[Need<'_>],
        limit: usize,
    ) {
        let rows = self.required.iter_mut().rev().chain(&mut self.optional);
        let with_giver = rows.filter_map(|row| {
            let need = needs.iter().find(|need| need.via == row.argument.key)?;
            Some((row, need.givers.first()?))
        });
        for (row, giver) in with_giver.take(limit).filter(|(row, _)| row.source.is_empty()) {
            budget.append(&mut row.source, &format!(" from {giver}"));
        }
    }

    /// Says which tool gives each of up to `limit` ids that are fields within an argument.
    pub(super) fn add_inner_sources(
        &mut self,
        budget: &mut TokenBudget,
        needs: &[Need<'_>],
        limit: usize,
    ) {
        let is_shown = |key: &str| self.hidden.iter().all(|hidden| hidden.key != key);
        let inner =
            needs.iter().filter(|need| need.via != need.argument && is_shown(need.argument));
        let with_giver = inner.filter_map(|need| Some((need.via, need.givers.first()?)));
        for (via, giver) in with_giver.take(limit) {
            let line = format!("\n\n{} from {giver}", escape(via));
            if !self.inner_sources.contains(&line) {
                budget.append(&mut self.inner_sources, &line);
            }
        }
    }

    /// Says which of the arguments and fields that are shown exclude each other.
    pub(super) fn add_exclusions(&mut self, budget: &mut TokenBudget, operation: &Operation) {
        let rows = || self.required.iter().chain(&self.optional);
        let is_shown = |key: &String| rows().any(|row| row.argument.key == *key);
        let own = operation.exclusive.iter().filter(|group| group.iter().any(is_shown));
        let within = rows().filter_map(|row| row.fields.as_ref()).flat_map(Fields::exclusive);
        for group in own.chain(within).take(3) {
            budget.append(
                &mut self.exclusions,
                &format!("\n\nAt most one of: {}", escape(&group.join(", "))),
            );
        }
    }

    pub(super) fn describe_required(&mut self, budget: &mut TokenBudget) {
        self.required.iter_mut().rev().for_each(|row| row.describe(self.schemas, budget));
    }

    pub(super) fn describe_optional(&mut self, budget: &mut TokenBudget) {
        self.optional.iter_mut().for_each(|row| row.describe(self.schemas, budget));
    }

    pub(super) fn text(&self) -> String {
        let more = match (self.hidden.len(), self.optional.len()) {
            (0, _) => None,
            (count, 0) => Some(format!("{count} not shown")),
            (count, _) => Some(format!("{count} more")),
        };
        let lists =
            [list("Required", &self.required, None), list("Optional", &self.optional, more)];
        let lists: Vec<_> = lists.into_iter().flatten().collect();
        if lists.is_empty() {
            "None.".into()
        } else {
            lists.join("\n\n") + &self.exclusions + &self.inner_sources
        }
    }
}

impl<'a> Row<'a> {
    fn new(argument: &'a Argument, kind: String) -> Self {
        Self { argument, kind, fields: None, source: String::new(), description: String::new() }
    }

    fn describe(&mut self, schemas: &Schemas, budget: &mut TokenBudget) {
        const LEAST_USEFUL: usize = 6;
        if budget.left() < LEAST_USEFUL {
            return;
        }
        let schema = schemas.resolve(&self.argument.schema);
        let mut text = prose(first_sentence(schema.description), DESCRIPTION_BYTES);
        if only_repeats(&text, &self.argument.key) {
            text.clear();
        }
        if let Some(default) = schema.default.filter(|value| !value.is_null()) {
            let stop = if text.is_empty() || text.ends_with(['.', '…']) { "" } else { "." };
            _ = write!(text, "{stop} Default {}.", shape::literal(default));
        }
        if !text.is_empty() && budget.take(&format!(": {text}")) {
            self.description = format!(": {}", text.trim_start());
        }
    }

    fn text(&self) -> String {
        let fields = self.fields.as_ref().and_then(Fields::text);
        let kind = match (fields, self.kind.as_str()) {
            (Some(fields), " (object)" | " (object[])") => format!(" {fields}"),
            (Some(fields), kind) => format!("{kind} {fields}"),
            (None, kind) => kind.into(),
        };
        format!("{}{kind}{}{}", self.argument.key, self.source, self.description)
    }
}

fn kind(schemas: &Schemas, argument: &Argument) -> String {
    match shape::kind(schemas, &argument.schema).as_str() {
        "string" => String::new(),
        kind => format!(" ({kind})"),
    }
}

/// Whether a description has no word that the name does not imply, as in "The ID of the pet".
fn only_repeats(description: &str, key: &str) -> bool {
    const FILLERS: [&str; 11] =
        ["the", "a", "an", "of", "for", "id", "identifier", "unique", "key", "name", "parameter"];
    let key = snake_case(key).replace('_', "");
    let mut words = description.split(|c: char| !c.is_alphanumeric()).map(str::to_lowercase);
    words.all(|word| key.contains(&word) || FILLERS.contains(&word.as_str()))
}

/// One line, or bullets if any row says much. Rows that say little share a bullet.
fn list(heading: &str, rows: &[Row<'_>], more: Option<String>) -> Option<String> {
    let says_much = |row: &Row<'_>| {
        !row.description.is_empty() || !row.source.is_empty() || row.fields.is_some()
    };
    let has_bullets = rows.iter().any(says_much);
    let items = rows.iter().map(|row| (row.text(), says_much(row)));
    let (mut text, mut before) = (format!("{heading}:"), None);
    for (item, stands_alone) in items.chain(more.map(|more| (more, false))) {
        text += match before.replace(stands_alone) {
            Some(false) if !stands_alone => ", ",
            _ if has_bullets => "\n- ",
            _ => " ",
        };
        text += &item;
    }
    before.map(|_| text)
}
