//! The secrets among a service's settings, and the service without them.

use std::convert::Infallible;

use super::{KeyPlace, Pinned, SecurityScheme, Service};
use crate::support::{secrets, variables};

impl Service {
    /// Whether a fixed header is a credential: by its name, by its form, or as the spec says.
    pub(crate) fn is_credential_header(&self, name: &str, template: &str) -> bool {
        secrets::is_secret(name, template)
            || self.security_schemes.values().any(|scheme| {
                matches!(scheme, SecurityScheme::ApiKey { place: KeyPlace::Header, name: key, .. }
                    if key.eq_ignore_ascii_case(name))
            })
    }

    /// Whether a fixed header has a secret written out, and not only in a variable.
    pub(crate) fn spells_out_secret(&self, name: &str, template: &str) -> bool {
        !secrets::written_in(template, self.is_credential_header(name, template)).is_empty()
    }

    /// The variable that stands for a pinned secret in the output.
    pub(crate) fn variable_of_pin(&self, pinned: &Pinned) -> String {
        self.variable_name(&format!("pin {}", pinned.argument.key))
    }

    /// The variables that the pins read, here or once they are stored.
    pub(crate) fn variables_of_pins(&self) -> impl Iterator<Item = String> {
        self.pins().filter_map(|pinned| {
            let named = pinned.variable().map(String::from);
            named.or_else(|| pinned.written_secret().map(|_| self.variable_of_pin(pinned)))
        })
    }

    pub(crate) fn pins(&self) -> impl Iterator<Item = &Pinned> {
        self.all_operations().flat_map(|operation| &operation.pinned)
    }

    /// The service as it may be written to a file, if that is not as it is.
    pub(crate) fn without_secrets(&self) -> Option<Self> {
        let base_url = self.base_url.as_deref().and_then(secrets::strip_url);
        let has_secret = base_url.is_some()
            || self.headers.iter().any(|(name, value)| self.spells_out_secret(name, value))
            || self.pins().any(|pinned| pinned.written_secret().is_some());
        let mut clean = has_secret.then(|| self.clone())?;
        clean.base_url = base_url.or(clean.base_url);
        clean.headers.retain(|name, value| {
            if self.spells_out_secret(name, value) {
                let bare =
                    |name: &str, _: Option<&str>| Ok::<_, Infallible>(format!("${{{name}}}"));
                let Ok(without_defaults) = variables::expand(value, bare);
                *value = without_defaults;
            }
            !self.spells_out_secret(name, value)
        });
        let pins = clean.all_operations_mut().flat_map(|operation| &mut operation.pinned);
        for pinned in pins.filter(|pinned| pinned.written_secret().is_some()) {
            pinned.value = format!("${{{}}}", self.variable_of_pin(pinned)).into();
        }
        Some(clean)
    }
}

impl Pinned {
    /// The variable that holds the value, if that is written as `${NAME}`.
    pub(crate) fn variable(&self) -> Option<&str> {
        let name = self.value.as_str()?.strip_prefix("${")?.strip_suffix('}')?;
        let is_name = name.bytes().all(|byte| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b'_'));
        (is_name && !name.is_empty()).then_some(name)
    }

    /// The value, if it is a credential that is written out.
    pub(crate) fn written_secret(&self) -> Option<&str> {
        let value = self.value.as_str().filter(|_| self.variable().is_none())?;
        secrets::is_secret_argument(&self.argument.name, value).then_some(value)
    }
}
