//! An operation as an MCP tool that every client accepts.

mod definition;
mod outline;
mod part;
mod piece;
mod shown;
mod sizes;

pub(crate) use definition::Definition;
pub(crate) use part::part;
pub(crate) use piece::CUT;
