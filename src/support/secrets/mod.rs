//! What counts as a secret, and how one is masked where an API or an error repeats it.

mod mask;
mod names;

use url::Url;

pub(crate) use self::mask::Secrets;
pub(crate) use self::names::names_a_secret;
use self::names::{Hint, hint_of};
use super::variables;

/// What stands for a secret.
pub(crate) const MASK: &str = "***";
/// Anything shorter turns up in replies by chance, and masking it would spoil them.
const MIN_LENGTH: usize = 6;
/// Text of fewer characters is more likely a name than a key that was drawn at random.
const MIN_RANDOM_LENGTH: usize = 20;
/// What issuers start their tokens with, so that a leak can be recognized. The last is a JWT's.
const TOKEN_PREFIXES: [&str; 12] = [
    "AIza",
    "gho_",
    "ghp_",
    "ghs_",
    "github_pat_",
    "glpat-",
    "rk_",
    "sk-",
    "sk_",
    "xoxb-",
    "xoxp-",
    "eyJ",
];

/// Whether a header, a flag or a variable holds a credential, by its name or by its value's form.
pub(crate) fn is_secret(name: &str, value: &str) -> bool {
    names_a_secret(name) || has_the_form(value)
}

/// The same for an argument of an API, where a `key` or a `login` is most often an identifier.
pub(crate) fn is_secret_argument(name: &str, value: &str) -> bool {
    has_the_form(value)
        || match hint_of(name) {
            Hint::Strong => value.len() >= MIN_LENGTH,
            Hint::Weak => looks_random(value),
            Hint::None => false,
        }
}

fn has_the_form(value: &str) -> bool {
    match value.trim().split_once(' ') {
        Some((scheme, token)) => {
            ["basic", "bearer", "token"].iter().any(|known| scheme.eq_ignore_ascii_case(known))
                && !token.contains(' ')
                && (token.len() >= MIN_LENGTH || token.contains("${"))
        }
        None => {
            TOKEN_PREFIXES.iter().any(|prefix| value.starts_with(prefix)) && looks_random(value)
        }
    }
}

fn looks_random(value: &str) -> bool {
    let runs = value.split(|c: char| !c.is_ascii_alphanumeric());
    let is_mixed = |run: &str| {
        run.len() >= 8
            && run.contains(|c: char| c.is_ascii_digit())
            && run.contains(|c: char| c.is_ascii_alphabetic())
    };
    value.len() >= MIN_RANDOM_LENGTH && !value.contains(' ') && runs.into_iter().any(is_mixed)
}

/// The secrets that a setting spells out, where it should only name variables.
///
/// `is_credential` says that the setting as a whole is one, as `Authorization` is.
pub(crate) fn written_in(template: &str, is_credential: bool) -> Vec<&str> {
    let defaults = variables::with_defaults(template).filter_map(|(name, default)| {
        default.filter(|text| !text.is_empty() && (is_credential || is_secret(name, text)))
    });
    let mut found: Vec<_> = defaults.collect();
    if is_credential && variables::names(template).next().is_none() {
        found.extend(Some(template).filter(|text| !text.is_empty()));
    } else if is_credential {
        // Neither the scheme nor a label is one, as in `Token token=${TOKEN}`.
        let rest = template.split_once(' ').filter(|(first, _)| !first.contains(['$', '=']));
        let pieces = variables::between(rest.map_or(template, |(_, rest)| rest))
            .flat_map(|text| text.split([' ', ',', ';', '"', '&']))
            .filter_map(|piece| piece.rsplit('=').next());
        found.extend(pieces.filter(|piece| piece.len() >= MIN_LENGTH));
    }
    found
}

/// All the secrets of a setting: those that it spells out, and those that its variables hold.
pub(crate) fn in_setting(
    template: &str,
    is_credential: bool,
    value_of: impl Fn(&str) -> Option<String>,
) -> Vec<String> {
    let held = variables::names(template)
        .filter_map(|name| value_of(name).filter(|value| is_credential || is_secret(name, value)));
    held.chain(written_in(template, is_credential).into_iter().map(String::from)).collect()
}

/// The values of the parameters of a URL that are credentials.
pub(crate) fn in_query(url: &Url) -> impl Iterator<Item = String> {
    url.query_pairs().filter(|(name, value)| is_secret(name, value)).map(|(_, value)| value.into())
}

/// A URL less its login and those parameters, if it has any.
pub(crate) fn strip_url(url: &str) -> Option<String> {
    let mut url = Url::parse(url).ok()?;
    let has_login = !url.username().is_empty() || url.password().is_some();
    if !has_login && in_query(&url).next().is_none() {
        return None;
    }
    url.set_username("").and(url.set_password(None)).ok()?;
    let pairs = url.query_pairs().into_owned();
    let kept: Vec<_> = pairs.filter(|(name, value)| !is_secret(name, value)).collect();
    url.set_query(None);
    if !kept.is_empty() {
        url.query_pairs_mut().extend_pairs(kept);
    }
    Some(url.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_argument_is_a_secret_by_a_plain_name_or_by_its_value() {
        let random = "9f86d081884c7d659a2feaa0c55ad015";
        for (name, value) in [("api_key", "s3cret"), ("key", random), ("x", "Bearer s3cret")] {
            assert!(is_secret_argument(name, value), "{name}");
        }
        for (name, value) in [
            ("author", "ada-lovelace"),
            ("key", "PLATFORM"),
            ("key", "reports/2026/first-quarter.csv"),
            ("login", "octocat"),
            ("project_key", random),
            ("page_token", random),
            ("token", "ETH"),
        ] {
            assert!(!is_secret_argument(name, value), "{name}");
        }
    }

    #[test]
    fn a_scheme_and_a_label_are_no_part_of_a_written_secret() {
        for (template, wanted) in [
            ("Bearer ${T}", vec![]),
            ("Zoho-oauthtoken ${T:-}", vec![]),
            (r#"Token token="${T}""#, vec![]),
            ("session=${S}; lang=en", vec![]),
            ("Bearer ${T:-abc}", vec!["abc"]),
            ("s3cret-${V}", vec!["s3cret-"]),
            ("a=s3cret; b=${B}", vec!["s3cret"]),
        ] {
            assert_eq!(written_in(template, true), wanted, "{template}");
        }
        assert_eq!(written_in("${TENANT:-acme-ltd}/${PASSWORD:-abc}", false), ["abc"]);
    }
}
