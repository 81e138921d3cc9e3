//! Picks the resource that a noun means, as seen from one place in the API.

use std::cmp::Reverse;

use foldhash::HashMap;

use super::Action;
use super::resources::{Api, MAX_NAMESAKES, noun_words};
use super::words::{is_noise, noun_key, spelt_out};

/// The resources that can be referred to, by their names and the tails of their names.
pub(super) struct Nouns<'a> {
    api: &'a Api<'a>,
    by_noun: HashMap<String, Vec<Entry>>,
    profiles: Vec<Profile>,
}

/// A resource under one noun: `origin_pools` is under `pool`, with `origin` left out.
pub(super) struct Entry {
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
}

/// How sure it is that a value refers to some resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Evidence {
    /// It only shares a name with one.
    Name,
    /// Its name or its description says that it is an id.
    Id,
    /// Its schema is that of a reference.
    Declared,
}

/// The place that a noun is used at.
pub(super) struct Viewpoint<'a> {
    pub(super) node: usize,
    pub(super) evidence: Evidence,
    /// The word that the resource's own parameter must end in, as `name` for `secret_name`.
    pub(super) known_by: Option<&'a str>,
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
                let left_out = name[..start].iter().map(key_of).collect();
                by_noun
                    .entry(noun_key(&name[start..]))
                    .or_default()
                    .push(Entry { resource, left_out });
            }
            if let Some(&qualifier) = profile.qualifiers.first() {
                let qualified = [spelt_out(api.tree.nodes[qualifier].label), name].concat();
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

    /// The resource that `noun` means, unless none fits or two fit equally well.
    pub(super) fn resolve(&self, noun: &[String], from: &Viewpoint<'_>) -> Option<usize> {
        let entries = self.by_noun.get(&noun_key(noun))?;
        let mut context = Vec::new();
        if entries.len() > 1 || !entries[0].left_out.is_empty() {
            let texts = from.context.into_iter().chain([self.api.tree.nodes[from.node].label]);
            context.extend(texts.flat_map(spelt_out).map(|word| key_of(&word)));
        }
        let is_alone = entries.len() == 1;
        let mut ranked: Vec<_> = (entries.iter())
            .filter_map(|entry| Some((self.fit(entry, is_alone, from, &context)?, entry.resource)))
            .collect();
        ranked.sort_unstable_by(|a, b| b.cmp(a));
        match ranked.as_slice() {
            [best, second, ..] if best.0 == second.0 => None,
            all => all.first().map(|best| best.1),
        }
    }

    /// How well a resource fits, or nothing if it cannot be meant.
    fn fit(
        &self,
        entry: &Entry,
        is_alone: bool,
        from: &Viewpoint<'_>,
        context: &[String],
    ) -> Option<impl Ord + use<>> {
        let Api { tree, nouns, resources, .. } = self.api;
        let (profile, node) = (&self.profiles[entry.resource], resources[entry.resource].node);
        let is_shared =
            |&segment: &usize| tree.ancestry(from.node).any(|at| nouns[at] == nouns[segment]);
        let in_scope = profile.scopes.iter().all(is_shared);
        let is_hinted = |at: &usize| is_shared(at) || context.contains(&nouns[*at]);
        let strangers = profile.qualifiers.iter().filter(|at| !is_hinted(at)).count();
        let found = entry.left_out.iter().filter(|word| context.contains(word)).count();
        let missing = entry.left_out.len() - found;
        let is_itself = self.api.owners[from.node] == Some(entry.resource);

        let possible = match from.evidence {
            Evidence::Name => {
                in_scope && strangers == 0 && entry.left_out.is_empty() && profile.weight > 1
            }
            Evidence::Id => (in_scope || is_alone && entry.left_out.is_empty()) && missing == 0,
            Evidence::Declared => {
                (missing == 0 || found > 0 || is_alone) && !(is_itself && found > 0)
            }
        };
        let is_known_so = from.known_by.is_none_or(|word| word == profile.known_by);
        let shared = tree.ancestry(node).skip(1).filter(is_shared).count();
        let depth = tree.ancestry(node).count();
        let rank = (
            in_scope,
            Reverse(missing),
            found,
            profile.weight > 2,
            Reverse(strangers),
            shared,
            profile.weight,
            Reverse(depth),
        );
        (possible && is_known_so).then_some(rank)
    }
}

/// The longest noun that is looked for.
pub(super) const MAX_WORDS: usize = 5;

fn key_of(word: &String) -> String {
    noun_key(std::slice::from_ref(word))
}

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
        (false, Some(_)) => can(Action::List) + can(Action::Create),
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
        known_by: node.parameter.and_then(|name| spelt_out(name).pop()).unwrap_or_default(),
    }
}
