//! A service's SKILL.md.

use std::cmp::Reverse;

use serde_json::Value;

use super::groups::{self, Groups, Listing};
use super::room::Room;
use super::{SERVICE_WAY_AIM, SKILL_AIM, folder_name};
use crate::Compiled;
use crate::emit::markdown::{code, plain, prose};
use crate::ir::Service;
use crate::text::{first_sentence, shorten};

/// What the parts before and after the list leave for it.
const LIST_ROOM: usize = 130;

/// The name and text of SKILL.md and of the lists below it. `input` is what commands are given.
pub(super) fn pages(
    compiled: &Compiled,
    service: &Service,
    input: Option<&str>,
) -> Vec<(String, String)> {
    let groups = groups::of(service);
    let room = &mut Room::new(SKILL_AIM - LIST_ROOM);
    let mut head = front_matter(service, &groups) + &format!("\n# {}\n", prose(title(service), 64));
    let mut tail = calling(input);
    room.spend(&head);
    room.spend(&tail);
    room.spend("\n## Tools\n");
    add_variables(service, &mut tail, room);
    let about = prose(first_sentence(&service.description), 140);
    if !about.is_empty() {
        room.append(&mut head, &format!("\n{about}\n"));
    }
    add_workflows(compiled, service, &mut head, room);

    let top_room = room.left() + LIST_ROOM;
    let way = SERVICE_WAY_AIM - (SKILL_AIM - top_room);
    let Listing { top, mut pages } = groups::listing(service, &groups, top_room, way);
    pages.push(("SKILL.md".into(), format!("{head}\n## Tools\n{top}{tail}")));
    pages
}

pub(super) fn title(service: &Service) -> &str {
    if service.title.trim().is_empty() { &service.name } else { &service.title }
}

/// An agent sees only this until it picks the skill, so it names the largest groups.
fn front_matter(service: &Service, groups: &Groups) -> String {
    let mut largest: Vec<_> = groups.iter().filter(|(name, _)| **name != "other").collect();
    largest.sort_by_key(|(_, tools)| Reverse(tools.len()));
    let (mut topics, room) = (String::new(), &mut Room::new(32));
    for (name, _) in largest.into_iter().take(12).filter(|(name, _)| **name != service.name) {
        let lead = if topics.is_empty() { ": " } else { ", " };
        room.append(&mut topics, &format!("{lead}{}", name.replace('_', " ")));
    }
    // Readers of front matter end it at any `---`, and some refuse angle brackets.
    let title = plain(title(service), 64).replace("--", "–").replace(['<', '>'], "");
    let description = format!("Use to work with {}{topics}.", shorten(&title, 64));
    format!("---\nname: {}\ndescription: {}\n---\n", folder_name(service), Value::from(description))
}

fn add_workflows(compiled: &Compiled, service: &Service, head: &mut String, room: &mut Room) {
    let mut heading = "\n## Workflows\n";
    for workflow in compiled.graph().workflows(&service.name, 5) {
        let goal = prose(&workflow.goal.replace('_', " "), 48);
        if room.append(head, &format!("{heading}- New {goal}: {}\n", workflow.tools.join(" → ")))
        {
            heading = "";
        }
    }
}

fn calling(input: Option<&str>) -> String {
    let from = match input {
        Some(input) => format!("ending each with {}", code(input)),
        None => "ending each with the path of `../..`".into(),
    };
    format!(
        "\n## Calling\nA tool's page is `tools/TOOL.md`; an argument with no type there is a string. \
         Call the tool over MCP, or use these in a shell, {from}:\n\
         - `mcpgen search \"WORDS\"`\n\
         - `mcpgen show TOOL` (the full schema)\n\
         - `mcpgen call TOOL --args JSON`\n"
    )
}

fn add_variables(service: &Service, tail: &mut String, room: &mut Room) {
    let mut variables = service.variables();
    variables.sort_by_key(|variable| !variable.secret);
    let names: Vec<_> = variables.iter().map(|variable| code(&variable.name)).collect();
    for count in (1..=names.len().min(8)).rev() {
        let more = if count < names.len() { ", …" } else { "" };
        if room.append(tail, &format!("\nEnvironment: {}{more}\n", names[..count].join(", "))) {
            return;
        }
    }
}
