//! `mcpgen.toml`, and the flags that stand for its keys.

mod filter;

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;

pub(crate) use filter::{Filter, Selector};

use crate::diagnostic::{Diagnostic, Excerpt, Location};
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
                    explain(fault.message())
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

    /// Refuses values that parse and cannot work.
    pub(crate) fn check(&self) -> Result<(), Error> {
        let refuse = |keys: &[&str], rule: &str| {
            let place = self.place_of(keys);
            let file = if self.text.is_empty() {
                String::new()
            } else {
                format!("{}:{}: ", place.path(), place.line)
            };
            Err(Error::Usage(format!("{file}`{}` must be {rule}", keys.join("."))))
        };
        let ranges = [
            ("max_name_length", self.max_name_length, 24, 128),
            ("max_schema_bytes", self.max_schema_bytes, 256, 1 << 24),
            ("max_schema_depth", self.max_schema_depth, 2, 50),
        ];
        for (key, value, least, most) in ranges {
            if value.is_some_and(|value| !(least..=most).contains(&value)) {
                return refuse(&[key], &format!("from {least} to {most}"));
            }
        }
        if let Some(name) = self.profile.as_ref().filter(|name| !self.profiles.contains_key(*name))
        {
            let known = text::nearest(name, self.profiles.keys().map(String::as_str));
            let help = known.map_or(format!("add [profiles.{name}] to the config"), |near| {
                format!("did you mean `{near}`?")
            });
            return Err(Error::Usage(format!("there is no profile `{name}`; {help}")));
        }
        let is_bad_timeout = |seconds: Option<f64>| {
            seconds.is_some_and(|seconds| !(seconds > 0.0 && seconds <= 86_400.0))
        };
        for (name, service) in &self.services {
            if text::snake_case(name).is_empty() || name.len() > 64 {
                return refuse(
                    &["services", name],
                    "named with at most 64 Latin letters, digits and `_`",
                );
            }
            if service
                .base_url
                .as_ref()
                .is_some_and(|url| !url.starts_with("http://") && !url.starts_with("https://"))
            {
                return refuse(
                    &["services", name, "base_url"],
                    "a URL that starts with http:// or https://",
                );
            }
            if service.server.is_some() && service.spec.is_some() {
                return refuse(&["services", name], "given a `spec` or a `server`, and not both");
            }
            if is_bad_timeout(service.timeout)
                || service.tools.values().any(|tool| is_bad_timeout(tool.timeout))
            {
                return refuse(
                    &["services", name, "timeout"],
                    "more than 0 seconds and at most a day, for its tools too",
                );
            }
            for (key, tool) in &service.tools {
                let limit = self.name_limit();
                if tool
                    .name
                    .iter()
                    .chain(&tool.aliases)
                    .any(|name| !crate::tool::is_accepted_name(name) || name.len() > limit)
                {
                    return refuse(
                        &["services", name, "tools", key],
                        &format!("named with 1 to {limit} letters, digits, `_` and `-`"),
                    );
                }
            }
        }
        Ok(())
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

    /// A warning placed at a key of the config.
    pub(crate) fn warning(
        &self,
        keys: &[&str],
        code: &'static str,
        message: String,
        help: impl Into<String>,
    ) -> Diagnostic {
        Diagnostic::warning(code, message).with_help(help).at(self.place_of(keys))
    }

    /// Where the last of the keys that the file has stands. What it lacks came from a flag.
    fn place_of(&self, keys: &[&str]) -> Location {
        let pointer = keys.iter().map(|key| format!("/{}", crate::pointer::escape(key))).collect();
        let parsed = toml::de::DeTable::parse(&self.text).ok();
        let (mut table, mut offset) = (parsed.as_ref().map(toml::Spanned::get_ref), None);
        for wanted in keys {
            let Some((key, value)) =
                table.and_then(|table| table.iter().find(|(key, _)| key.get_ref() == wanted))
            else {
                break;
            };
            (table, offset) = (value.get_ref().as_table(), Some(key.span().start));
        }
        match offset {
            Some(offset) => self.location(offset, pointer),
            None => Location { pointer, ..Location::file("command line") },
        }
    }

    fn location(&self, offset: usize, pointer: String) -> Location {
        let path = self.path.as_deref().unwrap_or(Path::new(Self::FILE_NAME));
        let before = &self.text[..self.text.floor_char_boundary(offset)];
        let column = before.rsplit('\n').next().unwrap_or_default().chars().count() + 1;
        // The line is not shown, since a header on it may hold a secret.
        let excerpt = Excerpt { path: path.display().to_string(), ..Excerpt::default() };
        let file = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Location { file, line: before.matches('\n').count() + 1, column, pointer, excerpt }
    }
}

/// Turns serde's list of every known key into the one that was most likely meant.
fn explain(message: &str) -> String {
    let mut quoted = message.split('`').skip(1).step_by(2);
    let Some(wrong) = quoted.next().filter(|_| message.starts_with("unknown field")) else {
        return message.trim().to_owned();
    };
    match text::nearest(wrong, quoted.clone()) {
        Some(near) => format!("unknown key `{wrong}`; did you mean `{near}`?"),
        None => format!(
            "unknown key `{wrong}`; the keys here are {}",
            quoted.collect::<Vec<_>>().join(", ")
        ),
    }
}
