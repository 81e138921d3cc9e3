//! The four ways to extend the compiler: a transformer, a validator, a service namer and an emitter.
//!
//! Run it with `cargo run --example extend -- OUTPUT_FOLDER`.

use mcpgen::emit::{Emitter, Files};
use mcpgen::ir::{Operation, Service};
use mcpgen::{
    Compiled, Compiler, Diagnostic, Error, Format, Output, ServiceNamer, Transformer, Validator,
};

/// Tells the model to ask before it destroys anything.
struct AskFirst;

impl Transformer for AskFirst {
    fn transform(&self, service: &mut Service) {
        for operation in
            service.operations.iter_mut().filter(|operation| operation.hints.destructive)
        {
            operation.description.insert_str(0, "Ask the user first. ");
        }
    }
}

/// Leaves out the tools that upload files.
struct NoUploads;

impl Validator for NoUploads {
    fn validate(&self, service: &Service, operation: &Operation) -> Vec<Diagnostic> {
        let uploads = operation
            .arguments
            .iter()
            .filter(|argument| service.schemas.resolve(&argument.schema).is_binary());
        uploads
            .map(|upload| Diagnostic::error("no-uploads", format!("`{}` is a file", upload.key)))
            .collect()
    }
}

/// Names a service after its spec's title, and not after its file.
struct ByTitle;

impl ServiceNamer for ByTitle {
    fn name(&self, _source: &str, title: &str) -> Option<String> {
        (!title.is_empty()).then(|| title.to_owned())
    }
}

/// Writes each service's routes as plain text.
struct Routes;

impl Emitter for Routes {
    fn emit_service<'a>(&'a self, _: &'a Compiled, service: &'a Service, files: &mut Files<'a>) {
        let line = |tool: &Operation| format!("{}\t{}\n", tool.name, tool.route());
        files.add(
            format!("routes/{}.txt", service.name),
            service.operations.iter().map(line).collect(),
        );
    }
}

fn main() -> Result<(), Error> {
    let folder = std::env::args().nth(1).unwrap_or_else(|| "target/extend".into());
    let compiler = Compiler::new()
        .input("specs")
        .transformer(AskFirst)
        .validator(NoUploads)
        .service_namer(ByTitle);
    let compiled = compiler.compile()?.ok()?;
    compiled.diagnostics().iter().for_each(|warning| eprintln!("warning: {warning}"));
    let changes = Output::new(&folder).formats([Format::Json]).emitter(Routes).write(&compiled)?;
    println!(
        "{} tools; {} files changed in {folder}",
        compiled.tools().count(),
        changes.iter().count()
    );
    Ok(())
}
