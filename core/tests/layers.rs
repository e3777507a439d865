//! Each folder of the core imports only from those above it.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// From the top down.
const LAYERS: &[&str] = &[
    "math",
    "error",
    "storage",
    "geometry",
    "nav",
    "physics::model",
    "physics::collide",
    "physics::solve",
    "physics::island",
    "physics::query",
    "physics::projectile",
    "physics::world",
    "physics::character",
    "physics::level",
    "snapshot",
    "codec",
    "sim",
    "stream",
    "view",
];

type Names = Vec<String>;

fn layer_of(path: &[String]) -> Option<usize> {
    LAYERS.iter().position(|layer| format!("{}::", path.join("::")).starts_with(&format!("{layer}::")))
}

/// Each file's module, with its source.
fn modules(path: &Path, module: Names) -> Vec<(Names, String)> {
    if path.is_file() {
        return vec![(module, fs::read_to_string(path).unwrap())];
    }
    let entries = fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path());
    let rust = entries.filter(|entry| entry.is_dir() || entry.extension().is_some_and(|it| it == "rs"));
    rust.flat_map(|entry| {
        let name = entry.file_stem().unwrap().to_str().unwrap();
        let own = (!["mod", "lib"].contains(&name)).then(|| name.to_owned());
        modules(&entry, module.iter().cloned().chain(own).collect())
    })
    .collect()
}

fn is_colon(token: Option<&TokenTree>) -> bool {
    matches!(token, Some(TokenTree::Punct(punct)) if punct.as_char() == ':')
}

/// Follows the path at the start of `tokens` from `base`, into every branch of a `use` tree.
fn follow(tokens: &[TokenTree], mut base: Names, found: &mut Vec<Names>) {
    match tokens.first() {
        Some(TokenTree::Group(group)) if group.delimiter() == Delimiter::Brace => {
            let inside: Vec<_> = group.stream().into_iter().collect();
            let branches = inside.split(|token| token.to_string() == ",").filter(|branch| !branch.is_empty());
            return branches.for_each(|branch| follow(branch, base.clone(), found));
        }
        Some(TokenTree::Ident(name)) if name == "crate" => base.clear(),
        Some(TokenTree::Ident(name)) if name == "super" => drop(base.pop()),
        Some(TokenTree::Ident(name)) if name == "self" => {}
        Some(token) => base.push(token.to_string()),
        None => {}
    }
    if is_colon(tokens.get(1)) && is_colon(tokens.get(2)) {
        follow(&tokens[3..], base, found)
    } else {
        found.push(base)
    }
}

/// The absolute form of each path that starts with `crate` or `super`, in imports, code and macros alike.
fn paths(stream: TokenStream, module: &Names, found: &mut Vec<Names>) {
    let tokens: Vec<_> = stream.into_iter().collect();
    let before = |at: usize, back: usize| at.checked_sub(back).map_or(String::new(), |at| tokens[at].to_string());
    let starts_path = |at: usize| is_colon(tokens.get(at + 1)) && before(at, 2) + &before(at, 1) != "::";
    for (at, token) in tokens.iter().enumerate() {
        match token {
            // A visibility imports nothing.
            TokenTree::Group(_) if before(at, 1) == "pub" => {}
            TokenTree::Group(group) => {
                let inline = (before(at, 2) == "mod").then(|| before(at, 1));
                paths(group.stream(), &module.iter().cloned().chain(inline).collect(), found);
            }
            TokenTree::Ident(name) if (name == "crate" || name == "super") && starts_path(at) => {
                follow(&tokens[at..], module.clone(), found);
            }
            _ => {}
        }
    }
}

/// Where each name that the crate's root re-exports comes from.
fn exports(modules: &[(Names, String)]) -> BTreeMap<String, Names> {
    let mut all = Vec::new();
    for (module, source) in modules.iter().filter(|(module, _)| ["", "physics", "sim"].contains(&&*module.join("::"))) {
        for import in source.split("\npub use ").skip(1) {
            let tokens: TokenStream = import.split(';').next().unwrap().parse().unwrap();
            follow(&tokens.into_iter().collect::<Vec<_>>(), module.clone(), &mut all);
        }
    }
    all.into_iter().map(|path| (path.last().unwrap().clone(), path)).collect()
}

fn violations(modules: &[(Names, String)]) -> Vec<String> {
    // These are defined at the root, which is above every layer.
    const AT_ROOT: &[&str] = &["SIMULATION_REVISION", "fx", "vec2", "property"];
    let (exports, mut violations) = (exports(modules), Vec::new());
    for (module, source) in modules.iter().filter(|(module, _)| !["", "physics"].contains(&&*module.join("::"))) {
        let own = layer_of(module).unwrap_or_else(|| panic!("give {} a place in LAYERS", module.join("::")));
        let mut found = Vec::new();
        paths(source.parse().unwrap(), module, &mut found);
        for path in found {
            let name = path.iter().find(|name| *name != "physics").cloned().unwrap_or_default();
            let layer = layer_of(&path).or_else(|| layer_of(exports.get(&name)?));
            if layer.map_or(!AT_ROOT.contains(&&*name), |layer| layer > own) {
                violations.push(format!("{} imports {}", module.join("::"), path.join("::")));
            }
        }
    }
    violations
}

fn core() -> Vec<(Names, String)> {
    modules(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), Vec::new())
}

#[test]
fn no_folder_imports_from_one_below_it() {
    assert_eq!(violations(&core()), [""; 0]);
}

#[test]
fn an_import_from_below_is_found_however_it_is_written() {
    let cases = [
        "use crate::physics::solve::Solver;",
        "use crate::{Fx, World};",
        "use crate::physics::{model::state::State, island::{sleep}};",
        "use super::super::world;",
        "use crate::physics::World;",
        "use crate::*;",
        "fn step(_: &crate::Snapshot) {}",
        "mod tests { use super::super::super::query::Scene; }",
    ];
    let roots: Vec<_> = core().into_iter().filter(|(module, _)| module.len() < 2).collect();
    for case in cases {
        let planted = (["physics", "collide", "planted"].map(String::from).to_vec(), case.to_owned());
        assert_eq!(violations(&[roots.clone(), vec![planted]].concat()).len(), 1, "{case}");
    }
}
