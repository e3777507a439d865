//! A level as either editor describes it, in pixels with y down.

use std::collections::BTreeMap;
use std::rc::Rc;

use tickback::{Angle, LevelFields, Vec2};

use crate::budget::Budget;
use crate::error::Result;
use crate::label::Label;
use crate::outline::Outline;

pub(crate) struct Drawing {
    pub(crate) name: String,
    pub(crate) world_position: Vec2,
    /// An infinite map has none.
    pub(crate) size: Option<Vec2>,
    pub(crate) tile_size: Vec2,
    pub(crate) fields: LevelFields,
    pub(crate) layers: Vec<Layer>,
}

#[derive(Default)]
pub(crate) struct Layer {
    pub(crate) kind: LayerKind,
    pub(crate) label: Rc<Label>,
    /// From the innermost outward.
    pub(crate) groups: Vec<Rc<Label>>,
    pub(crate) offset: Vec2,
    pub(crate) has_parallax: bool,
    pub(crate) cell_size: Vec2,
    pub(crate) runs: Vec<Run>,
    /// Has every key in `runs`, and perhaps more.
    pub(crate) tiles: BTreeMap<u32, Tile>,
    /// Whether some of its tiles are solid by a property of their own, which implies that the others are not.
    pub(crate) marks_solid_tiles: bool,
    pub(crate) objects: Vec<Object>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum LayerKind {
    #[default]
    Tiles,
    IntGrid,
    Objects,
    Image,
}

/// Like cells, side by side.
#[derive(Clone, Copy)]
pub(crate) struct Run {
    pub(crate) column: i32,
    pub(crate) row: i32,
    pub(crate) length: i32,
    pub(crate) key: u32,
}

pub(crate) struct Tile {
    /// What a user calls it, if not by its class: an IntGrid value, or a tile's id.
    pub(crate) number: u32,
    /// The name of its Tiled tileset, and the id that the editor shows there.
    pub(crate) source: Option<(Rc<str>, u32)>,
    pub(crate) label: Rc<Label>,
    /// Its collision shapes, from the cell's upper left corner.
    pub(crate) pieces: Vec<Piece>,
}

/// One shape of a tile or an object.
#[derive(Clone)]
pub(crate) struct Piece {
    /// Only a tile's collision shape has a label of its own.
    pub(crate) label: Option<Rc<Label>>,
    pub(crate) outline: Outline,
}

pub(crate) struct Object {
    pub(crate) id: String,
    pub(crate) label: Rc<Label>,
    /// Whether its piece is only the box round a picture, which is seldom meant to be solid.
    pub(crate) is_picture: bool,
    pub(crate) is_point: bool,
    pub(crate) position: Vec2,
    pub(crate) center: Vec2,
    pub(crate) size: Vec2,
    /// Clockwise on the screen.
    pub(crate) angle: Angle,
    pub(crate) points: Vec<Vec2>,
    /// About the centre, before it is turned.
    pub(crate) pieces: Vec<Piece>,
}

impl Layer {
    /// Its own label, then those of its groups.
    pub(crate) fn labels(&self) -> impl Iterator<Item = &Label> + Clone {
        std::iter::once(&self.label).chain(&self.groups).map(Rc::as_ref)
    }

    /// Its name after those of its groups, as in `World/Ground`.
    pub(crate) fn path(&self) -> String {
        let names = self.groups.iter().rev().chain([&self.label]).map(|label| label.name.as_str());
        names.collect::<Vec<_>>().join("/")
    }

    /// Adds a block of cells, row by row. Zero is an empty cell. The block's far corner must fit an `i32`.
    pub(crate) fn add_cells(&mut self, [left, top]: [i32; 2], width: u32, keys: &[u32], budget: &Budget) -> Result<()> {
        for (keys, row) in keys.chunks(width.max(1) as usize).zip(top..) {
            let mut column = left;
            for like in keys.chunk_by(|a, b| a == b) {
                let (length, key) = (like.len() as i32, like[0]);
                if key != 0 {
                    budget.runs.spend(1)?;
                    self.runs.push(Run { column, row, length, key });
                }
                column += length;
            }
        }
        Ok(())
    }
}

/// How an error names an object.
pub(crate) fn object_place(id: &str, name: &str) -> String {
    if name.is_empty() { format!("object {id}") } else { format!("object {id} {name:?}") }
}
