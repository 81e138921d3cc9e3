//! A service's HTTP clients, each built when a request first needs it.

use std::sync::{Mutex, PoisonError};

use reqwest::{Certificate, Client, Identity, redirect};
use url::Url;

use super::explain;
use crate::model::ir::Service;
use crate::runtime::CallError;
use crate::runtime::environment::Environment;
use crate::support::http;

pub(in crate::runtime) struct Clients {
    /// Those that are set of the variables that name PEM files.
    authority: Option<String>,
    certificate: Option<String>,
    key: Option<String>,
    /// For plain HTTP, for the service's own HTTPS, and for that of others: each for loopback, and
    /// for beyond.
    built: Mutex<[[Slot; 2]; 3]>,
}

type Slot = Option<(Tls, Client)>;

/// The PEM that a client was built with. When its files change, so does the client.
#[derive(Default, PartialEq)]
struct Tls {
    authority: Option<String>,
    identity: Option<String>,
}

impl Clients {
    pub(in crate::runtime) fn new(service: &Service, environment: &Environment) -> Self {
        let if_set =
            |name| Some(service.variable_name(name)).filter(|name| environment.get(name).is_some());
        Self {
            authority: if_set("CA_FILE"),
            certificate: if_set("CLIENT_CERT_FILE"),
            key: if_set("CLIENT_KEY_FILE"),
            built: Mutex::default(),
        }
    }

    pub(in crate::runtime) fn has_identity(&self) -> bool {
        self.certificate.is_some()
    }

    pub(super) fn get(
        &self,
        environment: &Environment,
        url: &Url,
        is_foreign: bool,
    ) -> Result<Client, CallError> {
        let read = |variable: &Option<String>| {
            variable.as_ref().map_or(Ok(None), |name| environment.file(name))
        };
        let is_secure = url.scheme() == "https";
        let (slot, tls) = match is_foreign {
            _ if !is_secure => (0, Tls::default()),
            false => {
                let key = read(&self.key)?.unwrap_or_default();
                let identity =
                    read(&self.certificate)?.map(|certificate| format!("{certificate}\n{key}"));
                (1, Tls { authority: read(&self.authority)?, identity })
            }
            true => (2, Tls { authority: read(&self.authority)?, identity: None }),
        };
        let mut built = self.built.lock().unwrap_or_else(PoisonError::into_inner);
        let slot = &mut built[slot][usize::from(http::is_loopback(url))];
        if let Some((_, client)) = slot.as_ref().filter(|(known, _)| *known == tls) {
            return Ok(client.clone());
        }
        let client = build(&tls, url).map_err(|error| {
            let variables = [&self.authority, &self.certificate, &self.key].into_iter().flatten();
            let error = CallError::system(format!("cannot set up TLS: {}", explain(error)));
            match variables.map(String::as_str).collect::<Vec<_>>().join(", ") {
                none if none.is_empty() => error,
                names => error.with_help(format!("Check the PEM files of {names}.")),
            }
        })?;
        *slot = Some((tls, client.clone()));
        Ok(client)
    }
}

fn build(tls: &Tls, url: &Url) -> reqwest::Result<Client> {
    let mut builder = http::client(url).redirect(redirect::Policy::none());
    if let Some(pem) = &tls.authority {
        builder = builder.tls_certs_merge(Certificate::from_pem_bundle(pem.as_bytes())?);
    }
    if let Some(pem) = &tls.identity {
        builder = builder.identity(Identity::from_pem(pem.as_bytes())?);
    }
    builder.build()
}
