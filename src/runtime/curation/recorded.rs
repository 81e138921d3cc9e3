//! What a call came to, in a form that can be stored.

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use reqwest::StatusCode;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;

use crate::runtime::reply::Route;
use crate::runtime::{Arguments, Call, CallError, Category, Content, Reply};
use crate::support::json::json_len;

#[derive(Clone, Serialize, Deserialize)]
pub(super) enum Outcome {
    Reply {
        status: u16,
        headers: Vec<(String, String)>,
        /// In base64.
        body: String,
        /// The URL that was asked, and the one that answered.
        route: Option<(String, String)>,
        blocks: Option<Vec<Value>>,
        notes: Arguments,
        next_page: Option<Arguments>,
        help: Option<String>,
        fault: Option<String>,
    },
    Error {
        category: Category,
        status: Option<u16>,
        message: String,
        help: Option<String>,
        retry_after: Option<u64>,
        body: Option<Box<RawValue>>,
    },
}

impl Outcome {
    /// It holds no secret.
    pub(super) fn of(outcome: &Result<Reply, CallError>) -> Self {
        match outcome.clone().map(Reply::masked) {
            Ok(Reply {
                status,
                headers,
                body,
                route,
                blocks,
                notes,
                next_page,
                help,
                fault,
                ..
            }) => {
                let headers = headers.iter().map(|(name, value)| {
                    (name.to_string(), String::from_utf8_lossy(value.as_bytes()).into_owned())
                });
                let block = |block: &Content| serde_json::json!(block);
                Self::Reply {
                    status: status.as_u16(),
                    headers: headers.collect(),
                    body: BASE64_STANDARD.encode(body),
                    route: route.map(|route| (route.asked.into(), route.answered.into())),
                    blocks: blocks.map(|blocks| blocks.iter().map(block).collect()),
                    notes,
                    next_page,
                    help,
                    fault,
                }
            }
            Err(CallError { category, status, message, help, retry_after, body }) => {
                Self::Error { category, status, message, help, retry_after, body }
            }
        }
    }

    pub(super) fn replay(self, call: Arc<Call>) -> Result<Reply, CallError> {
        match self {
            Self::Reply { status, headers, body, route, blocks, notes, next_page, help, fault } => {
                let header = |(name, value): (String, String)| {
                    Some((name.try_into().ok()?, value.try_into().ok()?))
                };
                let block = |block: Value| match block["text"].as_str() {
                    Some(text) if block["type"] == "text" => Content::Text(text.into()),
                    _ => Content::Other(block),
                };
                let route = route.and_then(|(asked, answered)| {
                    Some(Route { asked: asked.parse().ok()?, answered: answered.parse().ok()? })
                });
                let reply = Reply::new(
                    call,
                    StatusCode::from_u16(status).unwrap_or_default(),
                    headers.into_iter().filter_map(header).collect(),
                    BASE64_STANDARD.decode(body).unwrap_or_default(),
                );
                let blocks = blocks.map(|blocks| blocks.into_iter().map(block).collect());
                Ok(Reply { route, blocks, notes, next_page, help, fault, ..reply })
            }
            Self::Error { category, status, message, help, retry_after, body } => {
                Err(CallError { category, status, message, help, retry_after, body })
            }
        }
    }

    pub(super) fn size(&self) -> usize {
        json_len(self)
    }
}
