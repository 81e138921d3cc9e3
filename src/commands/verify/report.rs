//! What a run found, as data.

use serde::Serialize;

use super::Tool;

/// Every call of a run, in the order in which they were made.
#[derive(Debug, Serialize)]
pub(crate) struct Report {
    pub(super) totals: Totals,
    pub(super) interrupted: bool,
    pub(super) checks: Vec<Check>,
}

#[derive(Debug, Serialize)]
pub(super) struct Totals {
    pub(super) passed: usize,
    pub(super) failed: usize,
    pub(super) refused: usize,
    pub(super) skipped: usize,
}

/// One call, or one that could not be made.
#[derive(Debug, Serialize)]
pub(super) struct Check {
    pub(super) tool: String,
    pub(super) route: String,
    pub(super) step: Step,
    pub(super) outcome: Outcome,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) status: Option<u16>,
    pub(super) milliseconds: f64,
    /// Why the call was skipped, or what the API said when it refused.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(super) note: String,
    pub(super) findings: Vec<Finding>,
}

/// Why a call was made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Step {
    Read,
    Create,
    ReadCreated,
    Update,
    ReadUpdated,
    Delete,
    ReadDeleted,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Outcome {
    Passed,
    /// It has findings.
    Failed,
    /// The API turned the call down, as its spec allows, so the reply of a success is unchecked.
    Refused,
    Skipped,
}

/// One way in which the API differs from its spec.
#[derive(Debug, Serialize)]
pub(super) struct Finding {
    pub(super) kind: Kind,
    /// The field of the reply, the first one if several items have the fault.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(super) pointer: String,
    pub(super) message: String,
    /// How many items have the fault.
    pub(super) count: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Kind {
    NoReply,
    Status,
    MediaType,
    Schema,
    /// Calls disagree about a thing, such as one that is still there after its delete.
    State,
    LeftBehind,
    Differs,
}

impl Report {
    pub(super) fn new(checks: Vec<Check>, interrupted: bool) -> Self {
        let count = |outcome| checks.iter().filter(|check| check.outcome == outcome).count();
        let totals = Totals {
            passed: count(Outcome::Passed),
            failed: count(Outcome::Failed),
            refused: count(Outcome::Refused),
            skipped: count(Outcome::Skipped),
        };
        Self { totals, interrupted, checks }
    }

    /// A run in which no call worked has proved nothing, so it does not pass.
    pub(crate) fn passed(&self) -> bool {
        self.totals.failed == 0 && self.totals.passed > 0 && !self.interrupted
    }
}

impl Check {
    pub(super) fn new(tool: Tool, step: Step, outcome: Outcome, note: String) -> Self {
        let (tool, route) = (tool.name().into(), tool.operation.route());
        Self {
            tool,
            route,
            step,
            outcome,
            status: None,
            milliseconds: 0.0,
            note,
            findings: Vec::new(),
        }
    }

    pub(super) fn fail(&mut self, kind: Kind, message: impl Into<String>) {
        self.fail_at(kind, [(String::new(), message.into())]);
    }

    /// Adds faults by their pointers. One that many items of a list have is given once.
    pub(super) fn fail_at(
        &mut self,
        kind: Kind,
        faults: impl IntoIterator<Item = (String, String)>,
    ) {
        let mut folded = indexmap::IndexMap::<_, Finding>::new();
        for (pointer, message) in faults {
            let fields: Vec<&str> =
                pointer.split('/').filter(|step| step.parse::<usize>().is_err()).collect();
            // Messages differ by the values that they quote. A name in one, as of a missing field, counts.
            let key = (fields.join("/"), message.split('`').nth(1).map(String::from));
            folded.entry(key).or_insert(Finding { kind, pointer, message, count: 0 }).count += 1;
            self.outcome = Outcome::Failed;
        }
        self.findings.extend(folded.into_values());
    }
}
