//! Names a service after its spec's file.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use crate::compile::ServiceNamer;
use crate::support::text::{HASH_LENGTH, is_device_name, short_hash, snake_case};

/// Leaves room in a tool's name for the operation.
const MAX_LENGTH: usize = 32;
const GENERIC_WORDS: [&str; 19] = [
    "api",
    "apis",
    "bundle",
    "bundled",
    "definition",
    "deref",
    "doc",
    "docs",
    "index",
    "json",
    "latest",
    "oas",
    "openapi",
    "public",
    "rest",
    "schema",
    "spec",
    "specification",
    "swagger",
];
const DOMAIN_ENDINGS: [&str; 22] = [
    "ai", "app", "au", "biz", "ca", "ch", "cloud", "co", "com", "de", "dev", "edu", "eu", "fr",
    "gov", "info", "io", "local", "net", "nl", "org", "uk",
];

/// The file's stem less versions, domain endings and generic words, or else the title.
pub(crate) struct ByFileName;

impl ServiceNamer for ByFileName {
    fn name(&self, source: &str, title: &str) -> Option<String> {
        let file = source.trim_end_matches('/').rsplit('/').next().unwrap_or_default();
        let is_ending = |(index, part): &(usize, &str)| {
            let part = part.to_ascii_lowercase();
            *index > 0
                && (DOMAIN_ENDINGS.contains(&part.as_str())
                    || matches!(part.as_str(), "yaml" | "yml"))
        };
        let stem: Vec<_> = file
            .split('.')
            .enumerate()
            .filter(|part| !is_ending(part))
            .map(|(_, part)| part)
            .collect();
        [telling_words(&stem.join(".")), telling_words(title), snake_case(title)]
            .into_iter()
            .find(|name| !name.is_empty())
    }
}

fn telling_words(text: &str) -> String {
    let snake = format!("_{}_", snake_case(text)).replace("_open_api_", "_");
    let is_generic =
        |word: &str| GENERIC_WORDS.contains(&word.trim_end_matches(|c: char| c.is_ascii_digit()));
    snake
        .split('_')
        .filter(|word| !word.is_empty() && !is_generic(word) && !is_version(word))
        .collect::<Vec<_>>()
        .join("_")
}

/// Such as `2`, `v3` or `v1beta1`.
pub(super) fn is_version(word: &str) -> bool {
    let rest = word.strip_prefix('v').unwrap_or(word);
    let stage = rest.trim_matches(|c: char| c.is_ascii_digit() || c == '.');
    rest.starts_with(|c: char| c.is_ascii_digit())
        && matches!(stage, "" | "alpha" | "beta" | "rc" | "preview")
}

/// A name that files, variables and tools can be named after.
pub(crate) fn usable(name: &str) -> String {
    let name = snake_case(name);
    match name.get(..=MAX_LENGTH) {
        _ if name.is_empty() => "api".into(),
        _ if is_device_name(&name) => name + "_api",
        Some(head) => head.rsplit_once('_').map_or(&head[..MAX_LENGTH], |(words, _)| words).into(),
        None => name,
    }
}

/// Tells apart specs that got one name: by their whole stems, else by their paths, else by a hash.
///
/// Each is a name and a source. Names in `reserved` belong to other services.
pub(super) fn make_unique(specs: &mut [(&mut String, &str)], reserved: &[String]) {
    for rename in [by_stem, by_path, by_hash] {
        let mut by_name = BTreeMap::<String, Vec<usize>>::new();
        for (index, (name, _)) in specs.iter().enumerate() {
            by_name.entry((*name).clone()).or_default().push(index);
        }
        for (name, rivals) in
            by_name.into_iter().filter(|(name, rivals)| rivals.len() > 1 || reserved.contains(name))
        {
            let sources: Vec<&str> = rivals.iter().map(|index| specs[*index].1).collect();
            for (index, new_name) in rivals.into_iter().zip(rename(&name, &sources)) {
                if new_name.len() <= MAX_LENGTH * 3 / 2
                    || new_name.len() == name.len() + 1 + HASH_LENGTH
                {
                    *specs[index].0 = new_name;
                }
            }
        }
    }
}

fn by_stem(name: &str, sources: &[&str]) -> Vec<String> {
    let stem = |source: &&str| {
        snake_case(&Path::new(source).file_stem().unwrap_or_default().to_string_lossy())
    };
    let stems: Vec<String> = sources.iter().map(stem).collect();
    let tell_apart = stems.iter().all(|stem| stem.contains(name))
        && stems.iter().collect::<BTreeSet<_>>().len() == stems.len();
    if tell_apart { stems } else { Vec::new() }
}

fn by_path(name: &str, sources: &[&str]) -> Vec<String> {
    let paths: Vec<String> = sources.iter().map(|source| snake_case(source)).collect();
    let has = |text: &str, word: &str| text.split('_').any(|other| other == word);
    let is_own = |word: &&str| !has(name, word) && !paths.iter().all(|path| has(path, word));
    paths
        .iter()
        .map(|path| {
            [name].into_iter().chain(path.split('_').filter(is_own)).collect::<Vec<_>>().join("_")
        })
        .collect()
}

fn by_hash(name: &str, sources: &[&str]) -> Vec<String> {
    // Two inputs can give the same path from their folders, and only their order differs then.
    let repeats = |index: usize| {
        sources[..index].iter().filter(|earlier| **earlier == sources[index]).count()
    };
    (0..sources.len())
        .map(|index| {
            format!("{name}_{}", short_hash(&format!("{}#{}", sources[index], repeats(index))))
        })
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_names_its_service() {
        let name = |source| ByFileName.name(source, "Pet Store API").unwrap();
        assert_eq!(name("api.github.com.json"), "github");
        assert_eq!(name("v2/billing-openapi-v1.2.YML"), "billing");
        assert_eq!(name("app.yaml"), "app");
        assert_eq!(name("s3-2006-03-01.json"), "s3");
        assert_eq!(name("https://example.com/swagger.v1.json"), "pet_store");
    }

    #[test]
    fn no_service_has_a_name_that_windows_refuses_for_a_folder() {
        assert_eq!(
            [usable("AUX"), usable("com1"), usable("comet")],
            ["aux_api", "com1_api", "comet"]
        );
    }
}
