//! Builds the graph, one API at a time.

use foldhash::HashMap;
use indexmap::IndexMap;
use petgraph::graph::NodeIndex;
use rayon::prelude::*;

use super::givers::Finders;
use super::needs::Reader;
use super::nouns::Nouns;
use super::resources::Api;
use super::words::{is_noise, singular};
use super::{Action, Edge, EdgeKind, Graph, Member, Resource, Use};
use super::{declared, links};
use crate::model::ir::Service;
use crate::support::text::snake_case;

/// The graph of one API. Its indices count from its own first resource.
#[derive(Default)]
pub(super) struct Part {
    pub(super) resources: Vec<Resource>,
    pub(super) edges: Vec<(usize, usize, Edge)>,
    pub(super) members: Vec<(String, Member)>,
    /// Each search of the whole API, after its service.
    searches: Vec<(String, String)>,
}

impl Graph {
    /// Reads requests and links only, so it is the same whether or not replies were compiled.
    pub(crate) fn build(services: &[Service]) -> Self {
        let mut apis = IndexMap::<_, Vec<_>>::new();
        let (declaring, by_paths): (Vec<_>, Vec<_>) =
            services.iter().partition(|it| declared::declares_subjects(it));
        for service in by_paths {
            let url = service.default_base_url().filter(|url| url.contains("://"));
            let origin = url.map(|url| url.trim_end_matches('/').to_owned());
            apis.entry(origin.ok_or(&service.name)).or_default().push(service);
        }
        let apis: Vec<_> = apis.into_values().collect();
        let parts: Vec<_> = apis.par_iter().map(|services| Part::new(services)).collect();
        let mut graph = Self::default();
        parts
            .into_iter()
            .chain(declaring.into_iter().map(declared::part))
            .for_each(|part| graph.add(part));
        graph
    }

    fn add(&mut self, part: Part) {
        let offset = self.inner.node_count();
        for mut resource in part.resources {
            resource.index = self.inner.node_count();
            self.by_service.entry(resource.service.clone()).or_default().push(resource.index);
            self.inner.add_node(resource);
        }
        // Petgraph lists the edges of a node from the last to the first.
        for (from, to, edge) in part.edges.into_iter().rev() {
            self.inner.add_edge(NodeIndex::new(from + offset), NodeIndex::new(to + offset), edge);
        }
        for (service, tool) in part.searches {
            self.searches.entry(service).or_default().push(tool);
        }
        self.members.reserve(part.members.len());
        for (name, mut member) in part.members {
            member.resource += offset;
            member.uses.iter_mut().for_each(|used| used.resource += offset);
            self.members.insert(name, member);
        }
    }
}

impl Part {
    fn new(services: &[&Service]) -> Self {
        let api = Api::new(services);
        let nouns = Nouns::new(&api);
        let mut uses: Vec<_> = (api.tree.tools.par_iter().with_min_len(128))
            .map_init(|| Reader::new(&api, &nouns), Reader::uses)
            .collect();
        links::add(&api, &mut uses);

        let finders = Finders::new(&api);
        let all = || (0..api.resources.len()).into_par_iter();
        let mut resources: Vec<_> = all().map(|index| resource(&api, index, &finders)).collect();
        tell_ids_apart(&mut resources);
        let edges: Vec<_> = all().flat_map_iter(|from| edges(&api, from, &uses)).collect();
        for &(from, to, _) in &edges {
            resources[from].prominence += 1;
            resources[to].prominence += 1;
        }
        let members = (api.tree.tools.iter().zip(&api.roles).zip(uses))
            .map(|((tool, &(resource, action)), mut uses)| {
                let rarity = |used: &Use| {
                    resources[resource].rarity(
                        &resources[used.resource],
                        used.required,
                        used.fields,
                    )
                };
                uses.sort_by_key(|used| used.is_within_argument().then(|| rarity(used)));
                (tool.operation.name.clone(), Member { resource, action, uses })
            })
            .collect();
        let searches = finders.searches.iter().map(|&(tool, _)| &api.tree.tools[tool]);
        let searches =
            searches.map(|tool| (tool.service.name.clone(), tool.operation.name.clone()));
        Self { resources, edges, members, searches: searches.collect() }
    }
}

fn resource(api: &Api<'_>, index: usize, finders: &Finders<'_>) -> Resource {
    let Api { tree, roles, .. } = api;
    let draft = &api.resources[index];
    let name_of = |tool: usize| tree.tools[tool].operation.name.clone();
    let main = &tree.tools[api.tools(index, Action::Create).next().unwrap_or(draft.tools[0])];
    let labels =
        tree.ancestry(draft.node).map(|at| tree.nodes[at].label).filter(|label| !is_noise(label));
    let mut steps: Vec<_> = labels.map(snake_case).filter(|step| !step.is_empty()).collect();
    let name = singular(steps.first().unwrap_or(&main.service.name));
    steps.push(main.service.name.clone());
    steps.reverse();
    Resource {
        index,
        prominence: draft.tools.len(),
        id: steps.join("."),
        service: main.service.name.clone(),
        name,
        tools: draft.tools.iter().map(|&tool| (name_of(tool), roles[tool].1)).collect(),
        givers: finders.givers(index).into_iter().map(name_of).collect(),
    }
}

/// Paths that differ only in versions or parameters give one id. Each then gets its first tool too.
fn tell_ids_apart(resources: &mut [Resource]) {
    let mut counts = HashMap::<String, usize>::default();
    for resource in &*resources {
        *counts.entry(resource.id.clone()).or_default() += 1;
    }
    for resource in resources.iter_mut().filter(|resource| counts[&resource.id] > 1) {
        resource.id = format!("{}@{}", resource.id, resource.tools[0].0);
    }
}

/// What a resource needs: the parents of all its tools, and the ids that make or change it.
fn edges(api: &Api<'_>, from: usize, uses: &[Vec<Use>]) -> Vec<(usize, usize, Edge)> {
    let all = &api.resources[from].tools;
    let mut makers: Vec<_> = api.tools(from, Action::Create).collect();
    let is_made = !makers.is_empty();
    if !is_made {
        makers.clone_from(all);
    }
    // A view such as `/pods/{name}/status` takes the parent's body, and is not what needs its ids.
    let parent = api.owners[api.tree.nodes[api.resources[from].node].parent].filter(|_| !is_made);
    let parents = parent
        .into_iter()
        .flat_map(|parent| api.tools(parent, Action::Create))
        .flat_map(|tool| &uses[tool]);
    let inherited: Vec<_> = parents
        .filter(|used| used.kind != EdgeKind::Parent && used.via.contains('.'))
        .map(|used| &used.via)
        .collect();
    let mut found = IndexMap::<usize, Edge>::new();
    for &tool in makers.iter().chain(all) {
        let writes = !api.tree.tools[tool].operation.hints.read_only;
        let shapes =
            matches!(api.roles[tool].1, Action::Create | Action::Update) || !is_made && writes;
        let counts = |used: &&Use| {
            shapes
                || used.kind == EdgeKind::Link
                || used.required && (!is_made || used.kind == EdgeKind::Parent)
        };
        for used in uses[tool]
            .iter()
            .filter(|used| used.resource != from && !inherited.contains(&&used.via))
            .filter(counts)
        {
            found.entry(used.resource).or_insert_with(|| {
                let insists = |&maker: &usize| {
                    uses[maker].iter().any(|it| it.resource == used.resource && it.required)
                };
                let tool = api.tree.tools[tool].operation.name.clone();
                Edge {
                    kind: used.kind,
                    via: used.via.clone(),
                    tool,
                    required: makers.iter().all(insists),
                }
            });
        }
    }
    found.into_iter().map(|(to, edge)| (from, to, edge)).collect()
}
