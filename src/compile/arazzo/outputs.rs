//! The schema of a workflow's result, from the replies that its outputs are taken from.

use serde_json::Value;

use super::reader::Reader;
use super::targets::Callee;
use crate::model::ir::workflow::Workflow;
use crate::model::ir::{Response, Schema, Schemas, Types};
use crate::model::workflow::expression::{Expression, Root};
use crate::support::pointer;

impl Reader<'_> {
    /// No output is required, since a run may end before the step that gives it.
    pub(super) fn response(&self, workflow: &Workflow) -> Response {
        let mut schema = Schema::of(Types::OBJECT);
        for (name, value) in &workflow.outputs {
            let output = self.output_schema(workflow, value).unwrap_or_default();
            schema.properties.insert(name.clone(), output);
        }
        Response {
            status: "200".into(),
            description: "The workflow's outputs.".into(),
            media_types: vec!["application/json".into()],
            schema: Some(Box::new(schema)),
            ..Response::default()
        }
    }

    fn output_schema(&self, workflow: &Workflow, value: &Value) -> Option<Schema> {
        let output = Expression::parse(value.as_str()?).ok()??;
        let Root::Step(id) = output.root else { return None };
        let Callee::Operation(service, operation) = self.steps.get(id)?.1? else { return None };
        let step = workflow.steps.iter().find(|step| step.id == id)?;
        let taken = Expression::parse(step.outputs.get(output.path)?.as_str()?).ok()??;
        match taken.path {
            _ if taken.root != Root::Exchange => None,
            "statusCode" => Some(Schema::of(Types::INTEGER)),
            "response.body" => {
                let (schemas, body) = (&service.schemas, operation.success()?.schema.as_deref()?);
                let mut steps = pointer::steps(taken.pointer).chain(pointer::steps(output.pointer));
                let schema = steps.try_fold(body, |schema, step| inner(schemas, schema, &step))?;
                // The schemas of another service cannot be referred to.
                let is_own = service.name == self.document().service;
                Some(if is_own {
                    schema.clone()
                } else {
                    Schema::of(schemas.resolve(schema).types)
                })
            }
            path => path.starts_with("response.header.").then(|| Schema::of(Types::STRING)),
        }
    }
}

fn inner<'s>(schemas: &'s Schemas, schema: &'s Schema, step: &str) -> Option<&'s Schema> {
    let shape = schemas.resolve(schema).schema;
    shape.properties.get(step).or(shape.items.as_deref())
}
