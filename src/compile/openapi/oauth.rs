//! The flows and URLs of an OAuth scheme.

use url::Url;

use crate::compile::load::Node;
use crate::model::ir::{Flow, FlowKind, OAuthUrls};
use crate::support::text::placeholders;

/// Each flow, with its names in OpenAPI and in Swagger.
const FLOWS: [(FlowKind, &str, Option<&str>); 4] = [
    (FlowKind::AuthorizationCode, "authorizationCode", Some("accessCode")),
    (FlowKind::Device, "deviceAuthorization", None),
    (FlowKind::Password, "password", Some("password")),
    (FlowKind::ClientCredentials, "clientCredentials", Some("application")),
];

pub(super) fn urls(scheme: Node<'_>, root: Node<'_>) -> OAuthUrls {
    let flow = |(kind, name, in_swagger): (FlowKind, &str, Option<&str>)| {
        let is_the_scheme = in_swagger.is_some() && scheme.text_at("flow") == in_swagger;
        let flow = if is_the_scheme { scheme } else { scheme.get("flows")?.get(name)? };
        Some(Flow {
            kind,
            authorization_url: url(flow, "deviceAuthorizationUrl")
                .or(url(flow, "authorizationUrl")),
            token_url: url(flow, "tokenUrl"),
            refresh_url: url(flow, "refreshUrl"),
        })
    };
    let any = |key: &str| {
        let listed = scheme.get("flows").into_iter().flat_map(|flows| {
            flows.get("clientCredentials").into_iter().chain(flows.entries().map(|(_, flow)| flow))
        });
        listed.chain([scheme]).find_map(|flow| url(flow, key))
    };
    let mut urls = OAuthUrls {
        token_url: any("tokenUrl"),
        refresh_url: any("refreshUrl"),
        flows: FLOWS.into_iter().filter_map(flow).collect(),
        discovery_url: url(scheme, "openIdConnectUrl").or(url(scheme, "oauth2MetadataUrl")),
        servers: Vec::new(),
    };
    urls.servers = servers_beside(&urls, root);
    urls
}

fn url(owner: Node<'_>, key: &str) -> Option<String> {
    owner.text_at(key).filter(|url| !url.is_empty()).map(str::to_owned)
}

/// The servers, at any level of the spec, that have the origin of one of the URLs.
fn servers_beside(urls: &OAuthUrls, root: Node<'_>) -> Vec<String> {
    let origin = |url: &String| Url::parse(url).ok().map(|url| url.origin());
    let of_flows =
        urls.flows.iter().flat_map(|it| [&it.authorization_url, &it.token_url, &it.refresh_url]);
    let all = of_flows.chain([&urls.token_url, &urls.refresh_url, &urls.discovery_url]);
    let origins: Vec<_> = all.flatten().filter_map(origin).collect();

    let items = root.get("paths").into_iter().flat_map(|paths| paths.entries()).map(|(_, it)| it);
    let operations = items.clone().flat_map(|item| item.entries()).map(|(_, operation)| operation);
    let owners = [root].into_iter().chain(items).chain(operations);
    let servers = owners.filter_map(|owner| owner.get("servers")).flat_map(|list| list.items());
    let mut beside = Vec::new();
    for server in servers.filter_map(with_defaults) {
        if origin(&server).is_some_and(|it| origins.contains(&it)) && !beside.contains(&server) {
            beside.push(server);
        }
    }
    beside
}

fn with_defaults(server: Node<'_>) -> Option<String> {
    let template = server.text_at("url")?;
    placeholders(template).try_fold(template.to_owned(), |url, name| {
        let default = server.get("variables")?.get(name)?.text_at("default")?;
        Some(url.replace(&format!("{{{name}}}"), default))
    })
}
