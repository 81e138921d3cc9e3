//! One call of a script: from its request to the line that answers it.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;

use super::protocol::Request;
use super::whole::{Body, Whole};
use crate::model::paging::Paging;
use crate::runtime::arguments::MAX_PAGES;
use crate::runtime::aside::aside;
use crate::runtime::backend::http::{find_items, items_path};
use crate::runtime::reply::Decoded;
use crate::runtime::{Arguments, Call, CallError, Category, Runtime};
use crate::support::json;

/// A parsed value takes some 70 bytes, however short its text is.
const MAX_ARGUMENT_VALUES: usize = 500_000;

/// What came of a call.
pub(super) struct Answer {
    pub(super) id: u32,
    pub(super) tool: String,
    pub(super) effect: Effect,
    /// What a model would have been told beside the reply.
    pub(super) notes: Arguments,
    /// What `prelude.js` reads.
    pub(super) line: String,
}

/// Whether a call did what it was asked to.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Effect {
    Done,
    Refused,
    /// No answer came, or the API broke down.
    Unknown,
}

impl Runtime {
    /// Whether a call by this name may change something.
    pub(crate) fn may_write(&self, tool: &str) -> bool {
        match self.tool(tool) {
            Some((_, operation)) => !operation.hints.read_only,
            None => self.custom_tools().iter().any(|custom| {
                custom.name() == tool && custom.definition()["annotations"]["readOnlyHint"] != true
            }),
        }
    }
}

pub(super) async fn answer(runtime: &Runtime, caller: &Call, request: Request) -> Answer {
    let mut call = match arguments_of(request.arguments.get()) {
        Ok(arguments) => caller.forward(&request.tool, arguments),
        Err(error) => return Answer::refusal(&request, error),
    };
    call.context.wants_whole = true;
    call.context.has_exact_bytes = request.has_bytes;
    let wants_every_page = request.all && !call.arguments.contains_key("_max_pages");
    let pages = |tool| Paging::of(tool).is_some() || tool.hints.read_only;
    if wants_every_page && runtime.tool(&call.tool).is_some_and(|(_, tool)| pages(tool)) {
        call.arguments.insert("_max_pages".into(), MAX_PAGES.into());
    }
    let whole = match runtime.handler_of(&call.tool) {
        Some(_) => Whole::of_result(runtime.run(call).await),
        None => Whole::of_call(runtime, call).await,
    };
    let Request { id, tool, all, .. } = request;
    let path = runtime.tool(&tool).and_then(|(_, tool)| items_path(tool.pages.as_deref()?));
    aside(whole.body.len(), move || {
        Answer::new(id, tool, if all { items_of(whole, path, wants_every_page) } else { whole })
    })
    .await
}

fn arguments_of(json: &str) -> Result<Arguments, CallError> {
    if json.len() > MAX_ARGUMENT_VALUES && count_values(json) > MAX_ARGUMENT_VALUES {
        let message = format!("the arguments hold over {MAX_ARGUMENT_VALUES} values");
        return Err(CallError::user(message));
    }
    // serde_json would parse the string under such a key, past the count above.
    if !json.starts_with('{') || json.contains(r#"{"$serde_json::private::"#) {
        return Err(CallError::user("a tool takes one object, with its arguments by name"));
    }
    crate::support::exact::parse(json)
        .map_err(|why| CallError::user(format!("wrong arguments: {why}")))
}

fn count_values(json: &str) -> usize {
    let (mut in_string, mut escaped) = (false, false);
    let starts_one = |&byte: &u8| {
        in_string ^= byte == b'"' && !escaped;
        escaped = byte == b'\\' && !escaped;
        !in_string && matches!(byte, b',' | b'[' | b'{')
    };
    json.bytes().filter(starts_one).count()
}

/// The items of a reply's pages. With a page missing, a count or a search would be wrong.
fn items_of(mut whole: Whole, path: Option<Vec<String>>, wants_every_page: bool) -> Whole {
    if whole.error.is_some() {
        return whole;
    }
    if let Some(Value::String(why)) = whole.notes.get("more").filter(|_| wants_every_page) {
        return CallError::system(format!("`all` did not get every page. {why}")).into();
    }
    let items = match &whole.body {
        Body::Decoded(Decoded::Json(json)) if json == "null" => Some(Vec::new()),
        Body::Decoded(Decoded::Json(json)) => find_items(json, path).map(|(_, items)| items),
        _ => None,
    };
    let Some(items) = items else {
        return CallError::user("the reply has no list of items; call the tool without `all`")
            .into();
    };
    whole.body = Body::Decoded(Decoded::Json(format!("[{}]", items.join(","))));
    whole
}

impl Answer {
    pub(super) fn refusal(request: &Request, error: CallError) -> Self {
        Self::new(request.id, request.tool.clone(), error.into())
    }

    fn new(id: u32, tool: String, Whole { body, mut notes, error }: Whole) -> Self {
        let (key, value) = match body {
            Body::Decoded(Decoded::Json(json)) => ("value", json),
            Body::Decoded(Decoded::Text(text)) => ("value", json::to_text(&text)),
            Body::Bytes(bytes) => ("bytes", format!("\"{}\"", BASE64_STANDARD.encode(bytes))),
        };
        let effect = match &error {
            None => Effect::Done,
            Some(error) if error.category == Category::System => Effect::Unknown,
            Some(_) => Effect::Refused,
        };
        let mut take = |topic| notes.shift_remove(topic).unwrap_or_default();
        let (headers, total, error) = (take("headers"), take("total"), json::to_text(&error));
        let line = format!(
            r#"{{"id":{id},"headers":{headers},"total":{total},"error":{error},"{key}":{value}}}"#
        );
        Self { id, tool, effect, notes, line }
    }
}
