//! What an MCP App needs of a call, beyond the result that a model reads.

use serde::Serialize;
use serde_json::Value;

use crate::present::reply_shape::ReplyShape;
use crate::runtime::arguments::Controls;
use crate::runtime::reply::Decoded;
use crate::runtime::{Arguments, Reply, Target};

/// More than this is too much for one message to a frame.
const MAX_REPLY_BYTES: usize = 4 << 20;

/// How to show one result. `ui/src/app/result.ts` reads it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct View {
    /// What to change in the call's arguments, to get the next page.
    #[serde(skip)]
    pub(crate) next: Option<Arguments>,
    title: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    list: Option<Vec<String>>,
    fields: Vec<Value>,
    /// Whether the next call gives the earlier pages again.
    restarts: bool,
    /// The whole reply, where the model gets only a part.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) reply: Option<String>,
}

impl View {
    pub(super) fn of(
        target: Target<'_>,
        reply: &Reply,
        body: Option<&Decoded>,
        controls: &Controls,
    ) -> Self {
        let (schemas, operation) = (&target.service.schemas, target.operation);
        let shape = ReplyShape::of(schemas, operation);
        let (max_pages, is_selected) = (controls.max_pages.unwrap_or(1), controls.select.is_some());
        let changes = reply.next_page.clone();
        // A link that no argument can spell is reached by asking for one more page.
        let restarts = changes.as_ref().is_some_and(Arguments::is_empty);
        let one_more = || Arguments::from_iter([("_max_pages".into(), (max_pages + 1).into())]);
        let cut = target.settings.result_budget..MAX_REPLY_BYTES;
        Self {
            next: if restarts { Some(one_more()) } else { changes },
            title: operation.title.clone(),
            fields: shape.iter().flat_map(|shape| shape.fields(schemas)).collect(),
            list: shape.and_then(|shape| Some(shape.list?.into_iter().map(String::from).collect())),
            restarts,
            reply: match body {
                Some(Decoded::Json(json)) if !is_selected && cut.contains(&json.len()) => {
                    Some(json.clone())
                }
                _ => None,
            },
        }
    }
}
