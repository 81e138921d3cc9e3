//! Flags that are parsed here and also handed on to another run of the program.

use std::path::Path;

use clap::parser::ValueSource;
use clap::{Arg, ArgMatches, Args, Command, FromArgMatches};

/// The flags of `T`, for `#[command(flatten)]`.
pub(super) struct Forwarded<T> {
    pub(super) parsed: T,
    /// Those that were given, with paths that work from any folder.
    pub(super) words: Vec<String>,
}

impl<T: Args> FromArgMatches for Forwarded<T> {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let command = T::augment_args(Command::new("forwarded"));
        let is_given = |flag: &&Arg| {
            matches.value_source(flag.get_id().as_str()) == Some(ValueSource::CommandLine)
        };
        let words =
            command.get_arguments().filter(is_given).flat_map(|flag| words_of(flag, matches));
        Ok(Self { words: words.collect(), parsed: T::from_arg_matches(matches)? })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|fresh| *self = fresh)
    }
}

impl<T: Args> Args for Forwarded<T> {
    fn augment_args(command: Command) -> Command {
        T::augment_args(command)
    }

    fn augment_args_for_update(command: Command) -> Command {
        T::augment_args_for_update(command)
    }
}

fn words_of(flag: &Arg, matches: &ArgMatches) -> Vec<String> {
    let name = format!("--{}", flag.get_long().unwrap_or_default());
    if !flag.get_action().takes_values() {
        return vec![name];
    }
    let is_path = flag.get_value_hint() == clap::ValueHint::AnyPath;
    let values = matches.get_raw(flag.get_id().as_str()).into_iter().flatten();
    let values =
        values.map(
            |value| if is_path { anchored(value.as_ref()) } else { value.to_string_lossy().into() },
        );
    values.flat_map(|value| [name.clone(), value]).collect()
}

/// An absolute path, or the URL that it was.
pub(super) fn anchored(path: &Path) -> String {
    match std::path::absolute(path) {
        Ok(absolute) if !path.to_string_lossy().contains("://") => absolute.display().to_string(),
        _ => path.display().to_string(),
    }
}
