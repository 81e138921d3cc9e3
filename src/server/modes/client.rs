//! What particular MCP clients accept.

use crate::model::Compiled;

/// An MCP client whose limits the list of tools is fitted to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
#[non_exhaustive]
pub enum Client {
    /// Claude Code
    Claude,
    /// OpenAI Codex: schemas of 5,000 bytes
    Codex,
    /// Cursor: 40 tools
    Cursor,
    /// Gemini CLI: 512 tools
    Gemini,
    /// Kimi Code
    Kimi,
    /// VS Code: 128 tools
    Vscode,
}

impl Client {
    /// Past this size Codex drops descriptions and shapes by rules of its own.
    pub(super) fn max_schema_bytes(self) -> Option<usize> {
        (self == Self::Codex).then_some(5000)
    }

    pub(super) fn max_tools(self) -> Option<usize> {
        match self {
            Self::Cursor => Some(40),
            Self::Vscode => Some(128),
            Self::Gemini => Some(512),
            Self::Claude | Self::Codex | Self::Kimi => None,
        }
    }

    /// The longest name, with the prefix that the client puts before it.
    fn max_name_length(self) -> usize {
        match self {
            Self::Claude => 128,
            Self::Gemini => 63,
            _ => 64,
        }
    }

    /// Warns of names that the client will shorten. They stay, as allow-lists hold them.
    pub(super) fn check_names(self, compiled: &Compiled, server: &str) {
        let room = self.max_name_length().saturating_sub("mcp____".len() + server.len());
        let count = compiled.tools().filter(|(_, tool)| tool.name.len() > room).count();
        if count > 0 {
            tracing::warn!(
                count,
                "some names may be too long for this client; use --max-name-length {room}"
            );
        }
    }
}
