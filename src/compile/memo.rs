//! What came of one spec, as the cache keeps it: lines of JSON, which are parsed in parallel.
//!
//! The first line is the [`Head`]. A line follows for each operation, and then for each schema.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::spec::CompiledSpec;
use crate::model::compiled::Counts;
use crate::model::diagnostic::{Diagnostic, Excerpt, Location};
use crate::model::ir::{Operation, Schema, SchemaId, Schemas, Service, Unlocks};

#[derive(Serialize, Deserialize)]
struct Head {
    version: String,
    counts: Counts,
    digest: u64,
    warnings: Vec<(Diagnostic, Excerpt)>,
    /// Without its operations and schemas.
    service: Service,
    operations: usize,
}

/// An operation, and those of its fields that a generated folder does not store.
type OperationLine = (Operation, Location, Excerpt, Option<String>, Option<Unlocks>);

/// The spec is changed only for the time that this takes.
pub(super) fn write(spec: &mut CompiledSpec, warnings: &[Diagnostic]) -> Vec<u8> {
    let operations = std::mem::take(&mut spec.service.operations);
    let schemas = std::mem::take(&mut spec.service.schemas);
    let with_excerpt = |warning: &Diagnostic| (warning.clone(), warning.location.excerpt.clone());
    let head = Head {
        version: spec.version.clone(),
        counts: spec.counts,
        digest: spec.digest,
        warnings: warnings.iter().map(with_excerpt).collect(),
        service: spec.service.clone(),
        operations: operations.len(),
    };
    let operation_lines = operations.par_iter().fold(Vec::new, |text, operation| {
        let Operation { origin, name_words, unlocks, .. } = operation;
        add_line(text, &(operation, origin, &origin.excerpt, name_words, unlocks))
    });
    let shared: Vec<_> = schemas.iter().collect();
    let schema_lines = shared.par_iter().fold(Vec::new, add_line);
    let mut parts = vec![add_line(Vec::new(), &head)];
    parts.par_extend(operation_lines.chain(schema_lines));
    (spec.service.operations, spec.service.schemas) = (operations, schemas);
    parts.concat()
}

fn add_line(mut text: Vec<u8>, value: &impl Serialize) -> Vec<u8> {
    serde_json::to_writer(&mut text, value).expect("the IR has only text keys");
    text.push(b'\n');
    text
}

pub(super) fn read(bytes: &[u8]) -> Option<(CompiledSpec, Vec<Diagnostic>)> {
    let lines: Vec<&str> = str::from_utf8(bytes).ok()?.lines().collect();
    let (head, lines) = lines.split_first()?;
    let Head { version, counts, digest, warnings, mut service, operations } =
        serde_json::from_str(head).ok()?;
    let (operations, schemas) = lines.split_at_checked(operations)?;
    service.operations = read_lines(operations, |line: OperationLine| {
        let (operation, origin, excerpt, name_words, unlocks) = line;
        Operation { origin: Location { excerpt, ..origin }, name_words, unlocks, ..operation }
    })?;
    service.schemas = Schemas(read_lines(schemas, |line: (SchemaId, Schema)| line)?);
    let with_excerpt = |(mut warning, excerpt): (Diagnostic, Excerpt)| {
        warning.location.excerpt = excerpt;
        warning
    };
    let warnings = warnings.into_iter().map(with_excerpt).collect();
    Some((CompiledSpec { service, version, counts, digest }, warnings))
}

fn read_lines<'t, Line: Deserialize<'t>, T: Send, All: FromIterator<T>>(
    lines: &[&'t str],
    convert: impl Fn(Line) -> T + Sync,
) -> Option<All> {
    let read = |line: &&'t str| serde_json::from_str(line).ok().map(&convert);
    lines.par_iter().map(read).collect::<Vec<_>>().into_iter().collect()
}
