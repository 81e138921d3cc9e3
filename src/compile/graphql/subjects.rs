//! Reads from names and types what a field acts on, and which arguments are the ids of what.

use apollo_compiler::Schema;
use apollo_compiler::ast::{FieldDefinition, InputValueDefinition, OperationType};
use apollo_compiler::schema::ExtendedType;
use foldhash::HashSet;

use super::selection::Connection;
use super::types::output_fields;
use crate::model::graph::words::singular;
use crate::model::ir::{Action, Subject};
use crate::support::text::snake_case;

/// The resource of a field that acts on none.
const NONE: &str = "general";
const VERBS: [(Action, &[&str]); 3] = [
    (Action::Create, &["create", "add", "insert"]),
    (Action::Update, &["update", "edit"]),
    (Action::Delete, &["delete", "remove", "destroy"]),
];

/// The types that have an id, by their names in snake case and in the singular.
pub(super) struct Entities<'a> {
    schema: &'a Schema,
    names: HashSet<String>,
}

impl<'a> Entities<'a> {
    pub(super) fn of(schema: &'a Schema) -> Self {
        Self { schema, names: schema.types.values().filter_map(entity).collect() }
    }

    /// For `parentIssueId` or `label_ids`, the resource. For a bare `id` it is empty.
    pub(super) fn referred_to_by(&self, value: &InputValueDefinition) -> Option<String> {
        self.schema.get_scalar(value.ty.inner_named_type())?;
        let name = snake_case(&value.name);
        let noun = name.strip_suffix("id").or(name.strip_suffix("ids"))?;
        if noun.is_empty() {
            return Some(String::new());
        }
        let words: Vec<_> = noun.strip_suffix('_')?.split('_').collect();
        let mut endings = (0..words.len()).map(|from| words[from..].join("_"));
        endings.find(|ending| self.names.contains(ending))
    }

    pub(super) fn subject(&self, kind: OperationType, field: &FieldDefinition) -> Subject {
        let returned = self.schema.types.get(field.ty.inner_named_type());
        let connection = returned.and_then(|it| Connection::of(self.schema, it));
        let given = connection.as_ref().map(|connection| connection.node).or(returned);
        let (resource, action) = match given.and_then(entity) {
            Some(resource) if kind.is_query() => {
                let is_many = field.ty.is_list() || connection.is_some();
                (Some(resource), if is_many { Action::List } else { Action::Get })
            }
            None if kind.is_query() => (None, Action::Other),
            direct => self.of_mutation(field, direct.or_else(|| self.in_payload(given?))),
        };
        Subject { resource: resource.unwrap_or_else(|| NONE.into()), action }
    }

    /// `createIssue` and `issueCreate` make an issue. `addLabelToIssue` does something else to one.
    fn of_mutation(
        &self,
        field: &FieldDefinition,
        given: Option<String>,
    ) -> (Option<String>, Action) {
        let name = snake_case(&field.name);
        let named = |&(action, verbs): &(Action, &[&str])| {
            let noun = verbs.iter().find_map(|verb| {
                let after = name.strip_prefix(&format!("{verb}_"));
                after.or(name.strip_suffix(&format!("_{verb}")))
            });
            let noun = singular(noun?);
            let is_given = given.as_ref().is_some_and(|given| given.ends_with(&format!("_{noun}")));
            let resource = if self.names.contains(&noun) {
                Some(noun)
            } else {
                given.clone().filter(|_| is_given)
            };
            Some((Some(resource?), action))
        };
        VERBS.iter().find_map(named).unwrap_or((given, Action::Other))
    }

    fn in_payload(&self, payload: &ExtendedType) -> Option<String> {
        output_fields(payload)
            .find_map(|it| entity(self.schema.types.get(it.ty.inner_named_type())?))
    }
}

fn entity(definition: &ExtendedType) -> Option<String> {
    let has_id = definition.as_object()?.fields.contains_key("id");
    has_id.then(|| singular(&snake_case(definition.name())))
}
