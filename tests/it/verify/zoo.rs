//! The API of `zoo.yaml`, written apart from the mock, with a fault that a test can plant.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard};

use axum::extract::State;
use axum::http::{Method, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use axum::{Json, Router};
use serde_json::{Value, json};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Fault {
    #[default]
    None,
    BadFields,
    Html,
    BrokenJson,
    ServerError,
    WrongStatus,
    ListedButMissing,
    LostUpdate,
    DeleteKeeps,
    CreateFailsLate,
    CreateGivesOld,
    CreateGivesWrongId,
    /// Updates wait until the fault is taken away.
    UpdateHangs,
}

#[derive(Default)]
pub(super) struct World {
    pub(super) fault: Fault,
    /// By path.
    pub(super) things: BTreeMap<String, Value>,
    /// Each request that is no GET.
    pub(super) writes: Vec<String>,
    pub(super) bodies: String,
}

pub(super) struct Zoo {
    pub(super) url: String,
    world: Arc<Mutex<World>>,
    _runtime: tokio::runtime::Runtime,
}

/// The first pen is empty, so only a second try finds an animal.
pub(super) fn first_things() -> BTreeMap<String, Value> {
    BTreeMap::from([
        ("/pens/1".into(), json!({"id": 1, "name": "Pond", "climate": "wet"})),
        ("/pens/2".into(), json!({"id": 2, "name": "Dune", "climate": "dry"})),
        ("/pens/2/animals/3".into(), json!({"id": 3, "name": "Camel", "photo": ""})),
    ])
}

impl Zoo {
    pub(super) fn start(fault: Fault) -> Self {
        let world =
            Arc::new(Mutex::new(World { fault, things: first_things(), ..World::default() }));
        let runtime = tokio::runtime::Runtime::new().unwrap();
        let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let router = Router::new().fallback(handle).with_state(Arc::clone(&world));
        runtime.spawn(axum::serve(listener, router).into_future());
        Self { url, world, _runtime: runtime }
    }

    pub(super) fn world(&self) -> MutexGuard<'_, World> {
        self.world.lock().unwrap()
    }
}

async fn handle(
    State(world): State<Arc<Mutex<World>>>,
    method: Method,
    uri: Uri,
    body: String,
) -> Response {
    let response = world.lock().unwrap().answer(method.as_str(), uri.path(), &body);
    while method == Method::PATCH && world.lock().unwrap().fault == Fault::UpdateHangs {
        tokio::time::sleep(std::time::Duration::from_millis(5)).await;
    }
    response
}

impl World {
    fn answer(&mut self, method: &str, path: &str, body: &str) -> Response {
        self.writes.extend((method != "GET").then(|| format!("{method} {path}")));
        self.bodies += body;
        let sent: Value = serde_json::from_str(body).unwrap_or_default();
        let is_list = path.ends_with('s');
        match (method, self.fault) {
            ("GET", _) if is_list => self.list(path),
            ("POST", _) => self.create(path, sent),
            ("GET", Fault::ListedButMissing) => StatusCode::NOT_FOUND.into_response(),
            _ if !self.things.contains_key(path) => StatusCode::NOT_FOUND.into_response(),
            ("GET", Fault::Html) => axum::response::Html("<p>Hello</p>").into_response(),
            ("GET", Fault::BrokenJson) => {
                ([("content-type", "application/json")], "{").into_response()
            }
            ("GET", Fault::ServerError) => StatusCode::INTERNAL_SERVER_ERROR.into_response(),
            ("DELETE", Fault::DeleteKeeps) => StatusCode::NO_CONTENT.into_response(),
            ("DELETE", _) => {
                self.things.remove(path);
                StatusCode::NO_CONTENT.into_response()
            }
            ("PATCH", fault) if fault != Fault::LostUpdate => {
                let thing = self.things.get_mut(path).unwrap().as_object_mut().unwrap();
                thing.extend(sent.as_object().unwrap().clone());
                Json(&*thing).into_response()
            }
            _ => Json(&self.things[path]).into_response(),
        }
    }

    fn list(&self, path: &str) -> Response {
        let members = self.things.iter().filter(|(at, _)| at.rsplit_once('/').unwrap().0 == path);
        let mut items: Vec<Value> = members.map(|(_, thing)| thing.clone()).collect();
        if self.fault == Fault::BadFields && path == "/pens" {
            items.iter_mut().for_each(|pen| pen["climate"] = "icy".into());
        } else if self.fault == Fault::BadFields && !items.is_empty() {
            // More of one fault than a validator lists, and then another.
            items = vec![json!({"id": "3", "name": "Camel", "photo": ""}); 60];
            items.push(json!({"id": 4, "photo": ""}));
        }
        Json(if path == "/pens" {
            json!(items)
        } else {
            json!({"data": items, "next_cursor": null})
        })
        .into_response()
    }

    fn create(&mut self, path: &str, mut thing: Value) -> Response {
        if self.fault == Fault::CreateGivesOld {
            return (StatusCode::CREATED, Json(&self.things["/pens/1"])).into_response();
        }
        thing["id"] = (self.things.len() + 1).into();
        thing["description"] = "".into();
        self.things.insert(format!("{path}/{}", thing["id"]), thing.clone());
        let status = match self.fault {
            Fault::WrongStatus => StatusCode::OK,
            Fault::CreateFailsLate => StatusCode::INTERNAL_SERVER_ERROR,
            _ => StatusCode::CREATED,
        };
        if self.fault == Fault::CreateGivesWrongId {
            thing["id"] = 1.into();
        }
        (status, Json(thing)).into_response()
    }
}
