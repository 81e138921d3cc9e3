//! What a name says about its value.

use crate::support::text;

/// A word that ends in one of these is a credential's name, as `PGPASSWORD` is.
const ENDINGS: &[&str] = &[
    "accesskey",
    "apikey",
    "appkey",
    "authkey",
    "credential",
    "credentials",
    "passcode",
    "passphrase",
    "passwd",
    "password",
    "privatekey",
    "secret",
    "secretkey",
    "secrets",
    "sessid",
    "sessionid",
    "token",
];
const STRONG_WORDS: &[&str] =
    &["authentication", "authorization", "bearer", "cookie", "jwt", "pwd"];
/// These often name something else, such as an issue's key or a user's login.
const WEAK_WORDS: &[&str] = &[
    "appid",
    "auth",
    "keys",
    "login",
    "oauth",
    "pass",
    "pat",
    "session",
    "sig",
    "signature",
    "tokens",
];
/// Before `key`, these leave no doubt.
const KINDS_OF_KEY: &[&str] = &[
    "access",
    "account",
    "admin",
    "api",
    "app",
    "application",
    "auth",
    "client",
    "consumer",
    "developer",
    "encryption",
    "license",
    "master",
    "private",
    "service",
    "signing",
    "subscription",
];
/// Before `key` or `token`, these make it an identifier, a cursor or a count.
const OTHER_KINDS: &[&str] = &[
    "cache",
    "continuation",
    "foreign",
    "idempotency",
    "issue",
    "max",
    "next",
    "object",
    "page",
    "pagination",
    "partition",
    "primary",
    "project",
    "public",
    "routing",
    "row",
    "skip",
    "sort",
    "space",
    "sync",
];
/// A name that ends so is about a credential, and does not hold one.
const ATTRIBUTES: &[&str] = &[
    "dir", "email", "endpoint", "file", "id", "method", "mode", "name", "path", "scheme", "scope",
    "scopes", "type", "uri", "url", "user", "username", "version",
];

/// How surely a name is that of a credential.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Hint {
    None,
    Weak,
    Strong,
}

/// Whether a header, a flag or a variable of this name is taken to hold a credential.
pub(crate) fn names_a_secret(name: &str) -> bool {
    hint_of(name) != Hint::None
}

pub(super) fn hint_of(name: &str) -> Hint {
    let name = text::snake_case(name);
    let words = name.split('_').map(|word| word.trim_end_matches(|c: char| c.is_ascii_digit()));
    let words: Vec<_> = words.collect();
    match words[..] {
        [.., "session" | "secret", "id"] => return Hint::Weak,
        [.., last] if ATTRIBUTES.contains(&last) => return Hint::None,
        _ => {}
    }
    let of_word = |(before, word): (&str, &str)| match word {
        "key" | "keys" | "token" | "tokens" if OTHER_KINDS.contains(&before) => Hint::None,
        "key" if KINDS_OF_KEY.contains(&before) => Hint::Strong,
        _ if STRONG_WORDS.contains(&word) || ENDINGS.iter().any(|end| word.ends_with(end)) => {
            Hint::Strong
        }
        _ if WEAK_WORDS.contains(&word) || word.ends_with("key") => Hint::Weak,
        _ => Hint::None,
    };
    let before = std::iter::once("").chain(words.iter().copied());
    before.zip(words.iter().copied()).map(of_word).max().unwrap_or(Hint::None)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_read_by_its_words() {
        let secret = "Authorization X-Auth X-Key PRIVATE-TOKEN PGPASSWORD apiKey --api-key \
                      Ocp-Apim-Subscription-Key X-Session-Id JSESSIONID x-apikey TOKEN2";
        secret.split(' ').for_each(|name| assert!(names_a_secret(name), "{name}"));
        let plain = "author X-Authority keyword Idempotency-Key X-Project-Key pageToken max_tokens \
                     TOKEN_URL X-Auth-Email X-Tenant passenger";
        plain.split(' ').for_each(|name| assert!(!names_a_secret(name), "{name}"));
    }
}
