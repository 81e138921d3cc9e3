//! `--yes`, and asking on the terminal.

use std::io::{self, IsTerminal};
use std::sync::Mutex;

use super::print::note;
use crate::runtime::{Builder, CallError, Question};

#[derive(Clone, Copy, clap::Args)]
pub(super) struct Consent {
    /// Agree to each call that the config's `confirm` would ask about
    #[arg(long, short)]
    yes: bool,
}

impl Consent {
    pub(super) fn can_be_given(self) -> bool {
        self.yes || has_terminal()
    }

    pub(super) fn apply(self, builder: Builder) -> Builder {
        builder.on_confirm(move |question| async move {
            if self.yes {
                return Ok(true);
            }
            let asking = tokio::task::spawn_blocking(move || ask(&question));
            asking.await.unwrap_or(Ok(false))
        })
    }
}

fn has_terminal() -> bool {
    io::stdin().is_terminal() && io::stderr().is_terminal()
}

fn ask(question: &Question) -> Result<bool, CallError> {
    /// The calls of a batch or a script run side by side, and their questions may not.
    static TERMINAL: Mutex<()> = Mutex::new(());

    if !has_terminal() {
        let message = format!("`{}` needs confirmation, and there is no terminal", question.tool);
        return Err(CallError::user(message).with_help("Nothing was sent. --yes agrees to it."));
    }
    let (_turn, mut answer) = (TERMINAL.lock(), String::new());
    note!("{question}\nType yes to go on:");
    _ = io::stdin().read_line(&mut answer);
    Ok(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
}
