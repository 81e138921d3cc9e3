//! The integration tests, in one binary because each costs a link.

mod loading;
mod lowering;
mod output;
mod properties;
mod shaping;
mod support;
