//! Tilesets, and where a flipped tile's collision shapes end up.

use std::collections::BTreeMap;
use std::path::Path;
use std::rc::Rc;

use roxmltree::Node;
use tickback::{Fx, Vec2};

use super::linked::Reader;
use super::properties;
use super::xml::Element;
use crate::budget::Budget;
use crate::drawing::{Piece, Tile};
use crate::error::{Result, invalid, within};
use crate::files::resolve;
use crate::label::Label;
use crate::outline::stretch;

// The high bits of a global tile id. The fourth turns hexagons, and means nothing here.
const FLIP_X: u32 = 1 << 31;
const FLIP_Y: u32 = 1 << 30;
const FLIP_DIAGONAL: u32 = 1 << 29;
const ID_BITS: u32 = (1 << 28) - 1;

pub(super) struct Tileset {
    name: Rc<str>,
    /// A collection of images has none, as its ids may have gaps.
    tile_count: Option<u32>,
    offset: Vec2,
    /// The point by which a tile object is placed, as a share of its size.
    alignment: Vec2,
    fits_grid: bool,
    keeps_aspect: bool,
    /// Stands for each tile that has no entry.
    plain: Rc<TileData>,
    tiles: BTreeMap<u32, Rc<TileData>>,
}

pub(super) struct TileData {
    pub(super) label: Rc<Label>,
    pub(super) size: Vec2,
    pieces: Vec<Piece>,
}

/// The tilesets of one file, by their first global id.
#[derive(Default)]
pub(super) struct Tilesets(BTreeMap<u32, Rc<Tileset>>);

/// A tile with its flips.
#[derive(Clone)]
pub(super) struct TileRef {
    gid: u32,
    /// Within its tileset.
    id: u32,
    set: Rc<Tileset>,
    pub(super) data: Rc<TileData>,
}

impl Reader<'_> {
    pub(super) fn tilesets(&mut self, root: Node, path: &Path) -> Result<Tilesets> {
        let read = |node: Node| {
            let tileset = match node.attribute("source") {
                Some(source) => self.tileset_file(resolve(path, source))?,
                None => within(format_args!("tileset {:?}", node.word("name")), || self.tileset(node, path))?,
            };
            Ok((node.parsed("firstgid")?.unwrap_or(1), tileset))
        };
        root.elements("tileset").map(read).collect::<Result<_>>().map(Tilesets)
    }

    pub(super) fn tileset(&mut self, node: Node, path: &Path) -> Result<Rc<Tileset>> {
        let size = node.pair("tilewidth", "tileheight", Vec2::ZERO)?;
        let label = Label::new("", "", properties::read(node, self.budget())?);
        let plain = Rc::new(TileData { label, size, pieces: Vec::new() });
        let mut tiles = BTreeMap::new();
        for tile in node.elements("tile") {
            within(format_args!("tile {}", tile.word("id")), || {
                tiles.insert(tile.parsed("id")?.unwrap_or(0), Rc::new(self.tile(tile, &plain, path)?));
                Ok(())
            })?;
        }
        let alignment = node.attribute("objectalignment").filter(|&it| it != "unspecified").unwrap_or("bottomleft");
        let share =
            |low, high| Fx::HALF * (1 - i32::from(alignment.contains(low)) + i32::from(alignment.contains(high)));
        Ok(Rc::new(Tileset {
            name: node.word("name").into(),
            tile_count: node.parsed("tilecount")?.filter(|_| node.word("columns") != "0"),
            offset: node.elements("tileoffset").next().map_or(Ok(Vec2::ZERO), |it| it.pair("x", "y", Vec2::ZERO))?,
            alignment: Vec2::new(share("left", "right"), share("top", "bottom")),
            fits_grid: node.word("tilerendersize") == "grid",
            keeps_aspect: node.word("fillmode") == "preserve-aspect-fit",
            plain,
            tiles,
        }))
    }

    fn tile(&mut self, node: Node, plain: &TileData, path: &Path) -> Result<TileData> {
        // In a collection of images, each tile has the size of its image, or of a part of it.
        let image_size =
            node.elements("image").next().map_or(Ok(plain.size), |it| it.pair("width", "height", plain.size))?;
        let mut pieces = Vec::new();
        for shape in node.elements("objectgroup").flat_map(|group| group.elements("object")) {
            let object = self.object(shape, path, &Tilesets::default())?.place(shape.word("id"), self.budget())?;
            pieces.extend(object.pieces.iter().map(|piece| Piece {
                label: Some(object.label.clone()),
                outline: piece.outline.moved(|point| object.center + point.rotate(object.angle)),
            }));
        }
        let size = node.pair("width", "height", image_size)?;
        if !pieces.is_empty() && size.x.min(size.y) < Fx::ONE {
            return Err(invalid("it has collision shapes, but no width and height"));
        }
        Ok(TileData { label: properties::label(node, &[&plain.label], self.budget())?, size, pieces })
    }
}

impl Tilesets {
    pub(super) fn find(&self, gid: u32) -> Result<TileRef> {
        let id = gid & ID_BITS;
        let (first, set) =
            self.0.range(..=id).next_back().ok_or_else(|| invalid(format_args!("tile {id} is in no tileset")))?;
        let (own_id, name) = (id - first, &set.name);
        let data = match (set.tiles.get(&own_id), set.tile_count) {
            (None, Some(count)) if own_id >= count => {
                return Err(invalid(format_args!(
                    "tile {id} is past the end of tileset {name:?}, which has {count} tiles"
                )));
            }
            (data, _) => data.unwrap_or(&set.plain).clone(),
        };
        Ok(TileRef { gid, id: own_id, set: set.clone(), data })
    }
}

impl TileRef {
    /// As it is on a tile layer, where a tile stands on the lower left corner of its cell.
    pub(super) fn in_cell(&self, cell: Vec2, budget: &Budget) -> Result<Tile> {
        let size = self.transpose(if self.set.fits_grid { cell } else { self.data.size });
        let pieces = self.pieces(size, Vec2::new(Fx::ZERO, cell.y - size.y) + self.offset(size), budget)?;
        budget.copied_bytes.spend(size_of::<Tile>())?;
        let source = Some((self.set.name.clone(), self.id));
        Ok(Tile { number: self.gid & ID_BITS, source, label: self.data.label.clone(), pieces })
    }

    /// The upper left corner of a tile object of this size, from its position.
    pub(super) fn object_corner(&self, size: Vec2) -> Vec2 {
        self.offset(size) - stretch(size, self.set.alignment)
    }

    /// The tileset's drawing offset, which stretches with the tile.
    fn offset(&self, size: Vec2) -> Vec2 {
        stretch(self.set.offset, self.scale(size))
    }

    /// How far it is stretched to fit a box of this size.
    fn scale(&self, size: Vec2) -> Vec2 {
        let (room, own) = (self.transpose(size), self.data.size);
        if own.x.min(own.y) < Fx::ONE {
            return Vec2::X + Vec2::Y;
        }
        let scale = Vec2::new(room.x / own.x, room.y / own.y);
        if self.set.keeps_aspect { (Vec2::X + Vec2::Y) * scale.x.min(scale.y) } else { scale }
    }

    /// Its collision shapes, flipped and fitted into a box.
    pub(super) fn pieces(&self, size: Vec2, corner: Vec2, budget: &Budget) -> Result<Vec<Piece>> {
        if self.data.pieces.is_empty() {
            return Ok(Vec::new());
        }
        budget.copied_bytes.spend(self.data.pieces.iter().map(|piece| piece.outline.bytes()).sum::<usize>())?;
        let (scale, own) = (self.scale(size), self.data.size);
        let sign = |flag| if self.gid & flag == 0 { Fx::ONE } else { -Fx::ONE };
        let center = corner + size / 2;
        let place = |point| center + stretch(self.transpose(point), Vec2::new(sign(FLIP_X), sign(FLIP_Y)));
        let fit = |piece: &Piece| piece.outline.moved(|point| point - own / 2).stretched(scale).moved(place);
        Ok(self.data.pieces.iter().map(|piece| Piece { label: piece.label.clone(), outline: fit(piece) }).collect())
    }

    /// The diagonal flip swaps x and y, and comes before the other two.
    fn transpose(&self, point: Vec2) -> Vec2 {
        if self.gid & FLIP_DIAGONAL == 0 { point } else { Vec2::new(point.y, point.x) }
    }
}
