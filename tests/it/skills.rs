//! Skill pages: what they say, and that they keep their budgets whatever the spec.

use serde_json::{Value, json};

use crate::support::Project;

const PETS: &str = "
paths:
  /pets:
    get:
      operationId: listPets
      summary: List pets
      responses:
        200:
          description: OK
          content:
            application/json:
              schema: {properties: {total: {type: integer}, data: {type: array, items: {$ref: '#/components/schemas/Pet'}}}}
  /pets/{petId}/visits:
    post:
      operationId: bookVisit
      summary: Book a visit
      parameters: [{name: petId, in: path, required: true, schema: {type: integer, example: 7}}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [day]
              properties:
                day: {type: string, format: date, example: '2030-01-02', description: 'See [the hours](hours.md) <b'}
                kind: {type: string, enum: [checkup, surgery]}
      responses:
        204: {description: Booked}
        404: {description: APINotFound is a not found empty response}
        409: {description: The day is fully booked.}
components:
  schemas:
    Pet: {type: object, properties: {photo_url: {type: string}, name: {type: string}, id: {type: integer}}}
";

#[test]
fn a_page_says_what_goes_in_where_ids_come_from_and_what_comes_back() {
    let project = Project::with_spec(PETS);
    project.run(&["generate", "--emit", "skills"]).ok();
    assert_eq!(
        project.read("generated/skills/demo/tools/demo_book_visit.md"),
        r#"# demo_book_visit

Book a visit.
`POST /pets/{petId}/visits`

## Parameters
Required:
- petId (integer) from demo_list_pets
- day (date): See the hours \<b

Optional: kind (checkup|surgery)

## Returns
204 No content.

## Errors
404; 409 The day is fully booked

## Example
`{"petId":7,"day":"2030-01-02"}`
"#
    );
    let list = project.read("generated/skills/demo/tools/demo_list_pets.md");
    assert!(list.contains("200 {total, data: [{id, name, photo_url}]}"), "{list}");
}

/// Generates the specs, and has `validate` count the tokens exactly.
fn assert_within_budgets(specs: impl IntoIterator<Item = (String, Value)>) -> Project {
    let project = Project::new();
    for (name, paths) in specs {
        let info = json!({"title": format!("--- {name}: \"x\""), "version": "1"});
        let spec = json!({"openapi": "3.0.3", "info": info, "paths": paths});
        project.file(&format!("specs/{name}.json"), spec.to_string());
    }
    project.run(&["generate", "--emit", "json,skills"]).ok();
    project.run(&["validate", "generated", "--strict"]).ok();
    project
}

/// Letters that differ for each number, and that no tokenizer knows.
fn word(number: usize) -> String {
    (1..8)
        .map(|place| char::from(b'a' + (number * 7919 / 26_usize.pow(place % 4) % 26) as u8))
        .collect()
}

fn operation(id: &str, tag: &str, summary: &str, parameters: Vec<Value>) -> Value {
    json!({"get": {
        "operationId": id, "tags": [tag], "summary": summary, "parameters": parameters,
        "responses": {"200": {"description": summary}},
    }})
}

#[test]
fn long_lists_become_trees_that_are_cheap_to_walk() {
    let tool = |number: usize| {
        let group = if number < 500 { "skill".into() } else { word(number / 2) };
        let id = format!("list_{}_of_{}_{number}", word(number), word(number + 1));
        (format!("/{}/{number}", word(number)), operation(&id, &group, "List them all", Vec::new()))
    };
    let large = ("large".to_owned(), (0..900).map(tool).collect());
    let small =
        (0..120).map(|number| (format!("{}_shop", word(number)), [tool(0)].into_iter().collect()));
    let project = assert_within_budgets(small.chain([large]));
    assert!(project.path("generated/skills/INDEX-1.md").exists());
    assert!(project.path("generated/skills/large/skill-tools-1.md").exists());
}

#[test]
fn hundreds_of_arguments_and_other_scripts_fit() {
    let text = "返回客户的全部发票，最新的排在最前面🧾".repeat(20);
    let parameter = |number: usize| {
        let (name, required) = (format!("{}{number}", word(number)), number < 5);
        json!({"name": name, "in": "query", "required": required, "description": text, "schema": {"enum": [text]}})
    };
    let paths =
        json!({"/wide": operation("wide", "发票", &text, (0..400).map(parameter).collect())});
    let project = assert_within_budgets([("wide".into(), paths)]);
    assert!(project.read("generated/skills/wide/tools/wide_wide.md").contains("Optional:"));
}

#[test]
fn the_report_has_totals_variables_and_a_catalog() {
    let project = Project::with_spec(PETS);
    project.run(&["generate", "--emit", "json"]).ok();
    assert_eq!(project.json("generated/report.json")["totals"]["tools"], 2);
    let report = project.read("generated/report.md");
    assert!(report.contains("| `DEMO_BASE_URL` |"), "{report}");
    assert!(report.contains("| `demo_list_pets` | `GET /pets` | List pets |"), "{report}");
}
