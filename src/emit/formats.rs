//! The built-in outputs.

use std::collections::BTreeSet;

use super::{Emitter, graph, html, json, registry, report, rust, skills};

/// What every run writes.
pub(crate) const ALWAYS: [&dyn Emitter; 3] =
    [&registry::Registry, &graph::GraphJson, &report::Report];

/// A built-in output that can be chosen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum Format {
    /// A definition per tool, and the full schemas
    Json,
    /// A Rust module per service
    Rust,
    /// Skill pages for agents
    Skills,
    /// `report.html`, a page to explore the tools and the graph
    Html,
}

impl Format {
    pub(crate) const DEFAULT: [Self; 3] = [Self::Json, Self::Rust, Self::Skills];

    /// `chosen` is all the formats of the run.
    pub(crate) fn emitter(self, chosen: &BTreeSet<Self>) -> &'static dyn Emitter {
        match self {
            Self::Json => &json::Json,
            Self::Rust => &rust::Rust::Folder,
            Self::Skills => &skills::Skills,
            Self::Html if chosen.contains(&Self::Json) => &html::Html { is_beside_json: true },
            Self::Html => &html::Html { is_beside_json: false },
        }
    }
}
