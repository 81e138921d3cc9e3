//! What a request wants done, as its verb tells, and how well each kind of tool serves that.

use crate::model::graph::Action;
use crate::present::vocabulary::{CREATE, DELETE, READ, UPDATE, Verbs};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Intent {
    /// There is no verb, as in "latest release", which mostly asks to see something.
    Unsaid,
    Read,
    Create,
    Update,
    Delete,
    /// Some other change, as in "merge the branch".
    Act,
}

const VERBS: [(Intent, Verbs); 4] = [
    (Intent::Read, READ),
    (Intent::Create, CREATE),
    (Intent::Update, UPDATE),
    (Intent::Delete, DELETE),
];

/// The verb that a request opens with.
pub(super) struct Verb {
    pub(super) intent: Intent,
    /// How many words it has.
    pub(super) length: usize,
    /// Whether it tells only the intent, as "make" does.
    pub(super) is_plain: bool,
}

impl Verb {
    /// The longest known verb at the start of these words, which are in lower case.
    pub(super) fn at_start(words: &[String]) -> Option<Self> {
        let known = VERBS.iter().flat_map(|&(intent, Verbs { plain, telling })| {
            let all = move |list: &'static str, is_plain| {
                list.split(',').map(move |verb| (intent, verb, is_plain))
            };
            all(plain, true).chain(all(telling, false))
        });
        let found = known.filter_map(|(intent, verb, is_plain)| {
            let length = verb.split(' ').count();
            verb.split(' ').eq(words.get(..length)?).then_some(Self { intent, length, is_plain })
        });
        found.max_by_key(|verb| verb.length)
    }
}

/// What a tool does, as far as an intent can tell.
#[derive(Clone, Copy)]
pub(super) struct Effect {
    pub(super) action: Action,
    pub(super) read_only: bool,
    /// Whether it is about whoever calls it, as `/me/albums` is.
    pub(super) is_personal: bool,
    /// The intent of the verb that its title opens with.
    pub(super) titled: Option<Intent>,
}

impl Intent {
    /// The factor for a tool's score. `wants_many` says whether the request is about a plural.
    pub(super) fn fit(self, effect: Effect, wants_many: bool) -> f32 {
        let reads = effect.read_only || effect.titled == Some(Self::Read);
        let number = match (effect.action, wants_many) {
            (Action::List, false) => 0.9,
            (Action::Get, true) => 0.8,
            _ => 1.0,
        };
        match (self, effect.action) {
            (Self::Unsaid | Self::Read, _) if reads => number,
            (Self::Unsaid, Action::Delete) => 0.65,
            (Self::Unsaid, _) => 0.75,
            (Self::Read, Action::Other | Action::Create) => 0.6,
            (Self::Read, _) => 0.5,
            (_, _) if reads => 0.55,
            (Self::Create, Action::Create)
            | (Self::Update, Action::Update)
            | (Self::Delete, Action::Delete) => 1.0,
            _ if effect.titled == Some(self) => 1.0,
            (Self::Act, Action::Delete) => 0.75,
            (Self::Act, Action::Update) => 0.9,
            (Self::Act, _) => 1.0,
            (_, Action::Other) => 0.8,
            (Self::Delete, _) | (_, Action::Delete) => 0.55,
            _ => 0.7,
        }
    }
}
