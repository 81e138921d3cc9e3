//! What `generate` does to its folder.

use std::fs;

use mcpgen::{Compiled, Compiler, Output};

use crate::support::{Project, repository, spec, tree};

const TWO_TOOLS: &str = "paths: {/a: {get: {operationId: a}}, /b: {get: {operationId: b}}}";
const ONE_TOOL: &str = "paths: {/a: {get: {operationId: a}}}";

#[test]
fn the_committed_output_is_fresh() {
    let compiled = Compiler::new().input(repository("specs")).compile().unwrap();
    let changes = Output::new(repository("generated")).check(&compiled).unwrap();
    assert!(
        compiled.diagnostics().is_empty() && changes.is_empty(),
        "run `cargo run -- generate specs`:\n{changes}"
    );
}

#[test]
fn a_generated_folder_gives_the_tools_that_its_specs_give() {
    let compiled = Compiler::new().input(repository("specs")).compile().unwrap();
    let opened = Compiled::open(repository("generated")).unwrap();
    assert_eq!(
        serde_json::to_value(opened.services()).unwrap(),
        serde_json::to_value(compiled.services()).unwrap()
    );
}

#[test]
fn a_folder_that_cannot_be_opened_says_what_to_do() {
    let project = Project::with_spec(ONE_TOOL);
    project.run(&["generate"]).ok();
    let (stored, registry) =
        (project.read("generated/schemas/demo.json"), project.read("generated/registry.json"));
    let fault = |path: &str, text: &str| {
        Compiled::open(project.file(path, text).path("generated")).unwrap_err().to_string()
    };
    let cut_short = fault("generated/schemas/demo.json", &stored[..stored.len() / 2]);
    assert!(cut_short.ends_with("run `mcpgen generate` again"), "{cut_short}");
    let no_schemas = fault("generated/schemas/demo.json", r#"{"tools": []}"#);
    assert!(no_schemas.contains("missing field `$defs`"), "{no_schemas}");
    let newer = registry.replace(r#""format_version": 1"#, r#""format_version": 99"#);
    assert!(fault("generated/registry.json", &newer).ends_with("upgrade mcpgen"));
}

#[test]
fn the_commands_print_what_they_did_before() {
    let project = Project::new();
    let specs = repository("specs").display().to_string();
    let printed = |args: &[&str]| {
        project.run(&[args, &[&specs]].concat()).ok().stdout.replace(&specs, "specs")
    };
    insta::with_settings!({snapshot_path => "../../snapshots", prepend_module_to_snapshot => false}, {
        insta::assert_snapshot!("list", printed(&["list"]));
        insta::assert_snapshot!("scan", printed(&["scan", "--json"]));
        insta::assert_snapshot!("show", printed(&["show", "shop_create_order"]));
        insta::assert_snapshot!("show_pointer", printed(&["show", "shop_create_order", "--pointer", "/lines/0"]));
    });
}

#[test]
fn only_changed_files_are_written_and_only_our_own_removed() {
    let project = Project::with_spec(TWO_TOOLS);
    project.run(&["generate"]).ok();
    project.file("generated/tools/demo/notes.json", "mine");
    let written = || {
        fs::metadata(project.path("generated/tools/demo/demo_a.json")).unwrap().modified().unwrap()
    };
    let before = written();
    project.file("specs/demo.yaml", spec(ONE_TOOL)).run(&["generate"]).ok();
    assert!(!project.path("generated/tools/demo/demo_b.json").exists());
    assert_eq!(
        (project.read("generated/tools/demo/notes.json").as_str(), written()),
        ("mine", before)
    );
}

#[test]
fn a_file_of_the_users_is_never_overwritten() {
    let project = Project::with_spec(ONE_TOOL);
    let run = project.file("generated/report.md", "mine").run(&["generate"]);
    assert!(run.code == 1 && run.stderr.contains("report.md is in the way"), "{run:?}");
    assert_eq!(tree(&project.path("generated")).len(), 1);
}

#[cfg(unix)]
#[test]
fn nothing_outside_the_folder_is_written_or_removed() {
    let project = Project::with_spec(ONE_TOOL);
    project.file("elsewhere/keep.txt", "mine").run(&["generate"]).ok();
    std::os::unix::fs::symlink(project.path("elsewhere"), project.path("generated/link")).unwrap();
    let manifest =
        project.read("generated/mcpgen-manifest.txt") + "../elsewhere/keep.txt\nlink/keep.txt\n";
    project.file("generated/mcpgen-manifest.txt", manifest).run(&["generate"]).ok();
    fs::remove_dir_all(project.path("generated/tools")).unwrap();
    std::os::unix::fs::symlink(project.path("elsewhere"), project.path("generated/tools")).unwrap();
    assert_eq!(project.run(&["generate"]).code, 1);
    assert_eq!(tree(&project.path("elsewhere")).len(), 1);
}

#[test]
fn check_lists_what_differs_and_writes_nothing() {
    let project = Project::with_spec(TWO_TOOLS);
    project.run(&["generate", "--emit", "json"]).ok();
    let windows = project.read("generated/graph.json").replace('\n', "\r\n");
    project
        .file("generated/graph.json", windows)
        .run(&["generate", "--emit", "json", "--check"])
        .ok();
    project.file("generated/tools/demo/demo_a.json", "{}");
    fs::remove_file(project.path("generated/tools/demo/demo_b.json")).unwrap();
    let run = project.run(&["generate", "--emit", "json", "--check"]);
    assert!(
        run.code == 1
            && run.stdout.ends_with(
                "  differs  tools/demo/demo_a.json\n  missing  tools/demo/demo_b.json\n"
            ),
        "{run:?}"
    );
    assert_eq!(project.read("generated/tools/demo/demo_a.json"), "{}");
}

#[test]
fn a_spec_that_fails_leaves_its_earlier_output_in_place() {
    let project = Project::with_spec(TWO_TOOLS);
    project
        .file("specs/openapi.yaml", "openapi: 3.0.3\ninfo: {title: Titled}\npaths: {/a: {get: {}}}")
        .run(&["generate"])
        .ok();
    let before = tree(&project.path("generated"));
    assert_eq!(
        project.file("specs/openapi.yaml", "openapi: 3.0.3\npaths: [").run(&["generate"]).code,
        1
    );
    let changed = tree(&project.path("generated"))
        .into_iter()
        .filter(|(path, bytes)| before.get(path) != Some(bytes));
    assert_eq!(
        changed.map(|(path, _)| path.display().to_string()).collect::<Vec<_>>(),
        ["report.json", "report.md"]
    );
    assert!(project.path("generated/tools/titled/titled_get_a.json").exists());
}

#[test]
fn a_service_of_the_config_that_is_not_among_the_inputs_is_left_alone() {
    let project = Project::with_spec(ONE_TOOL);
    project
        .file("other.yaml", spec(ONE_TOOL))
        .file("mcpgen.toml", "inputs = ['specs']\nservices.more.spec = 'other.yaml'");
    project.run(&["generate"]).ok();
    project.run(&["generate", "specs", "--strict"]).ok();
    assert!(project.path("generated/tools/more/more_a.json").exists());
}

#[test]
fn runs_at_once_and_a_killed_run_end_in_clean_output() {
    let project = Project::with_spec(TWO_TOOLS);
    project.run(&["generate", "-o", "clean"]).ok();
    let start =
        || project.command().arg("generate").stdout(std::process::Stdio::null()).spawn().unwrap();
    let runs = [start(), start(), start()];
    assert!(runs.map(|mut run| run.wait().unwrap().success()) == [true; 3]);
    // What a kill can leave: a file cut short, one not written, and a draft of the manifest.
    project
        .file("generated/registry.json", "{\"form")
        .file("generated/mcpgen-manifest.txt.new", "# mcp");
    fs::remove_file(project.path("generated/tools/demo/demo_b.json")).unwrap();
    project.run(&["generate"]).ok();
    assert_eq!(tree(&project.path("generated")), tree(&project.path("clean")));
    project.file("generated/mcpgen-manifest.txt.new", "# mcp").run(&["generate"]).ok();
    assert_eq!(tree(&project.path("generated")), tree(&project.path("clean")));
    // Or only the folder of a service that is gone since.
    fs::create_dir(project.path("generated/tools/gone")).unwrap();
    let manifest = project.read("generated/mcpgen-manifest.txt") + "tools/gone/a.json\n";
    project.file("generated/mcpgen-manifest.txt", manifest).run(&["generate"]).ok();
    assert!(!project.path("generated/tools/gone").exists());
}

#[cfg(unix)]
#[test]
fn a_run_that_finds_no_room_loses_nothing_and_the_next_is_clean() {
    let project = Project::with_spec(TWO_TOOLS);
    project.run(&["generate", "-o", "clean"]).ok();
    project.file("clean/notes.md", "mine").file("generated/notes.md", "mine");
    // A limit on the size of files makes writes fail as on a full disk: at once, then midway.
    for blocks in [0, 1] {
        let script = format!("trap '' XFSZ; ulimit -f {blocks}; exec \"$0\" generate");
        let mut shell = std::process::Command::new("sh");
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_mcpgen")]).current_dir(project.path(""));
        let run =
            shell.env("HOME", project.path("")).env_remove("XDG_CACHE_HOME").output().unwrap();
        let said = String::from_utf8_lossy(&run.stderr);
        assert!(run.status.code() == Some(1) && said.contains("cannot write"), "{said}");
    }
    project.run(&["generate"]).ok();
    assert_eq!(tree(&project.path("generated")), tree(&project.path("clean")));
}

#[test]
fn a_run_with_nothing_to_do_says_the_same_and_still_sees_every_edit() {
    let project = Project::with_spec(
        "paths: {/a: {get: {operationId: a, tags: 5, parameters: [$ref: q.yaml]}}}",
    );
    let first = project
        .file("specs/q.yaml", "{name: q, in: query}")
        .run(&["generate", "specs/demo.yaml"])
        .ok();
    let settle = || [(); 3].map(|()| project.run(&["generate", "specs/demo.yaml"]).ok());
    assert!(
        settle()
            .iter()
            .all(|again| again.stderr == first.stderr && again.stdout.contains("up to date"))
    );
    assert_eq!(project.run(&["generate", "specs/demo.yaml", "--strict"]).code, 1);
    for (path, text) in [
        ("specs/q.yaml", "{name: r, in: query}"),
        ("generated/report.md", "edited"),
        ("mcpgen.toml", "output_schema = true"),
    ] {
        assert_eq!(
            project.file(path, text).run(&["generate", "specs/demo.yaml", "--check"]).code,
            1,
            "{path}"
        );
        settle();
    }
}

#[test]
fn a_spec_from_the_cache_gives_what_compiling_it_gives() {
    let project = Project::new();
    for (path, bytes) in tree(&repository("specs")) {
        project.file(&format!("specs/{}", path.display()), bytes);
    }
    // A warning, a name from a vendor's id and an add-on: all that is kept beside the stored form.
    let vendor = "paths:
      /a: {post: {operationId: ves.io.schema.bot.API.Subscribe, summary: Subscribe to Bots, tags: 5}}
      /b: {get: {operationId: ves.io.schema.bot.rule.API.List}}";
    project.file("specs/vendor.yaml", spec(vendor));
    let generate = || {
        let _ = fs::remove_dir_all(project.path("generated"));
        (project.run(&["generate"]).ok().stderr, tree(&project.path("generated")))
    };
    let list = || project.run(&["list", "--json"]).ok().stdout;
    let (first, listed) = (generate(), list());
    assert!(first.0.contains("tags: 5") && generate() == first && list() == listed);
    project.file("specs/vendor.yaml", spec(&vendor.replace("List", "Find")));
    assert!(generate() != first && list().contains("rule_find"));
}

#[test]
fn watch_generates_again_after_an_edit() {
    use std::io::{BufRead, BufReader};
    use std::process::Stdio;
    let project = Project::with_spec(ONE_TOOL);
    let mut child = project
        .command()
        .args(["generate", "--watch"])
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let lines = BufReader::new(child.stderr.take().unwrap()).lines().map_while(Result::ok);
    let mut rounds = lines.filter(|line| line.starts_with("Watching"));
    rounds.next();
    project.file("specs/demo.yaml", spec(TWO_TOOLS));
    rounds.next();
    child.kill().and_then(|()| child.wait()).unwrap();
    assert!(project.path("generated/tools/demo/demo_b.json").exists());
}
