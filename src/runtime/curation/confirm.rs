//! `confirm`: asks the user before a call, and waits for the answer.

use std::fmt::Write;
use std::sync::{Arc, Mutex};

use futures::future::BoxFuture;
use serde_json::Value;

use crate::model::ir::{Pinned, Service};
use crate::runtime::arguments::Checked;
use crate::runtime::store::fingerprint;
use crate::runtime::{Arguments, CallError, Runtime, Target};
use crate::support::secrets::MASK;
use crate::support::{exact, json};

/// More of one text, such as a file, would push the other arguments out of sight.
const MAX_SHOWN_CHARACTERS: usize = 1000;

/// A call that waits for the user's consent. `Display` words it as a question.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Question {
    /// The tool's name.
    pub tool: String,
    /// All that would be sent, defaults and pins too. A secret is masked.
    pub arguments: Arguments,
    title: String,
}

type Ask = dyn Fn(Question) -> BoxFuture<'static, Result<bool, CallError>> + Send + Sync;

/// The way to ask the user.
#[derive(Clone)]
pub(crate) struct User(Arc<Ask>);

/// A question that the user said yes to before a handler ran. It covers one call of the handler's.
#[derive(Clone)]
pub(crate) struct Consent(Arc<Mutex<Option<Question>>>);

impl User {
    pub(crate) fn new<F>(ask: impl Fn(Question) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Result<bool, CallError>> + Send + 'static,
    {
        Self(Arc::new(move |question| Box::pin(ask(question))))
    }
}

impl PartialEq for User {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Consent {
    pub(in crate::runtime) fn to(target: Target<'_>, checked: &Checked<'_>) -> Self {
        Self(Arc::new(Mutex::new(Some(Question::of(target, checked)))))
    }

    fn spend(&self, question: &Question) -> bool {
        self.0.lock().is_ok_and(|mut given| given.take_if(|given| given == question).is_some())
    }
}

impl PartialEq for Consent {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

/// Passes if the tool needs no confirmation, or once the user has agreed.
pub(in crate::runtime) async fn confirm(
    target: Target<'_>,
    checked: &Checked<'_>,
) -> Result<(), CallError> {
    if !target.operation.curation.confirm {
        return Ok(());
    }
    let (question, context) = (Question::of(target, checked), &checked.call.context);
    if context.consent.as_ref().is_some_and(|consent| consent.spend(&question)) {
        return Ok(());
    }
    let tool = &target.operation.name;
    let Some(user) = context.user.as_ref().or(target.settings.user.as_ref()) else {
        let message = format!("`{tool}` needs the user's confirmation, and this client cannot ask");
        let help = "Nothing was sent. Use a client that shows MCP forms, or have the user make \
                    the call with `mcpgen call`.";
        return Err(CallError::user(message).with_help(help));
    };
    match user.0(question).await? {
        true => Ok(()),
        false => Err(CallError::user(format!("the user declined the call of `{tool}`"))
            .with_help("Nothing was sent. Do not try it another way.")),
    }
}

impl Runtime {
    /// Whether any tool needs confirmation.
    pub(crate) fn may_ask(&self) -> bool {
        let all = || self.compiled().services().iter().flat_map(Service::all_operations);
        let asks = || all().any(|tool| tool.curation.confirm);
        *self.0.may_ask.get_or_init(asks)
    }
}

impl Question {
    /// What the question is known by when it comes again.
    pub(crate) fn key(&self) -> String {
        fingerprint(&json::to_text(&(&self.tool, &self.arguments)))
    }

    fn of(target: Target<'_>, checked: &Checked<'_>) -> Self {
        let given = checked.values().iter().map(|(key, value)| (key.clone(), exact::spelt(value)));
        let mut arguments: Arguments = given.collect();
        let secrets: Vec<_> = target.pinned_secrets().collect();
        for Pinned { argument, value } in &checked.operation.pinned {
            let text = value.as_str().map_or_else(|| value.to_string(), String::from);
            let is_secret = secrets.iter().any(|secret| text.contains(secret));
            arguments
                .insert(argument.key.clone(), if is_secret { MASK.into() } else { value.clone() });
        }
        let (tool, title) = (target.operation.name.clone(), target.operation.title.clone());
        Self { tool, title, arguments }
    }
}

/// A value is shown as JSON on one line, so that none can pass for a part of the question.
impl std::fmt::Display for Question {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut lines = vec![format!("Allow {} ({})?", self.tool, self.title)];
        let line = |(key, value)| format!("{key}: {}", json::to_text(&shortened(value)));
        lines.extend(self.arguments.iter().map(line));
        for (at, line) in lines.iter().enumerate() {
            f.write_str(if at == 0 { "" } else { "\n" })?;
            line.chars().try_for_each(|c| match c {
                '"' | '\'' | '\\' => f.write_char(c),
                // Only what a terminal would obey, or not show, is changed by this.
                _ => write!(f, "{}", c.escape_debug()),
            })?;
        }
        Ok(())
    }
}

fn shortened(value: &Value) -> Value {
    match value {
        Value::String(text)
            if let Some((at, _)) = text.char_indices().nth(MAX_SHOWN_CHARACTERS) =>
        {
            format!("{}… and {} more bytes", &text[..at], text.len() - at).into()
        }
        Value::Array(items) => items.iter().map(shortened).collect(),
        Value::Object(members) => members.iter().map(|(key, it)| (key, shortened(it))).collect(),
        other => other.clone(),
    }
}
