//! Compiles specs from a `build.rs`.

mod cargo;

use std::fs;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use crate::compile::Compiler;
use crate::emit::rust::Rust;
use crate::emit::{Emitter, Files};
use crate::model::ir::RustCode;
use crate::model::{Compiled, Config, Error};

/// Compiles one spec file, folder or glob for a server. A fault in it fails the build.
pub fn compile(input: impl Into<PathBuf>) {
    Builder::new().input(input).compile();
}

/// The settings of a build. Paths are relative to the package.
///
/// ```no_run
/// mcpgen::build::Builder::new().input("specs").include("tag:issues").client(true).compile();
/// ```
#[derive(Default)]
#[must_use]
pub struct Builder {
    compiler: Compiler,
    config: Option<PathBuf>,
    include: Vec<String>,
    exclude: Vec<String>,
    types: bool,
    client: bool,
    strict: bool,
}

impl Builder {
    /// A build with no inputs yet. Left so, it reads those of its config, or else `specs`.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a spec file, a folder, a glob or a generated folder.
    pub fn input(self, input: impl Into<PathBuf>) -> Self {
        self.compiler(|compiler| compiler.input(input))
    }

    /// Sets the config file. The default is `mcpgen.toml`, if there is one.
    pub fn config(mut self, path: impl Into<PathBuf>) -> Self {
        self.config = Some(path.into());
        self
    }

    /// Keeps the operations that a filter such as `tag:issues` matches, in place of the config's.
    pub fn include(mut self, filter: impl Into<String>) -> Self {
        self.include.push(filter.into());
        self
    }

    /// Drops the operations that a filter such as `method:DELETE` matches.
    pub fn exclude(mut self, filter: impl Into<String>) -> Self {
        self.exclude.push(filter.into());
        self
    }

    /// Whether each service gets a module of argument types, which typed handlers need.
    pub fn types(mut self, types: bool) -> Self {
        self.types = types;
        self
    }

    /// Whether each service gets a module with argument types, response types and a `Client`.
    pub fn client(mut self, client: bool) -> Self {
        self.client = client;
        self
    }

    /// Whether a warning fails the build.
    pub fn strict(mut self, strict: bool) -> Self {
        self.strict = strict;
        self
    }

    /// Sets up the compiler itself, with transformers, validators or a service namer.
    pub fn compiler(mut self, set_up: impl FnOnce(Compiler) -> Compiler) -> Self {
        self.compiler = set_up(self.compiler);
        self
    }

    /// Compiles into `OUT_DIR`. On a fault it tells Cargo, with the place, and ends the script.
    pub fn compile(self) {
        if let Err(error) = self.try_compile() {
            print!("{}", cargo::errors(&error));
            std::process::exit(1);
        }
    }

    /// As [`compile`](Self::compile), but a fault is returned.
    pub fn try_compile(self) -> Result<Compiled, Error> {
        let out = std::env::var_os("OUT_DIR").map(PathBuf::from);
        let out = out.ok_or_else(|| {
            Error::Usage("OUT_DIR is not set; call mcpgen::build from a build.rs".into())
        })?;
        let config = self.read_config()?;
        let compiled = self.compiler.config(config).compile()?.ok()?;
        if self.strict && !compiled.diagnostics().is_empty() {
            return Err(Error::Invalid(compiled.diagnostics));
        }
        print!(
            "{}{}",
            cargo::dependencies(&compiled, &out),
            cargo::warnings(compiled.diagnostics())
        );
        write(&compiled, &out.join("mcpgen"))?;
        Ok(compiled)
    }

    fn read_config(&self) -> Result<Config, Error> {
        let parse = |filters: &[String]| {
            filters.iter().map(|text| text.parse()).collect::<Result<Vec<_>, _>>()
        };
        let mut config = Config::find(self.config.as_deref())?;
        if !self.include.is_empty() {
            config.include = parse(&self.include).map_err(Error::Usage)?;
        }
        config.exclude.extend(parse(&self.exclude).map_err(Error::Usage)?);
        let asked = [(self.types, RustCode::Arguments), (self.client, RustCode::Client)];
        config.rust = asked
            .map(|(is_asked, code)| is_asked.then_some(code))
            .into_iter()
            .fold(config.rust, Ord::max);
        Ok(config)
    }
}

/// Cargo rebuilds the crate whenever its script has run, so there is nothing to gain by comparing.
fn write(compiled: &Compiled, folder: &Path) -> Result<(), Error> {
    let (rust, mut files) = (Rust::Build, Files::default());
    rust.emit(compiled, &mut files);
    compiled.services().iter().for_each(|service| rust.emit_service(compiled, service, &mut files));
    if !files.faults.is_empty() {
        return Err(Error::Invalid(files.faults));
    }
    files.by_path.par_iter().try_for_each(|(path, render)| {
        let path = folder.join(path);
        let written = fs::create_dir_all(path.parent().unwrap_or(folder))
            .and_then(|()| fs::write(&path, render()));
        written.map_err(Error::io("write", &path))
    })
}
