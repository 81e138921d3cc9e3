//! Holds the arguments of a call to their schemas.

use std::borrow::Cow;

use serde_json::Value;

use super::coerce::{self, Coercion};
use crate::model::ir::{Kind, Media, Operation, Schemas};
use crate::model::schema::{self, Violation};
use crate::runtime::{Arguments, CallError};
use crate::support::exact;

/// A message lists this many faults at most.
const MAX_FAULTS: usize = 20;

/// What the arguments of one call are held to.
pub(super) struct Rules<'a> {
    operation: &'a Operation,
    coercion: Coercion<'a>,
}

impl<'a> Rules<'a> {
    pub(super) fn new(
        schemas: &'a Schemas,
        operation: &'a Operation,
        media: Option<&Media>,
    ) -> Self {
        let is_merge_patch = media.is_some_and(|media| media.media_type.contains("merge-patch"));
        Self { operation, coercion: Coercion { schemas, is_merge_patch, is_lax: operation.lax } }
    }

    /// Arguments that pass as they are stay as they are. Others get one try at conversion.
    pub(super) fn enforce(&self, values: &mut Cow<'_, Arguments>) -> Result<(), CallError> {
        self.drop_unset(values);
        let mut faults = self.faults_of(values);
        if !faults.is_empty() {
            self.convert(values.to_mut());
            self.drop_unset(values);
            faults = self.faults_left(values);
        }
        if !faults.is_empty() {
            return Err(refusal(&faults));
        }
        if self.operation.kind == Kind::Mcp { round(values) } else { Ok(()) }
    }

    /// `null` and `""` mean unset, but where the API gives them a meaning.
    fn drop_unset(&self, values: &mut Cow<'_, Arguments>) {
        let is_unset = |key: &String, value: &Value| {
            let argument = || self.operation.argument(key).filter(|argument| !argument.required);
            (value.is_null() || value == "")
                && argument().is_some_and(|argument| {
                    value.is_null() && !argument.place.is_body()
                        || self.coercion.is_blank(&argument.schema, value)
                })
        };
        if values.iter().any(|(key, value)| is_unset(key, value)) {
            values.to_mut().retain(|key, value| !is_unset(key, value));
        }
    }

    fn convert(&self, values: &mut Arguments) {
        for (key, value) in values {
            if let Some(argument) = self.operation.argument(key) {
                self.coercion.apply(&[&argument.schema], value);
            }
        }
    }

    fn faults_of(&self, values: &Arguments) -> Vec<Violation> {
        schema::validate_arguments(self.coercion.schemas, self.operation, &exact::rounded(values))
    }

    /// The faults that stop a call.
    fn faults_left(&self, values: &Arguments) -> Vec<Violation> {
        if self.operation.lax {
            return schema::unknown_arguments(self.operation, values);
        }
        let faults = self.faults_of(values);
        if faults.is_empty() || !self.coercion.is_merge_patch {
            return faults;
        }
        let mut kept = values.clone();
        coerce::drop_nulls(&mut kept);
        self.faults_of(&kept)
    }
}

/// The MCP client writes only floats. Rounded, a long id would be another one.
fn round(values: &mut Cow<'_, Arguments>) -> Result<(), CallError> {
    if let Cow::Owned(rounded) = exact::rounded(values) {
        if values.values().any(|value| exact::holds(value, |digits| !digits.contains('.'))) {
            return Err(CallError::user("this tool cannot be given an integer of over 64 bits"));
        }
        *values = Cow::Owned(rounded);
    }
    Ok(())
}

fn refusal(faults: &[Violation]) -> CallError {
    let mut lines: Vec<String> = faults.iter().take(MAX_FAULTS).map(Violation::to_string).collect();
    if faults.len() > MAX_FAULTS {
        lines.push(format!("and {} more", faults.len() - MAX_FAULTS));
    }
    CallError::user(format!("invalid arguments, so nothing was sent: {}", lines.join("; ")))
}
