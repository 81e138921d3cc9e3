//! What a request wants done, as its verb tells, and how well each kind of tool serves that.

use crate::model::graph::Action;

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

/// Verbs that tell the intent and nothing more, and verbs that may also be in a tool's name.
const VERBS: [(Intent, &str, &str); 4] = [
    (
        Intent::Read,
        "get,list,show,see,view,read,fetch,retrieve,display,describe,inspect,browse,tell,\
         give me,look at,details,what,which,who,when,where,how many,how much,is,are,does,did,\
         pull up,bring up,find out,enumerate,whose,why,was,were,has,how long,how often,how far",
        "find,search,query,look up,look for,download,count,check if,check whether,locate,\
         look through,track down,compare,preview,summarize",
    ),
    (
        Intent::Create,
        "create,add,make,new,set up,spin up,provision,define,write,insert,issue a,issue an,\
         file a,file an,stand up,draw up,put together,whip up,jot down,establish",
        "grant,open,register,start,begin,launch,post,publish,submit,upload,generate,raise,\
         schedule,book,place,append,put,save,store,invite,attach,reserve,record a,log a,\
         compose,draft,enroll,sign up,onboard,initiate,duplicate,clone,leave a comment,\
         leave a note,leave a review",
    ),
    (
        Intent::Update,
        "update,edit,change,modify,alter,adjust,amend,set,tweak,revise,make changes to",
        "rename,replace,patch,configure,close,reopen,mark,switch,increase,decrease,turn,\
         correct,fix,retitle,reword,rewrite,overwrite,reschedule,postpone,reassign,reconfigure,\
         customize,resize,extend,shorten,reduce,lower,bump,toggle,swap",
    ),
    (
        Intent::Delete,
        "delete,remove,get rid of,tear down,erase,discard,wipe,throw away,throw out,\
         do away with,ditch,eliminate,expunge",
        "destroy,drop,kill,kick,revoke,cancel,stop,clear,purge,uninstall,unregister,detach,\
         leave,terminate,take away,take off,scrap,trash,call off,prune,clean up,decommission,\
         deprovision,deregister,unlink,unassign,disconnect,evict,expel,rescind,retract",
    ),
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
        let known = VERBS.iter().flat_map(|&(intent, plain, telling)| {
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
