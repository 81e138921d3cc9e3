//! The layout of `src` tells the truth: see `docs/architecture.md`.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use proc_macro2::{Delimiter, TokenStream, TokenTree};

use crate::support::{repository, tree};

/// Each layer, with those that it may use.
const LAYERS: [(&str, &[&str]); 8] = [
    ("support", &[]),
    ("model", &["support"]),
    ("present", &["support", "model"]),
    ("compile", &["support", "model", "present"]),
    ("emit", &["support", "model", "present", "compile"]),
    ("runtime", &["support", "model", "present"]),
    ("server", &["support", "model", "present", "runtime"]),
    ("commands", &["support", "model", "present", "compile", "emit", "runtime", "server"]),
];

/// A module or an item, by its steps from the crate's root.
type Path = Vec<String>;

/// Each file's module, with the paths within the crate that its code names.
fn uses() -> Vec<(Path, Vec<Path>)> {
    let files = tree(&repository("src")).into_iter();
    let sources = files.filter(|(path, _)| path.extension() == Some("rs".as_ref()));
    let read = |(path, text): (std::path::PathBuf, Vec<u8>)| {
        let stem = path.with_extension("");
        let steps = stem.iter().map(|step| step.to_string_lossy().into_owned());
        let module: Path = steps.filter(|step| step != "mod").collect();
        let paths = paths_in(String::from_utf8(text).unwrap().parse().unwrap(), &module);
        (module, paths)
    };
    sources.map(read).filter(|(module, _)| !["lib", "main"].contains(&&*module[0])).collect()
}

fn paths_in(code: TokenStream, module: &[String]) -> Vec<Path> {
    let (tokens, mut found) = (Vec::from_iter(code), Vec::new());
    let before = |at: usize, back| at.checked_sub(back).map(|at: usize| tokens[at].to_string());
    for (at, token) in tokens.iter().enumerate() {
        match token {
            // `pub(in crate::runtime)` uses nothing.
            TokenTree::Group(_) if before(at, 1).as_deref() == Some("pub") => {}
            TokenTree::Group(group) => {
                let inline = before(at, 1).filter(|_| before(at, 2).as_deref() == Some("mod"));
                found.extend(paths_in(group.stream(), &[module, inline.as_slice()].concat()));
            }
            TokenTree::Ident(word) if word == "crate" || word == "super" => {
                let is_path = tokens.get(at + 1).is_some_and(|next| next.to_string() == ":");
                // What follows `$crate` is resolved in a user's crate.
                let is_start = before(at, 1).as_deref() != Some("$")
                    && before(at, 3).as_deref() != Some("super");
                if is_path && is_start {
                    found.extend(follow(&tokens[at..], module.to_vec()));
                }
            }
            _ => {}
        }
    }
    found
}

/// The paths that start with these tokens. A `use` may have several.
fn follow(tokens: &[TokenTree], mut path: Path) -> Vec<Path> {
    let is =
        |token: &TokenTree, mark| matches!(token, TokenTree::Punct(it) if it.as_char() == mark);
    match tokens.first() {
        Some(TokenTree::Group(group)) if group.delimiter() == Delimiter::Brace => {
            let inner = Vec::from_iter(group.stream());
            let items = inner.split(|token| is(token, ',')).filter(|item| !item.is_empty());
            return items.flat_map(|item| follow(item, path.clone())).collect();
        }
        Some(TokenTree::Ident(word)) if word == "crate" => path.clear(),
        Some(TokenTree::Ident(word)) if word == "super" => drop(path.pop()),
        Some(TokenTree::Ident(word)) => path.push(word.to_string()),
        _ => {}
    }
    match tokens {
        [_, first, second, rest @ ..] if is(first, ':') && is(second, ':') => follow(rest, path),
        _ => vec![path],
    }
}

/// The uses of a layer above or across, or of a public path, which would hide its layer.
fn breaches(uses: &[(Path, Vec<Path>)]) -> Vec<String> {
    let breaches_of = |(module, paths): &(Path, Vec<Path>)| {
        let (own, below) = LAYERS.iter().find(|(layer, _)| *layer == module[0]).unwrap();
        let wrong = paths.iter().filter(|path| path[0] != *own && !below.contains(&&*path[0]));
        Vec::from_iter(wrong.map(|path| format!("{} uses {}", module.join("::"), path.join("::"))))
    };
    uses.iter().flat_map(breaches_of).collect()
}

/// The folders that come back to themselves by way of folders beside them.
fn circles(uses: &[(Path, Vec<Path>)], is_folder: impl Fn(&str) -> bool) -> Vec<String> {
    let mut edges = BTreeMap::<String, BTreeSet<String>>::new();
    for (module, path) in uses.iter().flat_map(|(from, all)| all.iter().map(move |to| (from, to))) {
        let Some(fork) = module.iter().zip(path).position(|(a, b)| a != b) else { continue };
        let [from, to] = [module, path].map(|steps| steps[..=fork].join("/"));
        if is_folder(&from) && is_folder(&to) {
            edges.entry(from).or_default().insert(to);
        }
    }
    let comes_back = |start: &&String| {
        let (mut pending, mut seen) = (Vec::from_iter(&edges[*start]), BTreeSet::new());
        while let Some(folder) = pending.pop() {
            if seen.insert(folder) {
                pending.extend(edges.get(folder).into_iter().flatten());
            }
        }
        seen.contains(start)
    };
    edges.keys().filter(comes_back).cloned().collect()
}

#[test]
fn src_holds_only_the_layers() {
    let entries = fs::read_dir(repository("src")).unwrap();
    let found = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let wanted = LAYERS.iter().map(|(layer, _)| *layer).chain(["lib.rs", "main.rs"]);
    assert_eq!(BTreeSet::from_iter(found), wanted.map(String::from).collect());
}

#[test]
fn a_layer_uses_only_those_below_it() {
    assert_eq!(breaches(&uses()), [""; 0]);
}

#[test]
fn no_folders_use_each_other() {
    assert_eq!(circles(&uses(), |path| repository("src").join(path).is_dir()), [""; 0]);
}

#[test]
fn a_breach_and_a_circle_are_found_however_they_are_spelt() {
    let file = |module: &str, code: &str| {
        let module: Path = module.split("::").map(String::from).collect();
        let paths = paths_in(code.parse().unwrap(), &module);
        (module, paths)
    };
    let uses = [
        file("runtime::a::b", "use crate::{model::Error, compile::{load, Compiler}};"),
        file("runtime::a::c", "fn f() { vec![super::super::d::g()]; }"),
        file("runtime::d", "pub(in crate::server) use super::a::b; type E = crate::Error;"),
    ];
    let wrong = [
        "runtime::a::b uses compile::load",
        "runtime::a::b uses compile::Compiler",
        "runtime::d uses Error",
    ];
    assert_eq!(breaches(&uses), wrong);
    assert_eq!(circles(&uses, |_| true), ["runtime/a", "runtime/d"]);
}
