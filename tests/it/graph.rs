//! Resources, their edges, and what `mcpgen graph` and `mcpgen show` make of them.

use mcpgen::graph::{Action, EdgeKind};
use mcpgen::{Compiled, Compiler};
use serde_json::{Value, json};

use crate::support::{Project, compile, spec};

/// A spec from lines such as `POST /pets create_pet {owner_id: {type: string}}`: a route, an id,
/// and perhaps the properties of a body. A property with `!` after its name is required.
pub(crate) fn api(lines: &str) -> String {
    let mut paths = json!({});
    for line in lines.lines().map(str::trim).filter(|line| !line.is_empty()) {
        let parts: Vec<_> = line.splitn(4, ' ').collect();
        let names = parts[1].split('{').skip(1).filter_map(|rest| rest.split('}').next());
        let parameter = |name| json!({"name": name, "in": "path", "required": true, "schema": {"type": "string"}});
        let operation = &mut paths[parts[1]][parts[0].to_lowercase()];
        *operation = json!({
            "operationId": parts[2],
            "summary": parts[2].replace('_', " "),
            "parameters": names.map(parameter).collect::<Value>(),
            "responses": {"200": {"description": "Done"}},
        });
        if let Some(body) = parts.get(3) {
            let required: Vec<_> =
                body.split([' ', '{']).filter_map(|word| word.strip_suffix("!:")).collect();
            let properties: Value = serde_yaml::from_str(&body.replace("!:", ":")).unwrap();
            let schema = json!({"type": "object", "properties": properties, "required": required});
            operation["requestBody"] =
                json!({"required": true, "content": {"application/json": {"schema": schema}}});
        }
    }
    format!("servers: [{{url: 'http://127.0.0.1:9'}}]\npaths: {paths}\n")
}

/// Each edge, as `from -> to by field`, with `=>` for one that is required.
fn edges(compiled: &Compiled) -> Vec<String> {
    let graph = compiled.graph();
    let all = graph.resources().flat_map(|from| {
        graph.edges(from).map(move |(edge, to)| {
            let arrow = if edge.required { "=>" } else { "->" };
            format!("{} {arrow} {} by {}", from.id, to.id, edge.via).replace("demo.", "")
        })
    });
    all.collect()
}

const OWNERS: &str = "
    GET /owners list_owners
    POST /owners create_owner
    GET /owners/{id} get_owner
";

#[test]
fn tools_gather_into_resources_by_action() {
    let compiled = compile(&api("
        GET /pets list
        POST /pets create
        GET /pets/{id} get
        POST /pets/{id} change
        DELETE /pets/{id} delete
        POST /pets/{id}/adopt adopt
        GET /pets/{id}/visits list_visits
    "));
    let (pets, _) = compiled.graph().resource_of("demo_adopt").unwrap();
    let actions: Vec<_> = pets.tools.iter().map(|(_, action)| *action).collect();
    assert_eq!(
        actions,
        [Action::List, Action::Get, Action::Create, Action::Update, Action::Delete, Action::Other]
    );
    assert_eq!((pets.id.as_str(), pets.name.as_str()), ("demo.pets", "pet"));
    assert_eq!(pets.givers, ["demo_list", "demo_create"]);
    assert_eq!(edges(&compiled), ["pets.visits => pets by id"]);
}

#[test]
fn a_thing_made_at_one_path_and_kept_at_another_is_one_resource() {
    let compiled = compile(&api(&format!(
        "{OWNERS}
        POST /owners/{{id}}/albums create_album
        GET /albums/{{id}} get_album
        GET /search/album find_album
    "
    )));
    let (albums, _) = compiled.graph().resource_of("demo_get_album").unwrap();
    assert_eq!(albums.givers, ["demo_find_album", "demo_create_album"]);
    assert_eq!(edges(&compiled), ["albums => owners by id"]);
}

#[test]
fn a_field_refers_by_its_name_or_by_its_description() {
    for (body, edge) in [
        ("{owner_id!: {type: string}}", "pets => owners by owner_id"),
        (
            "{previousOwnerIds: {type: array, items: {type: integer}}}",
            "pets -> owners by previousOwnerIds",
        ),
        ("{owner: {type: string}}", "pets -> owners by owner"),
        ("{owner: {properties: {id: {type: string}}}}", "pets -> owners by owner.id"),
        (
            "{keeper: {type: string, description: The ID of a registered owner to notify.}}",
            "pets -> owners by keeper",
        ),
    ] {
        assert_eq!(edges(&compile(&api(&format!("{OWNERS}POST /pets create_pet {body}")))), [edge]);
    }
}

#[test]
fn a_likeness_of_names_alone_makes_no_edge() {
    let others = "
        POST /emails create_email
        GET /emails/{id} get_email
        POST /north/sites create_north_site
        GET /north/sites/{id} get_north_site
        POST /south/sites create_south_site
        GET /south/sites/{id} get_south_site
    ";
    for body in [
        "{owner: {type: boolean}}",
        "{owner: {type: integer}}",
        "{owner: {type: string, enum: [me, you]}}",
        "{owner_name: {type: string}}",
        "{external_owner_id: {type: string}}",
        "{owner_id: {type: string, readOnly: true}}",
        "{email: {type: string}}",
        "{site_id: {type: string}}",
    ] {
        let found = edges(&compile(&api(&format!("{OWNERS}{others}POST /pets create_pet {body}"))));
        assert!(found.is_empty(), "{body} gave {found:?}");
    }
}

#[test]
fn a_name_means_the_resource_in_the_callers_scope() {
    let compiled = compile(&api("
        POST /boards/{board}/labels create_board_label
        GET /boards/{board}/labels/{id} get_board_label
        POST /teams/{team}/labels create_team_label
        GET /teams/{team}/labels/{id} get_team_label
        POST /boards/{board}/cards/{card}/labels add_card_label
        DELETE /boards/{board}/cards/{card}/labels/{id} remove_card_label
        POST /boards/{board}/cards create_card {labels: {type: array, items: {type: string}}}
    "));
    assert_eq!(
        edges(&compiled),
        ["boards.cards.labels => boards.cards by card", "boards.cards -> boards.labels by labels"]
    );
}

#[test]
fn a_link_is_an_edge_from_the_tool_that_takes_the_value() {
    let compiled = compile("
paths:
  /exports:
    post:
      operationId: start
      responses:
        '202': {description: Started, links: {result: {operationId: fetch, parameters: {ticket: '$response.body#/ticket'}}}}
  /results/{ticket}:
    get:
      operationId: fetch
      parameters: [{name: ticket, in: path, required: true, schema: {type: string}}]
      responses: {'200': {description: Done}}
");
    assert_eq!(edges(&compiled), ["results => exports by ticket"]);
    let (results, _) = compiled.graph().resource_of("demo_fetch").unwrap();
    assert_eq!(compiled.graph().edges(results).next().unwrap().0.kind, EdgeKind::Link);
}

#[test]
fn a_declared_reference_crosses_the_files_of_one_api_and_no_further() {
    let pools = api("POST /origin_pools create_pool\nGET /origin_pools/{name} get_pool");
    let balancers = api(
        "POST /balancers create_balancer {default: {$ref: '#/components/schemas/OriginPoolWithWeight'}}",
    ) + "components:
  schemas:
    OriginPoolWithWeight: {properties: {pool: {$ref: '#/components/schemas/ObjectRefType'}}}
    ObjectRefType: {properties: {name: {type: string}}}
";
    let with = |pools: &str| {
        edges(
            &Compiler::new()
                .text("lb.yaml", spec(&balancers))
                .text("pools.yaml", spec(pools))
                .compile()
                .unwrap(),
        )
    };
    assert_eq!(with(&pools), ["lb.balancers -> pools.origin_pools by default.pool"]);
    assert_eq!(with(&pools.replace(":9", ":10")), [""; 0]);
}

const REFERENCES: &str =
    "components: {schemas: {ObjectRefType: {properties: {name: {type: string}}}}}";

#[test]
fn a_reference_is_not_to_the_holder_that_its_description_names() {
    let lines = "
        POST /edge_sites create_site
        GET /edge_sites/{name} get_site
        GET /app_stacks/{name} get_stack
        POST /app_stacks create_stack {es_ref: {$ref: '#/components/schemas/ObjectRefType', description: The edge site of the app stack.}}";
    assert_eq!(edges(&compile(&(api(lines) + REFERENCES))), ["app_stacks -> edge_sites by es_ref"]);
}

#[test]
fn what_a_request_has_only_for_the_sake_of_replies_makes_no_edge() {
    let thing = "{$ref: '#/components/schemas/Thing'}";
    let lines = format!(
        "{OWNERS}
        POST /toys create_toy
        GET /toys/{{id}} get_toy
        GET /pets/{{id}}/toy get_toy_of_pet
        POST /pets create_pet {{toy: {thing}, createdBy: {{properties: {{owner: {thing}}}}}}}"
    );
    let spec = api(&lines) + "components: {schemas: {Thing: {properties: {id: {type: string}}}}}";
    assert_eq!(edges(&compile(&spec)), [""; 0]);
}

#[test]
fn a_page_names_the_likeliest_inner_id_first() {
    let lines = "
        POST /walls create_wall
        GET /walls/{name} get_wall
        POST /pools create_pool
        GET /pools/{name} get_pool
        POST /balancers create_balancer {spec: {properties: {wall: REF, pool: REF, spare: {properties: {pool: REF}}}}}";
    let spec = api(&lines.replace("REF", "{$ref: '#/components/schemas/ObjectRefType'}"));
    let project = Project::with_spec(&(spec + REFERENCES));
    project.run(&["generate"]).ok();
    let page = project.read("generated/skills/demo/tools/demo_create_balancer.md");
    assert!(page.contains("spec.pool from demo_create_pool\n\nspec.wall from"), "{page}");
}

#[test]
fn a_workflow_can_be_followed_from_nothing() {
    let project = Project::with_spec(&api("
        POST /disks create_disk {image_id: {type: string}, spare_image_id: {type: string}}
        GET /disks/{id} get_disk
        POST /images create_image {disk_id!: {type: string}}
        GET /images/{id} get_image
        POST /prices create_price {product_id: {type: string}}
        GET /prices/{id} get_price
        POST /products create_product
        PUT /products/{id} change_product {price_id: {type: string}}
        POST /orders create_order {price_id!: {type: string}, product_id!: {type: string}}
    "));
    project.run(&["generate"]).ok();
    let skill = project.read("generated/skills/demo/SKILL.md");
    assert!(
        skill.contains("demo_create_product → demo_create_price → demo_create_order"),
        "{skill}"
    );
    assert!(!skill.contains("New disk"), "{skill}");
}

#[test]
fn a_workflow_has_only_required_steps_and_makes_nothing_that_it_can_look_up() {
    let project = Project::with_spec(&api("
        POST /teams create_team
        GET /teams list_teams
        POST /milestones create_milestone
        GET /milestones list_milestones
        POST /issues create_issue {team_id!: {type: string}, milestone_id: {type: string}, next_milestone_id: {type: string}}
        POST /boards create_board {team_id!: {type: string}}
        POST /clubs create_club {milestone_name!: {type: string}}
    "));
    project.run(&["generate"]).ok();
    let skill = project.read("generated/skills/demo/SKILL.md");
    assert!(skill.contains("- New issue: demo_list_teams → demo_create_issue\n"), "{skill}");
    assert_eq!(skill.matches("- New ").count(), 1, "{skill}");
}

fn shop() -> Project {
    Project::with_spec(&api("
        POST /products create_product {default_price_id: {type: string}}
        GET /products/{id} get_product
        POST /prices create_price {product_id!: {type: string}}
        GET /prices/{id} get_price
        GET /coupons list_coupons
        GET /coupons/{id} get_coupon
        POST /orders create_order {price_id!: {type: string}, coupon: {type: string}}
    "))
}

#[test]
fn the_order_of_creation_shows_a_cycle_with_what_is_required_first() {
    let run = shop().run(&["graph", "--for", "demo_create_order"]).ok();
    assert_eq!(
        run.stdout.lines().take(4).collect::<Vec<_>>(),
        [
            "1. cycle  product  demo_create_product  required: product_id of demo_create_price",
            "1. cycle  price    demo_create_price    required: price_id",
            "2.        coupon   demo_list_coupons    optional: coupon",
            "3.                 demo_create_order",
        ]
    );
    let run = shop().run(&["graph", "--for", "demo_create_order", "--required", "--json"]).ok();
    let order = serde_json::from_str::<Value>(&run.stdout).unwrap()["order"].take();
    let tools: Vec<_> = order.as_array().unwrap().iter().map(|step| &step[0]["tool"]).collect();
    assert_eq!(tools, ["demo_create_product", "demo_create_price"]);
}

#[test]
fn the_graph_is_drawn_with_optional_edges_dashed() {
    let drawn = |format| shop().run(&["graph", "--format", format]).ok().stdout;
    assert!(drawn("dot").contains("n0 -> n1 [label=\"default_price_id\", style=dashed]"));
    assert!(drawn("mermaid").contains("n1 -->|\"product_id\"| n0"));
}

#[test]
fn show_and_the_skill_say_what_to_call_first() {
    let project = shop();
    assert!(
        project
            .run(&["show", "demo_create_order"])
            .ok()
            .stdout
            .contains("  coupon    demo_list_coupons\n")
    );
    project.run(&["generate"]).ok();
    assert!(
        project
            .read("generated/skills/demo/SKILL.md")
            .contains("demo_create_product → demo_create_price")
    );
}

#[test]
fn requirements_come_from_the_spec_and_from_the_config() {
    let project = Project::with_spec("
components: {securitySchemes: {oauth: {type: oauth2, flows: {clientCredentials: {tokenUrl: 'http://127.0.0.1:9', scopes: {}}}}}}
paths:
  /bots/subscribe:
    post: {operationId: ves.io.schema.bots.subscription.CustomAPI.Subscribe, summary: Subscribe to Bot Defense., responses: {}}
  /bots/rules:
    get: {operationId: ves.io.schema.bots.rule.API.List, security: [{oauth: [rules.read]}], responses: {}}
");
    project
        .file("mcpgen.toml", "[[requirements]]\ntools = ['path:/bots/rules*']\ntier = 'advanced'");
    let wanted =
        "scope rules.read; tier advanced; add-on Bot Defense (demo_bots_subscription_subscribe)";
    assert!(project.run(&["show", "demo_bots_rule_list"]).ok().stdout.contains(wanted));
    assert!(
        !project
            .run(&["show", "demo_bots_subscription_subscribe"])
            .ok()
            .stdout
            .contains("Requires")
    );
}

#[test]
fn the_graph_can_first_be_asked_for_by_many_rayon_tasks() {
    use rayon::prelude::*;
    let paths: String = (0..600).map(|n| format!("  /things{n}/{{id}}: {{get: {{}}}}\n")).collect();
    let (done, waiting) = std::sync::mpsc::channel();
    std::thread::spawn(move || {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(4).build().unwrap();
        for _ in 0..10 {
            let compiled = crate::support::compile(&format!("paths:\n{paths}"));
            let count = |_| compiled.graph().resources().len();
            let tasks = (0..64).into_par_iter().with_max_len(1);
            done.send(pool.install(|| tasks.map(count).min())).unwrap();
        }
    });
    for _ in 0..10 {
        assert_eq!(waiting.recv_timeout(std::time::Duration::from_secs(120)), Ok(Some(600)));
    }
}
