//! Each folder of the crate imports only from those above it.

use std::path::Path;

use crate::imports::*;

/// From the top down. Those on one line do not import each other.
const LAYERS: &[&[&str]] = &[
    &["peer_id"],
    &["limits", "stats", "status"],
    &["error"],
    &["transport"],
    &["link"],
    &["endpoint"],
    &["input"],
    &["replay"],
    &["game"],
    &["ggrs_0_13"],
    &["p2p", "authority::protocol"],
    &["p2p", "authority::server", "authority::client"],
    &["present", "fuzz"],
];

fn folder_of(path: &[String]) -> Option<&'static str> {
    let path = format!("{}::", path.join("::"));
    LAYERS.iter().flat_map(|line| line.iter().copied()).find(|folder| path.starts_with(&format!("{folder}::")))
}

fn may_import(own: &str, other: &str) -> bool {
    let lowest = LAYERS.iter().rposition(|line| line.contains(&other));
    own == other || lowest < LAYERS.iter().position(|line| line.contains(&own))
}

fn violations(modules: &[(Names, String)]) -> Vec<String> {
    // These are defined at the root, which is above every layer, or come from the core.
    const AT_ROOT: &[&str] = &["CRC", "MAX_DATAGRAM_BYTES"];
    let (exports, mut violations) = (exports(modules, &[""]), Vec::new());
    for (module, source) in modules.iter().filter(|(module, _)| !["", "authority"].contains(&&*module.join("::"))) {
        let own = folder_of(module).unwrap_or_else(|| panic!("give {} a place in LAYERS", module.join("::")));
        let mut found = Vec::new();
        paths(source.parse().unwrap(), module, &mut found);
        for path in found {
            let name = path.first().cloned().unwrap_or_default();
            let folder = folder_of(&path).or_else(|| folder_of(exports.get(&name)?));
            if !folder.map_or(AT_ROOT.contains(&&*name), |folder| may_import(own, folder)) {
                violations.push(format!("{} imports {}", module.join("::"), path.join("::")));
            }
        }
    }
    violations
}

fn sources() -> Vec<(Names, String)> {
    modules(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), Vec::new())
}

#[test]
fn no_folder_imports_from_one_below_or_beside_it() {
    assert_eq!(violations(&sources()), [""; 0]);
}

#[test]
fn an_import_from_below_or_beside_is_found() {
    let cases = [
        ("link", "use crate::endpoint::Endpoint;"),
        ("game", "use crate::{Status, Session};"),
        ("p2p", "use crate::Role;"),
        ("p2p", "use crate::Server;"),
        ("authority::protocol", "use crate::p2p::Lobby;"),
        ("authority::protocol", "use super::super::server::Server;"),
        ("authority::server", "use crate::SessionSettings;"),
        ("authority::server", "use crate::authority::client::Client;"),
        ("authority::client", "fn f(_: crate::ClientStats) {}"),
    ];
    let root: Vec<_> = sources().into_iter().filter(|(module, _)| module.is_empty()).collect();
    for (folder, case) in cases {
        let planted = (folder.split("::").chain(["planted"]).map(String::from).collect(), case.to_owned());
        assert_eq!(violations(&[root.clone(), vec![planted]].concat()).len(), 1, "{case}");
    }
}
