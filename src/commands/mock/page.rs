//! Cuts a list to the page that a request asks for, and says where the next one is.

use axum::http::header;
use axum::response::Response;
use serde_json::{Value, json};

use super::form;
use super::reply::{Pattern, respond};
use super::request::Request;
use super::routes::Route;
use crate::commands::ids::text;
use crate::model::ir::{Argument, Place};
use crate::model::paging::Paging;
use crate::support::text::fold;

const USUAL_SIZE: usize = 30;

/// Where the page after this one is.
struct Next {
    /// The value of the argument that says where a page starts.
    position: Value,
    url: String,
}

/// Answers with one page of `items`, each given with its id. `keys` lead to the list in the reply.
pub(super) fn respond_with(
    route: &Route,
    request: &Request,
    keys: &[&str],
    items: &[(&str, &Value)],
    item: &Pattern,
) -> Response {
    let paging = Paging::of(route.operation).unwrap_or_default();
    let given = |argument: Option<&Argument>| request.arguments.get(&argument?.key).map(text);
    let number = |argument| given(argument)?.parse::<usize>().ok();
    let resolved = |argument: &'_ Argument| {
        route.service.schemas.resolve(&argument.schema).default.and_then(Value::as_u64)
    };
    let position = paging.cursor.or(paging.page).or(paging.offset);
    let usual_size = paging.size.and_then(resolved).map_or(USUAL_SIZE, |size| size as usize);
    let size = number(paging.size).or(position.map(|_| usual_size)).unwrap_or(items.len()).max(1);
    let first_page = usize::from(paging.page.and_then(resolved) != Some(0));

    // A cursor is the id of the item before the page, which suits `starting_after` too.
    let after =
        given(paging.cursor).and_then(|cursor| items.iter().position(|(id, _)| *id == cursor));
    let by_page =
        number(paging.page).map(|page| page.saturating_sub(first_page).saturating_mul(size));
    let start =
        after.map(|at| at + 1).or(by_page).or(number(paging.offset)).unwrap_or(0).min(items.len());
    let end = start.saturating_add(size).min(items.len());

    let next = position.filter(|_| end < items.len()).map(|argument| {
        let position = match (paging.cursor, paging.page) {
            (Some(_), _) => json!(items[end - 1].0),
            (None, Some(_)) => json!(end / size + first_page),
            (None, None) => json!(end),
        };
        Next { url: url_with(request, &argument.name, &text(&position)), position }
    });
    let page = items[start..end].iter().map(|(_, facts)| item.fill(facts)).collect();
    let mut response = respond(route, &envelope(route, keys, page, items.len(), next.as_ref()));
    let link = next.filter(|_| position.is_some_and(|argument| argument.place == Place::Query));
    if let Some(Ok(link)) = link.map(|next| format!("<{}>; rel=\"next\"", next.url).parse()) {
        response.headers_mut().insert(header::LINK, link);
    }
    response
}

/// The request's own URL, with one query parameter changed.
fn url_with(request: &Request, name: &str, value: &str) -> String {
    let head = request.head;
    let host =
        head.headers.get(header::HOST).and_then(|host| host.to_str().ok()).unwrap_or("localhost");
    let others = form::pairs(head.uri.query().unwrap_or_default().as_bytes())
        .into_iter()
        .filter(|(key, _)| key != name);
    let mut query = url::form_urlencoded::Serializer::new(String::new());
    format!(
        "http://{host}{}?{}",
        head.uri.path(),
        query.extend_pairs(others).append_pair(name, value).finish()
    )
}

/// The reply around a page, with its counts and cursors made true.
fn envelope(route: &Route, keys: &[&str], page: Value, total: usize, next: Option<&Next>) -> Value {
    let mut pattern = Pattern::of_reply(route);
    let page = keys.iter().rfold(page, |inner, key| Value::from_iter([(*key, inner)]));
    pattern.example = pattern.fill(&page);
    // Each pass keeps what the schema allows: at the end a cursor is null if it may be, else empty.
    for none in [json!(""), Value::Null] {
        if let Some(facts) = paging_facts(&pattern.example, total, next, &none) {
            pattern.example = pattern.fill(&facts);
        }
    }
    pattern.example
}

fn paging_facts(
    envelope: &Value,
    total: usize,
    next: Option<&Next>,
    none: &Value,
) -> Option<Value> {
    let fact = |(key, old): (&String, &Value)| {
        let name = fold(key);
        let has = |words: &[&str]| words.iter().any(|word| name.contains(word));
        let value = match old {
            Value::Object(_) => paging_facts(old, total, next, none)?,
            Value::Array(_) => return None,
            Value::Bool(_) if has(&["more", "next"]) => next.is_some().into(),
            Value::Number(_) if has(&["total", "count"]) && !has(&["page"]) => total.into(),
            _ if has(&["prev", "before"]) => none.clone(),
            _ if !has(&["next", "cursor", "token", "continu", "after", "marker"]) => return None,
            _ => match next {
                None => none.clone(),
                Some(next) if has(&["link", "url"]) || text(old).contains("://") => {
                    next.url.as_str().into()
                }
                Some(next) if old.is_number() => next.position.clone(),
                Some(next) => text(&next.position).into(),
            },
        };
        Some((key.clone(), value))
    };
    Some(envelope.as_object()?.iter().filter_map(fact).collect())
}
