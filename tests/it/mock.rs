//! `mcpgen mock`: a spec played as an API.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

use reqwest::blocking::{Client, RequestBuilder};
use serde_json::{Value, json};

use crate::support::Project;

pub(crate) const ZOO: &str = include_str!("verify/zoo.yaml");

/// A running `mcpgen mock`.
pub(crate) struct Mock {
    pub(crate) project: Project,
    pub(crate) url: String,
    child: Child,
}

impl Mock {
    pub(crate) fn start(spec: &str, flags: &[&str]) -> Self {
        let project = Project::with_spec(spec);
        let mut command = project.command();
        command.args(["mock", "--quiet", "--http", "127.0.0.1:0"]).args(flags);
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let url = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { project, url, child }
    }

    /// `route` is a method and a path, as `GET /pens`.
    fn request(&self, route: &str) -> RequestBuilder {
        #[expect(deprecated, reason = "the crate's only provider, and no TLS is spoken here")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let (method, path) = route.split_once(' ').unwrap();
        let client = Client::builder().no_proxy().tls_certs_only([]).build().unwrap();
        client.request(method.parse().unwrap(), format!("{}{path}", self.url))
    }

    fn call(&self, route: &str) -> (u16, Value) {
        answer(self.request(route))
    }

    fn send(&self, route: &str, body: Value) -> (u16, Value) {
        answer(self.request(route).json(&body))
    }
}

impl Drop for Mock {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

fn answer(request: RequestBuilder) -> (u16, Value) {
    let response = request.send().unwrap();
    (response.status().as_u16(), response.json().unwrap_or_default())
}

#[test]
fn create_get_update_list_and_delete_agree() {
    let mock = Mock::start(ZOO, &["--items", "0"]);
    let (status, mut pen) = mock.send("POST /pens", json!({"name": "Pond", "climate": "wet"}));
    assert_eq!((status, &pen["name"], &pen["climate"]), (201, &json!("Pond"), &json!("wet")));
    let path = format!("/pens/{}", pen["id"]);
    assert_eq!(mock.call(&format!("GET {path}")), (200, pen.clone()));
    assert_eq!(mock.call("GET /pens/999").0, 404);

    pen["name"] = "Lake".into();
    assert_eq!(mock.send(&format!("PATCH {path}"), json!({"name": "Lake"})), (200, pen.clone()));
    assert_eq!(mock.call("GET /pens"), (200, json!([pen])));

    assert_eq!(mock.call(&format!("DELETE {path}")).0, 204);
    assert_eq!(mock.call(&format!("GET {path}")).0, 404);
    assert_eq!(mock.call(&format!("GET {path}/animals")).0, 404);
    assert_eq!(mock.call("GET /pens"), (200, json!([])));
}

#[test]
fn a_fresh_mock_answers_any_id_from_the_examples() {
    let (status, pen) = Mock::start(ZOO, &[]).call("GET /pens/42");
    assert_eq!((status, &pen["id"], &pen["name"]), (200, &json!(42), &json!("Savanna")));
}

#[test]
fn a_request_that_breaks_the_spec_is_told_each_fault() {
    let mock = Mock::start(ZOO, &[]);
    let (status, reply) = mock.send("PATCH /pens/one", json!({"climate": "icy"}));
    let faults = reply["errors"].as_array().unwrap().iter();
    let places: Vec<_> = faults.map(|fault| json!([fault["in"], fault["name"]])).collect();
    assert_eq!(status, 400);
    assert_eq!(json!(places), json!([["path", "pen_id"], ["body", "name"], ["body", "climate"]]));
    assert_eq!(mock.call("GET /pens/1/animals?limit=51").0, 400);
    assert_eq!(
        answer(mock.request("POST /pens").header("content-type", "text/plain").body("a")).0,
        415
    );
    assert_eq!(
        answer(mock.request("POST /pens").header("content-type", "application/json").body("{")).0,
        400
    );
    assert_eq!(mock.call("PUT /pens").0, 405);
    assert_eq!(mock.call("GET /cages").0, 404);
}

#[test]
fn a_list_pages_to_its_end() {
    let mock = Mock::start(ZOO, &[]);
    let (_, first) = mock.call("GET /pens/1/animals?limit=2");
    let cursor = first["next_cursor"].as_str().unwrap();
    let (_, last) = mock.call(&format!("GET /pens/1/animals?limit=2&cursor={cursor}"));
    let ids = |page: &Value| {
        page["data"].as_array().unwrap().iter().map(|it| it["id"].clone()).collect::<Value>()
    };
    assert_eq!((ids(&first), ids(&last)), (json!([1, 2]), json!([3])));
    assert_eq!(last["next_cursor"], Value::Null);
}

#[test]
fn it_fails_when_told_to() {
    let mock = Mock::start(ZOO, &["--fail-rate", "0.5", "--fail-status", "500"]);
    assert_eq!([(); 4].map(|()| mock.call("GET /pens").0), [200, 500, 200, 500]);
    assert_eq!(answer(mock.request("GET /pens").header("prefer", "code=429")).0, 429);
}

#[test]
fn it_is_slow_when_told_to() {
    let mock = Mock::start(ZOO, &["--delay", "600000"]);
    let request = mock.request("GET /pens").timeout(std::time::Duration::from_millis(200));
    assert!(request.send().unwrap_err().is_timeout());
}

#[test]
fn the_most_specific_path_answers_and_a_wrong_example_is_not_used() {
    let mock = Mock::start(
        "
paths:
  /files/{name}: {get: {parameters: [&name {name: name, in: path, required: true}],
    responses: {200: {description: ok, content: {application/json: {example: any}}}}}}
  /files/{name}.json: {get: {parameters: [*name],
    responses: {200: {description: ok, content: {application/json: {example: json}}}}}}
  /files/größe: {get: {
    responses: {200: {description: ok, content: {application/json: {example: big, schema: {enum: [7]}}}}}}}
",
        &[],
    );
    assert_eq!(mock.call("GET /files/a%2Fb").1, "any");
    assert_eq!(mock.call("GET /files/a.b.json").1, "json");
    assert_eq!(mock.call("GET /files/größe").1, 7);
}

#[test]
fn it_reads_back_every_style_that_the_runtime_writes() {
    let spec = "
paths:
  /echo/{label}/{matrix}/run:
    post:
      operationId: echo
      parameters:
        - {name: label, in: path, required: true, style: label, explode: true, schema: &numbers {type: array, minItems: 2, items: {type: integer}}}
        - {name: matrix, in: path, required: true, style: matrix, schema: &point {type: object, required: [x], properties: {x: {type: integer}}}}
        - {name: pipes, in: query, required: true, style: pipeDelimited, explode: false, schema: *numbers}
        - {name: deep, in: query, required: true, style: deepObject, schema: *point}
        - {name: spread, in: query, required: true, schema: *point}
        - {name: X-List, in: header, required: true, schema: *numbers}
        - {name: jar, in: cookie, required: true, schema: {type: boolean}}
      requestBody:
        content:
          application/x-www-form-urlencoded:
            schema: &body {type: object, properties: {points: {type: array, items: *point}, zip: {type: string}}}
            encoding: {points: {style: deepObject}}
          multipart/form-data: {schema: *body}
      responses: {200: {description: ok, content: {application/json: {schema: *body}}}}
";
    let mock = Mock::start(spec, &[]);
    let body = json!({"points": [{"x": 5}, {"x": 6}], "zip": "123"});
    for media_type in ["application/x-www-form-urlencoded", "multipart/form-data"] {
        let (list, point) = (json!([1, 2]), json!({"x": 3}));
        let arguments = json!({
            "label": list, "matrix": point, "pipes": list, "deep": point, "spread": point, "X-List": list,
            "jar": true, "points": body["points"], "zip": body["zip"], "_content_type": media_type,
        });
        let call = ["call", "demo_echo", "--base-url", &mock.url, "--args", &arguments.to_string()];
        assert_eq!(
            serde_json::from_str::<Value>(&mock.project.run(&call).ok().stdout).unwrap(),
            body
        );
    }
}

#[test]
fn it_listens_only_on_loopback() {
    let run = Project::with_spec(ZOO).run(&["mock", "--http", "0.0.0.0:0"]);
    assert_eq!(run.code, 2);
    assert!(run.stderr.contains("give a loopback address"), "{}", run.stderr);
}
