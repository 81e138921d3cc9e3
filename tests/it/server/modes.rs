//! The `search` and `grouped` modes, `--client`, profiles and resources.

use serde_json::{Value, json};

use super::{Served, request};
use crate::graph::api;
use crate::runtime::stub::{Stub, ok};
use crate::support::Project;

const PETS: &str = "
    GET /pets list_pets
    POST /pets create_pet {name!: {type: string}, home: {properties: {city: {type: string}}}}
    DELETE /pets/{id} delete_pet
    GET /vets list_vets
";

pub(crate) struct Session {
    served: Served,
    api: Stub,
}

impl Session {
    pub(crate) fn start(project: &Project, flags: &[&str]) -> Self {
        let api = Stub::new([ok("[]")]);
        let mut served =
            Served::start(project.command().args(["serve", "--base-url", &api.url]).args(flags));
        let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}});
        served.ask(&request(0, "initialize", hello));
        Self { served, api }
    }

    fn ask(&mut self, method: &str, params: Value) -> Value {
        self.served.ask(&request(1, method, params))["result"].take()
    }

    fn tools(&mut self) -> Vec<Value> {
        self.ask("tools/list", json!({}))["tools"].as_array().unwrap().clone()
    }

    fn names(&mut self) -> Vec<Value> {
        self.tools().iter().map(|tool| tool["name"].clone()).collect()
    }

    /// The text of the result, parsed. It is null if the server knows no such tool.
    pub(crate) fn call(&mut self, name: &str, arguments: Value) -> Value {
        let result = self.ask("tools/call", json!({"name": name, "arguments": arguments}));
        serde_json::from_str(result["content"][0]["text"].as_str().unwrap_or("null")).unwrap()
    }

    fn error(&mut self, name: &str, arguments: Value) -> String {
        self.call(name, arguments)["error"]["message"].as_str().unwrap().to_owned()
    }
}

fn pets() -> Project {
    Project::with_spec(&api(PETS))
}

/// An API with this many resources, of one tool each.
fn wide(count: usize) -> Project {
    Project::with_spec(&api(&(0..count)
        .map(|n| format!("GET /kind{n}s list_kind{n}\n"))
        .collect::<String>()))
}

const THREADS: &str = "
paths:
  /threads:
    get:
      operationId: list
      responses:
        200: {content: {application/json: {schema: {properties: {next: {}, data: {items: {$ref: '#/components/schemas/Thread'}}}}}}}
    post:
      operationId: create
      requestBody: {content: {application/json: {schema: {required: [title], properties: {title: {}, text: {}}}}}}
  /threads/{id}:
    put:
      operationId: replace
      parameters: [{name: id, in: path, required: true}]
      requestBody: {content: {application/json: {schema: {required: [id], properties: {id: {}}}}}}
components:
  schemas:
    Thread:
      properties:
        id: {}
        state: {enum: [open, closed]}
        pin: {writeOnly: true}
        tags: {items: {type: string}}
        team: {anyOf: [{type: string}, {properties: {id: {}}}]}
        author: {$ref: '#/components/schemas/User'}
        readers: {items: {$ref: '#/components/schemas/User'}}
        parent: {$ref: '#/components/schemas/Thread'}
    User: {properties: {id: {}, login: {}, MORE}}";

#[test]
fn describing_a_tool_outlines_its_reply() {
    let returns = |more_fields: usize, pointer: &str| {
        let more: String = (0..more_fields).map(|n| format!("field_{n}: {{}}, ")).collect();
        let project = Project::with_spec(&THREADS.replace("MORE", &more));
        let asked = json!({"name": "demo_list", "pointer": pointer});
        let described =
            Session::start(&project, &["--mode", "search"]).call("describe_tool", asked);
        described["returns"].as_str().unwrap().to_owned()
    };
    assert_eq!(
        returns(0, ""),
        "{next,data:[{id,state:open|closed,tags:[string],team:string|{id},author:{id,login},readers:[like author],\
         parent:like data[]}]}"
    );
    let cut = returns(200, "");
    assert!(cut.len() <= 1200 && cut.contains("login") && cut.contains(",…},readers"), "{cut}");
    assert!(returns(200, "/returns/data/author").ends_with("field_199}"));
}

#[test]
fn search_results_name_what_a_body_requires() {
    let project = Project::with_spec(&THREADS.replace("MORE", ""));
    let mut session = Session::start(&project, &["--mode", "search"]);
    let mut required = |name: &str| {
        session.call("search_tools", json!({"query": name}))["tools"][0]["required"].take()
    };
    assert_eq!(required("demo_create"), json!(["title"]));
    assert_eq!(required("demo_replace"), json!(["id", "body.id"]));
}

#[test]
fn a_model_searches_describes_and_calls() {
    let mut session = Session::start(&pets(), &["--mode", "search"]);
    assert_eq!(session.names(), ["search_tools", "describe_tool", "call_tool"]);
    let found = session.call("search_tools", json!({"query": "remove a pet", "limit": "1"}));
    assert_eq!(
        found,
        json!({"tools": [{"name": "demo_delete_pet", "summary": "delete pet", "route": "DELETE /pets/{id}", "required": ["id"]}]})
    );
    let described = session.call("describe_tool", json!({"name": "demo_delete_pet"}));
    assert_eq!(described["ids_from"], json!({"id": ["demo_list_pets", "demo_create_pet"]}));
    let part =
        session.call("describe_tool", json!({"name": "demo_create_pet", "pointer": "/home/city"}));
    assert_eq!(part["schema"], json!({"type": "string"}));
    session.call("call_tool", json!({"name": "demo_delete_pet", "arguments": r#"{"id": "7"}"#}));
    assert_eq!(session.api.lines(), ["DELETE /pets/7"]);
}

#[test]
fn a_wrong_name_gets_the_nearest_ones() {
    let message = Session::start(&pets(), &["--mode", "search"])
        .error("call_tool", json!({"name": "removePet"}));
    assert!(
        message.starts_with("there is no tool `removePet`; the nearest are demo_delete_pet"),
        "{message}"
    );
}

#[test]
fn the_call_for_reads_makes_no_write() {
    let mut session = Session::start(&pets(), &["--mode", "search", "--split-calls"]);
    assert_eq!(session.names()[2..], ["call_read_tool", "call_write_tool"]);
    let delete = json!({"name": "demo_delete_pet", "arguments": {"id": "7"}});
    assert!(
        session.error("call_read_tool", delete.clone()).ends_with("call it with call_write_tool")
    );
    assert_eq!(session.call("call_tool", delete.clone()), Value::Null);
    session.call("call_read_tool", json!({"name": "demo_list_pets"}));
    session.call("call_write_tool", delete);
    assert_eq!(session.api.lines(), ["GET /pets", "DELETE /pets/7"]);
}

#[test]
fn auto_lists_forty_tools_and_searches_more() {
    assert_eq!(Session::start(&wide(40), &[]).names().len(), 40);
    let tools = Value::from(Session::start(&wide(41), &[]).tools());
    assert_eq!(tools[0]["name"], "search_tools");
    assert!(tiktoken_rs::o200k_base_singleton().encode_ordinary(&tools.to_string()).len() < 600);
}

#[test]
fn a_group_describes_and_calls_only_its_own_actions() {
    let mut session = Session::start(&pets(), &["--mode", "grouped"]);
    assert_eq!(session.names(), ["demo_pets", "demo_vets"]);
    assert_eq!(
        session.tools()[0]["inputSchema"]["properties"]["action"]["enum"],
        json!(["create_pet", "delete_pet", "list_pets"])
    );
    let described = session.call("demo_pets", json!({"action": "delete_pet", "describe": true}));
    assert_eq!(described["ids_from"]["id"][0], "demo_pets(action=list_pets)");
    let found = session.call("demo_pets", json!({"action": "add a pet", "describe": true}));
    assert_eq!(found["actions"][0]["action"], "create_pet");
    let stray =
        session.error("demo_vets", json!({"action": "demo_delete_pet", "arguments": {"id": "7"}}));
    assert!(stray.ends_with("call demo_pets(action=delete_pet)"), "{stray}");
    session.call("demo_pets", json!({"action": "delete_pet", "arguments": {"id": "7"}}));
    assert_eq!(session.api.lines(), ["DELETE /pets/7"]);
}

#[test]
fn many_groups_fit_in_few_tools_and_lose_no_action() {
    for (flags, most) in [(&[][..], 15), (&["--max-groups", "1"], 1)] {
        let tools = Session::start(&wide(50), &[&["--mode", "grouped"], flags].concat()).tools();
        let actions = tools.iter().map(|tool| {
            tool["inputSchema"]["properties"]["action"]["enum"].as_array().unwrap().len()
        });
        assert_eq!((tools.len(), actions.sum::<usize>()), (most, 50));
    }
}

#[test]
fn what_a_filter_hides_cannot_be_called_in_any_mode() {
    let project = pets();
    project.file("mcpgen.toml", "[profiles.safe]\nexclude = ['method:DELETE']");
    for filter in [&["--read-only"][..], &["--exclude", "method:DELETE"], &["--profile", "safe"]] {
        for (mode, tool, key) in [
            ("tools", "call_tool", "name"),
            ("search", "call_tool", "name"),
            ("grouped", "demo_pets", "action"),
        ] {
            let mut session = Session::start(&project, &[&["--mode", mode], filter].concat());
            session.call("demo_delete_pet", json!({"id": "7"}));
            session.call(tool, json!({key: "demo_delete_pet", "arguments": {"id": "7"}}));
            session.call("demo_list_pets", json!({}));
            assert_eq!(session.api.lines(), ["GET /pets"], "{mode} {filter:?}");
        }
    }
    let run = project.run(&["list", "--profile", "save"]);
    assert_eq!(run.code, 2);
    assert!(run.stderr.contains("there is no profile `save`; did you mean `safe`?"));
}

#[test]
fn a_client_gets_a_list_within_its_limits() {
    let fields: Vec<_> = (0..60)
        .map(|n| format!("f{n}: {{type: string, description: {}}}", "word ".repeat(20)))
        .collect();
    let project = Project::with_spec(&api(&format!("POST /forms fill {{{}}}", fields.join(", "))));
    let size = |flags| Session::start(&project, flags).tools()[0]["inputSchema"].to_string().len();
    assert!(size(&[]) > 5000 && size(&["--client", "codex"]) <= 5000);
    assert_eq!(
        Session::start(&wide(41), &["--mode", "tools", "--client", "cursor"]).names().len(),
        3
    );
}

#[test]
fn skill_pages_and_full_schemas_are_resources() {
    let mut session = Session::start(&pets(), &[]);
    let skill = session.ask("resources/list", json!({}))["resources"][1]["uri"].take();
    let mut read = |uri: &str| {
        session.ask("resources/read", json!({ "uri": uri }))["contents"][0]["text"]
            .as_str()
            .map(str::to_owned)
    };
    assert!(read(skill.as_str().unwrap()).unwrap().starts_with("---\nname: demo\n"));
    assert!(
        read("mcpgen://docs/skills/demo/tools/demo_list_pets.md")
            .unwrap()
            .starts_with("# demo_list_pets")
    );
    let schema: Value =
        serde_json::from_str(&read("mcpgen://docs/schemas/demo_create_pet.json").unwrap()).unwrap();
    assert_eq!(schema["properties"]["home"]["properties"]["city"], json!({"type": "string"}));
    assert_eq!(read("mcpgen://docs/schemas/demo_nothing.json"), None);
}
