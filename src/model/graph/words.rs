//! The little English that it takes to see that `pool_ids` names what `/pools` holds.

/// The words of a name or a text. `userIDs` gives `user` and `IDs`.
pub(crate) fn words(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text;
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(|c: char| !c.is_alphanumeric());
        let ends = |&(at, c): &(usize, char)| !c.is_alphanumeric() || is_hump(rest.as_bytes(), at);
        let (word, after) =
            rest.split_at(rest.char_indices().find(ends).map_or(rest.len(), |(at, _)| at));
        rest = after;
        (!word.is_empty()).then_some(word)
    })
}

/// Whether a capital starts a new word: after a small letter, or as the last one of a run.
fn is_hump(text: &[u8], at: usize) -> bool {
    let is_lower = |at: usize| text.get(at).is_some_and(u8::is_ascii_lowercase);
    let ends_acronym = || is_lower(at + 1) && (text[at + 1] != b's' || is_lower(at + 2));
    at > 0 && text[at].is_ascii_uppercase() && (is_lower(at - 1) || ends_acronym())
}

/// The words of a name in lower case, with those that are often shortened made short.
pub(super) fn name_words(name: &str) -> Vec<String> {
    let mut all = Vec::new();
    for word in words(name).map(str::to_ascii_lowercase) {
        match word.trim_end_matches('s') {
            "repository" | "repositorie" => all.push("repo".into()),
            "organization" => all.push("org".into()),
            "credential" => all.push("cred".into()),
            "configuration" => all.push("config".into()),
            "application" => all.push("app".into()),
            "webhook" => all.push("hook".into()),
            "username" => all.extend(["user".into(), "name".into()]),
            _ => all.push(word),
        }
    }
    all
}

/// What a noun has in common with its plurals and its other spellings: `health_checks` and
/// `healthcheck` agree, and so do `policy`, `policies` and `policys`.
pub(super) fn noun_key(words: &[String]) -> String {
    let mut key = words.concat();
    while key.len() > 2 && key.ends_with(['s', 'e']) {
        key.pop();
    }
    if key.ends_with('y') {
        key.pop();
        key.push('i');
    }
    key
}

/// Whether the last word of a name, versions aside, is a plural.
pub(crate) fn is_plural(name: &str) -> bool {
    let last = words(name).filter(|word| !is_version(word)).last().unwrap_or_default();
    let last = last.to_ascii_lowercase();
    let is_singular = ["ss", "us", "sis", "dns", "tls"].iter().any(|end| last.ends_with(end));
    last.ends_with('s') && !is_singular || matches!(last.as_str(), "people" | "children")
}

/// The singular of a noun in lower case.
pub(crate) fn singular(noun: &str) -> String {
    if let Some(stem) = noun.strip_suffix("ies").filter(|stem| stem.len() > 3) {
        return format!("{stem}y");
    }
    let takes_es = ["sses", "xes", "tches", "nches", "shes", "tuses", "iases"];
    let ending = if takes_es.iter().any(|end| noun.ends_with(end)) { "es" } else { "s" };
    noun.strip_suffix(ending).filter(|_| is_plural(noun)).unwrap_or(noun).to_owned()
}

/// Such as `v1`, `v2beta1` or `2010-04-01`.
fn is_version(word: &str) -> bool {
    let number = word.strip_prefix(['v', 'V']).unwrap_or(word);
    let mut letters = number.split(|c: char| !c.is_ascii_alphabetic());
    number.starts_with(|c: char| c.is_ascii_digit())
        && letters.all(|part| matches!(part, "" | "p" | "alpha" | "beta" | "preview"))
}

/// Whether a path segment says nothing of what is below it.
pub(crate) fn is_noise(segment: &str) -> bool {
    matches!(segment, "" | "api" | "apis" | "rest") || is_version(segment)
}

/// Whether a name opens with a word that is a verb far more often than a noun.
pub(super) fn opens_with_verb(name: &str) -> bool {
    const VERBS: &[&str] = &[
        "add", "apply", "approve", "assign", "attach", "cancel", "create", "accept", "delete",
        "detach", "disable", "enable", "fetch", "find", "generate", "get", "list", "mark", "merge",
        "move", "remove", "rerun", "reset", "restore", "revoke", "send", "set", "update",
        "validate", "verify",
    ];
    words(name).next().is_some_and(|first| is_among(first, VERBS))
}

pub(super) fn is_among(word: &str, list: &[&str]) -> bool {
    list.iter().any(|known| known.eq_ignore_ascii_case(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_split_at_humps_and_keep_plural_acronyms() {
        let split: Vec<_> = words("listHTTPPets/user-IDs projectsV2 größe").collect();
        assert_eq!(split, ["list", "HTTP", "Pets", "user", "IDs", "projects", "V2", "größe"]);
    }

    #[test]
    fn spellings_of_one_noun_share_a_key() {
        let key = |name| noun_key(&name_words(name));
        for (one, other) in [
            ("health_checks", "healthcheck"),
            ("policies", "policy"),
            ("policys", "policy"),
            ("storageclasses", "storageClass"),
            ("repos", "repository"),
        ] {
            assert_eq!(key(one), key(other));
        }
        assert_ne!(key("fees"), key("files"));
    }
}
