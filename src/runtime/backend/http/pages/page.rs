//! One reply seen as a page: its items, and what it says about them.

use serde_json::Value;

use super::configured;
use super::names::SIGNPOSTS;
use crate::model::ir::Pages;
use crate::runtime::Reply;
use crate::support::json;
use crate::support::text::fold;

/// Names of the member that holds the items, where there are several arrays.
const LISTS: [&str; 8] =
    ["items", "data", "value", "values", "results", "records", "entries", "hits"];
/// Arrays that are never the items.
const ASIDES: [&str; 5] = ["links", "_links", "errors", "warnings", "messages"];
/// Paging fields lie this deep at most, as in `links.pages.next`.
const MAX_DEPTH: usize = 3;

pub(super) struct Page {
    /// How many items it has, if it has a list.
    pub(super) size: Option<u64>,
    pub(super) last_id: Option<Value>,
    /// What the config's `pages` finds as the next page's token.
    pub(super) token: Option<Result<Option<Value>, String>>,
    /// The scalars around the items, and then the headers, each by its folded name.
    facts: Vec<(String, Value)>,
}

impl Page {
    pub(super) fn of(reply: &Reply, pages: Option<&Pages>) -> Self {
        let body =
            str::from_utf8(&reply.body).unwrap_or_default().trim_start_matches('\u{feff}').trim();
        let items = find_items(body, pages.and_then(configured::items_path)).map(|(_, it)| it);
        let last = items.as_ref().and_then(|items| json::members(items.last()?));
        let token =
            |pages| configured::token(pages, &reply.decoded().ok_or("the reply is not JSON")?);
        let mut page = Self {
            size: items.map(|items| items.len() as u64),
            last_id: last.and_then(|last| scalar(last.get("id")?)),
            token: pages.map(token),
            facts: Vec::new(),
        };
        page.gather("", body, MAX_DEPTH);
        for (name, value) in &reply.headers {
            let (name, Ok(value)) = (name.as_str(), value.to_str()) else { continue };
            let names = [name.strip_prefix("x-").unwrap_or(name)].into_iter().chain(endings(name));
            page.facts.extend(names.map(|name| (fold(name), value.into())));
        }
        page
    }

    /// The facts of these names, in the order of the names.
    pub(super) fn facts(&self, names: &[&str]) -> impl Iterator<Item = &Value> {
        let named = |name| self.facts.iter().filter(move |(known, _)| known == name);
        names.iter().flat_map(named).map(|(_, value)| value)
    }

    pub(super) fn count(&self, names: &[&str]) -> Option<u64> {
        self.facts(names).find_map(json::count)
    }

    pub(super) fn flag(&self, names: &[&str]) -> Option<bool> {
        self.facts(names).find_map(|value| value.as_bool().or_else(|| value.as_str()?.parse().ok()))
    }

    fn gather(&mut self, parent: &str, object: &str, depth: usize) {
        let mut nested = Vec::new();
        for (name, value) in json::members(object).unwrap_or_default() {
            // `next: {href}` and `next_page: {offset}` read as `next_href` and `next_page_offset`.
            let name = if parent.starts_with("next") {
                format!("{parent}{}", fold(&name))
            } else {
                fold(&name)
            };
            match value.as_bytes().first() {
                Some(b'{') if depth > 1 => nested.push((name, value)),
                Some(b'[') if name == "links" => self.gather_links(value),
                Some(b'{' | b'[') => {}
                _ => self.facts.extend(scalar(value).map(|value| (name, value))),
            }
        }
        nested.into_iter().for_each(|(name, object)| self.gather(&name, object, depth - 1));
    }

    /// `links: [{rel: "next", href}]`.
    fn gather_links(&mut self, links: &str) {
        let links: Vec<Value> = serde_json::from_str(links).unwrap_or_default();
        let next = links.iter().find(|link| link["rel"] == "next");
        self.facts.extend(next.map(|link| ("nexthref".to_owned(), link["href"].clone())));
    }
}

/// Whether a header's name says that it is about pages.
pub(super) fn is_signpost(name: &str) -> bool {
    SIGNPOSTS.iter().any(|word| name.contains(word))
}

/// A header's name without a vendor's words: `x-ms-continuationtoken` is also `continuationtoken`,
/// but `x-prev-cursor` is not `cursor`.
fn endings(header: &str) -> impl Iterator<Item = &str> {
    const QUALIFIERS: [&str; 7] = ["prev", "before", "first", "last", "current", "has", "per"];
    let splits = header.match_indices('-').map(|(at, _)| header.split_at(at));
    let plain = splits.take_while(|(start, _)| !QUALIFIERS.iter().any(|it| start.contains(it)));
    plain.map(|(_, ending)| ending).filter(|ending| is_signpost(ending))
}

/// A number too long for 64 bits is kept as text, since as a cursor it must go back unchanged.
pub(super) fn scalar(json: &str) -> Option<Value> {
    let value: Value = serde_json::from_str(json).ok()?;
    Some(if value.is_f64() { json.into() } else { value })
}

/// The members that lead to a page's items, and the items. The config may have `named` the members.
pub(in crate::runtime) fn find_items(
    body: &str,
    named: Option<Vec<String>>,
) -> Option<(Vec<String>, Vec<&str>)> {
    if let Some(path) = named {
        let list = path.iter().try_fold(body, |here, name| json::members(here)?.get(name).copied());
        return Some((path, list.and_then(json::items).unwrap_or_default()));
    }
    let (mut path, mut here) = (Vec::new(), body);
    for _ in 0..MAX_DEPTH {
        let Some(members) = json::members(here) else { break };
        let rank = |(name, value): &(String, &str)| {
            let is_list = value.starts_with('[');
            (
                is_list && LISTS.contains(&name.as_str()),
                is_list && value.len() > 2,
                is_list,
                value.len(),
            )
        };
        let containers = (members.into_iter()).filter(|(name, value)| {
            value.starts_with(['[', '{']) && !ASIDES.contains(&name.as_str())
        });
        let (name, value) = containers.max_by_key(rank)?;
        path.push(name);
        here = value;
    }
    Some((path, json::items(here)?))
}
