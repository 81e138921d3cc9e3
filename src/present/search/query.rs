//! Reads a request: its intent, and for each word the terms that could stand for it.

use super::index::Terms;
use super::intent::{Intent, Verb};
use super::lexicon::Lexicon;
use super::terms::{is_stop_word, stem, tokens};

/// How many words of a request are read.
const MAX_WORDS: usize = 48;

/// The longest phrase that a synonym can have.
const MAX_PHRASE: usize = 4;

/// Words that come between a verb and its object.
const DETERMINERS: &[&str] = &[
    "a", "an", "the", "this", "that", "these", "my", "our", "some", "all", "another", "on", "with",
    "out", "up", "someone", "me",
];

/// Words that a request may open with before its verb.
const PREAMBLE: &[&str] = &[
    "please", "i", "we", "you", "can", "could", "would", "like", "want", "need", "to", "how", "do",
    "then", "also",
];

const PREPOSITIONS: &[&str] = &["of", "in", "for", "from", "with", "by", "to"];

/// The second word of a verb, which may come after its object, as in "turn the light off".
const PARTICLES: &[&str] = &["away", "back", "down", "off", "on", "out", "over", "up"];

/// Words that can tell two tools apart, but mostly do not.
const WEAK_WORDS: &[&str] = &[
    "all", "another", "every", "first", "i", "me", "much", "my", "new", "one", "our", "own",
    "right", "someone", "who",
];

pub(super) struct Query {
    pub(super) intent: Intent,
    pub(super) wants_many: bool,
    /// Whether it is about the one who asks.
    pub(super) is_personal: bool,
    /// One for each word. A tool scores by the best reading of each.
    pub(super) slots: Vec<Vec<Reading>>,
}

/// A term that could stand for a word.
pub(super) struct Reading {
    pub(super) term: String,
    /// How sure that is, up to 1.
    pub(super) strength: f32,
    /// What a full match adds to a score.
    pub(super) worth: f32,
}

struct Parser<'a> {
    terms: &'a Terms,
    words: Vec<String>,
    stems: Vec<String>,
    slots: Vec<Vec<Reading>>,
}

impl Query {
    /// `is_write_verb` says whether a stem is a verb that some tool's title opens with.
    pub(super) fn new(
        text: &str,
        terms: &Terms,
        lexicon: &Lexicon,
        is_write_verb: impl Fn(&str) -> bool,
    ) -> Self {
        let mut words: Vec<_> = tokens(text).take(MAX_WORDS).map(str::to_lowercase).collect();
        let opens = |at: usize| {
            Verb::at_start(&words[at..]).is_some() || !PREAMBLE.contains(&words[at].as_str())
        };
        words.drain(..(0..words.len()).find(|&at| opens(at)).unwrap_or(0));
        join_particle(&mut words, lexicon);
        let stems: Vec<_> = words.iter().map(|word| stem(word)).collect();
        let verb = Verb::at_start(&words);
        let intent =
            intent(&words, verb.as_ref(), stems.first().is_some_and(|first| is_write_verb(first)));
        let mut object = words.iter().take_while(|word| !PREPOSITIONS.contains(&word.as_str()));
        let wants_many =
            object.any(|word| matches!(word.as_str(), "list" | "all") || is_plural(word));
        let is_personal =
            words.iter().any(|word| matches!(word.as_str(), "my" | "mine" | "myself" | "i"));

        let slots = words.iter().map(|_| Vec::new()).collect();
        let mut parser = Parser { terms, words, stems, slots };
        for at in 0..parser.words.len() {
            parser.read_word(at);
            parser.read_phrases(at, lexicon);
        }
        let plain = verb.filter(|verb| verb.is_plain).map_or(0, |verb| verb.length);
        for (at, (word, slot)) in parser.words.iter().zip(&mut parser.slots).enumerate() {
            if at < plain || WEAK_WORDS.contains(&word.as_str()) {
                slot.iter_mut().for_each(|reading| reading.worth *= 0.3);
            }
        }
        Self { intent, wants_many, is_personal, slots: parser.slots }
    }
}

/// Moves a verb's particle to just after it, if the two are a known phrase.
fn join_particle(words: &mut [String], lexicon: &Lexicon) {
    let is_particle = |word: &String| PARTICLES.contains(&word.as_str());
    let Some(at) = words.iter().take(6).position(is_particle).filter(|&at| at > 1) else { return };
    let phrase = [words[0].clone(), words[at].clone()];
    let is_verb = Verb::at_start(&phrase).is_some_and(|verb| verb.length == 2);
    if is_verb || !lexicon.meanings(&phrase.map(|word| stem(&word))).is_empty() {
        words[1..=at].rotate_right(1);
    }
}

/// `opens_with_deed` says whether the API uses the first word as a verb.
fn intent(words: &[String], verb: Option<&Verb>, opens_with_deed: bool) -> Intent {
    match (verb, words) {
        (Some(verb), _) => verb.intent,
        (None, [first, next, ..])
            if !is_plural(first) && (opens_with_deed || DETERMINERS.contains(&next.as_str())) =>
        {
            Intent::Act
        }
        (None, _) => Intent::Unsaid,
    }
}

fn is_plural(word: &str) -> bool {
    !is_stop_word(word) && word != "details" && crate::model::graph::words::is_plural(word)
}

impl Parser<'_> {
    fn read_word(&mut self, at: usize) {
        let (word, own) = (self.words[at].clone(), self.stems[at].clone());
        if let Some(next) = self.words.get(at + 1) {
            // "health check" finds `healthchecks`.
            let joined = stem(&format!("{word}{next}"));
            if word.len() > 1 && next.len() > 1 && joined != own {
                self.offer(at..at + 2, &[joined], 1.0);
            }
        }
        if is_stop_word(&word) || word.bytes().all(|byte| byte.is_ascii_digit()) {
            return;
        }
        self.offer(at..at + 1, std::slice::from_ref(&own), 1.0);
        // "daemonset" finds `daemon_set`.
        let cuts =
            (3..word.len().saturating_sub(2)).filter_map(|cut| word.split_at_checked(cut)).take(24);
        let mut halves = cuts.map(|(head, tail)| [stem(head), stem(tail)]);
        if let Some(halves) = halves.find(|halves| halves.iter().all(|half| self.terms.has(half))) {
            self.offer(at..at + 1, &halves, 0.7);
        }
        let is_unknown = !self.terms.has(&own);
        if let Some(root) = word.strip_prefix("re").filter(|root| is_unknown && root.len() > 3) {
            self.offer(at..at + 1, &[stem(root)], 0.7);
        }
        let kin = self
            .terms
            .iter()
            .filter(|term| is_kin(&own, term) || is_unknown && is_misspelling(&own, term));
        for term in kin.take(4) {
            self.offer(at..at + 1, &[term.to_owned()], 0.6);
        }
    }

    fn read_phrases(&mut self, at: usize, lexicon: &Lexicon) {
        for end in at + 1..=self.stems.len().min(at + MAX_PHRASE) {
            for (meaning, strength) in lexicon.meanings(&self.stems[at..end]) {
                self.offer(at..end, meaning, *strength);
            }
        }
    }

    /// Lets `meaning` stand for the words of `span`, if the tools have all its terms.
    fn offer(&mut self, span: std::ops::Range<usize>, meaning: &[String], strength: f32) {
        if meaning.is_empty() || !meaning.iter().all(|term| self.terms.has(term)) {
            return;
        }
        for step in 0..span.len().max(meaning.len()) {
            let (at, term) =
                (span.start + step.min(span.len() - 1), &meaning[step.min(meaning.len() - 1)]);
            // A rare synonym is worth no more than the word that was said.
            let rarity = self.terms.rarity(term).min(self.terms.rarity(&self.stems[at]));
            let is_spread = meaning.len() > span.len();
            let worth = strength * rarity * if is_spread { 0.7 } else { 1.0 };
            let reading = Reading { term: term.clone(), strength, worth };
            if step < span.len() {
                self.slots[at].push(reading);
            } else if !self.slots[self.words.len()..]
                .iter()
                .flatten()
                .any(|known| known.term == *term)
                && !self.stems.contains(term)
            {
                self.slots.push(vec![reading]);
            }
        }
    }
}

/// Whether two stems are of one family, as those of "subscribe" and "subscription".
fn is_kin(one: &str, other: &str) -> bool {
    let shared = one.bytes().zip(other.bytes()).take_while(|(a, b)| a == b).count();
    shared >= 6 && one != other && one.len().max(other.len()) - shared <= 2
}

fn is_misspelling(wrong: &str, term: &str) -> bool {
    let could_be = wrong.len() >= 5
        && wrong.len().abs_diff(term.len()) <= 1
        && wrong.bytes().next() == term.bytes().next();
    could_be && strsim::osa_distance(wrong, term) == 1
}
