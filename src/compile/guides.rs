//! Folders of SKILL.md skills, as a service with a tool that reads each.

use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use crate::compile::Lowered;
use crate::compile::load::{self, Source};
use crate::model::ir::{Argument, Guide, Hints, Kind, Operation, Schema, Service, Types};
use crate::model::{Diagnostic, Error, Location, limits};
use crate::support::text;

const SERVICE: &str = "skills";
const MAX_FILES: usize = 200;

/// None if no folder is named.
pub(crate) fn of_folders(folders: &[PathBuf]) -> Result<Option<Lowered>, Error> {
    let (mut guides, mut diagnostics) = (Vec::<Guide>::new(), Vec::new());
    for folder in folders {
        std::fs::read_dir(folder).map_err(Error::io("read the skills in", folder))?;
        let entries = WalkDir::new(folder).max_depth(4).follow_links(true).sort_by_file_name();
        for file in entries.into_iter().flatten().filter(|entry| entry.file_name() == "SKILL.md") {
            let why = match read(file.path()) {
                Ok(guide) if guides.iter().any(|known| known.name == guide.name) => {
                    "another has its name".into()
                }
                Ok(guide) => {
                    guides.push(guide);
                    continue;
                }
                Err(why) => why,
            };
            let fault =
                Diagnostic::warning("bad-front-matter", format!("the skill is left out: {why}"));
            let help =
                "give it a `name` of its own and a `description`, between two lines of `---`";
            diagnostics
                .push(fault.with_help(help).at(Location::file(file.path().display().to_string())));
        }
    }
    let operations = guides.iter().map(operation).collect();
    let service = Service { title: "Skills".into(), operations, guides, ..Service::default() };
    Ok((!folders.is_empty()).then(|| Lowered {
        name: SERVICE.into(),
        service: Some(service),
        diagnostics,
    }))
}

fn read(path: &Path) -> Result<Guide, String> {
    let guide = parse(&std::fs::read_to_string(path).map_err(|why| why.to_string())?)?;
    let folder = path.parent().unwrap_or(path).to_owned();
    let is_shown = |entry: &DirEntry| {
        entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with('.')
    };
    let entries =
        WalkDir::new(&folder).sort_by_file_name().into_iter().filter_entry(is_shown).flatten();
    let files = entries.filter(|entry| entry.file_type().is_file());
    let names = files.filter_map(|file| {
        Some(file.path().strip_prefix(&folder).ok()?.to_str()?.replace('\\', "/"))
    });
    Ok(Guide { files: names.take(MAX_FILES).collect(), folder, ..guide })
}

/// The name, description and body of a SKILL.md.
pub(crate) fn parse(text: &str) -> Result<Guide, String> {
    let parts = text
        .trim_start_matches('\u{feff}')
        .strip_prefix("---")
        .and_then(|rest| rest.split_once("\n---"));
    let (front, body) = parts.ok_or("it does not start with front matter")?;
    let source =
        Source::in_memory("SKILL.yaml", String::new(), &[]).map_err(|why| why.to_string())?;
    let document = load::parse(source.origin, front.into(), &mut Vec::new())
        .map_err(|(fault, _)| fault.message)?;
    let field = |key: &str| {
        let value = document.root().text_at(key).map(str::trim).filter(|value| !value.is_empty());
        value.map(String::from).ok_or_else(|| format!("its front matter has no `{key}`"))
    };
    Ok(Guide {
        name: field("name")?,
        description: field("description")?,
        text: body.trim().into(),
        ..Guide::default()
    })
}

fn operation(guide: &Guide) -> Operation {
    let mut schema = Schema::of(Types::STRING);
    schema.description = "A file that the skill refers to, to read in its place.".into();
    schema.values = guide.files.iter().map(|file| file.as_str().into()).collect();
    let file = Argument { key: "file".into(), name: "file".into(), schema, ..Argument::default() };
    let description = format!("Gives the instructions of a skill. {}", guide.description);
    Operation {
        operation_id: Some(guide.name.clone()),
        title: text::shorten(text::first_sentence(&guide.description), 80).into(),
        description: text::shorten(&description, limits::MAX_DESCRIPTION).into(),
        group: SERVICE.into(),
        kind: Kind::Guide,
        hints: Hints::of_method("GET"),
        arguments: (guide.files.len() > 1).then_some(file).into_iter().collect(),
        ..Operation::default()
    }
}
