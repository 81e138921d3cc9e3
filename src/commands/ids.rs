//! Finds the thing that a reply is about, and the field of it that a path parameter stands for.

use serde_json::Value;

use crate::model::ir::{Argument, Schemas, Types};
use crate::support::pointer;
use crate::support::text::fold;
use crate::support::text::{first_sentence, snake_case};

const IDS: [&str; 4] = ["id", "uid", "uuid", "sid"];
const NAMES: [&str; 7] = ["name", "username", "login", "slug", "key", "code", "tagname"];

/// The key under which a reply such as `{"pet": {…}, "links": []}` holds its thing.
pub(crate) fn wrapper(reply: &Value) -> Option<&str> {
    let fields = reply.as_object()?;
    if has_id(reply)
        || NAMES.iter().any(|name| reply[name].is_string())
        || fields.contains_key("metadata")
    {
        return None;
    }
    let own = fields.iter().filter(|(key, _)| !["links", "_links", "meta"].contains(&key.as_str()));
    let (key, first) = own.clone().find(|(_, value)| value.is_object())?;
    (own.count() == 1 || key == "data" || key == "result" || has_id(first)).then_some(key)
}

fn has_id(value: &Value) -> bool {
    IDS.iter().any(|id| value.get(id).is_some())
}

/// The thing in a reply, without its wrapper.
pub(crate) fn thing(reply: &Value) -> &Value {
    wrapper(reply).map_or(reply, |key| &reply[key])
}

/// A pointer to the field of `thing` whose value goes in `parameter`.
pub(crate) fn field_for(schemas: &Schemas, parameter: &Argument, thing: &Value) -> Option<String> {
    let schema = schemas.resolve(&parameter.schema);
    // The description settles what a bare noun means, as in "tag: the name of the tag".
    let words = snake_case(first_sentence(schema.description));
    let says = |word| words.split('_').any(|it| it == word);
    let is_name = says("name") && !says("id");
    find(
        &likely_names(&parameter.name, thing["id"].is_string() && !is_name),
        schema.types.admits(Types::STRING),
        thing,
    )
}

/// As [`field_for`], for anything that takes an id, of which only the name is known.
pub(crate) fn field_named(name: &str, takes_text: bool, thing: &Value) -> Option<String> {
    find(&likely_names(name, thing["id"].is_string()), takes_text, thing)
}

fn find(names: &[String], takes_text: bool, thing: &Value) -> Option<String> {
    let fits = |value: &Value| match value {
        Value::String(text) => !text.is_empty() && (takes_text || text.parse::<i64>().is_ok()),
        other => other.is_number(),
    };

    ["", "/metadata"].iter().find_map(|place| {
        let fields = thing.pointer(place)?.as_object()?;
        let named = |name| fields.iter().find(|(key, value)| fold(key) == name && fits(value));
        let (key, _) = names.iter().find_map(|name| named(name.as_str()))?;
        Some(format!("{place}/{}", pointer::escape(key)))
    })
}

/// What the field for a parameter may be called, the surest first.
fn likely_names(parameter: &str, has_text_id: bool) -> Vec<String> {
    let snake = snake_case(parameter);
    let words: Vec<&str> = snake.split('_').collect();
    let last = words.last().copied().unwrap_or_default();
    let guesses: [&[&str]; 2] = match last {
        "index" | "number" => [&["number", "index"], &IDS],
        _ if IDS.contains(&last) => [&IDS, &NAMES],
        // A bare noun, as in `/customers/{customer}`, is the id if that is text.
        _ if has_text_id && !NAMES.contains(&last) => [&IDS, &NAMES],
        _ => [&NAMES, &IDS],
    };
    let endings = (0..words.len()).map(|from| words[from..].concat());
    endings.chain(guesses.concat().into_iter().map(String::from)).collect()
}

/// A value as a path has it.
pub(crate) fn text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), String::from)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn field(parameter: &str, reply: Value) -> Option<String> {
        let parameter = Argument { name: parameter.into(), ..Argument::default() };
        field_for(&Schemas::default(), &parameter, thing(&reply))
    }

    #[test]
    fn a_parameter_finds_its_field() {
        let issue = json!({"id": 90, "number": 3, "name": "crash"});
        assert_eq!(field("issueId", issue.clone()).unwrap(), "/id");
        assert_eq!(field("issue_number", issue.clone()).unwrap(), "/number");
        assert_eq!(field("index", issue.clone()).unwrap(), "/number");
        assert_eq!(field("issue", issue).unwrap(), "/name");
        assert_eq!(field("customer", json!({"id": "c_1", "name": "Ada"})).unwrap(), "/id");
        assert_eq!(field("name", json!({"metadata": {"name": "a"}})).unwrap(), "/metadata/name");
        assert_eq!(field("id", json!({"pet": {"id": 1}, "links": {}})).unwrap(), "/id");
        assert_eq!(field("id", json!({"ok": true})), None);
    }
}
