//! Forged Tiled and LDtk files.

use std::io::ErrorKind;

use arbitrary::Arbitrary;
use tickback::{Capacity, Level, Settings, World, fx};
use tickback_levels::{Import, Select};

use super::text::Typos;

const TMX: &str = include_str!("../../../levels/tests/levels/files/everything.tmx");
const LDTK: &str = include_str!("../../../levels/tests/levels/files/everything.ldtk");
/// Its tileset and its template are in files of their own.
const LINKED: &str = r#"<map tilewidth="8" tileheight="8" infinite="1"><tileset firstgid="1" source="set"/>
    <layer name="Art"><data><chunk x="-1" y="4" width="2" height="1"><tile gid="1"/><tile gid="2"/></chunk></data></layer>
    <objectgroup name="Solid"><object id="1" template="template" x="3" y="4"/></objectgroup></map>"#;
const TILESET: &str = r#"<tileset tilewidth="8" tileheight="16" tilerendersize="grid">
    <tile id="0"><objectgroup><object width="6" height="4" rotation="10"><capsule/></object></objectgroup></tile></tileset>"#;
const TEMPLATE: &str =
    r#"<template><tileset firstgid="3" source="set"/><object gid="3" width="20" height="9"/></template>"#;

#[derive(Arbitrary, Debug)]
pub(super) struct MapForgery {
    /// Which file has the typos.
    file: u8,
    typos: Typos,
    has_rule: bool,
}

impl MapForgery {
    pub(super) fn check(&self) -> bool {
        let files = [("tmx", TMX), ("ldtk", LDTK), ("linked", LINKED), ("set", TILESET), ("template", TEMPLATE)];
        let forged = usize::from(self.file) % files.len();
        let read = |path: &std::path::Path| {
            let index = files.iter().position(|(name, _)| path == *name).ok_or(ErrorKind::NotFound)?;
            Ok(if index == forged { self.typos.apply(files[index].1) } else { files[index].1.into() }.into_bytes())
        };
        let rule = self.has_rule.then(|| Select::layer(if forged == 0 { "World" } else { "Art" }));
        let import = rule.into_iter().fold(Import::pixels_per_metre(fx!(16)), Import::solid);
        import.read_with(files[forged.min(2)].0, read).map(|map| map.levels.iter().for_each(use_level)).is_ok()
    }
}

/// Whatever was imported can be stored and spawned.
fn use_level(level: &Level) {
    assert_eq!(postcard::from_bytes(&postcard::to_allocvec(level).unwrap()).as_ref(), Ok(level));
    let mut world = World::new(Capacity::new(), Settings::new()).unwrap();
    level.spawn(&mut world).expect("an imported level spawns");
    world.step();
}

#[test]
fn the_maps_are_valid_before_they_are_forged() {
    let no_typos = || Typos::arbitrary(&mut arbitrary::Unstructured::new(&[])).unwrap();
    assert!((0..5).all(|file| MapForgery { file, typos: no_typos(), has_rule: true }.check()));
}
