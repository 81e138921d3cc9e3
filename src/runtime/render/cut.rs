//! Cuts a body to a number of characters. JSON stays JSON, and loses whole items where it can.

use super::fields::{member, projection};
use crate::runtime::reply::Decoded;
use crate::support::json;

/// Nothing deeper is cut: it is dropped whole.
const MAX_DEPTH: usize = 16;
/// A part is cut only if this much of it can stay.
const MIN_ROOM: usize = 16;

/// What was left out.
pub(in crate::runtime) struct Cut {
    /// Such as "Cut to 12 of the 500 items of `data`".
    pub(in crate::runtime) summary: String,
    /// The JMESPath of the rest.
    pub(super) rest: String,
    /// The JMESPath of a telling part: a few fields of every item, or some lines of a text.
    pub(super) projection: Option<String>,
}

pub(in crate::runtime) fn to_budget(body: Decoded, budget: usize) -> (Decoded, Option<Cut>) {
    match &body {
        Decoded::Json(text) | Decoded::Text(text)
            if text.len() <= budget || size(text) <= budget =>
        {
            (body, None)
        }
        Decoded::Json(json) => {
            let (kept, cut) = fit(json, budget, "", MAX_DEPTH);
            (Decoded::Json(kept), Some(cut))
        }
        Decoded::Text(text) => {
            let head = head(text, budget);
            let lines =
                head.rfind('\n').filter(|at| *at > head.len() / 2).map_or(head, |at| &head[..=at]);
            (Decoded::Text(lines.to_owned()), Some(of_text(lines, text, "")))
        }
    }
}

/// For JSON that is larger than `room`. `path` is its JMESPath, which is empty at the root.
fn fit(json: &str, room: usize, path: &str, depth: usize) -> (String, Cut) {
    if let Some(items) = json::items(json) {
        fit_array(&items, room, path, depth)
    } else if let Some(members) = json::members(json) {
        fit_object(&members, room, path, depth)
    } else {
        let text = json::string(json).unwrap_or_else(|| json.to_owned());
        let mut left = room.saturating_sub(2);
        let is_past = |c: char| {
            let width = match c {
                '"' | '\\' | '\n' | '\r' | '\t' => 2,
                '\0'..' ' => 6,
                _ => 1,
            };
            left.checked_sub(width).map(|less| left = less).is_none()
        };
        let kept = &text[..text.find(is_past).unwrap_or(text.len())];
        (json::to_text(&kept), of_text(kept, &text, path))
    }
}

fn fit_array(items: &[&str], room: usize, path: &str, depth: usize) -> (String, Cut) {
    let mut used = 1;
    let fitting = items.iter().take_while(|item| {
        used += size(item) + 1;
        used <= room
    });
    let kept = fitting.count();
    if let Some(first) = items.first().filter(|_| kept == 0 && depth > 0 && room > MIN_ROOM) {
        let (part, cut) = fit(first, room - 2, &format!("{path}[0]"), depth - 1);
        let others = if items.len() > 1 {
            format!(", and to 1 of the {} items{}", items.len(), of(path))
        } else {
            String::new()
        };
        let projection = projection(path, first).filter(|_| items.len() > 1).or(cut.projection);
        let cut = Cut { summary: cut.summary + &others, rest: cut.rest, projection };
        return (format!("[{part}]"), cut);
    }
    let summary = format!("Cut to {kept} of the {} items{}", items.len(), of(path));
    let projection = items.first().and_then(|first| projection(path, first));
    let cut = Cut { summary, rest: format!("{path}[{kept}:]"), projection };
    (format!("[{}]", items[..kept].join(",")), cut)
}

/// Keeps the small members, which hold counts and cursors, and cuts the next into what room is left.
fn fit_object(
    members: &crate::model::ir::Map<&str>,
    room: usize,
    path: &str,
    depth: usize,
) -> (String, Cut) {
    let cost = |name: &String, value: &str| size(&json::to_text(name)) + size(value) + 2;
    let mut by_size: Vec<_> =
        members.iter().map(|(name, value)| (cost(name, value), name, *value)).collect();
    by_size.sort_by_key(|(cost, ..)| *cost);
    let mut left = room.saturating_sub(1);
    let whole = by_size
        .iter()
        .take_while(|(cost, ..)| left.checked_sub(*cost).map(|less| left = less).is_some())
        .count();
    let mut kept: foldhash::HashMap<&String, &str> =
        by_size[..whole].iter().map(|(_, name, value)| (*name, *value)).collect();

    let mut dropped = &by_size[whole..];
    let inner = dropped.split_last().and_then(|((_, name, value), others)| {
        let room = left.checked_sub(cost(name, "")).filter(|room| *room > MIN_ROOM && depth > 0)?;
        dropped = others;
        Some((*name, fit(value, room, &member(path, name), depth - 1)))
    });
    kept.extend(inner.as_ref().map(|(name, (part, _))| (*name, part.as_str())));
    let text =
        json::object(members.keys().filter_map(|name| Some((name.as_str(), *kept.get(name)?))));

    let names: Vec<&str> = dropped.iter().take(20).map(|(_, name, _)| name.as_str()).collect();
    let without = format!(
        "without {} members{} ({})",
        dropped.len(),
        of(path),
        crate::support::text::shorten(&names.join(", "), 200)
    );
    let cut = match inner {
        Some((_, (_, cut))) if dropped.is_empty() => cut,
        Some((_, (_, cut))) => Cut { summary: format!("{}, and {without}", cut.summary), ..cut },
        None => Cut {
            summary: format!("Cut, {without}"),
            rest: member(path, names.first().unwrap_or(&"")),
            projection: None,
        },
    };
    (text, cut)
}

fn of_text(kept: &str, text: &str, path: &str) -> Cut {
    let summary = format!("Cut to {} of the {} characters{}", size(kept), size(text), of(path));
    let whole = if path.is_empty() { "@" } else { path };
    let search = format!("lines({whole})[?contains(@, 'WORD')]");
    Cut {
        summary,
        rest: format!("skip({whole}, `{}`)", size(kept)),
        projection: kept.contains('\n').then_some(search),
    }
}

fn of(path: &str) -> String {
    if path.is_empty() { String::new() } else { format!(" of `{path}`") }
}

fn size(text: &str) -> usize {
    text.chars().count()
}

fn head(text: &str, characters: usize) -> &str {
    text.char_indices().nth(characters).map_or(text, |(at, _)| &text[..at])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cut(json: &str, budget: usize) -> (String, String) {
        let (kept, cut) = fit(json, budget, "", MAX_DEPTH);
        (kept, cut.rest)
    }

    #[test]
    fn a_list_loses_whole_items_and_keeps_what_is_beside_it() {
        let page = r#"{"data":["aaaaaaaa","bbbbbbbb","cccccccc","dddddddd"],"next":"c2"}"#;
        let kept = r#"{"data":["aaaaaaaa","bbbbbbbb"],"next":"c2"}"#;
        assert_eq!(cut(page, 50), (kept.into(), "data[2:]".into()));
    }

    #[test]
    fn one_long_string_is_cut_inside() {
        let file = format!(r#"[{{"a b":"{}"}}]"#, "é".repeat(100));
        let kept = format!(r#"[{{"a b":"{}"}}]"#, "é".repeat(28));
        assert_eq!(cut(&file, 40), (kept, r#"skip([0]."a b", `28`)"#.into()));
    }

    #[test]
    fn any_budget_gives_json_that_fits() {
        let json = r#"{"a":[[1,2,3],{"b":"x\n\"y\" and so on and on"}],"c":{"d":[10,20,30,40,50,60,70,80]},"e":1.50}"#;
        for budget in 2..json.len() {
            let (kept, _) = cut(json, budget);
            assert!(kept.len() <= budget && json::compact(&kept).is_some(), "{budget}: {kept}");
        }
    }
}
