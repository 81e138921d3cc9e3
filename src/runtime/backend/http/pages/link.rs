//! Reads `Link` headers (RFC 8288).

use reqwest::header::{HeaderMap, LINK};

/// The target of the first link with this relation.
pub(super) fn target<'a>(headers: &'a HeaderMap, relation: &str) -> Option<&'a str> {
    let values =
        headers.get_all(LINK).iter().filter_map(|value| str::from_utf8(value.as_bytes()).ok());
    // A URL may hold commas and semicolons, but never an angle bracket.
    let mut links =
        values.flat_map(|value| value.split('<')).filter_map(|link| link.split_once('>'));
    let has_relation = |parameters: &str| {
        (parameters.split([';', ',']).filter_map(|parameter| parameter.split_once('=')))
            .filter(|(name, _)| name.trim().eq_ignore_ascii_case("rel"))
            .flat_map(|(_, relations)| relations.split([' ', '"', '\'']))
            .any(|named| named.eq_ignore_ascii_case(relation))
    };
    links.find(|(_, parameters)| has_relation(parameters)).map(|(url, _)| url.trim())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_link_is_found_among_others() {
        let value = r#"</a?x=1,2>; rel=prev, </b?x=3,4;5>; title="next"; REL="last next""#;
        let headers = HeaderMap::from_iter([(LINK, value.parse().unwrap())]);
        assert_eq!(target(&headers, "next"), Some("/b?x=3,4;5"));
        assert_eq!(target(&headers, "first"), None);
    }
}
