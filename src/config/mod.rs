//! `mcpgen.toml`, and the flags that stand for its keys.

mod check;
mod filter;
mod places;

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;

pub(crate) use filter::{Filter, Selector};

use crate::ir::{Map, RustCode};
use crate::{Error, text};

/// The settings of a run: `mcpgen.toml`, parsed. `docs/configuration.md` lists the keys.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    pub(crate) inputs: Vec<PathBuf>,
    pub(crate) out: Option<PathBuf>,
    pub(crate) allow_refs: Vec<PathBuf>,
    pub(crate) templates: Vec<Template>,
    pub(crate) include: Vec<Selector>,
    pub(crate) exclude: Vec<Selector>,
    pub(crate) read_only: bool,
    pub(crate) output_schema: bool,
    pub(crate) rust: Option<RustCode>,
    pub(crate) max_name_length: Option<usize>,
    pub(crate) max_schema_bytes: Option<usize>,
    pub(crate) max_schema_depth: Option<usize>,
    /// Folders of SKILL.md skills to serve.
    pub(crate) skills: Vec<PathBuf>,
    pub(crate) services: Map<ServiceConfig>,
    /// Named filters, and the one that is applied on top of the others.
    pub(crate) profiles: Map<Filter>,
    pub(crate) profile: Option<String>,
    pub(crate) requirements: Vec<RequirementConfig>,
    pub(crate) synonyms: Map<Vec<String>>,
    /// The file that this was read from.
    #[serde(skip)]
    pub(crate) path: Option<PathBuf>,
    #[serde(skip)]
    text: String,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct ServiceConfig {
    pub(crate) spec: Option<PathBuf>,
    /// The command or URL of an MCP server, in place of a spec.
    pub(crate) server: Option<String>,
    pub(crate) env: Map<String>,
    pub(crate) tool_prefix: Option<String>,
    pub(crate) include: Vec<Selector>,
    pub(crate) exclude: Vec<Selector>,
    pub(crate) overlays: Vec<PathBuf>,
    pub(crate) base_url: Option<String>,
    pub(crate) env_prefix: Option<String>,
    pub(crate) headers: Map<String>,
    pub(crate) pin: Map<Value>,
    pub(crate) multi_segment: Vec<String>,
    pub(crate) output_schema: Option<bool>,
    pub(crate) rust: Option<RustCode>,
    pub(crate) timeout: Option<f64>,
    /// By `operationId`, or by route.
    pub(crate) tools: Map<ToolConfig>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct ToolConfig {
    pub(crate) name: Option<String>,
    pub(crate) aliases: Vec<String>,
    pub(crate) description: Option<String>,
    pub(crate) pin: Map<Value>,
    pub(crate) read_only: Option<bool>,
    pub(crate) timeout: Option<f64>,
}

/// What some tools require, where their spec does not say.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct RequirementConfig {
    pub(crate) tools: Vec<Selector>,
    pub(crate) tier: Option<String>,
    #[serde(default)]
    pub(crate) addons: Vec<String>,
    #[serde(default)]
    pub(crate) scopes: Vec<String>,
}

/// A user's minijinja template, and the file that it gives.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Template {
    pub(crate) template: PathBuf,
    /// With `{service}` or `{tool}` in it, there is a file for each.
    pub(crate) output: String,
}

impl Config {
    /// The name under which commands look for a config in the current folder.
    pub const FILE_NAME: &str = "mcpgen.toml";

    /// Reads a config. The paths in it are relative to its folder.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let text = std::fs::read_to_string(path)
            .map_err(|why| Error::Usage(format!("cannot read {}: {why}", path.display())))?;
        Self::from_text(text, Some(path.to_owned()))
    }

    /// Reads the config that is named, or else that of the current folder if there is one.
    pub(crate) fn find(named: Option<&Path>) -> Result<Self, Error> {
        let path = named.or(Some(Path::new(Self::FILE_NAME)).filter(|path| path.exists()));
        path.map(Self::read).transpose().map(Option::unwrap_or_default)
    }

    /// Parses the text of a config. The paths in it are relative to the current folder.
    pub fn parse(text: &str) -> Result<Self, Error> {
        Self::from_text(text.to_owned(), None)
    }

    fn from_text(text: String, path: Option<PathBuf>) -> Result<Self, Error> {
        let parsed = toml::from_str::<Self>(&text);
        let source = Self { path, text, ..Self::default() };
        let mut config = match parsed {
            Ok(parsed) => Self { path: source.path, text: source.text, ..parsed },
            Err(fault) => {
                let place =
                    source.location(fault.span().map_or(0, |span| span.start), String::new());
                return Err(Error::Usage(format!(
                    "{}:{}:{}: {}",
                    place.path(),
                    place.line,
                    place.column,
                    check::explain(fault.message())
                )));
            }
        };
        config.check()?;
        config.make_paths_relative_to_its_folder();
        Ok(config)
    }

    fn make_paths_relative_to_its_folder(&mut self) {
        let folder = self.folder().to_owned();
        let of_services = self
            .services
            .values_mut()
            .flat_map(|service| service.spec.iter_mut().chain(&mut service.overlays));
        let templates = self.templates.iter_mut().map(|template| &mut template.template);
        for path in self
            .inputs
            .iter_mut()
            .chain(&mut self.out)
            .chain(&mut self.allow_refs)
            .chain(&mut self.skills)
            .chain(templates)
            .chain(of_services)
        {
            if !path.to_string_lossy().contains("://") {
                *path = folder.join(&path);
            }
        }
    }

    /// The folder that paths in the config are relative to.
    pub(crate) fn folder(&self) -> &Path {
        self.path.as_deref().and_then(Path::parent).unwrap_or(Path::new(""))
    }

    pub(crate) fn name_limit(&self) -> usize {
        self.max_name_length.unwrap_or(64)
    }

    /// A service's settings, with the key that they stand under.
    pub(crate) fn service(&self, name: &str) -> Option<(&str, &ServiceConfig)> {
        self.services
            .iter()
            .find(|(key, _)| text::snake_case(key) == name)
            .map(|(key, service)| (key.as_str(), service))
    }

    /// The filter that holds for every service.
    pub(crate) fn filter(&self) -> Filter {
        Filter {
            include: self.include.clone(),
            exclude: self.exclude.clone(),
            read_only: self.read_only,
        }
    }
}
