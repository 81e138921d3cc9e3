//! Masks the secrets of a call wherever the API or an error repeats them.

use crate::runtime::json;
use crate::runtime::request::Escape;

pub(super) const MASK: &str = "***";
/// Anything shorter turns up in replies by chance, and masking it would spoil them.
const MIN_LENGTH: usize = 6;

/// Each secret in every spelling that it may come back in.
#[derive(Clone, Default)]
pub(in crate::runtime) struct Secrets(Vec<String>);

impl Secrets {
    pub(super) fn add(&mut self, secret: &str) {
        let quoted = json::to_text(&secret);
        let in_json = &quoted[1..quoted.len() - 1];
        // In `token abc`, the last word is what matters.
        let last_word = secret.rsplit(' ').next().unwrap_or(secret);
        for spelling in [secret, in_json, &Escape::RESERVED.apply(secret), last_word] {
            if spelling.len() >= MIN_LENGTH && self.0.iter().all(|known| known != spelling) {
                self.0.push(spelling.to_owned());
            }
        }
    }

    pub(in crate::runtime) fn mask(&self, text: String) -> String {
        self.0.iter().fold(text, |text, secret| match text.contains(secret) {
            true => text.replace(secret, MASK),
            false => text,
        })
    }
}

impl<'a> Extend<&'a str> for Secrets {
    fn extend<T: IntoIterator<Item = &'a str>>(&mut self, secrets: T) {
        secrets.into_iter().for_each(|secret| self.add(secret));
    }
}
