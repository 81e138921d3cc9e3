//! Keeps the output of services that this run could not, or was not asked to, compile.

use std::path::Path;

use crate::model::Compiled;
use crate::model::stored::{self, Registry};

/// What a folder holds from earlier runs that must outlast this one.
pub(super) enum Earlier {
    Nothing,
    /// The run with the stored services put back, so that indexes and the registry still list them.
    Restored(Box<Compiled>),
    /// Services that were not stored, so only their files can be kept.
    FilesOnly,
}

pub(super) fn to_keep(compiled: &Compiled, folder: &Path) -> Earlier {
    let failed: Vec<_> = compiled.specs.iter().filter(|spec| spec.failed).collect();
    if failed.is_empty() && compiled.left_alone.is_empty() {
        return Earlier::Nothing;
    }
    let Ok(registry) = Registry::read(folder) else { return Earlier::FilesOnly };
    // A spec that does not parse has no title, so its service may be known only by its source.
    let is_kept = |name: &String, sources: &[String]| {
        let is_missing = !compiled.services.iter().any(|service| service.name == *name);
        compiled.left_alone.contains(name)
            || failed
                .iter()
                .any(|spec| spec.service == *name || is_missing && sources.contains(&spec.source))
    };
    let kept = registry.services.iter().filter(|(name, entry)| is_kept(name, &entry.sources));
    let Ok(mut services) = kept
        .map(|(name, _)| stored::open_service(folder, name, true))
        .collect::<Result<Vec<_>, _>>()
    else {
        return Earlier::FilesOnly;
    };
    let names = services.iter().map(|kept| kept.name.clone()).collect();
    let mut digests = compiled.digests.clone();
    digests.retain(|name, _| services.iter().all(|kept| kept.name != *name));
    let fresh = compiled
        .services
        .iter()
        .filter(|fresh| services.iter().all(|kept| kept.name != fresh.name));
    services.extend(fresh.cloned().collect::<Vec<_>>());
    services.sort_by(|a, b| a.name.cmp(&b.name));
    let mut restored = Compiled::new(services);
    (restored.diagnostics, restored.counts) = (compiled.diagnostics.clone(), compiled.counts);
    (restored.specs, restored.digests) = (compiled.specs.clone(), digests);
    restored.restored = names;
    Earlier::Restored(Box::new(restored))
}
