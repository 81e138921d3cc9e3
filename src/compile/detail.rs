//! How much of a spec a command needs.

/// How much of a spec is read. Each level includes those before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Detail {
    /// All that calls need.
    Requests,
    /// The schemas of replies too.
    #[default]
    Responses,
    /// The examples of replies too.
    Examples,
    /// Faults that cost no tool too.
    Structure,
}
