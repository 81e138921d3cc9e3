//! Holds lowering and validation together against the `jsonschema` crate.

use proptest::collection::{btree_map, btree_set, vec};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

use crate::compile::Compiler;
use crate::model::schema::{Direction, validate};

const KEYS: &[&str] = &["a", "b", "c"];

/// Our verdict and the oracle's, for each value.
fn verdicts(schema: &Value, values: &[Value]) -> Vec<(bool, bool)> {
    let tree = json!({"type": "object", "properties": {"a": {"$ref": "#/components/schemas/Tree"}, "b": {"type": "integer"}}});
    let components = json!({"schemas": {"Tree": tree}});
    let content = json!({"application/json": {"schema": schema}});
    let parameter = json!({"name": "q", "in": "query", "required": true, "content": content});
    let paths = json!({"/a": {"get": {"parameters": [parameter]}}});
    let spec = json!({"openapi": "3.1.0", "paths": paths, "components": components});
    let compiled = Compiler::new().text("demo.json", spec.to_string()).compile().unwrap();
    let (service, tool) = compiled.tools().next().unwrap();
    let oracle = json!({"allOf": [schema], "components": components});
    let oracle = jsonschema::draft202012::new(&oracle).unwrap();
    let both = |value| {
        let faults =
            validate(&service.schemas, &tool.arguments[0].schema, value, Direction::Request);
        (faults.is_empty(), oracle.is_valid(value))
    };
    values.iter().map(both).collect()
}

/// Schemas that have none of the deliberate differences.
fn any_schema() -> impl Strategy<Value = Value> {
    let leaf = select(vec![
        json!({}),
        json!({"type": "boolean"}),
        json!({"type": "null"}),
        json!({"type": "string", "minLength": 2}),
        json!({"type": ["string", "null"], "maxLength": 1}),
        json!({"type": "string", "pattern": "^x"}),
        json!({"type": "integer", "minimum": 1}),
        json!({"type": "integer", "multipleOf": 2}),
        json!({"type": "number", "exclusiveMinimum": 0, "maximum": 2}),
        json!({"type": "number", "exclusiveMaximum": 1.5}),
        json!({"enum": ["x", 2, null]}),
        json!({"const": "xy"}),
        json!({"$ref": "#/components/schemas/Tree"}),
    ]);
    leaf.prop_recursive(3, 16, 3, |inner| {
        let properties = || btree_map(select(KEYS), inner.clone(), 1..3);
        let object = (properties(), btree_set(select(KEYS), 0..2), 0..2_u8);
        let array = (inner.clone(), 0..2_u8, 1..4_u8, any::<bool>());
        prop_oneof![
            3 => object.prop_map(|(properties, required, least)| json!({"type": "object", "properties": properties, "required": required, "minProperties": least})),
            1 => properties().prop_map(|properties| json!({"type": "object", "properties": properties, "additionalProperties": false})),
            1 => inner.clone().prop_map(|values| json!({"type": "object", "additionalProperties": values, "maxProperties": 2})),
            1 => inner.clone().prop_map(|values| json!({"type": "object", "patternProperties": {"^[ab]": values}})),
            1 => Just(json!({"type": "object", "dependentRequired": {"a": ["b"]}})),
            2 => array.prop_map(|(items, least, most, unique)| json!({"type": "array", "items": items, "minItems": least, "maxItems": most, "uniqueItems": unique})),
            1 => (inner.clone(), inner.clone()).prop_map(|(first, rest)| json!({"type": "array", "prefixItems": [first], "items": rest})),
            2 => vec(inner.clone(), 2..4).prop_map(|branches| json!({"anyOf": branches})),
        ]
    })
}

fn any_value() -> impl Strategy<Value = Value> {
    let scalars = json!([null, true, 0, 1, 1.5, 2, 3, "", "x", "xy", "é", {}, []]);
    select(scalars.as_array().unwrap().clone()).prop_recursive(2, 8, 3, |inner| {
        prop_oneof![
            2 => btree_map(select(KEYS), inner.clone(), 0..4).prop_map(|members| json!(members)),
            1 => vec(inner, 0..4).prop_map(Value::from),
        ]
    })
}

proptest! {
    #![proptest_config(Config { cases: 256, rng_seed: RngSeed::Fixed(2026), failure_persistence: None, ..Config::default() })]

    #[test]
    fn our_validator_agrees_with_jsonschema(schema in any_schema(), values in vec(any_value(), 40)) {
        for (value, (ours, theirs)) in values.iter().zip(verdicts(&schema, &values)) {
            prop_assert_eq!(ours, theirs, "{} against {}", value, schema);
        }
    }
}

#[test]
fn where_it_differs_on_purpose_it_accepts_more() {
    let closed = |key: &str| json!({"type": "object", "properties": {key: {}}, "additionalProperties": false});
    for (why, schema, value) in [
        (
            "a value may match several branches of a `oneOf`",
            json!({"oneOf": [{"type": "integer"}, {"type": "number"}]}),
            json!(1),
        ),
        (
            "the parts of an `allOf` are one object",
            json!({"allOf": [closed("a"), closed("b")]}),
            json!({"a": 1, "b": 2}),
        ),
        (
            "a closed branch admits the properties around it",
            json!({"properties": {"a": {}}, "anyOf": [closed("b"), closed("c")]}),
            json!({"a": 1, "b": 2}),
        ),
        (
            "`nullable` admits null, also to an `enum`",
            json!({"type": "string", "enum": ["x"], "nullable": true}),
            json!(null),
        ),
        (
            "a request need not have a required property that is read-only",
            json!({"type": "object", "properties": {"a": {"readOnly": true}}, "required": ["a"]}),
            json!({}),
        ),
        (
            "a pattern that is not portable is not checked",
            json!({"type": "string", "pattern": "^(?!x)"}),
            json!("x"),
        ),
    ] {
        assert_eq!(verdicts(&schema, &[value]), [(true, false)], "{why}");
    }
}
