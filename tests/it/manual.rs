//! The manual agrees with the program, and what earlier releases stored still opens.

use std::collections::BTreeSet;
use std::fs;

use mcpgen::{Compiled, Config};
use regex_lite::Regex;

use crate::support::{Project, repository, tree};

fn texts(folder: &str) -> Vec<String> {
    tree(&repository(folder))
        .into_values()
        .filter_map(|bytes| String::from_utf8(bytes).ok())
        .collect()
}

#[test]
fn every_diagnostic_code_is_in_the_manual() {
    let raised = Regex::new(r#"(?:warning|error|repaired|warn)\(\s*(?:[^"()]*|&\[[^\]]*\],\s*)"([a-z0-9]+(?:-[a-z0-9]+)+)""#).unwrap();
    let (source, manual) = (texts("src").concat(), texts("docs").concat());
    let codes: BTreeSet<_> =
        raised.captures_iter(&source).map(|found| found[1].to_owned()).collect();
    let missing: Vec<_> =
        codes.iter().filter(|code| !manual.contains(&format!("`{code}`"))).collect();
    assert!(codes.len() > 20 && missing.is_empty(), "{missing:?} of {codes:?}");
}

#[test]
fn the_first_steps_of_the_readme_run() {
    let readme = fs::read_to_string(repository("README.md")).unwrap();
    let project = Project::new();
    project.file("specs/shop.yaml", fs::read(repository("specs/shop.yaml")).unwrap());
    let commands: Vec<_> = readme
        .lines()
        .filter_map(|line| shlex::split(line.strip_prefix("mcpgen ")?))
        .filter(|words| words.iter().any(|word| word == "specs/shop.yaml"))
        .collect();
    assert!(commands.len() >= 7);
    for words in commands {
        project.run(&words.iter().map(String::as_str).collect::<Vec<_>>()).ok();
    }
}

#[test]
fn every_config_in_the_manual_parses() {
    let manual = texts("docs").concat();
    let blocks = manual.split("```toml\n").skip(1).filter_map(|rest| rest.split("```").next());
    let configs: Vec<_> = blocks.filter(|block| !block.contains("dependencies]")).collect();
    assert!(configs.len() >= 2);
    for config in configs {
        Config::parse(config).unwrap_or_else(|why| panic!("{why}\n{config}"));
    }
}

/// Users' scripts depend on these flags, so a change to one must be seen in review.
#[test]
fn every_command_has_its_help_and_an_example() {
    let project = Project::new();
    let mut all = project.run(&["--help"]).ok().stdout;
    let listed = all
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .map_while(|line| line.split_whitespace().next());
    for command in
        listed.filter(|command| *command != "help").map(str::to_owned).collect::<Vec<_>>()
    {
        let help = project.run(&[&command, "-h"]).ok().stdout;
        assert!(help.contains("Example"), "{command}");
        all += &format!("\n# {command}\n\n{help}");
    }
    insta::with_settings!({snapshot_path => "../../snapshots", prepend_module_to_snapshot => false}, {
        insta::assert_snapshot!("help", all);
    });
}

/// The fixtures are never regenerated: they stand for what users have stored.
#[test]
fn a_config_and_a_folder_of_format_1_open() {
    Config::read(repository("tests/formats/1/mcpgen.toml")).unwrap();
    let folder = repository("tests/formats/1/generated");
    assert_eq!(Compiled::open(&folder).unwrap().tools().count(), 4);
    let call = [
        "call",
        "old_list",
        &folder.display().to_string(),
        "--anonymous",
        "--dry-run",
        "--args",
        r#"{"state": ["open", "closed"]}"#,
    ];
    let printed = Project::new().run(&call).ok().stdout;
    assert!(
        printed.starts_with("GET http://127.0.0.1:9/api/tickets?state=open,closed&limit=5\n"),
        "{printed}"
    );
}
