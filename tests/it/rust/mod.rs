//! Generated Rust: its types, the crates that are built from it, and `mcpgen new`.

mod cargo;
mod crates;
mod fresh;
mod new;
mod round_trip;
mod types;
