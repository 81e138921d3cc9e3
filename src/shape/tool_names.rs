//! Names the tools.
//!
//! A name depends only on its own operation, unless it clashes, so that reordering a spec or
//! adding to it renames nothing.

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use crate::ir::{Operation, Service};
use crate::text::{HASH_LENGTH, short_hash, snake_case};
use crate::{Config, Diagnostic};

const FILLER: [&str; 17] = [
    "a",
    "an",
    "and",
    "api",
    "by",
    "controller",
    "for",
    "from",
    "in",
    "of",
    "on",
    "or",
    "the",
    "to",
    "using",
    "via",
    "with",
];

/// How strong a tool's claim to its name is. In a clash, only a sole strongest claim keeps it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Claim {
    Shortened,
    Whole,
    Chosen,
}

struct Wish {
    prefix: String,
    words: String,
    name: String,
    claim: Claim,
}

pub(super) fn assign(services: &mut [Service], config: &Config, warnings: &mut Vec<Diagnostic>) {
    let limit = config.name_limit();
    let wishes_of = |service: &Service| {
        let configured =
            config.service(&service.name).and_then(|(_, settings)| settings.tool_prefix.as_deref());
        let prefix = configured.map_or_else(|| service.name.clone(), snake_case);
        service
            .operations
            .par_iter()
            .map(|operation| wish(&prefix, &service.name, operation, limit))
            .collect::<Vec<_>>()
    };
    let wishes: Vec<Wish> = services.par_iter().flat_map(wishes_of).collect();
    // Files are named after tools, and some file systems ignore case.
    let mut claims = HashMap::<String, Vec<Claim>>::default();
    for wish in &wishes {
        claims.entry(wish.name.to_ascii_lowercase()).or_default().push(wish.claim);
    }
    let mut taken: HashSet<String> = claims.keys().cloned().collect();
    let tools = services.iter_mut().flat_map(|service| {
        let name = &service.name;
        service.operations.iter_mut().map(move |operation| (name, operation))
    });
    for ((service, operation), wish) in tools.zip(wishes) {
        let rivals = claims[&wish.name.to_ascii_lowercase()]
            .iter()
            .filter(|claim| **claim >= wish.claim)
            .take(2)
            .count();
        operation.name = wish.name;
        if rivals > 1 {
            // Two specs of one service can have the same route.
            let identities = (0..)
                .map(|repeat| identity(service, operation) + &operation.origin.file.repeat(repeat));
            let mut names =
                identities.map(|identity| hashed(&wish.prefix, &wish.words, &identity, limit));
            let name =
                names.by_ref().take(64).find(|name| taken.insert(name.clone())).unwrap_or_default();
            if wish.claim == Claim::Chosen {
                let message =
                    format!("two tools are to be named `{}`; this one is `{name}`", operation.name);
                warnings.push(
                    Diagnostic::warning("name-clash", message)
                        .with_help("choose another name")
                        .at(operation.origin.clone()),
                );
            }
            operation.name = name;
        }
    }
    drop_clashing_aliases(services, taken, warnings);
}

fn wish(prefix: &str, service: &str, operation: &Operation, limit: usize) -> Wish {
    let (prefix, words, claim) = if crate::tool::is_accepted_name(&operation.name) {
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
        let brief = condensed(prefix, &words, limit);
        (
            if brief.len() <= limit {
                brief
            } else {
                hashed(prefix, &words, &identity(service, operation), limit)
            },
            Claim::Shortened,
        )
    };
    Wish { prefix: prefix.to_owned(), words, name, claim }
}

fn identity(service: &str, operation: &Operation) -> String {
    format!("{service} {}", operation.route())
}

fn joined<'a>(prefix: &'a str, words: impl IntoIterator<Item = &'a str>) -> String {
    [prefix].into_iter().chain(words).filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_")
}

/// Drops repeated words and then filler, from the front, until the name fits.
fn condensed(prefix: &str, words: &str, limit: usize) -> String {
    let mut words: Vec<&str> = words.split('_').collect();
    let mut excess = joined(prefix, words.iter().copied()).len().saturating_sub(limit);
    let mut drop_where = |words: &mut Vec<&str>, is_spare: &mut dyn FnMut(&str) -> bool| {
        words.retain(|word| {
            let is_dropped = is_spare(word) && excess > 0;
            excess = excess.saturating_sub(if is_dropped { word.len() + 1 } else { 0 });
            !is_dropped
        });
    };
    let singular = |word: &str| word.strip_suffix('s').unwrap_or(word).to_owned();
    let mut seen: HashSet<String> = prefix.split('_').map(singular).collect();
    drop_where(&mut words, &mut |word| !seen.insert(singular(word)));
    drop_where(&mut words, &mut |word| FILLER.contains(&word));
    joined(prefix, words)
}

/// The name with a hash. If it must be cut, it keeps its first word and its last ones: the action
/// is at one end, and what tells it from its neighbours is at the back.
fn hashed(prefix: &str, words: &str, identity: &str, limit: usize) -> String {
    let room = limit - HASH_LENGTH - 1;
    let mut name = condensed(prefix, words, room);
    if name.len() > room {
        let rest = name.strip_prefix(prefix).unwrap_or(&name).trim_start_matches('_');
        let (first, rest) = rest.split_once('_').unwrap_or((rest, ""));
        let head = joined(
            prefix[..prefix.len().min(room / 2)].trim_end_matches('_'),
            [&first[..first.len().min(room / 3)]],
        );
        let tail = &rest[rest.len().saturating_sub(room - head.len())..];
        let whole_words = if tail.len() + head.len() < room {
            tail
        } else {
            tail.split_once('_').map_or(&tail[1..], |(_, words)| words)
        };
        name = joined(&head, [whole_words]);
    }
    format!("{name}_{}", short_hash(identity))
}

fn drop_clashing_aliases(
    services: &mut [Service],
    mut taken: HashSet<String>,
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
