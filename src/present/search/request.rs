//! What is searched for: a request in one or more wordings, and each of its steps.

use super::terms::tokens;

/// How many wordings of a request are read, and how many steps of each.
const MAX_WORDINGS: usize = 6;
const MAX_STEPS: usize = 6;
/// How much of a wording is read.
const MAX_BYTES: usize = 1000;

pub(crate) struct Request {
    /// The first is the request as it was first put.
    pub(super) parts: Vec<Part>,
}

/// A text that is searched for by itself.
pub(super) struct Part {
    pub(super) text: String,
    /// What its best hit scores.
    pub(super) weight: f32,
    /// Empty, or for each tool how near its meaning is to the text.
    pub(super) closeness: Vec<f32>,
}

impl Request {
    pub(crate) fn new(text: &str, other_wordings: &[String]) -> Self {
        let wordings = [text].into_iter().chain(other_wordings.iter().map(String::as_str));
        let mut parts = Vec::new();
        for wording in wordings.take(MAX_WORDINGS) {
            let wording = wording[..wording.floor_char_boundary(MAX_BYTES)].trim();
            let part = |text, weight| Part { text, weight, closeness: Vec::new() };
            parts.push(part(wording.to_owned(), 1.0));
            parts.extend(steps(wording).into_iter().map(|step| part(step, 0.95)));
        }
        Self { parts }
    }

    /// The texts that have a meaning to ask a model about, each with the place for its answer.
    pub(crate) fn meanings(&mut self) -> impl Iterator<Item = (&str, &mut Vec<f32>)> {
        let worded = self.parts.iter_mut().filter(|part| tokens(&part.text).next().is_some());
        worded.map(|part| (part.text.as_str(), &mut part.closeness))
    }
}

/// The steps of a request such as "pause it, then skip a track", if it has several.
fn steps(request: &str) -> Vec<String> {
    let marked = [" and ", " then ", ". "]
        .iter()
        .fold(request.to_owned(), |text, joint| text.replace(joint, ", "));
    let parts = marked.split([',', ';']).filter(|part| tokens(part).nth(1).is_some());
    let steps: Vec<_> = parts.take(MAX_STEPS).map(str::to_owned).collect();
    if steps.len() > 1 { steps } else { Vec::new() }
}
