//! Keeps `mcpgen.schema.json` equal to what the config's types accept.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::{env, fs};

use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde_json::{Value, json};

use super::check::RANGES;
use super::filter::{FIELDS, MARKS};
use super::{Config, Selector};

/// Stands in for [`Map`](crate::model::ir::Map), which schemars does not know.
pub(super) type Table<V> = BTreeMap<String, V>;

impl JsonSchema for Selector {
    fn schema_name() -> Cow<'static, str> {
        "Selector".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        let fields = FIELDS.map(|(name, _)| name).join("|");
        let marks = MARKS.map(|(name, _)| name).join("|");
        json_schema!({
            "description": "A filter, such as `tag:orders`, `path:/orders*` or `deprecated`.",
            "type": "string",
            "pattern": format!("^(({fields}):.+|{marks})$"),
        })
    }
}

fn schema() -> Value {
    // These come from Rust's types, and say nothing about TOML.
    let tidy = RecursiveTransform(|schema: &mut Schema| {
        schema.remove("default");
        schema.remove("format");
    });
    let generator = SchemaSettings::draft07().with_transform(tidy).into_generator();
    let mut schema = generator.into_root_schema_for::<Config>().to_value();
    schema["title"] = json!(Config::FILE_NAME);
    schema["description"] = json!("The settings of mcpgen. Paths are relative to this file.");
    for (key, range) in RANGES {
        schema["properties"][key]["minimum"] = json!(range.start());
        schema["properties"][key]["maximum"] = json!(range.end());
    }
    schema
}

#[test]
fn the_committed_schema_is_that_of_the_types() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/mcpgen.schema.json");
    let text = format!("{:#}\n", schema());
    if env::var("INSTA_UPDATE").is_ok_and(|update| update == "always") {
        fs::write(path, &text).unwrap();
    }
    assert!(fs::read_to_string(path).unwrap() == text, "renew it: INSTA_UPDATE=always cargo test");
}

#[test]
fn the_schema_and_the_parser_agree() {
    let schema = jsonschema::draft7::new(&schema()).unwrap();
    for (config, is_valid) in [
        ("include = ['tag:a', 'deprecated']", true),
        ("include = ['a']", false),
        ("max_name_length = 24", true),
        ("max_name_length = 23", false),
        ("rust = 'client'", true),
        ("rust = 'all'", false),
        ("services.a.tools.'GET /b'.pin = { c = [1] }", true),
        ("services.a.tools.'GET /b'.pins = {}", false),
        ("[[templates]]\noutput = 'a'", false),
    ] {
        assert_eq!(Config::parse(config).is_ok(), is_valid, "{config}");
        assert_eq!(schema.is_valid(&toml::from_str(config).unwrap()), is_valid, "{config}");
    }
}
