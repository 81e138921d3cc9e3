//! What later releases must keep: the flags, the public API, and what earlier ones stored.

mod api;

use mcpgen::{Compiled, Config};

use crate::support::{Project, repository};

fn assert_snapshot(name: &str, text: &str) {
    insta::with_settings!({snapshot_path => "../../../snapshots", prepend_module_to_snapshot => false}, {
        insta::assert_snapshot!(name, text);
    });
}

/// Users' scripts depend on these flags, so a change to one must be seen in review.
#[test]
fn every_command_has_its_help_and_an_example() {
    let project = Project::new();
    let mut all = project.run(&["--help"]).ok().stdout;
    for command in mcpgen::cli::command().get_subcommands() {
        let name = command.get_name();
        let unexplained = command.get_arguments().find(|flag| flag.get_help().is_none());
        assert!(unexplained.is_none(), "{name}: {unexplained:?}");
        // `--help` only adds the meanings of values, and takes three times the lines.
        let help = project.run(&[name, "-h"]).ok().stdout;
        assert!(help.contains(&format!("\n  mcpgen {name}")), "{name} has no example");
        all += &format!("\n# {name}\n\n{help}");
    }
    assert_snapshot("help", &all);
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
