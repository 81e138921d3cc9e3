//! A hash of all that a service is made from, by which a later run knows that it is unchanged.

use std::hash::{Hash, Hasher};

use foldhash::HashMap;
use xxhash_rust::xxh3::Xxh3;

use crate::model::Compiled;
use crate::support::json;

/// By name, for each service that was compiled from specs. `settings` is the hash of the config.
///
/// A caller's transformers are not covered.
pub(super) fn of_services(compiled: &Compiled, settings: u64) -> HashMap<String, u64> {
    let mut specs = HashMap::<&str, Vec<u64>>::default();
    for spec in &compiled.specs {
        specs.entry(&spec.service).or_default().extend(spec.digest);
    }

    let digests = compiled.services.iter().filter_map(|service| {
        let mut state = Xxh3::with_seed(settings);
        specs.get(&*service.name).filter(|digests| !digests.is_empty())?.hash(&mut state);
        // These are all that other services have a say in.
        service.name.hash(&mut state);
        for tool in &service.operations {
            (&tool.name, &tool.aliases, &tool.requires).hash(&mut state);
        }
        let workflows = service.operations.iter().filter(|tool| tool.workflow().is_some());
        workflows.chain(&service.unlisted).for_each(|tool| json::to_text(tool).hash(&mut state));
        Some((service.name.clone(), state.finish()))
    });
    digests.collect()
}
