//! Loads every file that a spec's references lead to, and notes the names that schemas declare.

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use url::Url;

use super::{Missing, Place, Spec};
use crate::compile::load::{self, Document, Node, Scope};
use crate::model::Diagnostic;

const KEYS: [&str; 6] =
    ["$ref", "$dynamicRef", "discriminator", "$id", "$anchor", "$dynamicAnchor"];

impl Spec {
    /// Starts from a spec's own document. A file that cannot be had is a fault only where it is used.
    pub(crate) fn resolve(root: Document, scope: &Scope, warnings: &mut Vec<Diagnostic>) -> Self {
        let mut spec = Self::default();
        spec.named.insert(root.origin.url.clone(), Ok(Place { document: 0, index: 0 }));
        spec.documents.push(root);
        let mut loaded: HashMap<Url, usize> =
            HashMap::from_iter([(spec.documents[0].origin.url.clone(), 0)]);
        let mut scanned = 0;
        while scanned < spec.documents.len() {
            let wave = scanned..spec.documents.len();
            scanned = wave.end;
            let mut wanted: Vec<Url> = wave.flat_map(|document| spec.scan(document)).collect();
            let mut seen = HashSet::default();
            wanted.retain(|url| !spec.named.contains_key(url) && seen.insert(url.clone()));
            spec.names_other_files |= !wanted.is_empty();
            let results: Vec<_> = wanted.par_iter().map(|url| spec.fetch(url, scope)).collect();
            for (url, result) in wanted.into_iter().zip(results) {
                let place = result.map(|(document, mut its_warnings)| {
                    // Two URLs can lead to one file, through a link.
                    let document =
                        *loaded.entry(document.origin.url.clone()).or_insert_with(|| {
                            warnings.append(&mut its_warnings);
                            spec.documents.push(document);
                            spec.documents.len() - 1
                        });
                    Place { document, index: 0 }
                });
                spec.named.insert(url, place);
            }
        }
        spec
    }

    fn fetch(&self, url: &Url, scope: &Scope) -> Result<(Document, Vec<Diagnostic>), Missing> {
        // What is beside a spec's `$self` is taken from beside the spec.
        let root = &self.documents[0];
        let beside = own_url(root)
            .and_then(|own| own.make_relative(url))
            .and_then(|path| root.origin.url.join(&path).ok());
        let origin = scope.admit(url).or_else(|| scope.admit(&beside?)).ok_or(Missing::Refused)?;
        let mut warnings = Vec::new();
        let document = load::load(origin, &mut warnings).map_err(Missing::Broken)?;
        Ok((document, warnings))
    }

    /// Notes the names that a document declares, and gives the URLs that it refers to.
    fn scan(&mut self, number: usize) -> Vec<Url> {
        let document = &self.documents[number];
        let marked = document.members_named(&KEYS);
        self.named
            .extend(own_url(document).map(|url| (url, Ok(Place { document: number, index: 0 }))));
        self.has_ids |= marked.iter().any(|(key, value)| *key == "$id" && declares_id(*value));
        let mut wanted = Vec::new();
        let mut want = |reference: Node<'_>| {
            let address = reference
                .as_str()
                .and_then(|text| text.split('#').next())
                .filter(|address| !address.is_empty());
            wanted.extend(
                address
                    .into_iter()
                    .flat_map(|address| candidates(reference, address, self.has_ids)),
            );
        };
        for (key, value) in marked {
            let Some(owner) = value.ancestors().nth(1) else { continue };
            let place = Place { document: number, index: owner.index };
            match (key, value.as_str()) {
                ("$ref" | "$dynamicRef", Some(_)) => {
                    self.references += 1;
                    want(value);
                }
                ("$id", _) if declares_id(value) => {
                    self.named.entry(base_url(value, true)).or_insert(Ok(place));
                }
                ("$id" | "$anchor" | "$dynamicAnchor", Some(name)) => {
                    self.anchors.insert(
                        (base_url(value, self.has_ids), name.trim_start_matches('#').to_owned()),
                        place,
                    );
                }
                ("discriminator", None) => {
                    let targets = value
                        .get("mapping")
                        .into_iter()
                        .flat_map(Node::entries)
                        .map(|(_, target)| target);
                    targets
                        .filter(|target| target.as_str().is_some_and(is_address))
                        .for_each(&mut want);
                }
                _ => {}
            }
        }
        wanted
    }
}

/// Whether a discriminator's mapping may lead to a file.
fn is_address(text: &str) -> bool {
    text.contains(['/', '#'])
        || [".json", ".yaml", ".yml"].iter().any(|ending| text.ends_with(ending))
}

fn own_url(document: &Document) -> Option<Url> {
    document.origin.url.join(document.root().text_at("$self")?).ok()
}

pub(super) fn declares_id(id: Node<'_>) -> bool {
    id.as_str().is_some_and(|id| !id.starts_with('#'))
}

/// What a reference at `node` is relative to: the `$id`s around it, the `$self`, the file.
pub(super) fn base_url(node: Node<'_>, has_ids: bool) -> Url {
    let document = node.document;
    let around = node.ancestors().take_while(|_| has_ids);
    let ids: Vec<_> = around
        .filter_map(|schema| schema.get("$id").filter(|id| declares_id(*id))?.as_str())
        .collect();
    let start = own_url(document).unwrap_or_else(|| document.origin.url.clone());
    let mut base = ids.iter().rev().fold(start, |base, id| base.join(id).unwrap_or(base));
    base.set_fragment(None);
    base
}

/// What `address` names by the standard, then relative to the file, as many authors mean it.
pub(super) fn candidates(
    node: Node<'_>,
    address: &str,
    has_ids: bool,
) -> impl Iterator<Item = Url> + use<> {
    let by_standard = base_url(node, has_ids).join(address).ok();
    let by_file =
        node.document.origin.url.join(address).ok().filter(|url| Some(url) != by_standard.as_ref());
    by_standard.into_iter().chain(by_file)
}
