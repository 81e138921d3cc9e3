//! What a caller must have, beside credentials, for a call to work.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::Operation;

/// The scopes, the tier and the add-on services that a tool requires. Calls do not check them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Requires {
    /// OAuth scopes.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) scopes: Vec<String>,
    /// The lowest subscription tier that has the tool.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) tier: Option<String>,
    /// Add-on services.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) addons: Vec<Addon>,
}

/// A part of an API that has to be subscribed to.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Addon {
    /// What the vendor calls it.
    pub(crate) name: String,
    /// The tool that subscribes to it, if there is one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) subscribe: Option<String>,
}

/// The add-on that an operation subscribes to.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Unlocks {
    pub(crate) addon: String,
    /// What the ids of the add-on's operations hold, in whichever file of the API they are.
    pub(crate) id_part: String,
}

impl Operation {
    /// [`requires`](Self::requires) with the scopes of the first way to authenticate that has any,
    /// or nothing if that is nothing.
    pub(crate) fn requirements(&self) -> Option<Requires> {
        let mut all = self.requires.clone();
        let scoped = self.security.iter().find(|way| way.values().any(|scopes| !scopes.is_empty()));
        let scopes = scoped.into_iter().flat_map(|way| way.values().flatten());
        all.scopes.extend(scopes.filter(|scope| !self.requires.scopes.contains(scope)).cloned());
        (all != Requires::default()).then_some(all)
    }
}

/// `scope read:pets; tier gold; add-on Grooming (pets_subscribe)`.
impl fmt::Display for Requires {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let scopes = match self.scopes.as_slice() {
            [] => None,
            [only] => Some(format!("scope {only}")),
            all => Some(format!("scopes {}", all.join(", "))),
        };
        let tier = self.tier.iter().map(|tier| format!("tier {tier}"));
        let addons = self.addons.iter().map(|Addon { name, subscribe }| match subscribe {
            Some(tool) => format!("add-on {name} ({tool})"),
            None => format!("add-on {name}"),
        });
        f.write_str(&scopes.into_iter().chain(tier).chain(addons).collect::<Vec<_>>().join("; "))
    }
}
