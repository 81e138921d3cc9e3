//! `registry.json`: the services of a run and the names of their tools.

use serde_json::{Map, json};

use super::{Emitter, Files, pretty};
use crate::model::ir::{FORMAT_VERSION, Service};
use crate::model::{Compiled, stored};

pub(crate) struct Registry;

impl Emitter for Registry {
    fn emit<'a>(&'a self, compiled: &'a Compiled, files: &mut Files<'a>) {
        let entry = |service: &Service| {
            let entry = json!({
                "title": service.title,
                "version": service.version,
                "source": service.sources.first(),
                "sources": service.sources,
                "base_url": service.default_base_url(),
                "env": service.variables().into_iter().map(|variable| variable.name).collect::<Vec<_>>(),
                "tools": service.operations.iter().map(|operation| &operation.name).collect::<Vec<_>>(),
            });
            (service.name.clone(), entry)
        };
        files.add_with(stored::REGISTRY, move || {
            let services: Map<_, _> = compiled.services().iter().map(entry).collect();
            let versions = compiled.services().iter().map(Service::format_version);
            let version = versions.max().unwrap_or(FORMAT_VERSION);
            pretty(&json!({"format_version": version, "services": services}))
        });
    }
}
