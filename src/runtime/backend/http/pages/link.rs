//! Reads `Link` headers (RFC 8288).

use reqwest::header::{HeaderMap, LINK};

/// One link of a header.
pub(super) struct Link<'a> {
    pub(super) target: &'a str,
    parameters: &'a str,
}

impl<'a> Link<'a> {
    /// The first link with this relation.
    pub(super) fn find(headers: &'a HeaderMap, relation: &str) -> Option<Self> {
        let values =
            headers.get_all(LINK).iter().filter_map(|value| str::from_utf8(value.as_bytes()).ok());
        // A URL may hold commas and semicolons, but never an angle bracket.
        let links = values.flat_map(|value| value.split('<')).filter_map(|it| it.split_once('>'));
        let mut links = links.map(|(url, parameters)| Self { target: url.trim(), parameters });
        links.find(|link| link.has("rel", relation))
    }

    /// Whether a parameter has this word in its value.
    pub(super) fn has(&self, parameter: &str, word: &str) -> bool {
        (self.parameters.split([';', ',']).filter_map(|parameter| parameter.split_once('=')))
            .filter(|(name, _)| name.trim().eq_ignore_ascii_case(parameter))
            .flat_map(|(_, words)| words.split([' ', '"', '\'']))
            .any(|named| named.eq_ignore_ascii_case(word))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_link_is_found_among_others() {
        let value = r#"</a?x=1,2>; rel=prev, </b?x=3,4;5>; title="next"; REL="last next""#;
        let headers = HeaderMap::from_iter([(LINK, value.parse().unwrap())]);
        assert_eq!(Link::find(&headers, "next").unwrap().target, "/b?x=3,4;5");
        assert!(Link::find(&headers, "first").is_none());
    }
}
