//! From a byte offset to a line and a column, in constant time even in a file of one long line.

use super::document::Origin;
use crate::model::diagnostic::{Excerpt, Location};

const STRIDE: usize = 2048;
/// How many bytes of a line are shown on each side of a place.
const SHOWN: usize = 80;

/// The line and column at every [`STRIDE`]th byte.
pub(crate) struct Lines(Vec<(usize, usize)>);

impl Lines {
    pub(crate) fn new(text: &str) -> Self {
        let mut marks = vec![(1, 1)];
        for chunk in text.as_bytes().chunks(STRIDE) {
            marks.push(advance(marks[marks.len() - 1], chunk));
        }
        Self(marks)
    }

    pub(crate) fn locate(&self, origin: &Origin, text: &str, offset: usize) -> Location {
        let offset = text.floor_char_boundary(offset);
        let (line, column) =
            advance(self.0[offset / STRIDE], &text.as_bytes()[offset - offset % STRIDE..offset]);
        let before = &text[text.ceil_char_boundary(offset.saturating_sub(SHOWN))..offset];
        let before = before.rsplit('\n').next().unwrap_or_default();
        let after = text[offset..text.floor_char_boundary(offset + SHOWN)]
            .lines()
            .next()
            .unwrap_or_default();
        let excerpt = Excerpt {
            path: origin.path.clone(),
            text: [before, after].concat(),
            offset: before.len(),
        };
        Location { file: origin.name.clone(), line, column, pointer: String::new(), excerpt }
    }
}

fn advance((line, column): (usize, usize), bytes: &[u8]) -> (usize, usize) {
    let characters = bytecount::num_chars;
    match bytecount::count(bytes, b'\n') {
        0 => (line, column + characters(bytes)),
        breaks => {
            (line + breaks, 1 + bytes.rsplit(|byte| *byte == b'\n').next().map_or(0, characters))
        }
    }
}
