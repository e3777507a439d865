//! Each folder of the core imports only from those above it.

mod imports;

use std::path::Path;

use imports::*;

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
    "physics::units",
    "physics::world",
    "physics::character",
    "physics::level",
    "physics::terrain",
    "snapshot",
    "codec",
    "script",
    "sim",
    "stream",
    "view",
];

fn layer_of(path: &[String]) -> Option<usize> {
    LAYERS.iter().position(|layer| format!("{}::", path.join("::")).starts_with(&format!("{layer}::")))
}

fn violations(modules: &[(Names, String)]) -> Vec<String> {
    // These are defined at the root, which is above every layer.
    const AT_ROOT: &[&str] = &["SIMULATION_REVISION", "fx", "vec2", "property"];
    let (exports, mut violations) = (exports(modules, &["", "physics", "sim"]), Vec::new());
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
