//! Judges whether one field of a request refers to a resource, and to which.

use super::EdgeKind;
use super::nouns::{Evidence, MAX_WORDS, Nouns, Viewpoint};
use super::words::{is_among, spelt_out, words};
use crate::ir::Resolved;
use crate::ir::Types;
use crate::text::first_sentence;

/// Endings that make a name that of an id, whatever the resource's path calls it.
const ID_WORDS: &[&str] =
    &["id", "ids", "uuid", "uuids", "guid", "uid", "sid", "gid", "arn", "ref", "refs"];

/// Endings that do so only if the resource's path parameter ends alike.
const KEY_WORDS: &[&str] = &["name", "number", "slug", "key", "sha", "code"];

/// Words around the noun in the name of a declared reference.
const FILLERS: &[&str] =
    &["ref", "refs", "reference", "references", "object", "objects", "obj", "list", "type"];

/// Nouns that name a plain value far more often than a resource.
const VALUE_WORDS: &[&str] = &[
    "action",
    "address",
    "body",
    "code",
    "comment",
    "config",
    "configuration",
    "content",
    "country",
    "currency",
    "data",
    "description",
    "domain",
    "email",
    "event",
    "field",
    "file",
    "filter",
    "format",
    "host",
    "input",
    "item",
    "key",
    "language",
    "limit",
    "link",
    "message",
    "metadata",
    "method",
    "name",
    "note",
    "order",
    "page",
    "password",
    "path",
    "permission",
    "query",
    "reason",
    "scope",
    "secret",
    "setting",
    "size",
    "sort",
    "state",
    "status",
    "text",
    "title",
    "token",
    "type",
    "url",
    "value",
    "version",
];

/// Words before a noun that put the thing in another system.
const FOREIGN_WORDS: &[&str] =
    &["external", "remote", "aws", "azure", "gcp", "google", "vendor", "provider"];

/// A field with a value that is a scalar, a list of them, or a declared reference.
pub(super) struct Field<'a> {
    pub(super) name: &'a str,
    /// The name of the field that holds it, or for an argument the last segment of the path.
    pub(super) parent: &'a str,
    /// The name of the shared schema that holds it.
    pub(super) holder: &'a str,
    pub(super) description: &'a str,
    /// How many objects it is within.
    pub(super) depth: usize,
    pub(super) schema: Resolved<'a>,
}

impl Field<'_> {
    /// The resource that the field refers to, for a tool at `node`.
    pub(super) fn target(&self, nouns: &Nouns<'_>, node: usize) -> Option<(usize, EdgeKind)> {
        let context = [self.holder, first_sentence(self.description)];
        let from = |evidence| Viewpoint { node, evidence, known_by: None, context };
        match &self.schema.details().refers_to {
            Some(kind) => {
                Some((self.declared(kind, nouns, &from(Evidence::Declared))?, EdgeKind::Reference))
            }
            None if self.could_be_id() => {
                Some((self.named(nouns, from(Evidence::Id))?, EdgeKind::Id))
            }
            None => None,
        }
    }

    fn could_be_id(&self) -> bool {
        let is_other_text = matches!(
            self.schema.format.as_str(),
            "date" | "date-time" | "email" | "binary" | "byte" | "password"
        );
        self.schema.types.has(Types::STRING | Types::INTEGER)
            && self.schema.values.is_empty()
            && !is_other_text
    }

    /// A reference refers to something, so any noun in or around its name will do.
    fn declared(&self, kind: &str, nouns: &Nouns<'_>, from: &Viewpoint<'_>) -> Option<usize> {
        if !kind.is_empty() {
            return nouns.resolve(&spelt_out(kind), from);
        }
        let telling = |text| {
            let mut all = spelt_out(text);
            all.retain(|word| !is_among(word, FILLERS));
            all
        };
        let name = telling(self.name);
        let mut texts = vec![name.clone()];
        // Next to a name that says something else, the words around it are about something else.
        if name.is_empty() {
            texts.extend([from.context[1], self.holder, self.parent].map(telling));
        }
        texts.iter().find_map(|text| {
            let lengths = (1..=MAX_WORDS.min(text.len())).rev();
            lengths
                .flat_map(|length| text.windows(length).rev())
                .find_map(|noun| nouns.resolve(noun, from))
        })
    }

    fn named(&self, nouns: &Nouns<'_>, from: Viewpoint<'_>) -> Option<usize> {
        let name = spelt_out(self.name);
        let (last, head) = name.split_last()?;
        let is_reference = || {
            words(self.parent)
                .last()
                .is_some_and(|word| is_among(word, &["ref", "refs", "reference"]))
        };
        if head.is_empty() && (is_among(last, &["id", "ids"]) || last == "name" && is_reference()) {
            let mut parent = spelt_out(self.parent);
            parent.retain(|word| !is_among(word, FILLERS));
            return nouns.resolve(&parent, &from).or_else(|| self.described(nouns, &from));
        }
        if !head.is_empty() && is_among(last, ID_WORDS) {
            return by_tail(head, nouns, &from);
        }
        let by_whole_name = if self.says_id() {
            by_tail(&name, nouns, &from).or_else(|| self.described(nouns, &from))
        } else if self.depth <= 1 && !is_value_word(&name) && !self.is_count(last) {
            nouns.resolve(&name, &Viewpoint { evidence: Evidence::Name, ..from })
        } else {
            None
        };
        by_whole_name.or_else(|| {
            let known_by =
                KEY_WORDS.iter().find(|word| last.strip_suffix('s').unwrap_or(last) == **word)?;
            let is_telling = !head.is_empty() && (!is_value_word(head) || head[0] == "secret");
            is_telling
                .then(|| nouns.resolve(head, &Viewpoint { known_by: Some(known_by), ..from }))?
        })
    }

    /// Whether this is a number of things, as an integer named `seats`.
    fn is_count(&self, last_word: &str) -> bool {
        let is_number = !self.schema.types.has(Types::STRING);
        is_number && last_word.ends_with('s') && self.description.contains("umber of")
    }

    /// Whether the description opens by calling the value an id.
    fn says_id(&self) -> bool {
        words(first_sentence(self.description)).take(8).any(is_id_word)
    }

    /// The noun of "ID of the account" or of "the account ID".
    fn described(&self, nouns: &Nouns<'_>, from: &Viewpoint<'_>) -> Option<usize> {
        let text = spelt_out(first_sentence(self.description));
        let at =
            text.iter().take(12).position(|word| is_id_word(word)).filter(|_| self.depth == 0)?;
        let (before, after) = (&text[..at], &text[at + 1..]);
        let from = Viewpoint { evidence: Evidence::Name, ..*from };
        if after.first().is_some_and(|word| word == "of") {
            let noun = &after[after
                .iter()
                .position(|word| !is_among(word, &["of", "the", "a", "an", "existing"]))?..];
            return (1..=noun.len().min(3))
                .rev()
                .find_map(|length| nouns.resolve(&noun[..length], &from));
        }
        by_tail(before, nouns, &from)
    }
}

/// The resource named by the longest tail of a name, as `team` in `parent_team`.
fn by_tail(name: &[String], nouns: &Nouns<'_>, from: &Viewpoint<'_>) -> Option<usize> {
    if name.iter().any(|word| is_among(word, FOREIGN_WORDS)) {
        return nouns.resolve(name, from);
    }
    (name.len().saturating_sub(MAX_WORDS)..name.len())
        .find_map(|start| nouns.resolve(&name[start..], from))
}

fn is_id_word(word: &str) -> bool {
    is_among(word, &["id", "ids", "identifier", "identifiers", "uuid", "uuids"])
}

fn is_value_word(name: &[String]) -> bool {
    let is_listed = |word: &str| is_among(word, VALUE_WORDS);
    matches!(name, [word] if is_listed(word) || word.strip_suffix('s').is_some_and(is_listed))
}
