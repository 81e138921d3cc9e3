//! Any bytes, as a JSON and as a YAML file. What `serde_json` reads, the loader must read alike.

#![no_main]

use libfuzzer_sys::fuzz_target;
use mcpgen::ir::Service;
use mcpgen::{Compiler, Transformer};
use mcpgen_fuzz::{use_one_thread, write};
use serde_json::Value;

fuzz_target!(init: use_one_thread(), |bytes: &[u8]| {
    for name in ["spec.json", "spec.yaml"] {
        let _ = Compiler::new().input(write(name, bytes)).compile();
    }
    if let (Ok(expected), Ok(text)) = (serde_json::from_slice(bytes), str::from_utf8(bytes)) {
        let spec = r#"{"openapi": "3.1.0", "paths": {"/": {"get": {"x-value": ?}}}}"#;
        let compiler = Compiler::new().input(write("holder.json", spec.replace('?', text)));
        compiler.transformer(Expected(expected)).compile().unwrap().ok().unwrap();
    }
});

/// A transformer is where the public API shows a value as it was loaded.
struct Expected(Value);

impl Transformer for Expected {
    fn transform(&self, service: &mut Service) {
        // A value that is nested too deep is left out.
        for (_, loaded) in service.operations[0].extensions() {
            assert!(is_same(loaded, &self.0), "{} was loaded as {loaded}", self.0);
        }
    }
}

fn is_same(left: &Value, right: &Value) -> bool {
    match (left, right) {
        (Value::Number(a), Value::Number(b)) if a.is_f64() || b.is_f64() => {
            a.as_f64() == b.as_f64()
        }
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_same(a, b))
        }
        (Value::Object(a), Value::Object(b)) => {
            a.len() == b.len() && a.iter().all(|(key, a)| b.get(key).is_some_and(|b| is_same(a, b)))
        }
        _ => left == right,
    }
}
