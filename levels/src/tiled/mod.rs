//! Reads Tiled's TMX format.
//!
//! It is built on an XML parser and not on the `tiled` crate, whose 0.16 holds coordinates as `f32`, inflates layers without
//! a limit, follows a cycle of templates until the stack ends, and needs a C compiler for Zstandard.

mod cells;
mod linked;
mod object;
mod properties;
mod tileset;
mod xml;

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::path::Path;

use roxmltree::Node;
use tickback::{Fx, Vec2};

use crate::budget::check_depth;
use crate::drawing::{Drawing, Layer, LayerKind};
use crate::error::{Result, invalid, unsupported, within};
use crate::files::Files;
use linked::Reader;
use tileset::Tilesets;
use xml::Element;

pub(crate) fn read<'a>(text: &str, path: &'a Path, files: Files<'a>) -> Result<Drawing> {
    let document = xml::parse(text, "map")?;
    let map = document.root_element();
    let orientation = map.attribute("orientation").unwrap_or("orthogonal");
    if orientation != "orthogonal" {
        let first = map.descendants().find(|node| ["layer", "objectgroup"].contains(&node.tag_name().name()));
        let layer = first.map_or(String::new(), |layer| format!("layer {:?}: ", layer.word("name")));
        return Err(unsupported(format_args!(
            "{layer}the map is {orientation}, and only orthogonal maps can be imported"
        )));
    }
    let tile_size = map.pair("tilewidth", "tileheight", Vec2::ZERO)?;
    if tile_size.x < Fx::ONE || tile_size.y < Fx::ONE {
        return Err(invalid("the map needs a tilewidth and a tileheight of 1 or more"));
    }
    let size = crate::outline::stretch(map.pair("width", "height", Vec2::ZERO)?, tile_size);
    let mut reader = Reader::new(files);
    let tilesets = reader.tilesets(map, path)?;
    let fields = properties::read(map, reader.budget())?;
    let mut layers = Layers { reader, path, tilesets, found: Vec::new() };
    layers.read_group(map, &Layer { cell_size: tile_size, ..Layer::default() })?;
    Ok(Drawing {
        name: path.file_stem().unwrap_or_default().to_string_lossy().into_owned(),
        world_position: Vec2::ZERO,
        size: (map.word("infinite") != "1").then_some(size),
        tile_size,
        fields,
        layers: layers.found,
    })
}

struct Layers<'a> {
    reader: Reader<'a>,
    path: &'a Path,
    tilesets: Tilesets,
    found: Vec<Layer>,
}

impl Layers<'_> {
    /// `group` has what the children of `parent` inherit.
    fn read_group(&mut self, parent: Node, group: &Layer) -> Result<()> {
        check_depth(group.groups.len(), "groups")?;
        for node in parent.children() {
            let (what, kind) = match node.tag_name().name() {
                "layer" => ("layer", Some(LayerKind::Tiles)),
                "objectgroup" => ("layer", Some(LayerKind::Objects)),
                "imagelayer" => ("layer", Some(LayerKind::Image)),
                "group" => ("group", None),
                _ => continue,
            };
            within(format_args!("{what} {:?}", node.word("name")), || self.read_layer(node, kind, group))?;
        }
        Ok(())
    }

    fn read_layer(&mut self, node: Node, kind: Option<LayerKind>, group: &Layer) -> Result<()> {
        let still = Vec2::X + Vec2::Y;
        let mut layer = Layer {
            label: properties::label(node, &[], self.reader.budget())?,
            groups: group.groups.clone(),
            offset: group.offset + node.pair("offsetx", "offsety", Vec2::ZERO)?,
            has_parallax: group.has_parallax || node.pair("parallaxx", "parallaxy", still)? != still,
            cell_size: group.cell_size,
            ..Layer::default()
        };
        let Some(kind) = kind else {
            layer.groups.insert(0, layer.label.clone());
            return self.read_group(node, &layer);
        };
        layer.kind = kind;
        if kind == LayerKind::Tiles {
            cells::read(node, &mut layer, self.reader.budget())?;
        }
        let mut tiles = BTreeMap::new();
        for run in &layer.runs {
            if let Entry::Vacant(entry) = tiles.entry(run.key) {
                entry.insert(within(format_args!("column {}, row {}", run.column, run.row), || {
                    self.tilesets.find(run.key)?.in_cell(layer.cell_size, self.reader.budget())
                })?);
            }
        }
        layer.marks_solid_tiles = tiles.values().any(|tile| tile.label.physics.solid == Some(true));
        layer.tiles = tiles;
        for node in node.elements("object") {
            let object = self.reader.object(node, self.path, &self.tilesets)?;
            layer.objects.push(object.place(node.word("id"), self.reader.budget())?);
        }
        self.found.push(layer);
        Ok(())
    }
}
