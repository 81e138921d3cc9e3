//! A spec of two files, grown from a grammar, with references and slips anywhere in it.
//! Every reference that is left must lead somewhere, and every tool must take its own example.

#![no_main]

use libfuzzer_sys::arbitrary::{Result, Unstructured};
use libfuzzer_sys::fuzz_target;
use mcpgen::runtime::{Call, Runtime};
use mcpgen::{Compiled, Compiler};
use mcpgen_fuzz::{BASE_URL, text, use_one_thread, value, write};
use serde_json::{Map, Value, json};

/// The kinds of object, each with its members as `key=rule`. A rule is another kind, a `[list]`
/// or a `{map}` of one, a reference (`@`), any value (`?`), or a choice of values (`a|b`).
const GRAMMAR: [(&str, &str); 13] = [
    (
        "components",
        "schemas={schema} parameters={parameter} requestBodies={body} \
        responses={response} pathItems={item} securitySchemes={scheme}",
    ),
    (
        "item",
        "get=operation post=operation patch=operation parameters=[parameter] $ref=@ \
        additionalOperations={operation} servers=[server]",
    ),
    (
        "operation",
        "parameters=[parameter] requestBody=body responses=responses operationId=? \
        security=? consumes=? description=? tags=? servers=[server]",
    ),
    (
        "parameter",
        "name=a|b|body|Accept|a[b] in=path|query|header|cookie|querystring|body|formData \
        schema=schema content=content required=true|false explode=true|false example=? \
        style=form|matrix|label|deepObject type=array|file|integer items=schema $ref=@",
    ),
    ("body", "content=content required=true|false $ref=@"),
    ("responses", "200=response 404=response default=response"),
    ("response", "content=content schema=schema headers={parameter} links=? $ref=@"),
    (
        "content",
        "application/json=media multipart/form-data=media application/xml=media \
        application/x-www-form-urlencoded=media application/merge-patch+json=media */*=media",
    ),
    ("media", "schema=schema itemSchema=schema encoding={parameter} example=? examples=? $ref=@"),
    (
        "schema",
        "$ref=@ properties={schema} allOf=[schema] oneOf=[schema] anyOf=[schema] \
        type=object|array|string|integer|number|null|[\"string\",\"null\"] items=schema not=schema \
        additionalProperties=schema patternProperties={schema} prefixItems=[schema] if=schema \
        then=schema else=schema dependentSchemas={schema} $defs={schema} discriminator=tag \
        required=[\"a\"]|[\"a\",\"b\"]|true enum=? const=? default=? example=? description=? \
        nullable=true|false readOnly=true|false uniqueItems=true|false minimum=? maximum=? \
        exclusiveMinimum=? multipleOf=? minLength=? maxLength=? minItems=? maxItems=? \
        minProperties=? pattern=? format=binary|date|int32|uuid xml=? $dynamicRef=@ \
        $id=other.json|sub/|urn:a|#a $anchor=a|b $dynamicAnchor=a|b",
    ),
    ("tag", "propertyName=a|b mapping={@}"),
    (
        "scheme",
        "type=apiKey|http|oauth2|mutualTLS in=query|header|cookie name=a|b scheme=basic|bearer $ref=@",
    ),
    ("server", "url=? variables=?"),
];
const NAMES: [&str; 4] = ["a", "b", "c", "a/~b"];
const PATHS: [&str; 5] = ["/a", "/a/{a}", "/a/{a}/b/{+b}", "/b?a={a}&c#d", "{a}.{b}/{"];
const FILES: [&str; 6] = ["", "", "other.json", "spec.json", "sub/../other.json", "urn:a"];
const PLACES: [&str; 9] = [
    "#/components/schemas/",
    "#/components/schemas/a/properties/",
    "#/components/schemas/b/allOf/0/properties/",
    "#/components/parameters/",
    "#/components/requestBodies/",
    "#/components/responses/",
    "#/components/pathItems/",
    "#/paths/~1",
    "#",
];
const WORDS: [&str; 20] = [
    "a", "b", "/", "#", "~1", "%2F", "..", "{", "}", "[", "]", "(", ")", "^", "$", "\\", "*", "<",
    "9", " ",
];

fuzz_target!(init: use_one_thread(), |input: &[u8]| {
    let Ok([spec, other]) = files(&mut Unstructured::new(input)) else { return };
    write("other.json", other.to_string());
    if let Ok(compiled) = Compiler::new().input(write("spec.json", spec.to_string())).compile() {
        check(compiled, &format_args!("{spec}\n{other}"));
    }
});

fn check(compiled: Compiled, files: &dyn std::fmt::Display) {
    compiled.graph();
    let runtime = Runtime::builder(compiled).base_url(BASE_URL).build().unwrap();
    for (service, tool) in runtime.compiled().tools() {
        for root in tool.schemas().chain(service.schemas.iter().map(|(_, shared)| shared)) {
            root.walk(&mut |schema| {
                let is_lost = schema.reference.iter().any(|id| service.schemas.get(id).is_none());
                assert!(!is_lost, "{:?} leads nowhere in\n{files}", schema.reference);
            });
        }
        let Some(example) = &tool.example else { continue };
        if let Err(error) = runtime.preview(Call::new(&tool.name, example.clone())) {
            assert!(!error.message.starts_with("invalid arguments"), "{error} in\n{files}");
        }
    }
}

fn files(input: &mut Unstructured<'_>) -> Result<[Value; 2]> {
    let mut spec = match *input.choose(&["3.1.0", "3.0.3", "3.2.0", "2.0"])? {
        "2.0" => json!({"swagger": "2.0"}),
        version => json!({"openapi": version}),
    };
    // One operation reaches the components from the start, since nothing else is lowered.
    let content = json!({"application/json": {"schema": {"$ref": "#/components/schemas/a"}}});
    spec["paths"]["/c"]["put"] = json!({"requestBody": {"content": content}});
    spec["components"] = json!({"schemas": {"a": grow(input, "schema", 6)?}});
    let mut other = json!({});
    while !input.is_empty() {
        let file = if input.ratio(1, 4)? { &mut other } else { &mut spec };
        match input.int_in_range(0..=3)? {
            0 => file["paths"][*input.choose(&PATHS)?] = grow(input, "item", 8)?,
            1 => file["components"]["schemas"][*input.choose(&NAMES)?] = grow(input, "schema", 6)?,
            _ => {
                let (section, rule) = member(input, "components")?;
                let kind = rule.trim_matches(['{', '}']);
                file["components"][section][*input.choose(&NAMES)?] = grow(input, kind, 6)?;
            }
        }
    }
    Ok([spec, other])
}

fn grow(input: &mut Unstructured<'_>, rule: &str, depth: usize) -> Result<Value> {
    if rule == "?" || depth == 0 || input.arbitrary::<u8>()? > 247 {
        return value(input, &WORDS, 2);
    }
    if rule.contains('|') {
        let chosen = input.choose_iter(rule.split('|').collect::<Vec<_>>())?;
        return Ok(serde_json::from_str(chosen).unwrap_or_else(|_| chosen.into()));
    }
    if rule == "@" {
        let name = input.choose(&NAMES)?.replace('~', "~0").replace('/', "~1");
        let end = if input.ratio(7, 8)? { name } else { text(input, &WORDS)? };
        return Ok(format!("{}{}{end}", input.choose(&FILES)?, input.choose(&PLACES)?).into());
    }
    let (inner, count) = (rule.trim_matches(['[', ']', '{', '}']), input.int_in_range(0..=4)?);
    if rule.starts_with('[') {
        return (0..count).map(|_| grow(input, inner, depth - 1)).collect();
    }
    let mut members = Map::new();
    for _ in 0..count {
        let (key, rule) = if rule.starts_with('{') {
            (*input.choose(&NAMES)?, inner)
        } else {
            member(input, rule)?
        };
        members.insert(key.into(), grow(input, rule, depth - 1)?);
    }
    Ok(members.into())
}

fn member(input: &mut Unstructured<'_>, kind: &str) -> Result<(&'static str, &'static str)> {
    let (_, members) = GRAMMAR.iter().find(|(name, _)| *name == kind).unwrap();
    let members: Vec<_> = members.split(' ').filter_map(|member| member.split_once('=')).collect();
    input.choose_iter(members)
}
