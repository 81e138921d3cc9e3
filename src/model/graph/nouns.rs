//! Picks the resource that a noun means, as seen from one place in the API.

use std::cell::LazyCell;
use std::cmp::Reverse;

use foldhash::HashMap;

use super::Action;
use super::resources::{Api, MAX_NAMESAKES, noun_words};
use super::words::{is_noise, name_words, noun_key};
use crate::model::ir::Types;

/// The resources that can be referred to, by their names and the tails of their names.
pub(super) struct Nouns<'a> {
    api: &'a Api<'a>,
    by_noun: HashMap<String, Vec<Entry>>,
    profiles: Vec<Profile>,
}

/// A resource under one noun: `origin_pools` is under `pool`, with `origin` left out.
struct Entry {
    resource: usize,
    left_out: Vec<String>,
}

#[derive(Default)]
struct Profile {
    /// How fully the API manages it.
    weight: u8,
    /// The segments whose ids it takes to reach it.
    scopes: Vec<usize>,
    /// The segments just before its own, as `terminal` in `/terminal/locations`.
    qualifiers: Vec<usize>,
    /// The last word of its path parameter, such as `id` or `name`.
    known_by: String,
    /// Whether its path parameter can only be text.
    has_text_ids: bool,
}

/// How sure it is that a value refers to some resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Evidence {
    /// It only shares a name with one.
    Name,
    /// Its name or its description says that it is an id.
    Id,
    /// Its schema is that of a reference.
    Declared,
    /// It follows the noun in a path.
    Path,
}

/// The place that a noun is used at.
pub(super) struct Viewpoint<'a> {
    pub(super) node: usize,
    pub(super) evidence: Evidence,
    /// The word that the resource's own parameter must end in, as `name` for `secret_name`.
    pub(super) known_by: Option<&'a str>,
    /// Whether the value is a number that may well be an amount, as `fee` is.
    pub(super) is_number: bool,
    /// Text around the noun, which may hold the words that it leaves out.
    pub(super) context: [&'a str; 2],
}

impl<'a> Nouns<'a> {
    pub(super) fn new(api: &'a Api<'a>) -> Self {
        let profiles: Vec<_> =
            (0..api.resources.len()).map(|resource| profile(api, resource)).collect();
        let mut by_noun = HashMap::<String, Vec<Entry>>::default();
        for (resource, profile) in profiles.iter().enumerate().filter(|(_, it)| it.weight > 0) {
            let name = noun_words(api.tree.nodes[api.resources[resource].node].label);
            for start in name.len().saturating_sub(MAX_WORDS)..name.len() {
                let left_out = name[..start].chunks(1).map(noun_key).collect();
                by_noun
                    .entry(noun_key(&name[start..]))
                    .or_default()
                    .push(Entry { resource, left_out });
            }
            if let Some(&qualifier) = profile.qualifiers.first() {
                let qualified = [name_words(api.tree.nodes[qualifier].label), name].concat();
                by_noun
                    .entry(noun_key(&qualified))
                    .or_default()
                    .push(Entry { resource, left_out: Vec::new() });
            }
        }
        for entries in by_noun.values_mut() {
            entries
                .sort_by_key(|entry| (entry.left_out.len(), profiles[entry.resource].scopes.len()));
            entries.truncate(MAX_NAMESAKES);
        }
        Self { api, by_noun, profiles }
    }

    pub(super) fn has(&self, noun: &[String]) -> bool {
        self.by_noun.contains_key(&noun_key(noun))
    }

    /// Whether a resource is that of the tool which is being read.
    pub(super) fn is_own(&self, resource: usize, from: &Viewpoint<'_>) -> bool {
        self.api.owners[from.node] == Some(resource)
    }

    /// The resource that `noun` means, unless none fits or two fit equally well.
    pub(super) fn resolve(&self, noun: &[String], from: &Viewpoint<'_>) -> Option<usize> {
        let entries = self.by_noun.get(&noun_key(noun))?;
        let context = LazyCell::new(|| {
            let texts = from.context.into_iter().chain([self.api.tree.nodes[from.node].label]);
            texts.flat_map(name_words).map(|word| noun_key(&[word])).collect::<Vec<_>>()
        });
        let (is_alone, is_compound) = (entries.len() == 1, noun.len() > 1);
        let mut ranked: Vec<_> = (entries.iter())
            .map(|entry| (entry, self.fit(entry, from, &|word| context.contains(word))))
            .filter(|(entry, fit)| self.is_possible(entry, fit, from, is_alone, is_compound))
            .map(|(entry, fit)| (fit, entry.resource))
            .collect();
        ranked.sort_unstable_by(|a, b| b.cmp(a));
        match ranked.as_slice() {
            [best, second, ..] if best.0 == second.0 => None,
            all => all.first().map(|best| best.1),
        }
    }

    fn fit(
        &self,
        entry: &Entry,
        from: &Viewpoint<'_>,
        in_context: &dyn Fn(&String) -> bool,
    ) -> Fit {
        let Api { tree, nouns, resources, .. } = self.api;
        let (profile, node) = (&self.profiles[entry.resource], resources[entry.resource].node);
        // Nothing is in the scope of itself: an issue's labels are the repository's.
        let is_above = |&segment: &usize| {
            tree.ancestry(from.node).skip(1).any(|at| nouns[at] == nouns[segment])
        };
        let is_hinted = |at: &usize| is_above(at) || in_context(&nouns[*at]);
        let found = entry.left_out.iter().filter(|word| in_context(word)).count();
        let is_declared = from.evidence == Evidence::Declared;
        Fit {
            in_scope: profile.scopes.iter().all(is_above),
            missing: Reverse(entry.left_out.len() - found),
            filled_in: if is_declared { found } else { usize::from(found == 0) },
            is_managed: profile.weight > 2,
            strangers: Reverse(profile.qualifiers.iter().filter(|at| !is_hinted(at)).count()),
            shared: tree.ancestry(node).skip(1).filter(is_above).count(),
            weight: profile.weight,
            depth: Reverse(tree.ancestry(node).count()),
        }
    }

    /// The weaker the evidence and the commoner the noun, the nearer a resource has to be.
    fn is_possible(
        &self,
        entry: &Entry,
        fit: &Fit,
        from: &Viewpoint<'_>,
        is_alone: bool,
        is_compound: bool,
    ) -> bool {
        let profile = &self.profiles[entry.resource];
        let (is_whole, is_complete) = (entry.left_out.is_empty(), fit.missing.0 == 0);
        let is_near = fit.in_scope && fit.strangers.0 == 0;
        let is_telling =
            is_near || fit.in_scope && (is_alone || is_compound) || is_alone && is_compound;
        let is_itself = self.is_own(entry.resource, from);
        let fits = match from.evidence {
            Evidence::Name => is_near && is_whole && profile.weight > 1,
            Evidence::Id => is_telling && (is_whole || is_complete && profile.weight > 1),
            Evidence::Declared if is_whole => is_telling,
            Evidence::Declared => {
                is_telling && !is_itself && profile.weight > 1 && (fit.filled_in > 0 || is_alone)
            }
            Evidence::Path => is_whole && (fit.in_scope || is_alone),
        };
        fits && from.known_by.is_none_or(|word| word == profile.known_by)
            && !(from.is_number && profile.has_text_ids)
    }
}

/// How well a resource fits a noun, by what matters most first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Fit {
    /// Whether the caller has the ids that it takes to reach the resource.
    in_scope: bool,
    /// The words of its name that neither the noun nor its context has.
    missing: Reverse<usize>,
    /// For a declared reference, the words that the context adds. Else, 1 if none were needed.
    filled_in: usize,
    is_managed: bool,
    /// Its qualifiers that neither the caller's path nor the context has.
    strangers: Reverse<usize>,
    /// The segments that its path shares with the caller's.
    shared: usize,
    weight: u8,
    depth: Reverse<usize>,
}

/// The longest noun that is looked for.
pub(super) const MAX_WORDS: usize = 5;

fn profile(api: &Api<'_>, resource: usize) -> Profile {
    let Api { tree, .. } = api;
    let index = api.resources[resource].node;
    let node = &tree.nodes[index];
    let has_items = tree.tools_at(index).any(|tool| tool.on_item);
    let can = |action| u8::from(api.can(resource, action));
    let weight = match (has_items, node.parameter) {
        (true, _) => {
            1 + can(Action::Get) + can(Action::List).max(can(Action::Create)) + can(Action::Create)
        }
        (false, Some(_)) => can(Action::List).max(2 * can(Action::Create)),
        (false, None) => can(Action::Create).max(u8::from(node.label == "me")),
    };
    let steps = || tree.ancestry(index).map(|at| &tree.nodes[at]);
    let is_telling = |at: &usize| !is_noise(tree.nodes[*at].label);
    Profile {
        weight,
        scopes: steps()
            .filter(|step| step.below_item)
            .map(|step| step.parent)
            .filter(is_telling)
            .collect(),
        qualifiers: steps()
            .take_while(|step| !step.below_item)
            .map(|step| step.parent)
            .filter(is_telling)
            .collect(),
        has_text_ids: has_text_ids(api, index),
        known_by: node.parameter.and_then(|name| name_words(name).pop()).unwrap_or_default(),
    }
}

fn has_text_ids(api: &Api<'_>, node: usize) -> bool {
    api.tree.tools_at(node).find(|tool| tool.on_item).is_some_and(|tool| {
        let name = tool.parameters.last().map(|(_, name)| *name);
        let id =
            tool.operation.arguments.iter().find(|argument| Some(argument.name.as_str()) == name);
        id.is_some_and(|id| tool.service.schemas.resolve(&id.schema).types == Types::STRING)
    })
}
