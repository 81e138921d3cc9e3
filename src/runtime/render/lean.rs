//! `--lean`: leaves out of JSON what a model does not need.

use foldhash::HashMap;
use url::Url;

use super::fields::{identifies, is_link, member};
use crate::model::ir::Map;
use crate::support::json;
use crate::support::text::snake_case;

/// Anything deeper stays as it is.
const MAX_DEPTH: usize = 32;
/// A repeat is shortened only if that saves this many bytes.
const MIN_SAVING: usize = 16;
/// Words in the name of a link that a person opens, or that a next call needs.
const WANTED_LINKS: [&str; 5] = ["browser", "download", "html", "next", "web"];

struct Lean<'a> {
    /// The base URL as it starts a JSON string, with no slash at its end.
    api: Option<String>,
    /// Each object that was written in full, with what stands for its repeats.
    seen: HashMap<&'a str, Option<String>>,
    /// The object that each short form stands for.
    meanings: HashMap<String, &'a str>,
    text: String,
    /// What comes after this many bytes will be cut, so it is only copied.
    limit: usize,
    has_dropped: bool,
    has_shortened: bool,
}

/// The lean JSON and a note that says what is gone, if anything is.
pub(super) fn apply(json: &str, api: Option<&Url>, budget: usize) -> Option<(String, String)> {
    let mut lean = Lean {
        api: api.map(|url| format!("\"{}", url[..url::Position::AfterPath].trim_end_matches('/'))),
        seen: HashMap::default(),
        meanings: HashMap::default(),
        text: String::new(),
        limit: budget.saturating_mul(char::MAX.len_utf8()),
        has_dropped: false,
        has_shortened: false,
    };
    lean.write(json, "", false, MAX_DEPTH);
    let gone = match (lean.has_dropped, lean.has_shortened) {
        // That all is empty, or one link, is the answer itself.
        _ if lean.text == "{}" => return None,
        (false, false) => return None,
        (true, false) => "nulls, empty values and links to the API",
        (false, true) => "the fields of an object that came before",
        (true, true) => "nulls, empty values, links to the API and the fields of a repeated object",
    };
    Some((lean.text, format!("Left out: {gone}. `_select` sees them.")))
}

impl<'a> Lean<'a> {
    /// `path` is the value's JMESPath. `in_links` says that it lies under a name such as `links`.
    fn write(&mut self, json: &'a str, path: &str, in_links: bool, depth: usize) {
        if depth == 0 || self.text.len() > self.limit {
            self.text += json;
        } else if let Some(items) = json::items(json) {
            // Items keep their places, so that an index means the same to `_select`.
            self.text.push('[');
            for (at, item) in items.into_iter().enumerate() {
                self.text.extend((at > 0).then_some(','));
                self.write(item, &format!("{path}[{at}]"), in_links, depth - 1);
            }
            self.text.push(']');
        } else if let Some(Some(short)) = self.seen.get(json) {
            self.text += short;
            self.has_shortened = true;
        } else if let Some(members) = json::members(json) {
            let start = self.text.len();
            self.write_object(&members, path, in_links, depth);
            let short = self.short_form(json, &members, path);
            let saves = |short: &String| short.len() + MIN_SAVING <= self.text.len() - start;
            let short = Some(short).filter(saves);
            self.seen.insert(json, short);
        } else {
            self.text += json;
        }
    }

    fn write_object(&mut self, members: &Map<&'a str>, path: &str, in_links: bool, depth: usize) {
        self.text.push('{');
        let first = self.text.len();
        for (name, value) in members {
            let is_wanted = || snake_case(name).split('_').any(|word| WANTED_LINKS.contains(&word));
            if (in_links || value.starts_with('"')) && value.contains("://") && is_wanted() {
                self.write_name(name, first);
                self.text += value;
                continue;
            }
            // Under any other name, a link is a value, such as the only word on who owns a thing.
            let (is_link, start) = (in_links || is_link(name), self.text.len());
            self.write_name(name, first);
            let value_start = self.text.len();
            self.write(value, &member(path, name), is_link, depth - 1);
            let is_empty = matches!(&self.text[value_start..], "null" | "\"\"" | "[]" | "{}");
            if is_empty || is_link && self.leads_to_the_api(value) {
                self.text.truncate(start);
                self.has_dropped = true;
            }
        }
        self.text.push('}');
    }

    fn write_name(&mut self, name: &str, first: usize) {
        self.text.extend((self.text.len() > first).then_some(','));
        self.text += &json::to_text(&name);
        self.text.push(':');
    }

    fn leads_to_the_api(&self, value: &str) -> bool {
        let rest = self.api.as_ref().and_then(|api| value.strip_prefix(api.as_str()));
        rest.is_some_and(|rest| rest.starts_with(['/', '?', '"']))
    }

    /// An object's id and name, unless another has the same. Otherwise, where its first copy is.
    fn short_form(&mut self, json: &'a str, members: &Map<&str>, path: &str) -> String {
        let named = members.iter().filter(|(name, value)| {
            identifies(name) && !value.starts_with(['{', '[', 'n']) && **value != "\"\""
        });
        let short = json::object(named.take(2).map(|(name, value)| (name.as_str(), *value)));
        if short != "{}" && *self.meanings.entry(short.clone()).or_insert(json) == json {
            return short;
        }
        json::object([("same_as", json::to_text(&path).as_str())])
    }
}
