//! Judges whether one field of a request refers to a resource, and to which.

use super::EdgeKind;
use super::nouns::{Evidence, MAX_WORDS, Nouns, Viewpoint};
use super::words::{is_among, name_words, words};
use crate::model::ir::{Resolved, Types};

/// Endings that make a name that of an id, whatever the resource's path calls it.
const ID_WORDS: &[&str] =
    &["id", "ids", "uuid", "uuids", "guid", "uid", "sid", "gid", "arn", "ref", "refs"];

/// Endings that do so only if the resource's path parameter ends alike.
const KEY_WORDS: &[&str] = &["name", "number", "slug", "key", "sha", "code"];

const REFERENCE_WORDS: &[&str] = &["ref", "refs", "reference", "references"];

/// Words that end a noun phrase in a description.
const NOUN_ENDS: &[&str] = &[
    "to", "that", "which", "whose", "this", "for", "from", "in", "on", "of", "with", "or", "if",
    "you", "object", "being", "used",
];

/// Nouns that name a plain value far more often than a resource.
const VALUE_WORDS: &[&str] = &[
    "action",
    "address",
    "body",
    "code",
    "comment",
    "config",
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
    /// The opening of the description, which says what the value is.
    pub(super) lead: &'a str,
    /// How many objects it is within.
    pub(super) depth: usize,
    pub(super) schema: Resolved<'a>,
}

impl Field<'_> {
    /// The resource that the field refers to, for a tool at `node`.
    pub(super) fn target(&self, nouns: &Nouns<'_>, node: usize) -> Option<(usize, EdgeKind)> {
        let (kind, evidence) = match &self.schema.details().refers_to {
            Some(_) => (EdgeKind::Reference, Evidence::Declared),
            None if self.could_be_id() => (EdgeKind::Id, Evidence::Id),
            None => return None,
        };
        let context = [self.holder, self.lead];

        let from = Viewpoint { node, evidence, known_by: None, is_number: false, context };
        let target = match self.schema.details().refers_to.as_deref() {
            Some("") => self.declared(nouns, &from),
            Some(kind) => nouns.resolve(&name_words(kind), &from),
            None => self.named(nouns, &from),
        };
        Some((target?, kind))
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
    fn declared(&self, nouns: &Nouns<'_>, from: &Viewpoint<'_>) -> Option<usize> {
        let anywhere = |text: &str, least: usize| {
            let text = without_fillers(text);
            let lengths = (least..=MAX_WORDS.min(text.len())).rev();
            let found = lengths.flat_map(|length| text.windows(length).rev());
            // Text about a field often names what has the field, too.
            found.filter_map(|noun| nouns.resolve(noun, from)).find(|&it| !nouns.is_own(it, from))
        };
        let name = without_fillers(self.name);
        if name.is_empty() {
            return [self.lead, self.holder, self.parent]
                .into_iter()
                .find_map(|text| anywhere(text, 1));
        }
        nouns
            .resolve(&name_words(self.name), from)
            .or_else(|| nouns.resolve(&name, from))
            .or_else(|| anywhere(self.lead, 2))
            .or_else(|| by_tail(&name, nouns, from))
            .or_else(|| anywhere(self.name, 2))
    }

    fn named(&self, nouns: &Nouns<'_>, from: &Viewpoint<'_>) -> Option<usize> {
        let name = name_words(self.name);
        let by_parent = || nouns.resolve(&without_fillers(self.parent), from);
        match name.as_slice() {
            [only] if is_among(only, &["id", "ids"]) => {
                by_parent().or_else(|| self.described(nouns, from))
            }
            [only] if only == "name" => self.is_in_reference().then(by_parent)?,
            [head @ .., _, last] if is_among(last, ID_WORDS) => {
                by_tail(&name[..=head.len()], nouns, from)
            }
            _ => self.by_whole_name(&name, nouns, from).or_else(|| self.by_key(&name, nouns, from)),
        }
    }

    /// As `customer`, or `default_source` where the description calls it an id.
    fn by_whole_name(
        &self,
        name: &[String],
        nouns: &Nouns<'_>,
        from: &Viewpoint<'_>,
    ) -> Option<usize> {
        let plainly = Viewpoint { evidence: Evidence::Name, ..*from };
        let is_named = !is_value_word(name);
        if words(self.lead).take(8).any(is_id_word) {
            let by_name = || by_tail(name, nouns, if name.len() > 1 { from } else { &plainly });
            return is_named.then(by_name).flatten().or_else(|| self.described(nouns, from));
        }
        let is_number = !self.schema.types.has(Types::STRING);
        let is_count = is_number && self.name.ends_with('s') && self.lead.contains("umber of");
        (is_named && !is_count && self.depth <= 2 && self.parent != "metadata")
            .then(|| nouns.resolve(name, &Viewpoint { is_number, ..plainly }))?
    }

    /// As `secret_name`, where secrets are at `/secrets/{name}`.
    fn by_key(&self, name: &[String], nouns: &Nouns<'_>, from: &Viewpoint<'_>) -> Option<usize> {
        let (last, head) = name.split_last()?;
        let known_by =
            KEY_WORDS.iter().find(|word| last.strip_suffix('s').unwrap_or(last) == **word)?;
        let evidence = if head.len() > 1 { Evidence::Id } else { Evidence::Name };
        let from = Viewpoint { known_by: Some(known_by), evidence, ..*from };
        let parent = name_words(self.parent);
        let noun = if parent.ends_with(head) { &parent } else { head };
        let is_telling = !head.is_empty() && (!is_value_word(head) || head[0] == "secret");
        is_telling.then(|| nouns.resolve(noun, &from).or_else(|| nouns.resolve(head, &from)))?
    }

    fn is_in_reference(&self) -> bool {
        let is_marked =
            words(self.parent).last().is_some_and(|word| is_among(word, REFERENCE_WORDS));
        is_marked || self.depth > 0 && self.lead.contains("referen")
    }

    /// The noun of "the ID of a connected account" or of "the account ID".
    fn described(&self, nouns: &Nouns<'_>, from: &Viewpoint<'_>) -> Option<usize> {
        let text = name_words(Some(self.lead).filter(|_| self.depth == 0)?);
        let at = text.iter().position(|word| is_id_word(word))?;
        let noun = match &text[at + 1..] {
            [of, rest @ ..] if of == "of" => rest.split(|word| is_among(word, NOUN_ENDS)).next()?,
            [next, ..] if next == "number" => return None,
            _ => &text[..at],
        };
        by_tail(noun, nouns, &Viewpoint { evidence: Evidence::Name, ..*from })
    }
}

/// Whether a nested field of this name could refer to anything. Most cannot, whatever their place.
pub(super) fn could_refer(name: &str, nouns: &Nouns<'_>) -> bool {
    let name = name_words(name);
    let is_keyed =
        |last: &String| is_among(last, ID_WORDS) || is_among(last.trim_end_matches('s'), KEY_WORDS);
    name.last().is_some_and(is_keyed)
        || (name.len().saturating_sub(MAX_WORDS)..name.len()).any(|start| nouns.has(&name[start..]))
}

/// The resource named by the longest tail of a name, as `team` in `parent_team`.
fn by_tail(name: &[String], nouns: &Nouns<'_>, from: &Viewpoint<'_>) -> Option<usize> {
    let is_foreign = from.evidence != Evidence::Declared
        && name.iter().any(|word| is_among(word, FOREIGN_WORDS));
    let starts = name.len().saturating_sub(MAX_WORDS)..if is_foreign { 1 } else { name.len() };
    starts.into_iter().find_map(|start| match &name[start..] {
        // An API has many kinds of key, and those that it manages are seldom the ones meant.
        [word] if word == "key" => None,
        // What was dropped may be all that tells: a `security_group` is not a `group`.
        tail @ [_] if start > 0 && from.evidence == Evidence::Id => {
            nouns.resolve(tail, &Viewpoint { evidence: Evidence::Name, ..*from })
        }
        tail => nouns.resolve(tail, from),
    })
}

fn without_fillers(name: &str) -> Vec<String> {
    let mut all = name_words(name);
    all.retain(|word| {
        !is_among(word, REFERENCE_WORDS) && !is_among(word, &["object", "objects", "obj", "list"])
    });
    all
}

fn is_id_word(word: &str) -> bool {
    is_among(word, &["id", "ids", "identifier", "identifiers", "uuid", "uuids"])
}

fn is_value_word(name: &[String]) -> bool {
    let [word] = name else { return false };
    // One of these is a text, and several are the API's own.
    is_among(word, &["label", "tag", "task"])
        || [word, word.trim_end_matches('s')].iter().any(|it| is_among(it, VALUE_WORDS))
}
