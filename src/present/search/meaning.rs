//! Search by meaning: what a model is given of a tool, and how its verdict joins that of the words.

use super::terms::tokens;
use crate::model::graph::words::is_noise;
use crate::model::ir::Operation;

/// Small models read about this much well, and what follows is seldom about the purpose.
const DESCRIPTION_BYTES: usize = 300;

/// The fixed words of a tool's path, and the start of its description.
pub(crate) fn text_of(operation: &Operation) -> String {
    let fixed = operation.path.split('/').filter(|step| !step.starts_with('{') && !is_noise(step));
    let path = fixed.flat_map(tokens).collect::<Vec<_>>().join(" ").to_lowercase();
    let about = &operation.description;
    let about = &about[..about.floor_char_boundary(DESCRIPTION_BYTES)];
    let title = if about.starts_with(&operation.title) { "" } else { &operation.title };
    let text = format!("{path}: {title} {about}");
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Turns scores by words into scores by both. It changes nothing if `closeness` is empty.
pub(super) fn blend(scores: &mut [(usize, f32)], closeness: &[f32], factor: impl Fn(usize) -> f32) {
    if closeness.is_empty() {
        return;
    }
    // Models differ in the range of their figures, so these count in standard deviations.
    let count = closeness.len() as f32;
    let mean = closeness.iter().sum::<f32>() / count;
    let deviation = (closeness.iter().map(|it| (it - mean).powi(2)).sum::<f32>() / count).sqrt();
    let best = scores.iter().map(|(_, score)| *score).fold(f32::EPSILON, f32::max);
    for (tool, score) in scores {
        let meaning = (closeness[*tool] - mean) / deviation.max(f32::EPSILON);
        let sum = meaning + 1.5 * *score / best + 1.3 * factor(*tool).ln();
        // Positive, and as far apart as scores by words are.
        *score = (sum / 3.0).exp();
    }
}
