//! Names, and what the config, the flags and the extension points do to tools.

use mcpgen::{Compiled, Compiler, Config};
use serde_json::json;

use crate::support::{Project, Run, accepts, codes, compile, definitions, spec, tool_names};

const PETS: &str = "
paths:
  /{owner}/pets:
    parameters: [{name: owner, in: path, schema: {type: string}}]
    get: {operationId: listPets, tags: [pets], responses: {'200': {content: {application/json: {schema: {type: array}}}}}}
    post:
      operationId: addPet
      tags: [pets]
      requestBody: {required: true, content: {application/json: {schema: {required: [owner], properties: {owner: {type: string}, name: {}}}}}}
  /admin: {delete: {operationId: wipe, x-internal: true}}
  /old: {get: {operationId: old, deprecated: true}}
";

fn configured(yaml: &str, config: &str) -> Compiled {
    Compiler::new()
        .text("demo.yaml", spec(yaml))
        .config(Config::parse(config).unwrap())
        .compile()
        .unwrap()
}

/// Hashes are pinned here because users write these names into prompts and allow-lists.
#[test]
fn names_are_short_telling_and_hashed_only_when_cut_or_clashing() {
    let compiled = compile(
        "
paths:
  /a: {get: {operationId: listHTTPPets}, put: {operationId: getPet}, post: {operationId: get_pet}, delete: {operationId: 删除}}
  /b/{petId}:
    get: {}
    put: {operationId: demo/set-the-approval-settings-of-workflows-for-an-organization-repository}
    post: {operationId: projectsLocationsClustersNodePoolsUpgradeSchedulesMaintenanceWindowsV2ExclusionsCreate}",
    );
    insta::assert_snapshot!(tool_names(&compiled).join("\n"), @r"
    demo_list_http_pets
    demo_get_pet_b6f9ca
    demo_get_pet_4fbe85
    demo_delete_a
    demo_get_b_pet_id
    demo_set_approval_settings_workflows_an_organization_repository
    demo_projects_maintenance_windows_v2_exclusions_create_d69af3
    ");
}

#[test]
fn groups_come_from_paths_where_tags_say_nothing() {
    let compiled = compile(
        "paths: {/api/v1/pets: {get: {tags: [Other]}}, /api/v1/toys: {get: {tags: [Fun Things]}}}",
    );
    assert_eq!(
        compiled.tools().map(|(_, tool)| tool.group.as_str()).collect::<Vec<_>>(),
        ["pets", "fun_things"]
    );
}

#[test]
fn filters_keep_what_is_included_and_not_excluded() {
    let kept = |config: &str| tool_names(&configured(PETS, config)).join(" ");
    assert_eq!(kept("include = ['tag:pets']\nexclude = ['method:post']"), "demo_list_pets");
    assert_eq!(
        kept("[services.demo]\nexclude = ['internal', 'deprecated', 'id:list*']"),
        "demo_add_pet"
    );
    assert_eq!(
        kept(
            "include = ['path:/*/pets']\nread_only = true\n[services.demo.tools.addPet]\nread_only = true"
        ),
        "demo_list_pets demo_add_pet"
    );
}

#[test]
fn a_tool_is_renamed_described_and_keeps_its_old_name() {
    let compiled = configured(
        PETS,
        "[services.demo]\ntool_prefix = ''\n[services.demo.tools.'get /old']\nname = 'Legacy'\naliases = ['demo_old']\ndescription = 'Ours.'",
    );
    assert_eq!(tool_names(&compiled), ["list_pets", "add_pet", "wipe", "Legacy"]);
    assert_eq!(compiled.tool("demo_old").unwrap().1.description, "Ours.");
}

#[test]
fn a_pinned_argument_is_not_offered_in_the_path_or_the_body() {
    let compiled = configured(PETS, "[services.demo]\npin = { owner = 'acme' }");
    let tool = &definitions(&compiled)["demo_add_pet"];
    assert!(
        !tool["inputSchema"].to_string().contains("owner") && accepts(tool, &json!({"body": {}}))
    );
    assert_eq!(
        json!(compiled.tool("demo_add_pet").unwrap().1)["pinned"].as_array().unwrap().len(),
        2
    );
}

#[test]
fn x_mcp_names_describes_and_hides() {
    let compiled = compile(
        "paths: {/a: {get: {x-mcp: {name: fetch, description: Ours.}}, put: {x-mcp: {hidden: true}}, post: {x-mcp: false}}}",
    );
    assert_eq!(
        compiled.tools().map(|(_, tool)| (&*tool.name, &*tool.description)).collect::<Vec<_>>(),
        [("fetch", "Ours.")]
    );
}

#[test]
fn what_matches_nothing_is_a_warning_at_its_key() {
    let compiled = configured(
        PETS,
        "[services.demo]\nexclude = ['tag:pest']\npin = { ownr = 1 }\n[services.demo.tools.listPet]\nname = 'x'",
    );
    let messages: Vec<_> = compiled.diagnostics().iter().map(ToString::to_string).collect();
    insta::assert_snapshot!(messages.join("\n"), @r"
    mcpgen.toml:2:1: the filter `tag:pest` matches no operation [no-match]; `mcpgen list --json` shows the tags, paths and ids that there are
    mcpgen.toml:3:9: `ownr` matches no argument [no-match]; did you mean `owner`?
    mcpgen.toml:4:22: `listPet` matches no operationId or route [no-match]; did you mean `listPets`?
    ");
}

#[test]
fn an_unknown_key_names_the_nearest() {
    let run = Project::with_spec(PETS)
        .file("mcpgen.toml", "\u{feff}[services.demo]\r\nexclued = []\r\n")
        .run(&["generate"]);
    assert_eq!(
        (run.code, run.stderr.as_str()),
        (2, "error: mcpgen.toml:2:1: unknown key `exclued`; did you mean `exclude`?\n")
    );
}

#[test]
fn an_overlay_edits_the_spec_first_and_faults_keep_their_lines() {
    let project = Project::with_spec(&format!("{PETS}  /last: {{get: {{tags: 5}}}}"));
    let overlay = "
overlay: 1.0.0
actions:
  - {target: \"$.paths['/old'].get\", update: {summary: New words}}
  - {target: \"$.paths.*[?@.tags[0] == 'pets']\", remove: true}
  - {target: $.nowhere, remove: true}";
    project.file("fix.yaml", overlay).file("mcpgen.toml", "services.demo.overlays = ['fix.yaml']");
    let run = project.run(&["generate"]).ok();
    assert!(
        run.stderr.contains("fix.yaml:6:6") && run.stderr.contains("demo.yaml:14:17"),
        "{}",
        run.stderr
    );
    assert_eq!(
        project.json("generated/registry.json")["services"]["demo"]["tools"],
        json!(["demo_wipe", "demo_old", "demo_get_last"])
    );
    assert_eq!(project.json("generated/tools/demo/demo_old.json")["title"], "New words");
}

#[test]
fn one_service_is_made_of_many_specs_whose_schemas_may_differ() {
    let part = |id: &str, kind: &str| {
        spec(&format!(
            "paths: {{/{id}: {{get: {{operationId: {id}, parameters: [{{name: q, in: query, schema: {{$ref: '#/components/schemas/List'}}}}]}}}}}}\n\
             components: {{schemas: {{List: {{items: {{$ref: '#/components/schemas/Id'}}}}, Id: {{type: {kind}}}}}}}"
        ))
    };
    let project = Project::new();
    project
        .file("parts/a.yaml", part("a", "string"))
        .file("parts/b.yaml", part("b", "integer"))
        .file("mcpgen.toml", "services.all.spec = 'parts'");
    project.run(&["generate", "--strict"]).ok();
    let item_type = |tool: &str| {
        project.json(&format!("generated/tools/all/{tool}.json"))["inputSchema"]["properties"]["q"]
            ["items"]["type"]
            .take()
    };
    assert_eq!([item_type("all_a"), item_type("all_b")], ["string", "integer"]);
}

#[test]
fn the_specs_of_one_service_keep_their_own_servers_and_keys() {
    let project = Project::new();
    for (id, port) in [("a", 1), ("b", 2)] {
        let part = format!(
            "servers: [url: 'http://127.0.0.1:{port}']\nsecurity: [key: []]\n\
             paths: {{/{id}: {{get: {{operationId: {id}}}}}}}\n\
             components: {{securitySchemes: {{key: {{type: apiKey, in: header, name: key-{id}}}}}}}"
        );
        project.file(&format!("parts/{id}.yaml"), spec(&part));
    }
    project.file("mcpgen.toml", "services.all.spec = 'parts'").run(&["generate"]).ok();
    let registry = project.json("generated/registry.json");
    let variables = registry["services"]["all"]["env"].as_array().unwrap().iter();
    let keys =
        variables.filter_map(|name| name.as_str()).filter(|name| name.starts_with("ALL_KEY"));
    let keys: Vec<_> =
        keys.filter(|name| !name.ends_with("_FILE")).map(|name| (name, "secret")).collect();
    let sent = |tool| {
        Run::of(project.command().args(["call", tool, "--dry-run"]).envs(keys.clone())).ok().stdout
    };
    assert!(sent("all_a").starts_with("GET http://127.0.0.1:1/a\nkey-a: "), "{}", sent("all_a"));
    assert!(sent("all_b").starts_with("GET http://127.0.0.1:2/b\nkey-b: "), "{}", sent("all_b"));
}

#[test]
fn an_overlay_copies_appends_and_removes_items_and_names_a_bad_action() {
    let project = Project::with_spec(
        "paths: {/a: {get: {parameters: [{name: x, in: query}, {name: y, in: query}]}}, /b: {get: {}}}",
    );
    let overlay = "
actions:
  - {target: \"$.paths['/a'].get.parameters[0]\", remove: true}
  - {target: \"$.paths['/a'].get.parameters\", update: {name: z, in: query}}
  - {target: \"$.paths['/b'].get\", copy: \"$.paths['/a'].get\"}";
    project.file("fix.yaml", overlay).file("mcpgen.toml", "services.demo.overlays = ['fix.yaml']");
    project.run(&["generate", "--strict"]).ok();
    let tool = project.json("generated/tools/demo/demo_get_b.json");
    assert!(tool["inputSchema"]["properties"].as_object().unwrap().keys().eq(["y", "z"]));
    let run =
        project.file("fix.yaml", "actions: [{target: $, copy: $.paths.*}]").run(&["generate"]);
    assert!(run.code == 1 && run.stderr.contains("`copy` must match exactly one"), "{run:?}");
}

#[test]
fn the_config_lets_a_path_value_keep_its_slashes() {
    let project = Project::with_spec(
        "paths: {'/files/{path}': {get: {operationId: read, parameters: [{name: path, in: path}]}}}",
    );
    let call = [
        "call",
        "demo_read",
        "--dry-run",
        "--base-url",
        "http://127.0.0.1:1",
        "--args",
        r#"{"path": "a/b"}"#,
    ];
    assert!(project.run(&call).ok().stdout.contains("/files/a%2Fb\n"));
    project.file("mcpgen.toml", "services.demo.multi_segment = ['path']");
    assert!(project.run(&call).ok().stdout.contains("/files/a/b\n"));
}

#[test]
fn an_output_schema_is_there_on_request_and_leaves_room() {
    assert!(definitions(&compile(PETS))["demo_list_pets"].get("outputSchema").is_none());
    let schema =
        &definitions(&configured(PETS, "output_schema = true"))["demo_list_pets"]["outputSchema"];
    assert_eq!(
        *schema,
        json!({"type": "object", "properties": {"result": {"anyOf": [{"type": "array", "items": {}}, {}]}}})
    );
}

#[test]
fn a_secret_in_the_config_stays_out_of_the_output() {
    let project = Project::with_spec(PETS);
    let run = project
        .file(
            "mcpgen.toml",
            "services.demo.headers = { Authorization = 'Bearer hunter2', X-Version = '2' }",
        )
        .run(&["generate"])
        .ok();
    let output = crate::support::tree(&project.path("generated"));
    assert!(
        !run.stderr.contains("hunter2")
            && output.values().all(|bytes| !String::from_utf8_lossy(bytes).contains("hunter2"))
    );
    assert!(project.read("generated/schemas/demo.json").contains("X-Version"));
}

#[test]
fn templates_give_files_with_text_escaped_for_their_kind() {
    let project = Project::with_spec("paths: {/a: {get: {operationId: op, summary: 'a < b'}}}");
    project
        .file("page.j2", "{{ service.name }}: {{ tool.title }}")
        .file("mcpgen.toml", "[[templates]]\ntemplate = 'page.j2'\noutput = 'site/{tool}.html'");
    project.run(&["generate"]).ok();
    assert_eq!(project.read("generated/site/demo_op.html"), "demo: a &lt; b\n");
    let run = project.file("page.j2", "\n{{ tool.tilte }}").run(&["generate"]);
    assert!(run.code == 1 && run.stderr.contains("page.j2:2"), "{run:?}");
}

#[test]
fn a_tool_that_fails_its_check_is_left_out_and_reported() {
    struct Breaks;
    impl mcpgen::Transformer for Breaks {
        fn transform(&self, service: &mut mcpgen::ir::Service) {
            service.operations[0].arguments.clear();
        }
    }
    let compiled =
        Compiler::new().text("demo.yaml", spec(PETS)).transformer(Breaks).compile().unwrap();
    assert_eq!((tool_names(&compiled).len(), codes(&compiled)), (3, vec!["bad-tool"]));
    assert_eq!(
        compiled.diagnostics()[0].message,
        "GET /{owner}/pets is left out: nothing fills `{owner}`"
    );
}
