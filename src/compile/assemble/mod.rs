//! From lowered specs to finished services: names, the config's settings, examples and checks.

mod arguments;
mod check;
mod credentials;
mod curation;
mod descriptions;
pub(crate) mod generated;
mod groups;
mod merge;
mod overrule;
mod pins;
mod redacted;
pub(crate) mod requirements;
mod secrets;
mod service_names;
mod settings;
mod short_names;
mod tool_names;

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use foldhash::HashSet;
use petgraph::graph::DiGraph;
use rayon::prelude::*;

pub(crate) use check::ClientRules;
pub(crate) use service_names::{ByFileName, usable as usable_service_name};

use crate::compile::Validator;
use crate::model::ir::{Operation, Schemas, Service};
use crate::model::workflow::reach;
use crate::model::{Compiled, Config, Diagnostic, Location, Severity, schema};

/// One spec, with the name that its service is to have.
pub(crate) struct Named {
    pub(crate) name: String,
    /// The config gives the name, so other specs may share it.
    pub(crate) is_configured: bool,
    pub(crate) source: String,
    /// None if the spec failed.
    pub(crate) service: Option<Service>,
}

/// Makes the names unique, except where the config gives one name to several specs.
pub(crate) fn name_services(specs: &mut [Named]) {
    let configured: Vec<String> =
        specs.iter().filter(|spec| spec.is_configured).map(|spec| spec.name.clone()).collect();
    let derived = specs
        .iter_mut()
        .filter(|spec| !spec.is_configured)
        .map(|spec| (&mut spec.name, spec.source.as_str()));
    service_names::make_unique(&mut derived.collect::<Vec<_>>(), &configured);
}

/// Joins the specs of each name into one service.
pub(crate) fn join(specs: Vec<Named>) -> Vec<Service> {
    let mut services = BTreeMap::new();
    for (name, service) in specs.into_iter().filter_map(|spec| Some((spec.name, spec.service?))) {
        match services.entry(name.clone()) {
            Entry::Vacant(entry) => drop(entry.insert(Service { name, ..service })),
            Entry::Occupied(mut entry) => merge::merge(entry.get_mut(), service),
        }
    }
    services.into_values().collect()
}

/// Leaves out each service of specs that gave no tool.
pub(crate) fn drop_empty(compiled: &mut Compiled) {
    let Compiled { services, files_used: used, diagnostics: warnings, .. } = compiled;
    for service in services.extract_if(.., |it| it.operations.is_empty() && it.is_api()) {
        // A file of schemas that other specs refer to is as it should be.
        let is_shared =
            |source: &&String| used.iter().filter(|it| it.ends_with(source)).count() > 1;
        warnings.extend(service.sources.iter().find(|source| !is_shared(source)).map(|source| {
            Diagnostic::warning(
                "no-operations",
                "the spec has no operations that give a tool, so it is no service",
            )
            .with_help("each operation under `paths` becomes a tool")
            .at(Location::file(source))
        }));
    }
}

/// Applies the config and names the tools. Names come before filters, so no filter changes one.
pub(crate) fn configure(services: &mut [Service], config: &Config, warnings: &mut Vec<Diagnostic>) {
    warnings.par_extend(services.par_iter_mut().flat_map_iter(|service| {
        let mut warnings = Vec::new();
        service.claim_operations();
        descriptions::lead_shared(service);
        settings::apply_to_tools(service, config, &mut warnings);
        settings::apply_to_service(service, config);
        warnings.extend(secrets::warnings(service, config));
        groups::assign(service);
        warnings
    }));
    tool_names::assign(services, config, warnings);
    services.iter_mut().for_each(|service| curation::protect(service, config, warnings));
}

/// Keeps the tools that the config's filters keep.
pub(crate) fn filter(services: &mut [Service], config: &Config, warnings: &mut Vec<Diagnostic>) {
    // Before the filters, which may leave out the operation that logs in.
    services.iter_mut().for_each(|service| credentials::apply(service, config, warnings));
    let filter = config.filter();
    warnings.extend(settings::idle_warnings(
        &filter,
        services.iter().flat_map(|service| &service.operations),
        config,
        &[],
    ));
    let profile = config.profile.as_ref().and_then(|name| config.profiles.get_key_value(name));
    if let Some((name, profile)) = profile {
        let all = services.iter().flat_map(|service| &service.operations);
        warnings.extend(settings::idle_warnings(profile, all, config, &["profiles", name]));
    }
    reach::set_aside(services, |step| {
        filter.excludes(step) || profile.is_some_and(|(_, profile)| profile.excludes(step))
    });
    for service in &mut *services {
        settings::filter_tools(service, config, warnings);
        service.retain(|operation| {
            filter.keeps(operation) && profile.is_none_or(|(_, profile)| profile.keeps(operation))
        });
    }
    reach::settle(services);
}

/// Gives each tool its example, leaves out those that fail a check, and drops unused schemas.
pub(crate) fn finish(service: &mut Service, validators: &[&dyn Validator]) -> Vec<Diagnostic> {
    let schemas = &service.schemas;
    service
        .operations
        .par_iter_mut()
        .for_each(|operation| operation.example = schema::example_arguments(schemas, operation));
    let faults_of = |operation: &Operation| -> Vec<_> {
        validators.iter().flat_map(|validator| validator.validate(service, operation)).collect()
    };
    let mut faults = service.operations.par_iter().map(faults_of).collect::<Vec<_>>().into_iter();
    let mut warnings = Vec::new();
    service.operations.retain(|operation| {
        let faults = faults.next().unwrap_or_default();
        let is_sound = !faults.iter().any(Diagnostic::is_error);
        warnings.extend(faults.into_iter().map(|fault| {
            let verdict = if fault.is_error() { " is left out" } else { "" };
            let message = format!("{}{verdict}: {}", operation.route(), fault.message);
            Diagnostic { severity: Severity::Warning, message, ..fault }
                .at(operation.origin.clone())
        }));
        is_sound
    });
    let used = service.schemas.reachable(service.all_operations().flat_map(Operation::schemas));
    let used: HashSet<_> = used.into_iter().cloned().collect();
    service.schemas.0.retain(|id, _| used.contains(id));
    service.schemas.0.sort_unstable_keys();
    warnings
}

/// How many groups of schemas refer to each other, or one to itself.
pub(crate) fn count_cycles(schemas: &Schemas) -> usize {
    let mut references = Vec::new();
    for (from, (_, schema)) in (0_u32..).zip(schemas.iter()) {
        schema.walk(&mut |inner| {
            references.extend(
                inner
                    .reference
                    .iter()
                    .filter_map(|id| Some((from, schemas.0.get_index_of(id)? as u32))),
            )
        });
    }
    let graph = DiGraph::<(), ()>::from_edges(references);
    // Unlike Tarjan's in petgraph, this search does not recurse.
    let groups = petgraph::algo::kosaraju_scc(&graph);
    groups.iter().filter(|group| group.len() > 1 || graph.contains_edge(group[0], group[0])).count()
}
