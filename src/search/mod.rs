//! Finds the tools that a request in plain words needs, with no network and no model.
//!
//! A tool scores by the `terms` that it shares with the `query`, by how much of its own subject
//! the query covers, which puts a plain resource above its deep variants, and by how well it
//! serves the query's `intent`. The graph then adds the tools that give the best hits their ids.

mod index;
mod intent;
mod lexicon;
mod query;
mod results;
mod terms;

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashSet;

use self::index::Terms;
use self::intent::{Deed, Verb};
use self::lexicon::Lexicon;
use self::query::Query;
pub(crate) use self::results::Hit;
use crate::Compiled;
use crate::graph::Action;
use crate::ir::{Operation, Service};

/// The search index of one [`Compiled`], which each search must be given again.
pub(crate) struct Index {
    terms: Terms,
    lexicon: Lexicon,
    tools: Vec<Entry>,
    by_name: foldhash::HashMap<String, usize>,
    /// The stems of the verbs that the titles of writing tools open with.
    deeds: HashSet<String>,
}

struct Entry {
    /// The indices of its service and its operation.
    place: (usize, usize),
    deed: Deed,
    /// The factor for its score, whatever the request.
    prior: f32,
}

/// What a tool has gathered from the words of a request so far.
#[derive(Clone, Copy, Default)]
struct Tally {
    score: f32,
    coverage: f32,
}

impl Index {
    pub(crate) fn new(compiled: &Compiled) -> Self {
        // Not on rayon's threads: one that waits for the graph may be the one that is to build it.
        let terms = std::thread::scope(|scope| {
            scope.spawn(|| compiled.graph());
            Terms::new(compiled.tools())
        });
        let graph = compiled.graph();
        let synonyms: BTreeSet<_> =
            compiled.services().iter().flat_map(|service| &service.synonyms).collect();
        let mut index = Self {
            terms,
            lexicon: Lexicon::new(synonyms),
            tools: Vec::new(),
            by_name: foldhash::HashMap::default(),
            deeds: HashSet::default(),
        };
        let mut verbs = foldhash::HashMap::default();
        for (service_index, service) in compiled.services().iter().enumerate() {
            for (operation_index, operation) in service.operations.iter().enumerate() {
                let role = graph.resource_of(&operation.name);
                let first =
                    terms::tokens(&operation.title).next().unwrap_or_default().to_lowercase();
                let action = role.map_or(Action::Other, |(_, action)| action);
                if !operation.hints.read_only {
                    index.deeds.insert(terms::stem(&first));
                }
                let titled = *verbs.entry(first).or_insert_with_key(|first| title_intent(first));
                let prominence = role.map_or(1, |(resource, _)| graph.prominence(resource));
                let standing = if operation.deprecated { 0.75 } else { 1.0 };
                index.by_name.insert(operation.name.clone(), index.tools.len());
                index.tools.push(Entry {
                    place: (service_index, operation_index),
                    deed: Deed { action, read_only: operation.hints.read_only, titled },
                    prior: standing * (1.0 + 0.04 * (prominence as f32).ln()),
                });
            }
        }
        index
    }

    /// The best tools for one request with their scores, best first.
    fn rank(&self, text: &str, limit: usize, keep: &dyn Fn(usize) -> bool) -> Vec<(usize, f32)> {
        let query = Query::new(text, &self.terms, &self.lexicon, |stem| self.deeds.contains(stem));
        let tallies = self.tally(&query);
        let found = tallies
            .iter()
            .zip(&self.tools)
            .enumerate()
            .filter(|&(tool, (tally, _))| tally.score > 0.0 && keep(tool));
        let mut scores: Vec<_> = found
            .map(|(tool, (tally, entry))| {
                let fit = query.intent.fit(entry.deed, query.wants_many);
                (tool, tally.score * (0.6 + tally.coverage.min(1.0)) * fit * entry.prior)
            })
            .collect();
        let best_first =
            |a: &(usize, f32), b: &(usize, f32)| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0));
        if scores.len() > limit {
            scores.select_nth_unstable_by(limit, best_first);
            scores.truncate(limit);
        }
        scores.sort_unstable_by(best_first);
        scores
    }

    fn tally(&self, query: &Query) -> Vec<Tally> {
        let mut tallies = vec![Tally::default(); self.tools.len()];
        // A word counts once, by its best reading, and a term covers its share once.
        let mut best = vec![0.0_f32; self.tools.len()];
        let mut strengths = BTreeMap::<&str, f32>::new();
        for slot in query.slots.iter().filter(|slot| !slot.is_empty()) {
            best.fill(0.0);
            for reading in slot {
                let strength = strengths.entry(&reading.term).or_default();
                let gain = (reading.strength - *strength).max(0.0);
                *strength += gain;
                for posting in self.terms.postings(&reading.term) {
                    let tool = posting.tool as usize;
                    let better = (reading.worth * posting.weight - best[tool]).max(0.0);
                    best[tool] += better;
                    tallies[tool].score += better;
                    tallies[tool].coverage += gain * posting.share;
                }
            }
        }
        tallies
    }

    fn tool<'a>(&self, compiled: &'a Compiled, tool: usize) -> (&'a Service, &'a Operation) {
        let (service, operation) = self.tools[tool].place;
        let service = &compiled.services()[service];
        (service, &service.operations[operation])
    }
}

/// The intent of a title's first word, which may be written as "Creates".
fn title_intent(first: &str) -> Option<intent::Intent> {
    let verb = |word: &str| Verb::at_start(&[word.to_owned()]);
    verb(first).or_else(|| verb(first.strip_suffix('s')?)).map(|verb| verb.intent)
}
