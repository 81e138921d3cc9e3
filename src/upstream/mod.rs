//! MCP servers and skills that exist already: lists their tools, and lowers those into the IR.

mod connection;
pub(crate) mod guides;
mod http;
mod lower;
pub(crate) mod target;

use std::path::PathBuf;
use std::time::Duration;

use futures::StreamExt;
use tokio_util::sync::CancellationToken;

pub(crate) use self::connection::{Connection, Failure, Listing};
pub(crate) use self::http::{cause, passing_status};
pub(crate) use self::lower::lower;
use crate::compiler::Lowered;
use crate::ir::Upstream;
use crate::{Config, Error, text};

/// How many servers start at once.
const AT_ONCE: usize = 8;
const FIRST_PAUSE: Duration = Duration::from_millis(500);

/// A server, with the name of its service.
pub(crate) struct Server {
    pub(crate) name: String,
    pub(crate) upstream: Upstream,
}

/// How long to wait for a server's tools, and how often to try again.
#[derive(Clone, Copy)]
pub(crate) struct Patience {
    pub(crate) timeout: Duration,
    pub(crate) retries: u32,
}

impl Default for Patience {
    /// A package may have to be downloaded first.
    fn default() -> Self {
        Self { timeout: Duration::from_secs(60), retries: 2 }
    }
}

impl Server {
    pub(crate) fn new(name: &str, upstream: Upstream) -> Self {
        let name = crate::shape::usable_service_name(name);
        Self { upstream: target::withhold(upstream, &name), name }
    }

    /// The services of the config that have a `server`.
    pub(crate) fn all_in(config: &Config) -> Result<Vec<Self>, Error> {
        let mut servers = Vec::new();
        for (name, service) in &config.services {
            let Some(written) = &service.server else { continue };
            let refusal = |why| Error::Usage(format!("the server `{name}` of the config: {why}"));
            let mut upstream = target::parse(written).map_err(refusal)?;
            upstream.env.extend(service.env.clone());
            upstream.headers.clone_from(&service.headers);
            upstream.folder = std::path::absolute(config.folder().join(".")).ok();
            servers.push(Self::new(&text::snake_case(name), upstream));
        }
        Ok(servers)
    }
}

/// Asks each server for its tools. None is running when this returns, even after Ctrl-C.
pub(crate) fn list(
    upstreams: &[&Upstream],
    patience: Patience,
) -> Result<Vec<Result<Listing, Failure>>, Error> {
    let all = || async {
        let stop = CancellationToken::new();
        let listings = upstreams.iter().map(|upstream| list_one(upstream, patience, &stop));
        let listings = futures::stream::iter(Vec::from_iter(listings));
        let mut listings = std::pin::pin!(listings.buffered(AT_ONCE).collect());
        let outcome = crate::server::unless_interrupted(&mut listings).await;
        if outcome.is_err() {
            stop.cancel();
            listings.await;
        }
        outcome
    };
    let run = || crate::server::block_on(all());
    // The caller may be a task of another runtime, in which this one could not block.
    std::thread::scope(|scope| {
        scope.spawn(run).join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

async fn list_one(
    upstream: &Upstream,
    patience: Patience,
    stop: &CancellationToken,
) -> Result<Listing, Failure> {
    let mut pauses = (0..patience.retries).map(|retry| FIRST_PAUSE * (1 << retry.min(6)));
    loop {
        let mut connection = Connection::default();
        let attempt = connection.open_and_list(upstream, patience.timeout);
        let failure = match stop.run_until_cancelled(attempt).await {
            Some(Ok(listing)) => {
                connection.close().await;
                return Ok(listing);
            }
            Some(Err(failure)) => connection.explain(failure).await,
            None => connection.explain(Failure::lasting("interrupted")).await,
        };
        let Some(pause) = pauses.next().filter(|_| !failure.is_final) else { return Err(failure) };
        stop.run_until_cancelled(tokio::time::sleep(pause)).await;
    }
}

/// The services of `servers`, as they are now.
pub(crate) fn map(servers: Vec<Server>, patience: Patience) -> Result<Vec<Lowered>, Error> {
    let listings = list(&Vec::from_iter(servers.iter().map(|server| &server.upstream)), patience)?;
    let finish = |(server, listing): (Server, Result<Listing, Failure>)| {
        listing.iter().for_each(|listing| remember(&server.upstream, listing));
        lower(server, listing)
    };
    Ok(servers.into_iter().zip(listings).map(finish).collect())
}

/// The config's servers and skills. A server is started only if its tools are not remembered.
///
/// One that fails is a warning, so that the other tools can still be used.
pub(crate) fn of_config(config: &Config) -> Result<Vec<Lowered>, Error> {
    let (mut services, mut unknown) = (Vec::new(), Vec::new());
    for server in Server::all_in(config)? {
        match recall(&server.upstream) {
            Some(listing) => services.push(lower(server, Ok(listing))),
            None => unknown.push(server),
        }
    }
    if !unknown.is_empty() {
        services.extend(map(unknown, Patience { timeout: Duration::from_secs(20), retries: 0 })?);
    }
    for fault in services.iter_mut().flat_map(|service| &mut service.diagnostics) {
        fault.severity = crate::Severity::Warning;
    }
    services.extend(guides::of_folders(&config.skills)?);
    Ok(services)
}

/// Stores a server's tools for the next run. Failing to is no fault: it is then asked again.
pub(crate) fn remember(upstream: &Upstream, listing: &Listing) {
    if let Some(path) = cache_path(upstream).filter(|_| recall(upstream).as_ref() != Some(listing))
    {
        _ = path.parent().map(std::fs::create_dir_all);
        _ = std::fs::write(path, serde_json::to_string(listing).unwrap_or_default());
    }
}

fn recall(upstream: &Upstream) -> Option<Listing> {
    serde_json::from_slice(&std::fs::read(cache_path(upstream)?).ok()?).ok()
}

/// Only the servers of a config have a folder, and only those are remembered.
fn cache_path(upstream: &Upstream) -> Option<PathBuf> {
    let identity =
        serde_json::to_vec(&(upstream, upstream.folder.as_ref()?, &upstream.withheld)).ok()?;
    let name = format!("mcpgen/servers/{:016x}.json", xxhash_rust::xxh3::xxh3_64(&identity));
    Some(dirs::cache_dir()?.join(name))
}
