//! Finds what each module of a crate imports. The network crate's test uses it too.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use proc_macro2::{Delimiter, TokenStream, TokenTree};

pub(crate) type Names = Vec<String>;

/// Each file's module, with its source.
pub(crate) fn modules(path: &Path, module: Names) -> Vec<(Names, String)> {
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
pub(crate) fn paths(stream: TokenStream, module: &Names, found: &mut Vec<Names>) {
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

/// Where each name that the modules `roots` re-export comes from.
pub(crate) fn exports(modules: &[(Names, String)], roots: &[&str]) -> BTreeMap<String, Names> {
    let mut all = Vec::new();
    for (module, source) in modules.iter().filter(|(module, _)| roots.contains(&&*module.join("::"))) {
        for import in source.split("\npub use ").skip(1) {
            let tokens: TokenStream = import.split(';').next().unwrap().parse().unwrap();
            follow(&tokens.into_iter().collect::<Vec<_>>(), module.clone(), &mut all);
        }
    }
    all.into_iter().map(|path| (path.last().unwrap().clone(), path)).collect()
}
