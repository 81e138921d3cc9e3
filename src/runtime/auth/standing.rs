//! Says where each service's credential would come from. Nothing is run or fetched.

use indexmap::IndexSet;

use super::login::Login;
use super::source::Source;
use super::{Credentials, choose, command};
use crate::model::ir::Operation;
use crate::runtime::{Call, Runtime, Target};

/// One origin of a service's credentials, in words that hold no secret.
pub(crate) enum Standing {
    Login(Box<Login>),
    /// The names of the variables that are set.
    Variables(String),
    Header(String),
    Command(String),
    Session(String),
    /// What would give one.
    Missing(String),
}

impl Runtime {
    /// All that the calls of the service at this place use.
    pub(crate) fn standings(&self, at: usize) -> Vec<Standing> {
        let (service, state) = (&self.compiled().services()[at], &self.0.states[at]);
        let settings = &*self.0.settings;
        let mut seen = IndexSet::new();
        let ways = |tool: &Operation| {
            tool.security.iter().map(|way| Vec::from_iter(way.keys().cloned())).collect::<Vec<_>>()
        };
        let (mut schemes, mut supplied, mut missing) = (IndexSet::new(), None, None);
        for operation in service.all_operations().filter(|tool| seen.insert(ways(tool))) {
            let target = self.target_at(at, operation);
            match Credentials::preview(target, &Call::default()) {
                Ok(credentials) if credentials.lacking => {
                    let wanted = choose::variables(service, settings, &operation.security);
                    missing.get_or_insert(format!("set {wanted}"));
                }
                Ok(credentials) => {
                    schemes.extend(credentials.schemes);
                    let sources = credentials.entries.into_iter().filter_map(|entry| entry.source);
                    supplied =
                        supplied.or(sources.filter_map(|source| of_source(source, target)).next());
                }
                Err(error) => return vec![Standing::Missing(error.message)],
            }
        }
        let of_schemes = schemes.iter().flat_map(|name| service.variables_of_scheme(name));
        let set = of_schemes.map(|it| it.name).filter(|name| settings.environment.has_secret(name));
        let set = Some(Vec::from_iter(set).join(", ")).filter(|names| !names.is_empty());
        let fixed = state
            .headers
            .iter()
            .filter(|(name, it)| service.is_credential_header(name.as_str(), it));
        let mut all: Vec<_> = set.map(Standing::Variables).into_iter().chain(supplied).collect();
        all.extend(fixed.map(|(name, _)| Standing::Header(name.to_string())));
        if all.is_empty() {
            all.extend(missing.or_else(|| service.how_to_pass_a_token()).map(Standing::Missing));
        }
        all
    }
}

fn of_source(source: Source, target: Target<'_>) -> Option<Standing> {
    Some(match source {
        Source::Grant(_) => return None,
        Source::Login(_, login) => Standing::Login(login),
        Source::Command(it) => Standing::Command(command::program(&it)),
        Source::Session(_) => Standing::Session(target.service.session.as_ref()?.operation.route()),
    })
}
