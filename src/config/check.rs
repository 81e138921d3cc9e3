//! Says what is wrong with a config.

use super::{Config, ServiceConfig};
use crate::tool::is_accepted_name;
use crate::{Error, text};

impl Config {
    /// Refuses values that parse and cannot work.
    pub(crate) fn check(&self) -> Result<(), Error> {
        let ranges = [
            ("max_name_length", self.max_name_length, 24, 128),
            ("max_schema_bytes", self.max_schema_bytes, 256, 1 << 24),
            ("max_schema_depth", self.max_schema_depth, 2, 50),
        ];
        for (key, value, least, most) in ranges {
            let is_in_range = value.is_none_or(|value| (least..=most).contains(&value));
            self.require(is_in_range, &[key], &format!("from {least} to {most}"))?;
        }
        if let Some(name) = self.profile.as_ref().filter(|name| !self.profiles.contains_key(*name))
        {
            let known = text::nearest(name, self.profiles.keys().map(String::as_str));
            let help = known.map_or(format!("add [profiles.{name}] to the config"), |near| {
                format!("did you mean `{near}`?")
            });
            return Err(Error::Usage(format!("there is no profile `{name}`; {help}")));
        }
        self.services.iter().try_for_each(|(name, service)| self.check_service(name, service))
    }

    fn check_service(&self, name: &str, service: &ServiceConfig) -> Result<(), Error> {
        const TIMEOUT: &str = "more than 0 seconds and at most a day";
        let is_timeout = |seconds: Option<f64>| {
            seconds.is_none_or(|seconds| seconds > 0.0 && seconds <= 86_400.0)
        };
        let is_url = |url: &String| url.starts_with("http://") || url.starts_with("https://");
        let require = |holds: bool, keys: &[&str], rule: &str| {
            self.require(holds, &[&["services", name], keys].concat(), rule)
        };

        let is_named = !text::snake_case(name).is_empty() && name.len() <= 64;
        require(is_named, &[], "named with at most 64 Latin letters, digits and `_`")?;
        let has_one_source = service.server.is_none() || service.spec.is_none();
        require(has_one_source, &[], "given a `spec` or a `server`, and not both")?;
        require(service.base_url.iter().all(is_url), &["base_url"], "an http or https URL")?;
        require(is_timeout(service.timeout), &["timeout"], TIMEOUT)?;
        let limit = self.name_limit();
        let naming = format!("named with 1 to {limit} letters, digits, `_` and `-`");
        for (key, tool) in &service.tools {
            let is_usable = |name: &String| is_accepted_name(name) && name.len() <= limit;
            require(
                tool.name.iter().chain(&tool.aliases).all(is_usable),
                &["tools", key],
                &naming,
            )?;
            require(is_timeout(tool.timeout), &["tools", key, "timeout"], TIMEOUT)?;
        }
        Ok(())
    }

    fn require(&self, holds: bool, keys: &[&str], rule: &str) -> Result<(), Error> {
        if holds {
            return Ok(());
        }
        let place = self.place_of(keys);
        Err(Error::Usage(format!(
            "{}:{}: `{}` must be {rule}",
            place.path(),
            place.line,
            keys.join(".")
        )))
    }
}

/// Turns serde's list of every known key into the one that was most likely meant.
pub(super) fn explain(message: &str) -> String {
    let mut quoted = message.split('`').skip(1).step_by(2);
    let Some(wrong) = quoted.next().filter(|_| message.starts_with("unknown field")) else {
        return message.trim().to_owned();
    };
    match text::nearest(wrong, quoted.clone()) {
        Some(near) => format!("unknown key `{wrong}`; did you mean `{near}`?"),
        None => format!(
            "unknown key `{wrong}`; the keys here are {}",
            quoted.collect::<Vec<_>>().join(", ")
        ),
    }
}
