//! A tool for each operation that the user wrote.

use apollo_compiler::ast::{self, Definition, Document, InputValueDefinition};
use apollo_compiler::executable::{Selection, SelectionSet};
use apollo_compiler::{ExecutableDocument, Name, Node};
use indexmap::{IndexMap, IndexSet};

use super::fields::tool;
use super::files::{File, Files};
use super::types::{Types, prose, wrapped};
use crate::compile::openapi::describe;
use crate::compile::openapi::prose::clean;
use crate::model::Diagnostic;
use crate::model::ir::{GraphQl, Kind, Operation, Schema, Types as Json};

/// A reply's schema shows this many levels of its selection.
const MAX_REPLY_DEPTH: usize = 8;
/// Fragments can multiply a selection, so a reply's schema stops after this many of its parts.
const MAX_REPLY_PARTS: usize = 5000;

type Fragments = IndexMap<Name, Node<ast::FragmentDefinition>>;

/// The tools, and how many operations were skipped. A fragment may be in any of the files.
pub(super) fn lower(
    types: &mut Types<'_>,
    files: &mut Files,
    written: Vec<File>,
    warnings: &mut Vec<Diagnostic>,
) -> Result<(Vec<Operation>, usize), Diagnostic> {
    let documents = written.into_iter().map(|file| files.parse(file));
    let documents = documents.collect::<Result<Vec<_>, _>>()?;
    let all = || documents.iter().flat_map(|document| &document.definitions);
    let fragments = all().filter_map(Definition::as_fragment_definition);
    let fragments: Fragments = fragments.map(|it| (it.name.clone(), it.clone())).collect();
    let (mut tools, mut skipped) = (Vec::new(), 0);
    for operation in all().filter_map(Definition::as_operation_definition) {
        match of_operation(types, files, operation, &fragments) {
            Ok(tool) => tools.push(tool),
            Err(fault) => {
                let name = operation.name.as_deref().unwrap_or("an operation");
                let message = format!("{name} is skipped: {}", fault.message);
                warnings.push(Diagnostic { message, ..fault });
                skipped += 1;
            }
        }
    }
    Ok((tools, skipped))
}

fn of_operation(
    types: &mut Types<'_>,
    files: &Files,
    written: &Node<ast::OperationDefinition>,
    fragments: &Fragments,
) -> Result<Operation, Diagnostic> {
    let origin = files.locate(written.location());
    let refuse = |why: &str, help: &str| {
        Diagnostic::warning("bad-graphql", why).with_help(help).at(origin.clone())
    };
    let kind = written.operation_type;
    let name = written.name.as_ref().ok_or_else(|| refuse("it has no name", "name it"))?;
    if kind.is_subscription() {
        return Err(refuse("a subscription gives no tool", "remove it"));
    }
    let whole = with_fragments(written, fragments);
    let document = whole.to_executable_validate(types.schema).map_err(|faulty| {
        let first = files.faults(&faulty.errors).next();
        first.unwrap_or_else(|| refuse("it is not valid", "")).with_help("mend it, or the schema")
    })?;
    let selected = &document.operations.named[name].selection_set;
    let mut reply = Reply { types, document: &document, parts_left: MAX_REPLY_PARTS };
    let mut reply = reply.types.with_replies.then(|| reply.of(selected, 0));
    let roots: Vec<_> = document.operations.named[name].root_fields(&document).collect();
    let first = roots.first().ok_or_else(|| refuse("it selects nothing", "select a field"))?;
    // As for a field's own tool, the reply of a lone field is its value.
    if let Some(all) = reply.as_mut().filter(|all| all.properties.len() == 1) {
        reply = all.properties.pop().map(|(_, only)| only);
    }

    let as_input = |variable: &Node<ast::VariableDefinition>| {
        let ast::VariableDefinition { name, ty, default_value, directives } = (**variable).clone();
        InputValueDefinition { description: None, name, ty, default_value, directives }
    };
    let inputs: Vec<_> = written.variables.iter().map(as_input).collect();
    let subject = types.entities.subject(kind, &first.definition);
    let mut tool = tool(types, (kind, name), subject, inputs.iter(), reply);
    describe(&mut tool, "", clean(&files.comment_above(written.location())));
    let text = whole.serialize().no_indent().to_string();
    Ok(Operation { kind: Kind::GraphQl(Box::new(GraphQl::Document(text))), origin, ..tool })
}

/// A document of an operation and the fragments that it reaches.
fn with_fragments(operation: &Node<ast::OperationDefinition>, fragments: &Fragments) -> Document {
    let (mut pending, mut used) = (Vec::from_iter(&operation.selection_set), IndexSet::new());
    while let Some(selection) = pending.pop() {
        pending.extend(match selection {
            ast::Selection::Field(field) => &field.selection_set,
            ast::Selection::InlineFragment(fragment) => &fragment.selection_set,
            ast::Selection::FragmentSpread(spread) => match fragments.get(&spread.fragment_name) {
                Some(fragment) if used.insert(&fragment.name) => &fragment.selection_set,
                _ => continue,
            },
        });
    }
    let mut document = Document::new();
    document.definitions.push(operation.clone().into());
    document.definitions.extend(used.into_iter().map(|name| fragments[name].clone().into()));
    document
}

/// Makes the schema of just what an operation selects.
struct Reply<'t, 'a> {
    types: &'t mut Types<'a>,
    document: &'t ExecutableDocument,
    parts_left: usize,
}

impl Reply<'_, '_> {
    fn of(&mut self, selected: &SelectionSet, depth: usize) -> Schema {
        let (mut object, document) = (Schema::of(Json::OBJECT), self.document);
        let mut pending = Vec::from_iter(selected.selections.iter().rev());
        while let Some(selection) =
            pending.pop().filter(|_| depth < MAX_REPLY_DEPTH && self.parts_left > 0)
        {
            self.parts_left -= 1;
            let inner = match selection {
                Selection::InlineFragment(fragment) => &fragment.selection_set,
                Selection::FragmentSpread(spread) => {
                    &document.fragments[&spread.fragment_name].selection_set
                }
                Selection::Field(field) => {
                    let mut schema = match field.selection_set.selections.is_empty() {
                        true => self.types.of(field.ty()),
                        false => wrapped(field.ty(), self.of(&field.selection_set, depth + 1)),
                    };
                    schema.description = prose(field.definition.description.as_ref());
                    object.properties.entry(field.response_key().to_string()).or_insert(schema);
                    continue;
                }
            };
            pending.extend(inner.selections.iter().rev());
        }
        object
    }
}
