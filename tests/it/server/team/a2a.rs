use serde_json::{Value, json};

use super::{ROLES, Setup, Team, request};
use crate::runtime::stub::silence;

const CARD: &str = "GET /.well-known/agent-card.json";

impl Team {
    fn a2a(&self, token: &str, method: &str, params: Value) -> Value {
        self.client.post("/a2a", token, &[], request(1, method, params)).json()
    }

    fn message(&self, token: &str, part: Value, task: &Value) -> Value {
        let message =
            json!({"messageId": "m", "role": "ROLE_USER", "parts": [part], "taskId": task});
        self.a2a(token, "SendMessage", json!({"message": message}))["result"]["task"].take()
    }
}

#[test]
fn the_card_has_the_skills_of_the_callers_role() {
    let team = Setup { config: ROLES, flags: &["--a2a"], ..Setup::default() }.start();
    let public = team.client.send(CARD, &[], "").json();
    assert_eq!(public["supportedInterfaces"][0]["url"], "https://mcp.example.com/a2a");
    assert_eq!(public["skills"], json!([]));
    let skills = |name, group| {
        let card = team.a2a(&team.issuer.token(name, group), "GetExtendedAgentCard", json!({}));
        Vec::from_iter(
            card["result"]["skills"].as_array().unwrap().iter().map(|it| it["id"].clone()),
        )
    };
    assert_eq!(skills("ada", "admins"), ["demo/people", "demo/notes"]);
    assert_eq!(skills("bob", "support"), ["demo/people"]);
    assert_eq!(team.client.send("POST /a2a", &[], "{}").status, 401);
    for header in ["Host: other.example", "Origin: https://other.example"] {
        let ada = team.issuer.token("ada", "admins");
        assert_eq!(team.client.post("/a2a", &ada, &[header], json!({})).status, 403);
    }
}

#[test]
fn words_find_tools_and_data_runs_one_under_the_same_roles() {
    let team = Setup { config: ROLES, flags: &["--a2a"], ..Setup::default() }.start();
    let (ada, bob) = (team.issuer.token("ada", "admins"), team.issuer.token("bob", "support"));
    let task = team.message(&ada, json!({"text": "wipe a note"}), &Value::Null);
    assert_eq!(task["status"]["state"], "TASK_STATE_INPUT_REQUIRED");
    assert_eq!(task["status"]["message"]["parts"][1]["data"]["tools"][0]["name"], "demo_wipe");
    let (wipe, id) =
        (json!({"data": {"tool": "demo_wipe", "arguments": {"id": 7.0}}}), &task["id"]);
    let done = team.message(&ada, wipe.clone(), id);
    assert_eq!((&done["id"], &done["artifacts"][0]["parts"][0]["text"]), (id, &json!("done")));
    assert_eq!(team.a2a(&ada, "GetTask", json!({"id": id}))["result"], done);
    assert_eq!(team.a2a(&bob, "GetTask", json!({"id": id}))["error"]["code"], -32001);
    assert_eq!(team.a2a(&ada, "CancelTask", json!({"id": id}))["error"]["code"], -32002);
    assert_eq!(team.message(&ada, wipe.clone(), id), Value::Null);
    assert_eq!(team.message(&bob, wipe, &Value::Null)["status"]["state"], "TASK_STATE_REJECTED");
    assert_eq!(team.api.lines(), ["DELETE /notes/7"]);
    assert_eq!(team.outcomes(), ["ada demo_wipe ok", "bob demo_wipe refused"]);
}

#[test]
fn a_task_that_runs_can_be_cancelled() {
    let team = Setup { flags: &["--a2a"], api: Some(|_, _| silence()), ..Setup::default() }.start();
    let (ada, message) =
        (team.issuer.token("ada", ""), json!({"parts": [{"data": {"tool": "demo_me"}}]}));
    let params = json!({"message": message, "configuration": {"returnImmediately": true}});
    let task = team.a2a(&ada, "SendMessage", params)["result"]["task"].take();
    assert_eq!(task["status"]["state"], "TASK_STATE_WORKING");
    team.api.wait_for_a_request();
    assert_eq!(team.a2a(&ada, "CancelTask", json!({"id": task["id"]}))["result"]["id"], task["id"]);
    team.api.wait_for_a_hang_up();
}
