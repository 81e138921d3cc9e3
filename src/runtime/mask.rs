//! Keeps a call's secrets out of its reply.

use reqwest::header::HeaderValue;
use serde_json::Value;

use super::reply::Decoded;
use super::{Content, Reply};
use crate::support::secrets::Secrets;

impl Reply {
    /// The reply with the call's secrets masked in every part. To do it again costs nothing.
    pub(crate) fn masked(mut self) -> Self {
        let secrets = std::mem::take(&mut self.secrets);
        if secrets.is_empty() {
            return self;
        }
        for value in self.headers.values_mut() {
            let text = str::from_utf8(value.as_bytes()).ok().filter(|text| secrets.are_in(text));
            if let Some(Ok(masked)) =
                text.map(|text| HeaderValue::try_from(secrets.mask(text.into())))
            {
                *value = masked;
            }
        }
        let notes = self.notes.values_mut().filter_map(|note| match note {
            Value::String(text) => Some(text),
            _ => None,
        });
        let blocks = self.blocks.iter_mut().flatten().filter_map(|block| match block {
            Content::Text(text) => Some(text),
            _ => None,
        });
        (notes.chain(blocks).chain(&mut self.fault))
            .for_each(|text| *text = secrets.mask(std::mem::take(text)));
        self.mask_body(&secrets);
        self
    }

    fn mask_body(&mut self, secrets: &Secrets) {
        // An escape or another encoding hides a secret until the body is decoded.
        let mut may_hide_one = true;
        self.body = match String::from_utf8(std::mem::take(&mut self.body)) {
            Ok(text) => {
                may_hide_one = text.contains(['\\', '\0']);
                secrets.mask(text).into_bytes()
            }
            Err(bytes) => bytes.into_bytes(),
        };
        match may_hide_one.then(|| self.decoded()).flatten() {
            Some(Decoded::Json(json)) if secrets.are_in(&json) => {
                self.set_body(Decoded::Json(secrets.mask(json)));
            }
            Some(Decoded::Text(text)) if secrets.are_in(&text) => {
                self.set_body(Decoded::Text(secrets.mask(text)));
            }
            _ => {}
        }
    }
}
