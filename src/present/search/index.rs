//! The inverted index: for each term, the tools that have it and how much it says of them.

use foldhash::HashMap;

use super::terms::{is_stop_word, stem, tokens};
use crate::model::graph::words::is_noise;
use crate::model::ir::{Map, Operation, Place, Schema, Schemas, Service};
use crate::support::text::first_sentence;

/// How much of a description is read. What follows is about permissions and edge cases.
const DESCRIPTION_BYTES: usize = 600;

/// How much of an argument's description is read.
const ARGUMENT_BYTES: usize = 160;

/// How many values of an enum are read.
const MAX_VALUES: usize = 16;

/// Verbs that a tool's action already tells, so they are no part of its subject.
const PLAIN_VERBS: &[&str] = &[
    "add", "creat", "delet", "edit", "get", "list", "patch", "read", "remov", "replac", "retriev",
    "return", "set", "updat",
];

/// Where in a tool a word is found.
#[derive(Clone, Copy, PartialEq)]
enum Field {
    Title,
    /// The last fixed segment of the path.
    Leaf,
    Path,
    Name,
    Group,
    Lead,
    Description,
    Argument,
    /// The description of an argument.
    ArgumentDescription,
}

impl Field {
    fn weight(self) -> f32 {
        match self {
            Self::Title | Self::Leaf => 2.0,
            Self::Path | Self::Name | Self::Lead => 0.8,
            Self::Group | Self::Description => 0.5,
            Self::Argument => 0.4,
            Self::ArgumentDescription => 0.3,
        }
    }

    /// How much a word here is part of what the tool is about: by its title, and by its path.
    fn subject(self) -> [f32; 2] {
        match self {
            Self::Title => [1.0, 0.0],
            Self::Leaf => [0.0, 1.0],
            Self::Path => [0.0, 0.6],
            _ => [0.0, 0.0],
        }
    }
}

/// One tool that has a term.
pub(super) struct Posting {
    pub(super) tool: u32,
    /// From 0 to 1, by the fields that have the term.
    pub(super) weight: f32,
    /// The term's share of the tool's title, and of its path. A tool's shares of each add up to 1.
    pub(super) shares: [f32; 2],
}

pub(super) struct Terms {
    /// For each term, its rarity and its tools.
    postings: Map<(f32, Vec<Posting>)>,
    tools: usize,
}

/// A term in one tool.
struct Occurrence {
    term: usize,
    /// A bit for each field.
    fields: u16,
    weight: f32,
    subject: [f32; 2],
}

#[derive(Default)]
struct Reader<'a> {
    /// Each spelling is stemmed once. A stop word has no term.
    spellings: HashMap<&'a str, Option<usize>>,
    /// For each term, how many tools have it, and its latest occurrence.
    terms: Map<(usize, usize)>,
    occurrences: Vec<Occurrence>,
    /// Where the current tool's occurrences start.
    start: usize,
}

impl Terms {
    pub(super) fn new<'a>(tools: impl Iterator<Item = (&'a Service, &'a Operation)>) -> Self {
        let mut reader = Reader::default();
        let spans: Vec<_> =
            tools.map(|(service, operation)| reader.read_tool(service, operation)).collect();
        // A word in every path, as `namespaces` is, still tells where it is the subject.
        let mut counts = vec![0.0; reader.terms.len()];
        for it in &reader.occurrences {
            counts[it.term] += if it.subject.contains(&1.0) { 1.0 } else { 0.3 };
        }
        let rarities: Vec<_> = (reader.terms.keys().zip(&counts))
            .map(|(term, &count)| {
                if PLAIN_VERBS.contains(&term.as_str()) { 0.0 } else { rarity(count, spans.len()) }
            })
            .collect();
        let lists = (reader.terms.into_iter().zip(counts)).map(|((term, (tools, _)), count)| {
            (term, (rarity(count, spans.len()), Vec::with_capacity(tools)))
        });
        let mut terms = Self { postings: lists.collect(), tools: spans.len() };
        for (tool, span) in (0..).zip(spans) {
            let found = &reader.occurrences[span];
            let mass = |it: &Occurrence, side: usize| it.subject[side] * rarities[it.term].sqrt();
            let totals = [0, 1].map(|side| found.iter().map(|it| mass(it, side)).sum::<f32>());
            for it in found {
                let shares = [0, 1].map(|side| mass(it, side) / totals[side].max(f32::EPSILON));
                terms.postings[it.term].1.push(Posting {
                    tool,
                    weight: it.weight / (it.weight + 0.7),
                    shares,
                });
            }
        }
        terms
    }

    pub(super) fn postings(&self, term: &str) -> &[Posting] {
        self.postings.get(term).map_or(&[], |(_, postings)| postings)
    }

    pub(super) fn has(&self, term: &str) -> bool {
        self.postings.contains_key(term)
    }

    pub(super) fn rarity(&self, term: &str) -> f32 {
        self.postings.get(term).map_or(rarity(0.0, self.tools), |(rarity, _)| *rarity)
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &str> {
        self.postings.keys().map(String::as_str)
    }
}

/// The inverse document frequency, kept above 1 so that a common noun still counts.
fn rarity(count: f32, tools: usize) -> f32 {
    1.0 + ((tools as f32 + 1.0) / (count + 1.0)).ln()
}

impl<'a> Reader<'a> {
    fn read_tool(
        &mut self,
        service: &'a Service,
        operation: &'a Operation,
    ) -> std::ops::Range<usize> {
        self.start = self.occurrences.len();
        self.read(&operation.title, Field::Title);
        let fixed = operation.path.rsplit('/').filter(|segment| {
            !segment.starts_with('{') && *segment != "$ref" && !is_noise(segment)
        });
        for (height, segment) in fixed.enumerate() {
            self.read(segment, if height == 0 { Field::Leaf } else { Field::Path });
        }
        self.read(&operation.name, Field::Name);
        for group in operation.tags.iter().chain([&operation.group, &service.name]) {
            self.read(group, Field::Group);
        }
        let description =
            &operation.description[..operation.description.floor_char_boundary(DESCRIPTION_BYTES)];
        let body = description
            .strip_prefix(&operation.title)
            .filter(|rest| rest.starts_with(['.', '\n']))
            .unwrap_or(description);
        self.read(first_sentence(body.trim_start_matches(['.', '\n', ' '])), Field::Lead);
        self.read(body, Field::Description);
        if let Some(about) = service.group_descriptions.get(&operation.group) {
            self.read(
                &about[..about.floor_char_boundary(DESCRIPTION_BYTES / 4)],
                Field::Description,
            );
        }
        for argument in
            operation.arguments.iter().filter(|argument| argument.place != Place::Header)
        {
            self.read_value(&service.schemas, &argument.key, &argument.schema);
            let whole = service.schemas.resolve(&argument.schema).schema;
            let branches = whole.any_of.iter().map(|branch| service.schemas.resolve(branch).schema);
            let fields = branches.chain([whole]).flat_map(|it| &it.properties);
            let sent = fields.filter(|(_, field)| !service.schemas.resolve(field).read_only);
            for (name, field) in sent.take(MAX_VALUES * 2) {
                self.read_value(&service.schemas, name, field);
            }
        }
        self.start..self.occurrences.len()
    }

    fn read_value(&mut self, schemas: &'a Schemas, name: &'a str, schema: &'a Schema) {
        let resolved = schemas.resolve(schema);
        let about =
            &resolved.description[..resolved.description.floor_char_boundary(ARGUMENT_BYTES)];
        self.read(first_sentence(about), Field::ArgumentDescription);
        let values = resolved.schema.values.iter().take(MAX_VALUES);
        for text in values.filter_map(|value| value.as_str()).chain([name]) {
            self.read(text, Field::Argument);
        }
    }

    fn read(&mut self, text: &'a str, field: Field) {
        for word in tokens(text) {
            let Some(term) = self.term(word) else { continue };
            let (count, latest) = &mut self.terms[term];
            if *count == 0 || *latest < self.start {
                (*count, *latest) = (*count + 1, self.occurrences.len());
                self.occurrences.push(Occurrence {
                    term,
                    fields: 0,
                    weight: 0.0,
                    subject: [0.0; 2],
                });
            }
            let found = &mut self.occurrences[*latest];
            if found.fields & 1 << field as u8 == 0 {
                found.fields |= 1 << field as u8;
                found.weight += field.weight();
                found.subject = [0, 1].map(|side| found.subject[side].max(field.subject()[side]));
            }
        }
    }

    fn term(&mut self, word: &'a str) -> Option<usize> {
        *self.spellings.entry(word).or_insert_with(|| {
            let word = word.to_lowercase();
            let entry = (!is_stop_word(&word)).then(|| self.terms.entry(stem(&word)))?;
            let term = entry.index();
            entry.or_default();
            Some(term)
        })
    }
}
