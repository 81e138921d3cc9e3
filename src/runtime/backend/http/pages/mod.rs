//! `_max_pages`: follows a reply's pages and joins their items.

mod link;
mod names;
mod next;
mod page;

use self::next::Next;
pub(super) use self::next::next;
pub(in crate::runtime) use self::page::find_items;
use crate::model::paging::Paging;
use crate::runtime::arguments::{Checked, Controls};
use crate::runtime::curation::redact::redact;
use crate::runtime::reply::{Decoded, ERRORS};
use crate::runtime::{Call, CallError, Reply, Target};
use crate::support::{json, text};

/// Gets pages until there is no next one or a limit is met. A page that fails loses no other.
///
/// The reply has the items of all, and the headers of the last, whose cursor still matters.
pub(super) async fn follow(target: Target<'_>, first: Reply, max_pages: u64) -> Reply {
    if max_pages == 1 && Paging::of(target.operation).is_none() {
        return first;
    }
    let asked = |reply: &Reply| reply.route.as_ref().map(|route| route.asked.clone());
    let (mut bodies, mut visited) = (Vec::new(), vec![asked(&first)]);
    let (mut bytes, mut last) = (first.body.len(), first);
    let more = loop {
        let Some(Next { call, hint, changes, is_certain }) = next(target.operation, &last) else {
            break None;
        };
        let Some(call) = call else {
            break Some(format!("The next page is on another origin, so it is not fetched.{hint}"));
        };
        if call.link.is_some() && visited.contains(&call.link) {
            break None;
        }
        last.next_page = Some(changes);
        if visited.len() as u64 >= max_pages || bytes > target.settings.max_reply_bytes {
            let opening = if is_certain { "There are" } else { "There may be" };
            let note = format!("{opening} more pages; `_max_pages` gets several at once.{hint}");
            break (is_certain || max_pages > 1).then_some(note);
        }
        call.context.progress.report(format_args!("Getting page {}", visited.len() + 1));
        match get(target, call).await {
            // The API does not heed the argument.
            Ok(reply) if reply.body == last.body && reply.header("link") == last.header("link") => {
                break None;
            }
            Ok(mut reply) => {
                bytes += reply.body.len();
                visited.push(asked(&reply));
                reply.secrets.merge(&last.secrets);
                keep_errors(&last, &mut reply);
                bodies.extend(std::mem::replace(&mut last, reply).decoded());
            }
            Err(error) => break Some(format!("Page {} failed: {error}.{hint}", visited.len() + 1)),
        }
    };
    last.notes.extend(more.map(|more| ("more".to_owned(), more.into())));
    if let Some(body) = (!bodies.is_empty()).then(|| last.decoded()).flatten() {
        last.set_body(join(bodies, body));
    }
    last
}

/// A part that is missing from an earlier page is missing from the whole.
fn keep_errors(earlier: &Reply, later: &mut Reply) {
    const MAX_BYTES: usize = 2000;
    let notes = [earlier, later].map(|page| page.notes.get(ERRORS)?.as_str());
    let all = notes.into_iter().flatten().collect::<Vec<_>>().join(" ");
    if !all.is_empty() {
        later.notes.insert(ERRORS.into(), text::shorten(&all, MAX_BYTES).into());
    }
}

async fn get(target: Target<'_>, call: Call) -> Result<Reply, CallError> {
    let checked = Checked::new(target, call, Controls::default())?;
    match super::send(target, checked).await? {
        // Its words become a note, in which no field can be found.
        reply if reply.is_failure() => redact(target.operation, Ok(reply))?.error_for_status(),
        reply => Ok(reply),
    }
}

/// The last page with the items of all in the place of its own, or else a list of the pages.
fn join(earlier: Vec<Decoded>, last: Decoded) -> Decoded {
    let (mut pages, mut is_json) = (Vec::new(), true);
    for page in earlier.into_iter().chain([last]) {
        match page {
            Decoded::Json(json) => pages.push(json),
            Decoded::Text(text) if text.is_empty() => {}
            Decoded::Text(text) => {
                is_json = false;
                pages.push(text);
            }
        }
    }
    let Some(first) = pages.first().filter(|_| is_json) else {
        return Decoded::Text(pages.join("\n"));
    };
    let all: Vec<&str> = pages.iter().map(String::as_str).collect();
    let merged = find_items(first).and_then(|(path, _)| merge(&all, &path));
    Decoded::Json(merged.unwrap_or_else(|| format!("[{}]", pages.join(","))))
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
