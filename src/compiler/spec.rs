//! The stages that each spec goes through by itself.

use std::path::PathBuf;

use rayon::prelude::*;

use super::{Compiler, Lowered, digest};
use crate::compiled::{Counts, SpecFound};
use crate::ir::{Operation, Schema, Service};
use crate::load::{self, Document, Found, Source};
use crate::resolve::Spec;
use crate::shape::{self, ByFileName, Named};
use crate::{Diagnostic, ServiceNamer, Transformer, lower, vendor};

/// What came of one source.
#[derive(Default)]
pub(super) struct Outcome {
    /// None if the source is no spec.
    pub(super) spec: Option<(Named, SpecFound)>,
    pub(super) diagnostics: Vec<Diagnostic>,
    pub(super) counts: Counts,
    pub(super) files_read: Vec<PathBuf>,
    digest: Option<u64>,
}

impl From<&Lowered> for Outcome {
    fn from(Lowered { name, service, diagnostics }: &Lowered) -> Self {
        let operations = service.as_ref().map_or(0, |service| service.operations.len());
        let failed = service.is_none();
        let named = Named {
            name: name.clone(),
            is_configured: true,
            source: name.clone(),
            service: service.clone(),
        };
        let found = SpecFound { source: name.clone(), operations, failed, ..SpecFound::default() };
        Self {
            spec: Some((named, found)),
            diagnostics: diagnostics.clone(),
            counts: Counts {
                specs: 1,
                failed_specs: failed.into(),
                operations,
                ..Counts::default()
            },
            ..Self::default()
        }
    }
}

impl Compiler {
    /// `owner` is the service that the config gives the spec to.
    pub(super) fn compile_source(&self, source: &Source, owner: Option<&String>) -> Outcome {
        let mut outcome = Outcome::default();
        outcome
            .files_read
            .extend(source.origin.url.to_file_path().ok().filter(|_| source.text.is_none()));
        let Some(loaded) = load::spec(source, &mut outcome.diagnostics).transpose() else {
            return outcome;
        };
        let root = loaded.as_ref().ok().map(Document::root);
        let title = root.and_then(|root| root.get("info")?.text_at("title")).unwrap_or_default();
        let name = owner.cloned().unwrap_or_else(|| self.service_name(&source.origin.name, title));
        let version = root
            .and_then(|root| root.text_at("openapi").or(root.text_at("swagger")))
            .unwrap_or_default()
            .to_owned();
        let compiled = loaded
            .and_then(|document| self.compile_document(document, source, &name, &mut outcome));
        let service = compiled.map_err(|fault| outcome.diagnostics.push(fault)).ok();
        outcome.counts.specs = 1;
        outcome.counts.failed_specs = usize::from(service.is_none());
        let found = SpecFound {
            path: source.origin.path.clone(),
            source: source.origin.name.clone(),
            version,
            service: String::new(),
            operations: outcome.counts.operations,
            failed: service.is_none(),
            digest: outcome.digest,
        };
        outcome.spec = Some((
            Named { name, is_configured: owner.is_some(), source: found.source.clone(), service },
            found,
        ));
        outcome
    }

    fn compile_document(
        &self,
        document: Document,
        source: &Source,
        name: &str,
        outcome: &mut Outcome,
    ) -> Result<Service, Diagnostic> {
        let transformers: Vec<&dyn Transformer> = vendor::BUILT_IN
            .into_iter()
            .chain(self.transformers.iter().map(AsRef::as_ref))
            .collect();
        let wishes = lower::Wishes {
            detail: self.detail,
            path_sections: transformers
                .iter()
                .flat_map(|each| each.path_sections())
                .copied()
                .collect(),
            extensions: transformers.iter().flat_map(|each| each.extensions()).copied().collect(),
        };

        let overlays = self.overlays(name, outcome)?;
        let apply =
            |document, overlay| load::overlay::apply(document, overlay, &mut outcome.diagnostics);
        let document = overlays.iter().try_fold(document, apply)?;
        let spec = Spec::resolve(document, &source.scope, &mut outcome.diagnostics);
        outcome.files_read.extend(spec.files());
        let lower = || lower::lower(&spec, &wishes, &mut outcome.diagnostics);
        let (lowered, digest) = rayon::join(lower, || digest::of_spec(&spec, &overlays));
        let lower::Lowered { mut service, skipped } = lowered?;
        outcome.digest = Some(digest);
        let operations = service.operations.len() + skipped;
        outcome.counts =
            Counts { operations, skipped, references: spec.references, ..Counts::default() };
        drop(spec);

        service.name = name.to_owned();
        transformers.iter().for_each(|transformer| transformer.transform(&mut service));
        service.for_each_schema_mut(Schema::compact);
        service.operations.par_iter_mut().for_each(Operation::compact);
        Ok(service)
    }

    fn overlays(&self, service: &str, outcome: &mut Outcome) -> Result<Vec<Document>, Diagnostic> {
        let mut overlays = Vec::new();
        for path in
            self.config.service(service).into_iter().flat_map(|(_, settings)| &settings.overlays)
        {
            let mut found = Found::default();
            let missing = |why: crate::Error| Diagnostic {
                severity: crate::Severity::Error,
                ..self.config.warning(
                    &["services", service, "overlays"],
                    "unreadable",
                    why.to_string(),
                    "paths are relative to the config",
                )
            };
            found.add(path, &[]).map_err(missing)?;
            for source in found.sources {
                outcome.files_read.extend(source.origin.url.to_file_path());
                overlays.push(load::load(source.origin, &mut outcome.diagnostics)?);
            }
        }
        Ok(overlays)
    }

    fn service_name(&self, source: &str, title: &str) -> String {
        let namers = self.namer.as_deref().into_iter().chain([&ByFileName as &dyn ServiceNamer]);
        shape::usable_service_name(
            &namers.filter_map(|namer| namer.name(source, title)).next().unwrap_or_default(),
        )
    }
}
