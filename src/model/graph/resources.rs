//! Finds the resources in a tree of paths, and what each tool does to its resource.

use foldhash::HashMap;

use super::Action;
use super::paths::{Tool, Tree};
use super::words::{is_among, is_noise, is_plural, name_words, noun_key, opens_with_verb, words};
use crate::model::ir::{Operation, Service};

/// How many resources of one name are compared. Past this, a name tells nothing.
pub(super) const MAX_NAMESAKES: usize = 48;

/// The resources of one API, while its graph is built.
pub(super) struct Api<'a> {
    pub(super) tree: Tree<'a>,
    pub(super) resources: Vec<Draft>,
    /// For each node, its label as a noun.
    pub(super) nouns: Vec<String>,
    /// For each node, the resource that its tools belong to.
    pub(super) owners: Vec<Option<usize>>,
    /// For each tool, its resource and what it does to it.
    pub(super) roles: Vec<(usize, Action)>,
    /// Whether it has a schema for references. A nested `cluster_id` is then another system's.
    pub(super) declares_references: bool,
}

/// A resource, by its place in the tree.
pub(super) struct Draft {
    pub(super) node: usize,
    /// By action, and the plainest of each action first.
    pub(super) tools: Vec<usize>,
}

impl<'a> Api<'a> {
    pub(super) fn new(services: &[&'a Service]) -> Self {
        let tree = Tree::new(services);
        let nouns: Vec<_> =
            tree.nodes.iter().map(|node| noun_key(&noun_words(node.label))).collect();
        let mut homes = homes(&tree);
        join_split_collections(&tree, &nouns, &mut homes);

        let (mut resources, mut roles) = (Vec::<Draft>::new(), Vec::new());
        let mut owners = vec![None; tree.nodes.len()];
        for (index, tool) in tree.tools.iter().enumerate() {
            let home = homes[tool.node];
            let resource = *owners[home].get_or_insert_with(|| {
                resources.push(Draft { node: home, tools: Vec::new() });
                resources.len() - 1
            });
            owners[tool.node] = Some(resource);
            resources[resource].tools.push(index);
            let is_own = nouns[home] == nouns[tool.node];
            roles.push((resource, if is_own { action(&tree, tool) } else { Action::Other }));
        }
        for resource in &mut resources {
            resource.tools.sort_by_key(|&index| {
                let Tool { operation, parameters, .. } = &tree.tools[index];
                let is_variant = operation.path_and_query().1.is_some();
                (
                    roles[index].1,
                    operation.deprecated,
                    parameters.len(),
                    is_variant,
                    &operation.name,
                )
            });
        }
        let mut schemas = services.iter().flat_map(|service| service.schemas.iter());
        let declares_references = schemas.any(|(_, schema)| schema.details().refers_to.is_some());
        Self { tree, resources, nouns, owners, roles, declares_references }
    }

    pub(super) fn has_short_name(&self, resource: usize) -> bool {
        words(self.tree.nodes[self.resources[resource].node].label).nth(1).is_none()
    }

    /// The tools of a resource that do `action`.
    pub(super) fn tools(&self, resource: usize, action: Action) -> impl Iterator<Item = usize> {
        self.resources[resource]
            .tools
            .iter()
            .copied()
            .filter(move |&tool| self.roles[tool].1 == action)
    }

    pub(super) fn can(&self, resource: usize, action: Action) -> bool {
        self.tools(resource, action).next().is_some()
    }
}

/// The words of a segment as the name of a thing. `/me` is a user.
pub(super) fn noun_words(label: &str) -> Vec<String> {
    let mut all = name_words(if label == "me" { "user" } else { label });
    if all.len() > 1 && all.last().is_some_and(|last| last.starts_with('v') && is_noise(last)) {
        all.pop();
    }
    all
}

/// For each node, the node of the resource that its tools belong to.
fn homes(tree: &Tree<'_>) -> Vec<usize> {
    let mut is_resource: Vec<_> = (0..tree.nodes.len()).map(|node| is_thing(tree, node)).collect();
    let mut homes: Vec<_> = (0..tree.nodes.len()).collect();
    // Children come first, since a segment with actions below it is a resource for their sake.
    for (index, node) in tree.nodes.iter().enumerate().rev() {
        let gathers = !node.below_item && !is_noise(tree.nodes[node.parent].label);
        if !is_resource[index] && !node.tools.is_empty() && (is_resource[node.parent] || gathers) {
            is_resource[node.parent] = true;
            homes[index] = node.parent;
        }
    }
    homes
}

/// Whether a segment names a thing, as `comments`, and not an action, as `cancel`.
fn is_thing(tree: &Tree<'_>, index: usize) -> bool {
    let node = &tree.nodes[index];
    let has_read = tree.tools_at(index).any(|tool| tool.operation.method == "GET");
    let has_write = tree.tools_at(index).any(|tool| !tool.operation.hints.read_only);
    let is_noun = !opens_with_verb(node.label) && (is_plural(node.label) || has_read && has_write);
    !node.tools.is_empty() && (node.parameter.is_some() || is_noun)
}

/// Joins `POST /users/{id}/playlists` to `/playlists/{id}`: made at one path, kept at another.
fn join_split_collections(tree: &Tree<'_>, nouns: &[String], homes: &mut [usize]) {
    let has_items = |node| tree.tools_at(node).any(|tool| tool.on_item);
    let posts =
        |node| tree.tools_at(node).filter(|tool| !tool.on_item && tool.operation.method == "POST");
    let mut keepers = HashMap::<&str, Vec<usize>>::default();
    for node in (1..nouns.len()).filter(|&node| has_items(node) && posts(node).next().is_none()) {
        keepers.entry(&nouns[node]).or_default().push(node);
    }
    let chain = |node| tree.ancestry(node).map(|at| &nouns[at]);
    let mut moved: Vec<_> = (0..nouns.len()).collect();
    for maker in 1..nouns.len() {
        if has_items(maker) || homes[maker] != maker || tree.nodes[maker].tools.is_empty() {
            continue;
        }
        let creates = posts(maker).any(|tool| says_create(tool.operation));
        let is_same = |&&keeper: &&usize| {
            let mut longer = chain(maker);
            let is_shortening = chain(keeper).all(|noun| longer.any(|other| other == noun));
            is_shortening && (creates || chain(keeper).count() == chain(maker).count())
        };
        let namesakes =
            keepers.get(nouns[maker].as_str()).into_iter().flatten().take(MAX_NAMESAKES);
        let best = namesakes
            .filter(is_same)
            .max_by_key(|&&at| (chain(at).count(), tree.nodes[at].tools.len()));
        moved[maker] = best.copied().unwrap_or(maker);
    }
    for home in homes {
        *home = moved[*home];
    }
}

fn action(tree: &Tree<'_>, tool: &Tool<'_>) -> Action {
    let node = &tree.nodes[tool.node];
    let operation = tool.operation;
    let is_many = !tool.on_item && (node.parameter.is_some() || is_plural(node.label));
    let has = |method| tree.tools_at(tool.node).any(|tool| tool.operation.method == method);
    match operation.method.as_str() {
        _ if operation.path.contains('#') => Action::Other,
        "GET" if is_many => Action::List,
        "GET" => Action::Get,
        "POST" if says_create(operation) => Action::Create,
        "POST" if operation.hints.read_only || says_read(operation) => Action::Other,
        // A lone POST to a plural is as often a report.
        "POST" if is_many && (node.parameter.is_some() || has("GET") || says_add(operation)) => {
            Action::Create
        }
        "POST" if tool.on_item => Action::Update,
        "PUT" if says_create(operation) && !has("POST") => Action::Create,
        "PUT" | "PATCH" => Action::Update,
        "DELETE" if tool.on_item || node.parameter.is_none() => Action::Delete,
        _ => Action::Other,
    }
}

/// The first words of the title and of the id's last part.
fn verbs(operation: &Operation) -> impl Iterator<Item = &str> {
    let id = operation.operation_id.as_deref().and_then(|id| id.rsplit(['.', '/']).next());
    [Some(operation.title.as_str()), id].into_iter().flatten().filter_map(|text| words(text).next())
}

fn says_create(operation: &Operation) -> bool {
    verbs(operation).any(|verb| is_among(verb, &["create", "creates"]))
}

fn says_add(operation: &Operation) -> bool {
    verbs(operation)
        .any(|verb| is_among(verb, &["add", "adds", "new", "post", "register", "upload"]))
}

fn says_read(operation: &Operation) -> bool {
    verbs(operation)
        .any(|verb| is_among(verb, &["get", "list", "search", "query", "find", "fetch"]))
}
