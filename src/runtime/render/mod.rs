//! Turns replies into what a model reads: the body, trimmed and bounded, and a few notes.

mod cut;
mod failure;
mod view;

use serde_json::{Value, json};

pub(crate) use self::view::View;
use super::arguments::Controls;
use super::reply::Decoded;
use super::select::Selection;
use super::{Arguments, Content, Reply, Target, ToolResult};
use crate::model::ir::Operation;
use crate::support::json;

/// Bytes cannot be cut. More than this, as base64, is more than MCP clients take.
const MAX_BYTES: usize = 4 << 20;
const MAX_HEADER_BYTES: usize = 2000;

pub(super) fn result(target: Target<'_>, mut reply: Reply, controls: &Controls) -> ToolResult {
    let (select, has_schema) = (controls.select.as_deref(), target.service.output_schema);
    let blocks = reply.blocks.take();
    let fits = |blocks: &[Content]| {
        let lengths = blocks.iter().filter_map(Content::as_text).map(str::len);
        lengths.sum::<usize>() <= target.settings.result_budget
    };
    let attachments = match blocks {
        Some(blocks) if select.is_none() && !has_schema && fits(&blocks) => {
            return ToolResult::new(blocks);
        }
        blocks => blocks.into_iter().flatten().filter(|block| block.as_text().is_none()),
    };

    let mut notes = Arguments::new();
    let headers = headers_of(target.operation, &reply);
    if !headers.is_empty() {
        notes.insert("headers".into(), headers.into());
    }
    notes.append(&mut reply.notes);

    let body = reply.decoded();
    let has_view = target.settings.views && reply.route.is_some();
    let view = has_view.then(|| Box::new(View::of(target, &reply, body.as_ref(), controls)));
    let is_empty = |body: &Decoded| matches!(body, Decoded::Text(text) if text.trim().is_empty());
    let body = match body {
        _ if body.as_ref().map_or(reply.body.is_empty(), is_empty) => {
            Some(Decoded::Json(json!({ "status": reply.status.as_u16() }).to_string()))
        }
        Some(body) => Some(trim(target, body, select, &mut notes)),
        None => None,
    };
    let structured_content = has_schema.then(|| structured(body.as_ref(), &notes));
    let mut content = vec![match body {
        Some(Decoded::Json(text) | Decoded::Text(text)) => Content::Text(text),
        None => bytes_of(reply),
    }];
    content.extend(attachments);
    content.extend((!notes.is_empty()).then(|| Content::Text(Value::from(notes).to_string())));
    ToolResult { structured_content, view, ..ToolResult::new(content) }
}

/// Applies `_select` and the budget. The call has had its effect, so neither may fail it.
fn trim(
    target: Target<'_>,
    body: Decoded,
    select: Option<&Selection>,
    notes: &mut Arguments,
) -> Decoded {
    let (body, applied) = match select.map(|selection| selection.apply(&body)) {
        None => (body, None),
        Some(Ok(selected)) => {
            if matches!(&selected, Decoded::Json(json) if json == "null") {
                notes
                    .insert("select".into(), format!("Nothing matched. {}", outline(&body)).into());
            }
            (selected, select)
        }
        Some(Err(why)) => {
            notes.insert("select".into(), format!("Not applied: {why}").into());
            (body, None)
        }
    };
    let (body, cut) = cut::to_budget(body, target.settings.result_budget);
    if let Some(cut) = cut {
        let rest =
            applied.map_or_else(|| cut.rest.clone(), |first| format!("{first} | {}", cut.rest));
        let caution =
            if target.operation.hints.read_only { "" } else { " That repeats the call's effect." };
        let advice = format!("For the rest, call again with `_select` set to: {rest}");
        notes.insert("cut".into(), format!("{}.{caution} {advice}", cut.summary).into());
    }
    body
}

/// What a caller needs to know to mend a `_select`.
fn outline(body: &Decoded) -> String {
    let Decoded::Json(json) = body else { return "The reply is text.".into() };
    let keys = |object: &str| {
        let names: Vec<String> = json::members(object)?.into_keys().collect();
        Some(crate::support::text::shorten(&names.join(", "), 500).into_owned())
    };
    let first_item = || keys(json::items(json)?.first()?);
    (keys(json).map(|keys| format!("The reply is an object with: {keys}")))
        .or_else(|| {
            first_item().map(|keys| format!("The reply is an array of objects with: {keys}"))
        })
        .unwrap_or_else(|| "The reply holds no object.".into())
}

/// Some clients show a model only this, so the notes are in it too.
fn structured(body: Option<&Decoded>, notes: &Arguments) -> Value {
    let result = body.map(|body| match body {
        Decoded::Json(json) => serde_json::from_str(json).unwrap_or_else(|_| json.as_str().into()),
        Decoded::Text(text) => Value::from(text.as_str()),
    });
    result.map(|result| ("result".to_owned(), result)).into_iter().chain(notes.clone()).collect()
}

/// The headers that a next call may need.
fn headers_of(operation: &Operation, reply: &Reply) -> Arguments {
    let of_head: &[&str] = match operation.method.as_str() {
        "HEAD" => &["Content-Type", "Content-Length", "Last-Modified"],
        "OPTIONS" => &["Allow"],
        _ => &[],
    };
    let usual = ["Location", "Operation-Location", "ETag"].iter().chain(of_head).copied();
    let declared = operation.responses.iter().flat_map(|response| &response.headers);
    let mut headers = Arguments::new();
    for name in usual.chain(declared.map(String::as_str)) {
        let is_wanted = || {
            !name.to_ascii_lowercase().contains("cookie")
                && !headers.keys().any(|known| known.eq_ignore_ascii_case(name))
        };
        if let Some(value) = reply.header(name).filter(|_| is_wanted()) {
            headers.insert(
                name.to_owned(),
                crate::support::text::shorten(value, MAX_HEADER_BYTES).into(),
            );
        }
    }
    headers
}

fn bytes_of(reply: Reply) -> Content {
    let media_type = Some(reply.media_type()).filter(|media_type| !media_type.is_empty());
    let media_type = media_type.unwrap_or_else(|| "application/octet-stream".into());
    if reply.body.len() > MAX_BYTES {
        let (status, bytes) = (reply.status.as_u16(), reply.body.len());
        let cut = "Too large for a result. `mcpgen call --raw` gets it whole.";
        return Content::Text(
            json!({ "status": status, "type": media_type, "bytes": bytes, "cut": cut }).to_string(),
        );
    }
    let uri = reply.route.map(|route| route.asked[..url::Position::AfterPath].to_owned());
    let (uri, bytes) = (uri.unwrap_or_default(), reply.body);
    match media_type.split('/').next() {
        Some("image") => Content::Image { bytes, media_type },
        Some("audio") => Content::Audio { bytes, media_type },
        _ => Content::Resource { bytes, media_type, uri },
    }
}
