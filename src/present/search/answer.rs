//! The answer to a search, with what helps a second try: the API's groups, and its nouns.

use std::cmp::Reverse;

use serde::Serialize;

use super::{Hit, Index, Request};
use crate::model::Compiled;
use crate::model::ir::{Operation, Service};
use crate::support::text;

/// How much of a note is a list of names.
const MAX_NAMES_BYTES: usize = 400;

#[derive(Serialize)]
pub(crate) struct Answer<'a> {
    pub(crate) tools: Vec<Hit<'a>>,
    /// What to try next, if the tools are a guess or there are none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) note: Option<String>,
}

impl Index {
    /// `group` is a group of the spec or a service. The error says that there is none of that name.
    pub(crate) fn answer<'a>(
        &self,
        compiled: &'a Compiled,
        request: &Request,
        group: Option<&str>,
        limit: usize,
    ) -> Result<Answer<'a>, String> {
        let group = group.filter(|group| !group.trim().is_empty());
        let wanted = group.map(text::snake_case);
        let keep = |service: &Service, tool: &Operation| {
            wanted
                .as_ref()
                .is_none_or(|it| *it == service.name || *it == text::snake_case(&tool.group))
        };
        let within = || compiled.tools().filter(|(service, tool)| keep(service, tool));
        let groups = || commonest(compiled.tools().map(|(_, tool)| tool.group.as_str()));
        if let Some(group) = group.filter(|_| within().next().is_none()) {
            let group = text::shorten(group, 100);
            return Err(format!("there is no group `{group}`; the groups are {}", groups()));
        }
        let found = self.find(compiled, request, limit, &keep);
        let note = found.is_weak.then(|| {
            let opening =
                if found.hits.is_empty() { "Nothing matches" } else { "These are guesses" };
            let has_groups = within().zip(within().skip(1)).any(|(a, b)| a.1.group != b.1.group);
            if has_groups && group.is_none() {
                return format!("{opening}. Try the API's own words, or one `group`: {}", groups());
            }
            let resources =
                within().filter_map(|(_, tool)| compiled.graph().resource_of(&tool.name));
            match commonest(resources.map(|(resource, _)| resource.name.as_str())) {
                nouns if nouns.is_empty() => format!("{opening}. Try other words."),
                nouns => format!("{opening}. Try the API's own words: {nouns}"),
            }
        });
        Ok(Answer { tools: found.hits, note })
    }
}

/// A list of the different names, the commonest first, which says how many it leaves out.
fn commonest<'a>(names: impl Iterator<Item = &'a str>) -> String {
    let mut counts = indexmap::IndexMap::<&str, usize>::new();
    names.filter(|name| !name.is_empty()).for_each(|name| *counts.entry(name).or_default() += 1);
    counts.sort_by_cached_key(|_, count| Reverse(*count));
    let mut bytes = 0;
    let fits = |name: &&str| {
        bytes += name.len() + 2;
        bytes <= MAX_NAMES_BYTES
    };
    let listed: Vec<_> = counts.keys().copied().take_while(fits).collect();
    match counts.len() - listed.len() {
        0 => listed.join(", "),
        more => format!("{}, and {more} more", listed.join(", ")),
    }
}
