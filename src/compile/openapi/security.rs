//! Security schemes, and which of them an operation needs.

use super::context::Lowering;
use super::{oauth, prose};
use crate::compile::load::Node;
use crate::model::ir::{
    Argument, AwsScope, KeyPlace, Map, Operation, Place, Requirement, SecurityScheme, Service,
};
use crate::support::text::shorten;

/// The bytes of a scheme's description that are kept.
const MAX_DESCRIPTION: usize = 300;

impl<'a> Lowering<'_, 'a> {
    pub(super) fn add_security_schemes(&mut self, service: &mut Service) {
        let root = self.spec.root();
        let listed = match self.field(root, "components") {
            Some(owner) if owner.get("securitySchemes").is_some() => {
                self.entries(owner, "securitySchemes")
            }
            _ => self.entries(root, "securityDefinitions"),
        };
        let scheme = |(name, node): (&str, Node<'a>)| {
            let node = self.tolerate(self.spec.follow(node))?;
            let scheme = scheme_of(node, root);
            if scheme.is_none() {
                let help = "give it the `type` apiKey (with `in` and `name`), http, oauth2, openIdConnect or mutualTLS";
                self.repaired(
                    node,
                    "bad-security",
                    format!("the security scheme `{name}` cannot be used, so it is left out"),
                    help,
                );
            }
            let scheme = scheme?;
            let said = prose::one_line(&self.prose(node, "description"));
            let said = shorten(&said, MAX_DESCRIPTION).into_owned();
            service.scheme_descriptions.extend((!said.is_empty()).then(|| (name.to_owned(), said)));
            Some((name.to_owned(), scheme))
        };
        service.security_schemes = listed.filter_map(scheme).collect();
        // AWS's own specs list plain HTTP first, where a signed request could be read and replayed.
        let is_signed = service.aws_scope().is_some();
        if let Some(server) =
            service.server.as_mut().filter(|it| is_signed && it.url.contains(".amazonaws.com"))
        {
            server.url = server.url.replacen("http://", "https://", 1);
        }
    }

    /// The alternatives under `security`, or `None` where `node` says nothing.
    pub(super) fn requirements(
        &mut self,
        node: Node<'a>,
        schemes: &Map<SecurityScheme>,
    ) -> Option<Vec<Requirement>> {
        self.field(node, "security")?;
        let mut alternatives = Vec::new();
        for alternative in self.items(node, "security") {
            let mut requirement = Requirement::default();
            for (name, scopes) in alternative.entries() {
                // From OpenAPI 3.2 on, a scheme may be named by a reference.
                let name = name.strip_prefix("#/components/securitySchemes/").unwrap_or(name);
                if schemes.contains_key(name) {
                    requirement.insert(
                        name.to_owned(),
                        scopes.items().filter_map(Node::text).map(str::to_owned).collect(),
                    );
                } else {
                    let message =
                        format!("no usable security scheme is named `{name}`; calls go without it");
                    self.repaired(
                        scopes,
                        "bad-security",
                        message,
                        "define it, or send the credential with `--header`",
                    );
                }
            }
            if !alternatives.contains(&requirement) {
                alternatives.push(requirement);
            }
        }
        Some(alternatives)
    }
}

fn scheme_of(node: Node<'_>, root: Node<'_>) -> Option<SecurityScheme> {
    let lower = |key: &str| node.text_at(key).unwrap_or_default().to_ascii_lowercase();
    Some(match (lower("type").as_str(), lower("scheme").as_str()) {
        ("apikey", _)
            if matches!(&*lower("x-amazon-apigateway-authtype"), "awssigv4" | "awss3") =>
        {
            let names = ["x-aws-signingName", "x-serviceName"].into_iter();
            let service = names.filter_map(|key| root.get("info")?.text_at(key)).next();
            SecurityScheme::Aws(AwsScope { service: service.map(str::to_owned), region: None })
        }
        ("apikey", _) => {
            let place: KeyPlace = serde_json::from_value(lower("in").into()).ok()?;
            SecurityScheme::ApiKey {
                place,
                name: node.text_at("name").filter(|name| !name.is_empty())?.to_owned(),
            }
        }
        ("basic", _) | ("http", "basic") => SecurityScheme::Basic,
        ("http", "bearer" | "") => SecurityScheme::Token { prefix: "Bearer".into() },
        ("http", _) => SecurityScheme::of_prefix(node.text_at("scheme")?),
        ("oauth2" | "openidconnect", _) => SecurityScheme::OAuth(oauth::urls(node, root)),
        ("mutualtls", _) => SecurityScheme::MutualTls,
        _ => return None,
    })
}

/// What a spec that defines schemes and never asks for one means: any of them, or none.
pub(super) fn all_optional(schemes: &Map<SecurityScheme>) -> Vec<Requirement> {
    let each = schemes.keys().map(|name| Requirement::from_iter([(name.clone(), Vec::new())]));
    each.chain((!schemes.is_empty()).then(Requirement::default)).collect()
}

/// Takes away the parameters that a scheme fills, and makes sure that the scheme is then used.
pub(super) fn absorb_parameters(operation: &mut Operation, schemes: &Map<SecurityScheme>) {
    let security = &mut operation.security;
    operation.arguments.retain(|argument| {
        let filling =
            || schemes.iter().filter(|(_, scheme)| fills(scheme, argument)).map(|(name, _)| name);
        let Some(scheme) = filling().next() else { return true };
        if !filling().any(|name| security.iter().any(|requirement| requirement.contains_key(name)))
        {
            security.extend(security.is_empty().then(Requirement::default));
            let without = security.clone();
            security
                .iter_mut()
                .for_each(|requirement| drop(requirement.insert(scheme.clone(), Vec::new())));
            security.extend(without.into_iter().filter(|_| !argument.required));
        }
        false
    });
}

fn fills(scheme: &SecurityScheme, argument: &Argument) -> bool {
    match (scheme, argument.place) {
        (SecurityScheme::ApiKey { place: KeyPlace::Header, name }, Place::Header) => {
            name.eq_ignore_ascii_case(&argument.name)
        }
        (SecurityScheme::ApiKey { place: KeyPlace::Query, name }, Place::Query)
        | (SecurityScheme::ApiKey { place: KeyPlace::Cookie, name }, Place::Cookie) => {
            *name == argument.name
        }
        _ => false,
    }
}
