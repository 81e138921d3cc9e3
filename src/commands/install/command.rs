//! `mcpgen install`.

use std::path::PathBuf;
use std::process::ExitCode;

use serde_json::json;

use crate::commands::forwarded::{Forwarded, anchored};
use crate::commands::install::{Client, Edit, Installer, Scope, Server, Trial};
use crate::commands::print::{self, GREEN, RED, YELLOW, count, labelled, note};
use crate::commands::source::{Shaping, Source};
use crate::commands::{diagnostics, exit_code};
use crate::compile::Detail;
use crate::model::ir::Service;
use crate::model::{Compiled, Config, Error, limits};
use crate::server::{ApiArgs, Mode};
use crate::support::secrets;

/// Register the server and its skills with Claude Code, Codex, Kimi Code, Gemini CLI, Cursor or VS Code
#[derive(clap::Args)]
#[command(after_help = "Examples:
  mcpgen install
  mcpgen install claude --from api.yaml --mock
  mcpgen install claude codex --from api.yaml --read-only")]
pub(in crate::commands) struct Args {
    /// The clients; inputs go after --from [default: those that are found]
    #[arg(value_name = "CLIENT")]
    clients: Vec<Client>,
    /// The specs or generated folder to serve [default: from the config, else specs/]
    #[arg(long, value_name = "INPUT")]
    from: Vec<PathBuf>,
    /// Register the deployed server at this URL, and start none
    #[arg(long, value_parser = super::deployed::parse, conflicts_with_all = ["from", "agent", "mock"])]
    url: Option<String>,
    /// Install for the user, and not for the current folder
    #[arg(long)]
    user: bool,
    /// The server's name in the clients
    #[arg(long, default_value = super::DEFAULT_NAME)]
    name: String,
    /// Also write a Claude Code agent file for this service
    #[arg(long, value_name = "SERVICE")]
    agent: Vec<String>,
    /// Take the server, its skills and its agents out again
    #[arg(long)]
    remove: bool,
    /// Say what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Print the outcome as JSON
    #[arg(long)]
    json: bool,
    /// Have the server call a mock of the API, which needs no account
    #[arg(long, conflicts_with = "base_url")]
    mock: bool,
    /// Leave out --code, which a new entry has
    #[arg(long, conflicts_with = "code")]
    no_code: bool,
    /// Leave out --lean, which a new entry has
    #[arg(long, conflicts_with = "lean")]
    no_lean: bool,
    #[command(flatten)]
    serving: Forwarded<Serving>,
    #[command(flatten)]
    shaping: Forwarded<Shaping>,
    #[command(flatten)]
    api: Forwarded<ApiArgs>,
}

/// The flags of `serve` that say what a client sees.
#[derive(clap::Args)]
#[command(next_help_heading = "Serving", about = None, long_about = None)]
struct Serving {
    /// How to list the tools
    #[arg(long, value_enum)]
    mode: Option<Mode>,
    /// Fit the tools to this client's limits
    #[arg(long, value_enum, value_name = "NAME")]
    client: Option<crate::server::Client>,
    /// In grouped mode, the most tools to list
    #[arg(long, value_name = "N")]
    max_groups: Option<usize>,
    /// In search mode, list one call for reads and one for writes, to approve apart
    #[arg(long)]
    split_calls: bool,
    /// Show results as tables and detail views, in clients that have MCP Apps
    #[arg(long)]
    apps: bool,
    /// Add the tool run_code, with which a model's JavaScript calls the other tools
    #[arg(long)]
    code: bool,
}

pub(in crate::commands) fn run(args: Args) -> Result<ExitCode, Error> {
    let installer = installer(&args)?;
    let clients =
        if args.clients.is_empty() { installer.scope.clients() } else { args.clients.clone() };
    if clients.is_empty() {
        return Err(Error::Usage(
            "no client was found; name one, as in `mcpgen install claude`".into(),
        ));
    }
    let mut source = Source { inputs: args.from.clone(), shaping: args.shaping.parsed.clone() };
    source.calling(args.api.parsed.base_url.as_ref(), &args.api.parsed.headers)?;
    let mut flags = args.serving.words.iter().chain(&args.shaping.words).chain(&args.api.words);
    if let Some(flag) = flags.next().filter(|_| args.url.is_some()) {
        return Err(Error::Usage(format!(
            "{flag} is for a server that the client starts, not for --url"
        )));
    }
    let compiled = (!args.remove && args.url.is_none())
        .then(|| source.load_once(Detail::Responses))
        .transpose()?;
    let server =
        compiled.as_ref().map(|compiled| server(&args, compiled, &source.config()?)).transpose()?;

    let mut done = Vec::new();
    for &client in &clients {
        let edits = match (&server, &args.url) {
            (Some(server), _) => installer.install(client, server),
            (_, Some(url)) if !args.remove => installer.install_url(client, url),
            _ => installer.remove(client, &clients),
        };
        done.extend(edits.inspect_err(diagnostics::print_error).ok().map(|edits| (client, edits)));
    }
    let trials = match server.filter(|_| !args.dry_run) {
        Some(server) => installer.try_out(done.iter().map(|(client, _)| *client), &server)?,
        None => Vec::new(),
    };
    print_outcome(&args, &done, &trials);
    let is_unset = |name: &String| trials.iter().any(|trial| trial.unset.contains(name));
    let wants_token = !args.json
        && !args.mock
        && !args.api.parsed.anonymous
        && args.api.parsed.headers.is_empty();
    for service in compiled.iter().flat_map(Compiled::services).filter(|_| wants_token) {
        for (variable, said) in service.described_variables().filter(|(name, _)| is_unset(name)) {
            labelled(YELLOW, "", format!("{variable}: {said}"));
        }
        service.how_to_pass_a_token().inspect(|advice| labelled(YELLOW, &service.name, advice));
    }
    // A server that waits only for its credentials is installed well.
    let works = |trial: &Trial| trial.failure.is_none() || trial.lacks_credentials;
    Ok(exit_code(done.len() == clients.len() && trials.iter().all(works)))
}

fn installer(args: &Args) -> Result<Installer, Error> {
    if !limits::is_accepted_name(&args.name) {
        return Err(Error::Usage("--name takes letters, digits, `_` and `-`".into()));
    }
    let home = dirs::home_dir()
        .ok_or_else(|| Error::Failed("the home folder is not known; set HOME".into()))?;
    let project = (!args.user).then(|| anchored(".".as_ref()).into());
    Ok(Installer {
        name: args.name.clone(),
        scope: Scope { home, project },
        dry_run: args.dry_run,
        url: args.url.clone(),
    })
}

fn server<'a>(args: &Args, compiled: &'a Compiled, config: &Config) -> Result<Server<'a>, Error> {
    let mut source: Vec<_> = args.from.iter().map(|input| anchored(input)).collect();
    match &config.path {
        Some(path) if args.shaping.parsed.config.is_none() => {
            source.extend(["--config".into(), anchored(path)])
        }
        None if source.is_empty() => source.push(anchored("specs".as_ref())),
        _ => {}
    }
    source.extend_from_slice(&args.shaping.words);
    refuse_secrets(&source, args, compiled)?;
    let service = |name: &String| {
        let found = compiled.services().iter().find(|service| service.name == *name);
        found.ok_or_else(|| {
            Error::Usage(format!("--agent: there is no service `{name}`; `mcpgen scan` lists them"))
        })
    };
    Ok(Server {
        compiled,
        source,
        calling: args.api.words.iter().cloned().chain(args.mock.then(|| "--mock".into())).collect(),
        spec_headers: (config.services.values().flat_map(|service| service.spec_headers.values()))
            .chain(&args.shaping.parsed.spec_header)
            .cloned()
            .collect(),
        serving: args.serving.words.clone(),
        switches: [("--code", args.no_code), ("--lean", args.no_lean)],
        agents: args.agent.iter().map(service).collect::<Result<Vec<&Service>, _>>()?,
    })
}

fn refuse_secrets(source: &[String], args: &Args, compiled: &Compiled) -> Result<(), Error> {
    let api = &args.api.parsed;
    let for_specs = args.shaping.parsed.spec_header.iter().map(|header| ("--spec-header", header));
    for (flag, header) in api.headers.iter().map(|header| ("--header", header)).chain(for_specs) {
        let (name, value) = ApiArgs::split_header(header)?;
        if !spells_out_secret(name, value, compiled) {
            continue;
        }
        let advice = format!("name a variable, in single quotes: {flag} '{name}: ${{VARIABLE}}'");
        return Err(Error::Usage(format!(
            "a secret would be written into the clients' files; {advice}"
        )));
    }
    if source
        .iter()
        .chain(&api.base_url)
        .any(|word| word.contains("://") && crate::compile::mcp::address::holds_secret(word))
    {
        return Err(Error::Usage(
            "a URL holds a secret, which would be written into the clients' files; leave it out, and set the service's variables".into(),
        ));
    }
    Ok(())
}

/// In double quotes, the shell has put the variable's value there already.
fn spells_out_secret(name: &str, value: &str, compiled: &Compiled) -> bool {
    let mut of_environment = secrets::Secrets::default();
    for (variable, held) in std::env::vars_os() {
        let (variable, held) = (variable.to_string_lossy(), held.to_string_lossy());
        of_environment.extend(secrets::is_secret(&variable, &held).then_some(&*held));
    }
    of_environment.are_in(value)
        || compiled.services().iter().any(|service| service.spells_out_secret(name, value))
}

fn print_outcome(args: &Args, done: &[(Client, Vec<Edit>)], trials: &[Trial]) {
    if args.json {
        let clients: Vec<_> =
            done.iter().map(|(client, edits)| json!({"client": client, "edits": edits})).collect();
        return print::json(
            &json!({"dry_run": args.dry_run, "clients": clients, "trials": trials}),
        );
    }
    let here = anchored(".".as_ref());
    for (client, edits) in done {
        let title = client.title();
        for Edit { path, outcome } in edits {
            let path = path.strip_prefix(&here).unwrap_or(path).display();
            labelled(GREEN, title, format!("{outcome:9}  {path}"));
        }
        if edits.is_empty() {
            labelled(GREEN, title, "nothing to remove");
        }
    }
    for trial in trials {
        let (style, outcome) = match &trial.failure {
            None => (GREEN, format!("starts, and lists {}", count(trial.tools, "tool"))),
            Some(_) if trial.lacks_credentials => {
                (YELLOW, "will start once it has credentials".into())
            }
            Some(why) => (RED, format!("does not start: {why}")),
        };
        labelled(style, "Server", outcome);
    }
    let wants_credentials = !args.mock && !args.api.parsed.anonymous;
    if let Some(trial) = trials.iter().find(|trial| wants_credentials && !trial.unset.is_empty()) {
        labelled(YELLOW, "Not set", trial.unset.join(", "));
    }
    let wants_trust = |(client, _): &(Client, _)| {
        matches!(client, Client::Claude | Client::Codex | Client::Gemini)
    };
    if !trials.is_empty() && done.iter().any(wants_trust) {
        note!("The client may ask you to trust the folder before it uses the server.");
    }
    if args.url.is_some() && !args.remove {
        note!("The server was not contacted. The client signs you in when it first connects.");
    }
    if args.dry_run {
        note!("This was a dry run: nothing was changed.");
    }
}
