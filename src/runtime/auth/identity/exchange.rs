//! Trades a caller's token for one of the API's (RFC 8693), once for all the calls that wait.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use super::{Issuer, provider, scheme};
use crate::runtime::auth::oauth::{Token, web_url};
use crate::runtime::caller::Caller;
use crate::runtime::{CallError, Target};
use crate::support::expiring::Expiring;

/// No token is kept longer, so the tokens of callers who have left do not pile up.
const MAX_LIFE: Duration = Duration::from_secs(3600);

/// A token, and when it is to be replaced.
type Slot = Arc<tokio::sync::Mutex<Option<(String, Instant)>>>;

/// The tokens of this process. They need no store, since any replica can trade again.
#[derive(Default)]
pub(in crate::runtime::auth) struct Exchanged(Mutex<Expiring<Slot>>);

impl Exchanged {
    fn slot(&self, key: &str) -> Slot {
        let mut slots = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        slots.get(key).map(|(slot, _)| Arc::clone(slot)).unwrap_or_else(|| {
            let slot = Slot::default();
            slots.insert(key, Arc::clone(&slot), MAX_LIFE);
            slot
        })
    }
}

pub(super) async fn token(
    target: Target<'_>,
    caller: &Caller,
    refused: Option<&str>,
) -> Result<String, CallError> {
    let name = scheme(target.service, target.settings);
    let needed = target.operation.security.iter().find_map(|way| way.get(name));
    let needed = needed.map(|scopes| scopes.join(" ")).unwrap_or_default();
    // By the token and not by the person, whose other token may grant less.
    let key = format!("{}\n{needed}\n{}", target.service.name, caller.token);
    let slot = target.settings.tokens.exchanged.slot(&key);
    let mut slot = slot.lock().await;
    if let Some((token, due)) = &*slot
        && *due > Instant::now()
        && refused != Some(token)
    {
        return Ok(token.clone());
    }
    let token = Box::pin(trade(target, &caller.token, needed)).await?;
    let due = Instant::now() + token.useful_life().map_or(MAX_LIFE, |life| life.min(MAX_LIFE));
    Ok(slot.insert((token.access_token, due)).0.clone())
}

async fn trade(target: Target<'_>, subject: &str, needed: String) -> Result<Token, CallError> {
    let (provider, issuer) = (provider(target), Issuer::of(target.settings)?);
    let (mut client, scope) = (provider.client()?, provider.chosen_scopes()?.unwrap_or(needed));
    let is_on_behalf = provider.read("_EXCHANGE")?.is_some_and(|how| how == "on-behalf-of");
    let form = if is_on_behalf {
        // Microsoft Entra's own form of an exchange.
        [
            ("grant_type", "urn:ietf:params:oauth:grant-type:jwt-bearer"),
            ("assertion", subject),
            ("requested_token_use", "on_behalf_of"),
            ("scope", &scope),
        ]
    } else {
        [
            ("grant_type", "urn:ietf:params:oauth:grant-type:token-exchange"),
            ("subject_token", subject),
            ("subject_token_type", "urn:ietf:params:oauth:token-type:access_token"),
            ("scope", &scope),
        ]
    };
    // Never the spec's token URL: whoever wrote the spec would get every caller's token.
    let given = provider.read("_TOKEN_URL")?.or_else(|| provider.settings()?.token_url.clone());
    let asking = match given {
        Some(url) => {
            let url = web_url(&provider.fill(&url)?).ok_or_else(|| {
                CallError::system(format!("{}_TOKEN_URL must be a full URL", provider.variable))
            })?;
            client.token(&target, &url, &form)
        }
        None => {
            let url = issuer.endpoint("token_endpoint").await?;
            client.in_form |= issuer.metadata().await?.wants_secret_in_form();
            client.token(&issuer, &url, &form)
        }
    };
    asking.await.map_err(|refusal| {
        let help = format!("The issuer must let {}_CLIENT_ID exchange tokens.", provider.variable);
        CallError::from(refusal).with_help(help)
    })
}
