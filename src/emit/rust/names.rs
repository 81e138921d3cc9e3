//! Names the definitions of a service. Tools choose first, then shared schemas, then the rest.

use foldhash::HashMap;

use super::idents::{Scope, camel};
use super::model::{Def, DefId, Origin, Shape, Site, Ty};
use super::unions::is_name;

/// What generated code uses without a path, and `New`, which would be named like its constructor.
const RESERVED: &[&str] = &[
    "BTreeMap",
    "Box",
    "Client",
    "Default",
    "Deserialize",
    "From",
    "Into",
    "New",
    "Nullable",
    "Option",
    "Result",
    "Serialize",
    "String",
    "Value",
    "Vec",
];

/// `prefix` is what all the tools' names start with.
pub(super) fn assign(defs: &mut [Def<'_>], prefix: &str) {
    let mut order: Vec<DefId> = (0..defs.len()).collect();
    // Sorted by name, so that the order of the spec decides as little as it can.
    order.sort_by_key(|id| match defs[*id].origin {
        Origin::Tool { operation, .. } => (0, 0, operation.name.as_str()),
        Origin::Shared(name) => (1, name.len(), name),
        Origin::Variant(name) => (2, name.len(), name),
        Origin::Id(resource) => {
            (3, usize::from(defs[*id].shape == Shape::Id(Ty::String)), resource)
        }
        Origin::Inline { .. } => (4, 0, ""),
    });
    let mut scope = Scope::reserving(RESERVED);
    for id in order {
        defs[id].name = match defs[id].origin {
            Origin::Tool { operation, .. } => {
                let name = camel(operation.name.strip_prefix(prefix).unwrap_or(&operation.name));
                scope.take_any([name.clone(), name + "Args"])
            }
            Origin::Shared(name) => scope.take_any(of_shared(name, "Model")),
            Origin::Variant(name) => scope.take_any(of_shared(name, "Fields")),
            Origin::Id(resource) => scope.take_any(["Id", "Key"].map(|end| camel(resource) + end)),
            Origin::Inline { site, title, is_reused } => match defs[id].shape.scalars() {
                Some(variants) => {
                    scope.take(variants.iter().map(Ty::word).collect::<Vec<_>>().join("Or"))
                }
                None => scope.take_any(of_inline(site, &defs[site.owner].name, title, is_reused)),
            },
        };
    }
}

/// `io.k8s.core.v1.Pod` gives `Pod`, `V1Pod` and `CoreV1Pod`, and last `PodModel`.
fn of_shared<'a>(id: &'a str, suffix: &'a str) -> impl Iterator<Item = String> + 'a {
    const FILLER: [&str; 9] = [
        "components",
        "schemas",
        "schema",
        "properties",
        "content",
        "application~1json",
        "json",
        "yaml",
        "yml",
    ];
    let mut steps: Vec<_> = id
        .split(['.', '/', '#'])
        .filter(|step| !step.is_empty() && !FILLER.contains(step))
        .collect();
    if steps.is_empty() {
        steps.push(id);
    }
    let last_word =
        steps.iter().rposition(|step| step.starts_with(char::is_alphabetic)).unwrap_or(0);
    let shortest = camel(&steps[last_word..].join(" "));
    let longer = (0..last_word).rev().take(2).map(move |from| camel(&steps[from..].join(" ")));
    [shortest.clone()].into_iter().chain(longer).chain([shortest + suffix])
}

/// A type that several owners use is named after none of them, if that can be.
fn of_inline<'a>(
    site: Site<'a>,
    owner: &'a str,
    title: &'a str,
    is_reused: bool,
) -> impl Iterator<Item = String> + 'a {
    let choices = [
        (is_reused && is_name(title), "", ["", title, ""]),
        (is_reused && !site.key.is_empty(), "", ["", site.key, site.part]),
        (true, owner, [site.outer, site.key, site.part]),
    ];
    choices.into_iter().filter(|(applies, ..)| *applies).map(|(_, owner, words)| {
        let name = words
            .into_iter()
            .filter(|word| !word.is_empty())
            .fold(owner.to_owned(), |name, word| name + &camel(word));
        // Only an empty key leaves a type with no word of its own.
        if name == owner { name + "Part" } else { name }
    })
}

/// Gives `Customer::id`, and any field called `customer_id`, the type `CustomerId` if there is one.
pub(super) fn spread_ids(defs: &mut [Def<'_>]) {
    let newtypes = defs.iter().enumerate().filter_map(|(id, def)| match &def.shape {
        Shape::Id(inner) => Some(((def.name.clone(), inner.clone()), id)),
        _ => None,
    });
    let newtypes: HashMap<_, _> = newtypes.collect();
    for def in defs.iter_mut().filter(|def| !matches!(def.origin, Origin::Tool { .. })) {
        let Shape::Struct { fields, .. } = &mut def.shape else { continue };
        for field in fields
            .iter_mut()
            .filter(|field| ["id", "Id", "ID"].iter().any(|end| field.key.ends_with(end)))
        {
            let wanted =
                if field.key == "id" { format!("{}Id", def.name) } else { camel(field.key) };
            let core = field.ty.core_mut(false);
            if let Some(id) = newtypes.get(&(wanted, core.clone())) {
                *core = Ty::Named(*id);
            }
        }
    }
}
