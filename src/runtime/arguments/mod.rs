//! Takes arguments as models write them, and lets through only those that the full schema accepts.

mod coerce;
mod media;

use std::borrow::Cow;

use serde_json::Value;

use super::render::Selection;
use super::{Arguments, CallError};
use crate::ir::{Argument, Media, Operation, Schemas};
use crate::paging::Paging;
use crate::schema::{self, Direction, Violation};

const MAX_PAGES: u64 = 1000;
/// A message lists this many faults at most.
const MAX_FAULTS: usize = 20;

/// What a caller wants done with the reply.
pub(super) struct Wishes {
    pub(super) select: Option<Selection>,
    pub(super) max_pages: u64,
}

/// Arguments that are fit to send.
pub(super) struct Checked<'a> {
    /// The operation whose arguments they are, which `_content_type` may have reshaped.
    pub(super) operation: Cow<'a, Operation>,
    pub(super) values: Cow<'a, Arguments>,
    pub(super) media: Option<&'a Media>,
    pub(super) accept: Option<String>,
}

/// An argument with the value that the caller gave it or that the config pinned.
pub(super) type Filled<'a> = (&'a Argument, &'a Value);

/// Removes and checks `_select` and `_max_pages`, so that a fault in them sends nothing.
pub(super) fn take_wishes(
    operation: &Operation,
    arguments: &mut Arguments,
) -> Result<Wishes, CallError> {
    let select = take_text(operation, arguments, "_select")?;
    let select = select.as_deref().map(Selection::parse).transpose()?;
    let Some(pages) = take(operation, arguments, "_max_pages") else {
        return Ok(Wishes { select, max_pages: 1 });
    };
    let max_pages = (super::json::count(&pages).filter(|pages| (1..=MAX_PAGES).contains(pages)))
        .ok_or_else(|| CallError::user(format!("`_max_pages` must be from 1 to {MAX_PAGES}")))?;
    // Any read may turn out to link to a next page, though its arguments do not show it.
    if max_pages > 1 && !operation.hints.read_only && Paging::of(operation).is_none() {
        return Err(CallError::user("this tool does not page; leave out `_max_pages`"));
    }
    Ok(Wishes { select, max_pages })
}

impl<'a> Checked<'a> {
    pub(super) fn new(
        schemas: &Schemas,
        operation: &'a Operation,
        arguments: &'a mut Arguments,
    ) -> Result<Self, CallError> {
        arguments.values_mut().for_each(coerce::whole_numbers);
        let mut values = Cow::Borrowed(&*arguments);
        let mut choice = |key: &str| {
            if values.contains_key(key) {
                take_text(operation, values.to_mut(), key)
            } else {
                Ok(None)
            }
        };
        let (accept, content_type) = (choice("_accept")?, choice("_content_type")?);
        let media = media::choose(operation, content_type.as_deref())?;
        let operation = media::reshape(schemas, operation, media, &mut values);
        let mut checked = Self { operation, values, media, accept };
        checked.drop_unset(schemas);
        checked.validate(schemas)?;
        Ok(checked)
    }

    pub(super) fn given(&self) -> impl Iterator<Item = Filled<'_>> {
        let arguments = self.operation.arguments.iter();
        arguments.filter_map(|argument| Some((argument, self.values.get(&argument.key)?)))
    }

    /// All that is sent. The pinned values come last, and so win.
    pub(super) fn filled(&self) -> impl Iterator<Item = Filled<'_>> {
        let pinned = self.operation.pinned.iter();
        self.given().chain(pinned.map(|pinned| (&pinned.argument, &pinned.value)))
    }

    /// `null` means unset, but for a part of the body where the API gives it a meaning.
    fn drop_unset(&mut self, schemas: &Schemas) {
        if !self.values.values().any(Value::is_null) {
            return;
        }
        let (operation, is_merge_patch) = (&self.operation, self.is_merge_patch());
        self.values.to_mut().retain(|key, value| match operation.argument(key) {
            Some(argument) if value.is_null() && !argument.required => {
                let admits_null = || {
                    schema::validate(schemas, &argument.schema, value, Direction::Request)
                        .is_empty()
                };
                argument.place.is_body() && (is_merge_patch || admits_null())
            }
            _ => true,
        });
    }

    /// Arguments that pass as they are stay as they are. Others get one try at conversion.
    fn validate(&mut self, schemas: &Schemas) -> Result<(), CallError> {
        let faults_of =
            |values: &Arguments| schema::validate_arguments(schemas, &self.operation, values);
        if faults_of(&self.values).is_empty() {
            return Ok(());
        }
        for (key, value) in self.values.to_mut() {
            if let Some(argument) = self.operation.argument(key) {
                coerce::from_text(schemas, &[&argument.schema], value);
            }
        }
        let mut faults = faults_of(&self.values);
        if !faults.is_empty() && self.is_merge_patch() {
            // There `null` removes a property, whatever its schema says.
            let mut kept = self.values.clone().into_owned();
            coerce::drop_nulls(&mut kept);
            faults = faults_of(&kept);
        }
        if faults.is_empty() { Ok(()) } else { Err(refusal(&faults)) }
    }

    fn is_merge_patch(&self) -> bool {
        self.media.is_some_and(|media| media.media_type.contains("merge-patch"))
    }
}

fn refusal(faults: &[Violation]) -> CallError {
    let mut lines: Vec<String> = faults.iter().take(MAX_FAULTS).map(Violation::to_string).collect();
    if faults.len() > MAX_FAULTS {
        lines.push(format!("and {} more", faults.len() - MAX_FAULTS));
    }
    CallError::user(format!("invalid arguments, so nothing was sent: {}", lines.join("; ")))
}

/// Removes one of the arguments that every tool takes, unless the API has its own of that name.
fn take(operation: &Operation, arguments: &mut Arguments, key: &str) -> Option<Value> {
    if !arguments.contains_key(key) || operation.argument(key).is_some() {
        return None;
    }
    arguments.shift_remove(key).filter(|value| !value.is_null() && value != "")
}

fn take_text(
    operation: &Operation,
    arguments: &mut Arguments,
    key: &str,
) -> Result<Option<String>, CallError> {
    match take(operation, arguments, key) {
        None => Ok(None),
        Some(Value::String(text)) => Ok(Some(text)),
        Some(_) => Err(CallError::user(format!("`{key}` must be a string"))),
    }
}
