//! The English that search knows, and the report page's filter too.

/// Synonyms. The file says how they are written.
pub(crate) const LEXICON: &str = include_str!("search/lexicon.txt");

/// The verbs of one intent, with commas between them.
#[derive(Clone, Copy, serde::Serialize)]
pub(crate) struct Verbs {
    /// Those that tell the intent and nothing more.
    pub(crate) plain: &'static str,
    /// Those that may also be in a tool's name.
    pub(crate) telling: &'static str,
}

pub(crate) const READ: Verbs = Verbs {
    plain: "get,list,show,see,view,read,fetch,retrieve,display,describe,inspect,browse,tell,\
         give me,look at,details,what,which,who,when,where,how many,how much,is,are,does,did,\
         pull up,bring up,find out,enumerate,whose,why,was,were,has,how long,how often,how far",
    telling: "find,search,query,look up,look for,download,count,check if,check whether,locate,\
         look through,track down,compare,preview,summarize",
};

pub(crate) const CREATE: Verbs = Verbs {
    plain: "create,add,make,new,set up,spin up,provision,define,write,insert,issue a,issue an,\
         file a,file an,stand up,draw up,put together,whip up,jot down,establish",
    telling: "grant,open,register,start,begin,launch,post,publish,submit,upload,generate,raise,\
         schedule,book,place,append,put,save,store,invite,attach,reserve,record a,log a,\
         compose,draft,enroll,sign up,onboard,initiate,duplicate,clone,leave a comment,\
         leave a note,leave a review",
};

pub(crate) const UPDATE: Verbs = Verbs {
    plain: "update,edit,change,modify,alter,adjust,amend,set,tweak,revise,make changes to",
    telling: "rename,replace,patch,configure,close,reopen,mark,switch,increase,decrease,turn,\
         correct,fix,retitle,reword,rewrite,overwrite,reschedule,postpone,reassign,reconfigure,\
         customize,resize,extend,shorten,reduce,lower,bump,toggle,swap",
};

pub(crate) const DELETE: Verbs = Verbs {
    plain: "delete,remove,get rid of,tear down,erase,discard,wipe,throw away,throw out,\
         do away with,ditch,eliminate,expunge",
    telling: "destroy,drop,kill,kick,revoke,cancel,stop,clear,purge,uninstall,unregister,detach,\
         leave,terminate,take away,take off,scrap,trash,call off,prune,clean up,decommission,\
         deprovision,deregister,unlink,unassign,disconnect,evict,expel,rescind,retract",
};

/// Words that say nothing of which tool is meant.
pub(crate) const STOP_WORDS: &[&str] = &[
    "a",
    "about",
    "am",
    "an",
    "and",
    "any",
    "are",
    "as",
    "at",
    "be",
    "been",
    "being",
    "by",
    "can",
    "could",
    "did",
    "do",
    "does",
    "for",
    "from",
    "has",
    "have",
    "how",
    "if",
    "in",
    "into",
    "is",
    "it",
    "its",
    "need",
    "of",
    "on",
    "onto",
    "or",
    "please",
    "s",
    "should",
    "so",
    "some",
    "specified",
    "that",
    "the",
    "their",
    "them",
    "then",
    "there",
    "these",
    "this",
    "those",
    "to",
    "want",
    "was",
    "were",
    "what",
    "when",
    "where",
    "whether",
    "which",
    "will",
    "with",
    "would",
];
