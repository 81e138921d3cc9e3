//! Chooses the scopes that a login asks for.

use indexmap::IndexSet;

use crate::model::ir::{OAuthUrls, SecurityScheme, Service};
use crate::runtime::auth::oauth::Metadata;

/// The scopes that the tools need, and those that a lasting login needs.
pub(super) fn needed(
    service: &Service,
    urls: &OAuthUrls,
    metadata: Option<&Metadata>,
) -> Vec<String> {
    let is_oauth =
        |name: &str| matches!(service.security_schemes.get(name), Some(SecurityScheme::OAuth(_)));
    let mut choices: Vec<Vec<Vec<&String>>> = (service.all_operations())
        .map(|operation| {
            let ways =
                operation.security.iter().filter(|way| way.keys().any(|name| is_oauth(name)));
            let mut ways: Vec<Vec<_>> = ways
                .map(|way| {
                    way.iter().filter(|(name, _)| is_oauth(name)).flat_map(|(_, it)| it).collect()
                })
                .collect();
            // Where the spec names no scope, the config's `requirements` may.
            ways.iter_mut()
                .filter(|way| way.is_empty())
                .for_each(|way| way.extend(&operation.requires.scopes));
            ways
        })
        .collect();
    // Tools that leave no choice come first, since their scopes may do for the others too.
    choices.sort_by_key(Vec::len);
    let mut scopes = IndexSet::<&String>::new();
    for ways in choices {
        let new = |way: &Vec<&String>| way.iter().filter(|scope| !scopes.contains(**scope)).count();
        let cheapest = ways.into_iter().min_by_key(new);
        scopes.extend(cheapest.into_iter().flatten());
    }
    let supported = metadata.map(|it| it.list("scopes_supported")).unwrap_or_default();
    let mut scopes: Vec<_> = scopes.into_iter().cloned().collect();
    let is_openid = urls.discovery_url.is_some() && urls.flows.is_empty();
    if (is_openid || scopes.is_empty()) && supported.contains(&"openid") {
        scopes.insert(0, "openid".into());
    }
    // With no scope at all a server grants its default ones, which this one alone would replace.
    if !scopes.is_empty() && supported.contains(&"offline_access") {
        scopes.push("offline_access".into());
    }
    scopes
}
