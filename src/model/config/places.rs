//! Finds the line of a key, for a message about it.

use std::path::Path;

use super::Config;
use crate::model::diagnostic::{Diagnostic, Excerpt, Location};

/// Stands for the file, where a flag gave a setting.
const COMMAND_LINE: &str = "command line";

impl Location {
    pub(crate) fn is_flag(&self) -> bool {
        self.file == COMMAND_LINE
    }
}

impl Config {
    /// A warning placed at a key of the config.
    pub(crate) fn warning(
        &self,
        keys: &[&str],
        code: &'static str,
        message: String,
        help: impl Into<String>,
    ) -> Diagnostic {
        Diagnostic::warning(code, message).with_help(help).at(self.place_of(keys))
    }

    /// Where the last of the keys that the file has stands. What it lacks came from a flag.
    pub(super) fn place_of(&self, keys: &[&str]) -> Location {
        let pointer =
            keys.iter().map(|key| format!("/{}", crate::support::pointer::escape(key))).collect();
        match self.offsets_of(keys).last() {
            Some(offset) => self.location(*offset, pointer),
            None => Location { pointer, ..Location::file(COMMAND_LINE) },
        }
    }

    /// Whether the file has a key, under those before it.
    pub(crate) fn has(&self, keys: &[&str]) -> bool {
        self.offsets_of(keys).len() == keys.len()
    }

    fn offsets_of(&self, keys: &[&str]) -> Vec<usize> {
        let parsed = toml::de::DeTable::parse(&self.text).ok();
        let (mut table, mut offsets) = (parsed.as_ref().map(toml::Spanned::get_ref), Vec::new());
        for wanted in keys {
            let Some((key, value)) =
                table.and_then(|table| table.iter().find(|(key, _)| key.get_ref() == wanted))
            else {
                break;
            };
            table = value.get_ref().as_table();
            offsets.push(key.span().start);
        }
        offsets
    }

    pub(super) fn location(&self, offset: usize, pointer: String) -> Location {
        let path = self.path.as_deref().unwrap_or(Path::new(Self::FILE_NAME));
        let before = &self.text[..self.text.floor_char_boundary(offset)];
        let column = before.rsplit('\n').next().unwrap_or_default().chars().count() + 1;
        // The line is not shown, since a header on it may hold a secret.
        let excerpt = Excerpt { path: path.display().to_string(), ..Excerpt::default() };
        let file = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Location { file, line: before.matches('\n').count() + 1, column, pointer, excerpt }
    }
}
