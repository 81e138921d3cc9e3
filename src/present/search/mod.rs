//! Finds the tools that a request in plain words needs.
//!
//! A tool scores by the `terms` that it shares with the `query`, by how much of its own subject
//! the query covers, which puts a plain resource above its deep variants, and by how well it
//! serves the query's `intent`. Where a model has said how close each tool's `meaning` is, that
//! counts too. The graph then adds the tools that give the best hits their ids.

mod answer;
mod index;
mod intent;
mod lexicon;
mod meaning;
mod query;
mod request;
mod results;
mod terms;

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashSet;

use self::index::Terms;
use self::intent::{Effect, Intent, Verb};
use self::lexicon::Lexicon;
pub(crate) use self::meaning::text_of;
use self::query::Query;
pub(crate) use self::request::Request;
pub(crate) use self::results::Hit;
use crate::model::Compiled;
use crate::model::graph::{Action, Graph};
use crate::model::ir::{Map, Operation, Service};

/// The search index of one [`Compiled`], which each search must be given again.
pub(crate) struct Index {
    terms: Terms,
    lexicon: Lexicon,
    tools: Vec<Entry>,
    by_name: Map<usize>,
    /// The stems of the verbs that the titles of writing tools open with.
    write_verbs: HashSet<String>,
}

struct Entry {
    /// The indices of its service and its operation.
    place: (usize, usize),
    effect: Effect,
    /// The factor for its score, whatever the request.
    prior: f32,
}

/// A word that titles open with.
struct Opening {
    intent: Option<Intent>,
    /// Whether any tool with such a title changes something.
    writes: bool,
}

/// What a tool has gathered from the words of a request so far.
#[derive(Clone, Copy, Default)]
struct Tally {
    score: f32,
    /// How much of its title, and of its path, they cover.
    coverage: [f32; 2],
}

impl Tally {
    /// Either the title or the path may be wordy, so the better covered one counts for more.
    fn total(self) -> f32 {
        let [title, path] = self.coverage;
        // The constant lets the verb and the tool's standing decide among faint matches.
        let score = if self.score > 0.0 { self.score + 0.4 } else { 0.0 };
        score * (1.0 + 0.7 * title.max(path) + 0.3 * title.min(path))
    }
}

impl Index {
    pub(crate) fn new(compiled: &Compiled) -> Self {
        let (terms, graph) = rayon::join(|| Terms::new(compiled.tools()), || compiled.graph());
        let synonyms: BTreeSet<_> =
            compiled.services().iter().flat_map(|service| &service.synonyms).collect();
        let mut lexicon = Lexicon::new(synonyms);
        let (mut tools, mut by_name, mut openings) =
            (Vec::new(), Map::default(), Map::<Opening>::default());
        for (service_index, service) in compiled.services().iter().enumerate() {
            for (operation_index, operation) in service.operations.iter().enumerate() {
                let first =
                    terms::tokens(&operation.title).next().unwrap_or_default().to_lowercase();
                let opening = openings.entry(first).or_insert_with_key(|first| Opening {
                    intent: title_intent(first),
                    writes: false,
                });
                opening.writes |= !operation.hints.read_only;
                by_name.insert(operation.name.clone(), tools.len());
                tools.push(Entry::new(
                    graph,
                    operation,
                    (service_index, operation_index),
                    opening.intent,
                ));
                let leaf = operation.path.rsplit('/').find(|segment| !segment.starts_with('{'));
                for name in operation.title.split(' ').chain(leaf) {
                    lexicon.add_acronym(name, |acronym| !terms.has(acronym));
                }
            }
        }
        let write_verbs = openings
            .iter()
            .filter(|(_, opening)| opening.writes)
            .map(|(word, _)| terms::stem(word));
        Self { terms, lexicon, tools, by_name, write_verbs: write_verbs.collect() }
    }

    fn query(&self, text: &str) -> Query {
        Query::new(text, &self.terms, &self.lexicon, |stem| self.write_verbs.contains(stem))
    }

    /// The best tools for one text with their scores, best first.
    ///
    /// `closeness` is empty, or says for each tool how near its meaning is.
    fn rank(
        &self,
        query: &Query,
        closeness: &[f32],
        limit: usize,
        keep: &dyn Fn(usize) -> bool,
    ) -> Vec<(usize, f32)> {
        let tallies = self.tally(query);
        let is_found = |&tool: &usize| tallies[tool].score > 0.0 || !closeness.is_empty();
        let found = (0..self.tools.len()).filter(is_found).filter(|&tool| keep(tool));
        let factor = |tool: usize| self.tools[tool].factor(query);
        let mut scores: Vec<_> =
            found.map(|tool| (tool, tallies[tool].total() * factor(tool))).collect();
        meaning::blend(&mut scores, closeness, factor);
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
                    for (covered, share) in tallies[tool].coverage.iter_mut().zip(posting.shares) {
                        *covered += gain * share;
                    }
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

impl Entry {
    fn new(
        graph: &Graph,
        operation: &Operation,
        place: (usize, usize),
        titled: Option<Intent>,
    ) -> Self {
        let role = graph.resource_of(&operation.name);
        let action = role.map_or(Action::Other, |(_, action)| action);
        let prominence = role.map_or(1, |(resource, _)| resource.prominence) as f32;
        let parents =
            operation.path.split("}/").skip(1).filter(|rest| !rest.starts_with('{')).count() as f32;
        let standing = if operation.deprecated { 0.75 } else { 1.0 };
        Self {
            place,
            effect: Effect {
                action,
                read_only: operation.hints.read_only,
                is_personal: is_personal(operation),
                titled,
            },
            prior: standing * (1.0 + 0.07 * prominence.ln()) / (1.0 + 0.1 * parents),
        }
    }

    /// What its score is multiplied by, whichever words it shares with the query.
    fn factor(&self, query: &Query) -> f32 {
        let fit = query.intent.fit(self.effect, query.wants_many).powf(1.3);
        let whose = if query.is_personal && self.effect.is_personal { 1.15 } else { 1.0 };
        fit * whose * self.prior
    }
}

fn is_personal(operation: &Operation) -> bool {
    let mut segments = operation.path.split('/');
    segments.any(|segment| matches!(segment, "me" | "my" | "self"))
        || ["authenticated user", "current user"].iter().any(|who| operation.title.contains(who))
}

/// The intent of a title's first word, which may be written as "Creates".
fn title_intent(first: &str) -> Option<Intent> {
    let verb = |word: &str| Verb::at_start(&[word.to_owned()]);
    verb(first).or_else(|| verb(first.strip_suffix('s')?)).map(|verb| verb.intent)
}
