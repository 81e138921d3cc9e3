//! Which tools give out the ids of a resource.

use foldhash::HashMap;

use super::Action;
use super::paths::Tool;
use super::resources::Api;
use super::words::{is_noise, name_words, noun_key};

/// How many tools are named as giving one id.
const MAX_GIVERS: usize = 4;

/// The tools that find things which have no list of their own.
pub(super) struct Finders<'a> {
    api: &'a Api<'a>,
    /// By noun, the list that needs the fewest ids.
    lists: HashMap<&'a str, Vec<usize>>,
    /// By noun, a search for it alone, such as `/search/movies`.
    searches_for: HashMap<&'a str, usize>,
    /// Searches of the whole API, each with the nouns that its description has.
    pub(super) searches: Vec<(usize, Vec<String>)>,
}

impl<'a> Finders<'a> {
    pub(super) fn new(api: &'a Api<'a>) -> Self {
        let mut finders = Self {
            api,
            lists: HashMap::default(),
            searches_for: HashMap::default(),
            searches: Vec::new(),
        };
        for (index, tool) in
            api.tree.tools.iter().enumerate().filter(|(_, tool)| !tool.operation.deprecated)
        {
            if api.tree.nodes[api.tree.nodes[tool.node].parent].label == "search" {
                finders.searches_for.insert(&api.nouns[tool.node], index);
            } else if api.roles[index].1 == Action::List {
                finders.lists.entry(&api.nouns[tool.node]).or_default().push(index);
            } else if finders.is_search(tool)
                && finders.is_at_top(tool.node)
                && finders.searches.len() < MAX_GIVERS
            {
                let nouns = name_words(&tool.operation.description)
                    .into_iter()
                    .map(|word| noun_key(&[word]));
                finders.searches.push((index, nouns.collect()));
            }
        }
        for lists in finders.lists.values_mut() {
            lists.sort_by_key(|&tool| api.tree.tools[tool].parameters.len());
            lists.truncate(1);
        }
        finders
    }

    fn is_search(&self, tool: &Tool<'_>) -> bool {
        self.api.tree.nodes[tool.node].label == "search" && !tool.on_item
    }

    fn is_at_top(&self, node: usize) -> bool {
        let tree = &self.api.tree;
        tree.ancestry(node).skip(1).all(|at| is_noise(tree.nodes[at].label))
    }

    /// The tools whose replies hold ids of a resource: those that only read come first.
    pub(super) fn givers(&self, resource: usize) -> Vec<usize> {
        let api = self.api;
        let node = api.resources[resource].node;
        let tool = |index: usize| &api.tree.tools[index];
        let mut all: Vec<_> = api.tools(resource, Action::List).take(1).collect();
        all.extend(
            api.tools(resource, Action::Other).filter(|&it| self.is_search(tool(it))).take(1),
        );
        all.extend(api.tools(resource, Action::Get).filter(|&it| !tool(it).on_item).take(1));
        let (noun, has_none) = (&api.nouns[node], all.is_empty());
        if self.is_at_top(node) {
            all.extend(self.searches_for.get(noun.as_str()));
            let searches = self.searches.iter().filter(|(_, nouns)| nouns.contains(noun));
            all.extend(searches.map(|(it, _)| it));
            all.extend(self.lists.get(noun.as_str()).filter(|_| has_none).into_iter().flatten());
        }
        if has_none {
            // Such as `/pets/findByStatus`.
            let selects = |&it: &usize| {
                tool(it).operation.method == "GET" && !api.tree.nodes[tool(it).node].below_item
            };
            all.extend(api.tools(resource, Action::Other).filter(selects).take(1));
        }
        all.truncate(MAX_GIVERS - 1);
        all.extend(api.tools(resource, Action::Create).take(1));
        all
    }
}
