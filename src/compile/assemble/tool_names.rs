//! Names the tools.
//!
//! A name depends only on its own operation, unless it clashes, so that reordering a spec or
//! adding to it renames nothing.

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::service_names::is_version;
use super::short_names;
use crate::model::ir::{Operation, Service};
use crate::model::{Config, Diagnostic};
use crate::support::text::{HASH_LENGTH, short_hash, snake_case};

const FILLER: &[&str] = &[
    "a",
    "an",
    "and",
    "api",
    "by",
    "controller",
    "for",
    "from",
    "in",
    "namespaced",
    "of",
    "on",
    "or",
    "the",
    "to",
    "using",
    "via",
    "with",
];
/// Short forms that any programmer, and so any model, reads as the whole word.
const SHORT_FORMS: &[(&str, &str)] = &[
    ("administrator", "admin"),
    ("application", "app"),
    ("authenticated", "auth"),
    ("authentication", "authn"),
    ("authorization", "authz"),
    ("certificate", "cert"),
    ("configuration", "config"),
    ("definition", "def"),
    ("directory", "dir"),
    ("environment", "env"),
    ("information", "info"),
    ("management", "mgmt"),
    ("organization", "org"),
    ("permission", "perm"),
    ("properties", "props"),
    ("property", "prop"),
    ("repositories", "repos"),
    ("repository", "repo"),
    ("specification", "spec"),
];
/// The verbs that tell the tools of one resource apart.
const VERBS: &[&str] = &[
    "add", "create", "delete", "get", "list", "patch", "post", "put", "read", "remove", "replace",
    "set", "update", "watch",
];

/// How strong a tool's claim to its name is. In a clash, only a sole strongest claim keeps it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Claim {
    /// Adding a workflow renames no operation.
    Workflow,
    Shortened,
    Whole,
    Chosen,
}

struct Candidate {
    prefix: String,
    words: String,
    name: String,
    claim: Claim,
}

pub(super) fn assign(services: &mut [Service], config: &Config, warnings: &mut Vec<Diagnostic>) {
    let limit = config.name_limit();
    let candidates_of = |service: &Service| {
        let configured =
            config.service(&service.name).and_then(|(_, settings)| settings.tool_prefix.as_deref());
        let prefix = configured.map_or_else(|| service.name.clone(), snake_case);
        service
            .operations
            .par_iter()
            .map(|operation| candidate(&prefix, &service.name, operation, limit))
            .collect::<Vec<_>>()
    };
    let candidates: Vec<Candidate> = services.par_iter().flat_map(candidates_of).collect();
    // Files are named after tools, and some file systems ignore case.
    let mut claims = HashMap::<String, Vec<Claim>>::default();
    for candidate in &candidates {
        claims.entry(candidate.name.to_ascii_lowercase()).or_default().push(candidate.claim);
    }
    let mut taken: HashSet<String> = claims.keys().cloned().collect();
    let tools = services.iter_mut().flat_map(|service| {
        let (name, is_short) =
            (&service.name, config.service(&service.name).is_some_and(|(_, own)| own.short_names));
        service.operations.iter_mut().map(move |operation| (name, is_short, operation))
    });
    let mut short = Vec::new();
    for ((service, is_short, operation), candidate) in tools.zip(candidates) {
        let words =
            (is_short && candidate.claim != Claim::Chosen).then(|| short_names::of(operation));
        short.push(
            words
                .flatten()
                .map(|words| Abbreviation::condensed(&candidate.prefix, &words, limit).text()),
        );
        let rivals = claims[&candidate.name.to_ascii_lowercase()]
            .iter()
            .filter(|claim| **claim >= candidate.claim)
            .take(2)
            .count();
        operation.name = candidate.name;
        if rivals > 1 {
            // Two specs of one service can have the same route.
            let identities = (0..)
                .map(|repeat| identity(service, operation) + &operation.origin.file.repeat(repeat));
            let mut names = identities
                .map(|identity| hashed(&candidate.prefix, &candidate.words, &identity, limit));
            let name =
                names.by_ref().take(64).find(|name| taken.insert(name.clone())).unwrap_or_default();
            if matches!(candidate.claim, Claim::Chosen | Claim::Workflow) {
                let message =
                    format!("two tools are to be named `{}`; this one is `{name}`", operation.name);
                warnings.push(
                    Diagnostic::warning("name-clash", message)
                        .with_help("choose another name")
                        .at(operation.origin.clone()),
                );
            } else if let (Claim::Whole, Some(id)) = (candidate.claim, &operation.operation_id) {
                let message = format!(
                    "the operationId `{id}` gives two tools one name, so this one is `{name}`"
                );
                let help = "give each operation an id of its own, or a `name` in the config";
                let warning = Diagnostic::warning("repeated-operation-id", message).with_help(help);
                warnings.push(warning.at(operation.origin.clone()));
            }
            operation.name = name;
        }
    }
    drop_clashing_aliases(services, &mut taken, warnings);
    shorten(services, short, &taken, limit);
}

/// Gives each tool its short name, unless another wants or has it. The long one becomes an alias.
fn shorten(
    services: &mut [Service],
    short: Vec<Option<String>>,
    taken: &HashSet<String>,
    limit: usize,
) {
    let mut uses = HashMap::<&String, usize>::default();
    short.iter().flatten().for_each(|name| *uses.entry(name).or_default() += 1);
    let tools = services.iter_mut().flat_map(|service| &mut service.operations);
    for (tool, name) in tools.zip(&short).filter_map(|(tool, name)| Some((tool, name.as_ref()?))) {
        if uses[name] == 1 && !taken.contains(name) && name.len() <= limit {
            let long = std::mem::replace(&mut tool.name, name.clone());
            tool.aliases.push(long);
        }
    }
}

fn candidate(prefix: &str, service: &str, operation: &Operation, limit: usize) -> Candidate {
    let (prefix, words, claim) = if crate::model::limits::is_accepted_name(&operation.name) {
        ("", operation.name.clone(), Claim::Chosen)
    } else {
        let written =
            [&Some(operation.name.clone()), &operation.name_words, &operation.operation_id]
                .map(|id| snake_case(id.as_deref().unwrap_or_default()));
        let words = written.into_iter().find(|words| !words.is_empty());
        (prefix, words.unwrap_or_else(|| snake_case(&operation.route())), Claim::Whole)
    };
    let whole = joined(prefix, words.split('_'));
    let (name, claim) = if whole.len() <= limit {
        (if claim == Claim::Chosen { words.clone() } else { whole }, claim)
    } else {
        let brief = Abbreviation::condensed(prefix, &words, limit).text();
        (
            if brief.len() <= limit {
                brief
            } else {
                hashed(prefix, &words, &identity(service, operation), limit)
            },
            Claim::Shortened,
        )
    };
    let yields = operation.workflow().is_some() && claim != Claim::Chosen;
    let claim = if yields { Claim::Workflow } else { claim };
    Candidate { prefix: prefix.to_owned(), words, name, claim }
}

fn identity(service: &str, operation: &Operation) -> String {
    format!("{service} {}", operation.route())
}

fn joined<'a>(prefix: &'a str, words: impl IntoIterator<Item = &'a str>) -> String {
    [prefix].into_iter().chain(words).filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_")
}

/// The words of a name that is being made to fit.
struct Abbreviation<'a> {
    prefix: &'a str,
    words: Vec<String>,
    limit: usize,
}

impl<'a> Abbreviation<'a> {
    /// Drops repeated words, then filler, then shortens long words, until the name fits.
    fn condensed(prefix: &'a str, words: &str, limit: usize) -> Self {
        let mut name = Self { prefix, words: words.split('_').map(str::to_owned).collect(), limit };
        let singular = |word: &str| word.strip_suffix('s').unwrap_or(word).to_owned();
        let mut seen: HashSet<String> = prefix.split('_').map(singular).collect();
        name.rewrite(|word| (!seen.insert(singular(word))).then(String::new));
        name.rewrite(|word| FILLER.contains(&word).then(String::new));
        name.rewrite(|word| {
            let short = |(long, short): &(&str, &str)| {
                Some(format!(
                    "{short}{}",
                    word.strip_prefix(long).filter(|rest| matches!(*rest, "" | "s"))?
                ))
            };
            SHORT_FORMS.iter().find_map(short)
        });
        name
    }

    /// Replaces words from the front for as long as the name is too long.
    fn rewrite(&mut self, mut shorter: impl FnMut(&str) -> Option<String>) {
        let mut excess = self.text().len().saturating_sub(self.limit);
        for word in &mut self.words {
            if let Some(short) = shorter(word).filter(|_| excess > 0) {
                excess =
                    excess.saturating_sub(word.len() - short.len() + usize::from(short.is_empty()));
                *word = short;
            }
        }
        self.words.retain(|word| !word.is_empty());
    }

    fn text(&self) -> String {
        joined(self.prefix, self.words.iter().map(String::as_str))
    }
}

/// The name with a hash. A cut keeps what tells tools apart: verbs, versions and the last words.
fn hashed(prefix: &str, words: &str, identity: &str, limit: usize) -> String {
    let room = limit - HASH_LENGTH - 1;
    let mut name = Abbreviation::condensed(prefix, words, room);
    if name.text().len() > room {
        name.prefix = prefix[..prefix.len().min(room / 2)].trim_end_matches('_');
    }
    let (mut position, count) = (0, name.words.len());
    name.rewrite(|word| {
        position += 1;
        (position > 1 && position < count && !VERBS.contains(&word) && !is_version(word))
            .then(String::new)
    });
    let mut text = name.text();
    text.truncate(room);
    format!("{}_{}", text.trim_end_matches('_'), short_hash(identity))
}

fn drop_clashing_aliases(
    services: &mut [Service],
    taken: &mut HashSet<String>,
    warnings: &mut Vec<Diagnostic>,
) {
    for operation in services.iter_mut().flat_map(|service| &mut service.operations) {
        for alias in
            operation.aliases.extract_if(.., |alias| !taken.insert(alias.to_ascii_lowercase()))
        {
            let warning = Diagnostic::warning(
                "name-clash",
                format!("the alias `{alias}` is already a name, so it is left out"),
            );
            warnings.push(warning.with_help("remove the alias").at(operation.origin.clone()));
        }
    }
}
