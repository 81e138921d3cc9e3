//! What counts as a secret, and how one is masked where an API or an error repeats it.

use super::{json, text};

/// What stands for a secret.
pub(crate) const MASK: &str = "***";
/// Anything shorter turns up in replies by chance, and masking it would spoil them.
const MIN_LENGTH: usize = 6;

/// Whether a header, a flag, a parameter or a variable of this name is taken to hold a credential.
pub(crate) fn names_a_secret(name: &str) -> bool {
    const PARTS: &[&str] =
        &["auth", "cookie", "credential", "key", "passw", "secret", "session", "token"];
    /// These are parts of too many other words.
    const WORDS: &[&str] = &["login", "pass", "passphrase", "sig", "signature"];
    let lower = name.to_ascii_lowercase();
    PARTS.iter().any(|part| lower.contains(part))
        || text::snake_case(name).split('_').any(|word| WORDS.contains(&word))
}

/// Whether a header holds a credential as it is, and not as a variable.
pub(crate) fn is_literal_secret(name: &str, value: &str) -> bool {
    !value.contains("${") && names_a_secret(name)
}

/// Some secrets, each in every spelling that it may come back in.
#[derive(Clone, Default)]
pub(crate) struct Secrets(Vec<String>);

impl Secrets {
    pub(crate) fn add(&mut self, secret: &str) {
        let quoted = json::to_text(&secret);
        let in_json = &quoted[1..quoted.len() - 1];
        let in_url = text::percent_encode(secret);
        // In `token abc`, the last word is what matters.
        let last_word = secret.rsplit(' ').next().unwrap_or(secret);
        for spelling in [secret, in_json, &in_url, last_word] {
            self.add_spelling(spelling);
        }
    }

    pub(crate) fn merge(&mut self, other: &Self) {
        other.0.iter().for_each(|spelling| self.add_spelling(spelling));
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn are_in(&self, text: &str) -> bool {
        self.0.iter().any(|secret| text.contains(secret))
    }

    pub(crate) fn mask(&self, text: String) -> String {
        self.0.iter().fold(text, |text, secret| match text.contains(secret) {
            true => text.replace(secret, MASK),
            false => text,
        })
    }

    fn add_spelling(&mut self, spelling: &str) {
        if spelling.len() >= MIN_LENGTH && self.0.iter().all(|known| known != spelling) {
            self.0.push(spelling.to_owned());
        }
    }
}

impl<'a> Extend<&'a str> for Secrets {
    fn extend<T: IntoIterator<Item = &'a str>>(&mut self, secrets: T) {
        secrets.into_iter().for_each(|secret| self.add(secret));
    }
}
