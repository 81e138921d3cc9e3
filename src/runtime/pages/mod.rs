//! `_max_pages`: follows a reply's pages and joins their items.

mod link;
mod names;
mod next;
mod page;

pub(super) use self::next::next;
use super::reply::Readable;
use super::{Reply, Target, json};
use crate::paging::Paging;

/// The replies to one call.
pub(super) struct Pages {
    /// The last of them, whose headers and cursor are the ones that still matter.
    pub(super) last: Reply,
    /// All their bodies as one. Nothing if the body is bytes.
    pub(super) body: Option<Readable>,
    /// That there are more pages, and how to get them.
    pub(super) more: Option<String>,
}

/// Gets pages until there is no next one or a limit is met. A page that fails loses no other.
pub(super) async fn follow(target: Target<'_>, first: Reply, max_pages: u64) -> Pages {
    let (mut bodies, mut visited) = (Vec::new(), vec![first.asked.clone()]);
    let (mut bytes, mut last) = (first.body.len(), first);
    let may_page = max_pages > 1 || Paging::of(target.operation).is_some();
    let more = loop {
        let Some(next) = may_page.then(|| next(target.operation, &last)).flatten() else {
            break None;
        };
        let (hint, is_certain) = (next.hint, next.is_certain);
        let call = match next.call {
            None => {
                break Some(format!(
                    "The next page is on another origin, so it is not fetched.{hint}"
                ));
            }
            Some(call) if call.link.as_ref().is_some_and(|link| visited.contains(link)) => {
                break None;
            }
            Some(call) => call,
        };
        if visited.len() as u64 >= max_pages || bytes > target.settings.max_reply_bytes {
            let opening = if is_certain { "There are" } else { "There may be" };
            let note = format!("{opening} more pages; `_max_pages` gets several at once.{hint}");
            break (is_certain || max_pages > 1).then_some(note);
        }
        match target.send(call).await.and_then(Reply::error_for_status) {
            // The API does not heed the argument.
            Ok(reply) if reply.body == last.body && reply.header("link") == last.header("link") => {
                break None;
            }
            Ok(reply) => {
                bytes += reply.body.len();
                visited.push(reply.asked.clone());
                bodies.extend(std::mem::replace(&mut last, reply).readable());
            }
            Err(error) => break Some(format!("Page {} failed: {error}.{hint}", visited.len() + 1)),
        }
    };
    let body = last.readable().map(|body| join(bodies, body));
    Pages { more: more.map(|note| last.secrets.mask(note)), last, body }
}

/// The last page with the items of all in the place of its own, or else a list of the pages.
fn join(earlier: Vec<Readable>, last: Readable) -> Readable {
    if earlier.is_empty() {
        return last;
    }
    let (mut pages, mut is_json) = (Vec::new(), true);
    for page in earlier.into_iter().chain([last]) {
        match page {
            Readable::Json(json) => pages.push(json),
            Readable::Text(text) if text.is_empty() => {}
            Readable::Text(text) => {
                is_json = false;
                pages.push(text);
            }
        }
    }
    let Some(first) = pages.first().filter(|_| is_json) else {
        return Readable::Text(pages.join("\n"));
    };
    let all: Vec<&str> = pages.iter().map(String::as_str).collect();
    let merged = page::find_items(first).and_then(|(path, _)| merge(&all, &path));
    Readable::Json(merged.unwrap_or_else(|| format!("[{}]", pages.join(","))))
}

/// Joins the arrays at the end of `path`, and any that lie beside them, such as `included`.
fn merge(pages: &[&str], path: &[String]) -> Option<String> {
    let Some((step, rest)) = path.split_first() else {
        let lists = pages.iter().filter(|page| **page != "null").map(|page| json::items(page));
        return Some(format!("[{}]", lists.collect::<Option<Vec<_>>>()?.concat().join(",")));
    };
    let objects = pages.iter().map(|page| json::members(page)).collect::<Option<Vec<_>>>()?;
    let all = |name: &str| {
        objects.iter().filter_map(|object| object.get(name).copied()).collect::<Vec<_>>()
    };
    let mut merged = vec![(step.as_str(), merge(&all(step), rest)?)];
    let mut members = objects.last()?.clone();
    for (name, first) in
        objects.first()?.iter().filter(|(name, _)| *name != step && *name != "links")
    {
        let lists = all(name);
        if first.starts_with('[') && lists.iter().any(|list| list != first) {
            merged.extend(merge(&lists, &[]).map(|list| (name.as_str(), list)));
        }
    }
    members.extend(merged.iter().map(|(name, list)| ((*name).to_owned(), list.as_str())));
    Some(json::object(members.iter().map(|(name, value)| (name.as_str(), *value))))
}
