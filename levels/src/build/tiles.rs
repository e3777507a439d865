//! The tiles of all layers become a few static bodies, in which rectangles of one material are merged.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use tickback::{Body, Fx, LevelBody, Vec2, fx};

use super::{Builder, Material, level_body};
use crate::ImportErrorKind::TooLarge;
use crate::Role;
use crate::drawing::{Layer, LayerKind, Piece, Run, Tile};
use crate::error::{Result, unsupported, within};
use crate::merge::{join_columns, join_rows};
use crate::outline::{Bounds, Outline};
use crate::roles::Subject;

/// A shape must lie within 10 km of its body. So no rectangle is longer than this, and each square of this side has a body.
const REGION_METRES: i32 = 4096;
/// The engine's own limit on a position.
const MAX_METRES: Fx = fx!(1_000_000);

/// The shapes of a level's tiles, in pixels.
#[derive(Default)]
pub(super) struct Tiles {
    /// An index into `batches`, by the name of their body and their material.
    indices: BTreeMap<(String, Material), usize>,
    batches: Vec<Batch>,
}

#[derive(Default)]
struct Batch {
    rects: Vec<Bounds>,
    others: Vec<Outline>,
}

/// What one kind of tile on a layer adds for each cell, worked out once.
struct Stamp {
    /// The index of a batch, an outline, how many shapes that is cut into, and the rectangle that it is.
    shapes: Vec<(usize, Outline, usize, Option<Bounds>)>,
    role: Role,
    cell_count: u64,
}

impl Builder<'_> {
    pub(super) fn add_tiles(&mut self, layer: &Layer, tiles: &mut Tiles) -> Result<()> {
        let mut stamps = BTreeMap::new();
        for run in &layer.runs {
            within(format_args!("column {}, row {}", run.column, run.row), || {
                let stamp = match stamps.entry(run.key) {
                    Entry::Occupied(entry) => entry.into_mut(),
                    Entry::Vacant(entry) => {
                        let tile = &layer.tiles[&run.key];
                        entry.insert(within(tile_place(tile), || self.stamp(layer, tile, tiles))?)
                    }
                };
                stamp.cell_count += run.length as u64;
                self.add_run(layer, run, stamp, tiles)
            })?;
        }
        for (key, stamp) in stamps {
            let tile = &layer.tiles[&key];
            let value = match layer.kind {
                LayerKind::IntGrid => &format!("{} {}", tile.number, tile.label.title()),
                _ => tile.label.title(),
            };
            self.count(value.trim_end(), stamp.role, stamp.cell_count);
        }
        Ok(())
    }

    fn stamp(&self, layer: &Layer, tile: &Tile, tiles: &mut Tiles) -> Result<Stamp> {
        let whole_cell = [Piece { label: None, outline: Outline::rect(layer.cell_size) }];
        let mut stamp = Stamp { shapes: Vec::new(), role: Role::Scenery, cell_count: 0 };
        self.budget.copied_bytes.spend(tile.label.title().len())?;
        for piece in if tile.pieces.is_empty() { &whole_cell[..] } else { &tile.pieces } {
            let subject = Subject::tile(layer, tile).piece(piece);
            let material = self.material(&subject)?;
            if material.role == Role::Scenery {
                continue;
            }
            if !subject.is_static() {
                return Err(unsupported("a tile on a tile layer cannot move; place it on an object layer"));
            }
            // Checked alone, while its place can still be named.
            let shape_count = self.check(&piece.outline, material, |point| point)?;
            let titles = subject.labels().map(|label| label.title());
            let name = titles.filter(|_| material.role == Role::Sensor).find(|title| !title.is_empty()).unwrap_or("");
            self.budget.copied_bytes.spend(name.len())?;
            let index = *tiles.indices.entry((name.into(), material)).or_insert_with(|| {
                tiles.batches.push(Batch::default());
                tiles.batches.len() - 1
            });
            stamp.shapes.push((index, piece.outline.clone(), shape_count, piece.outline.as_rect()));
            stamp.role = stamp.role.min(material.role);
        }
        Ok(stamp)
    }

    fn add_run(&self, layer: &Layer, run: &Run, stamp: &Stamp, tiles: &mut Tiles) -> Result<()> {
        if stamp.shapes.is_empty() {
            return Ok(());
        }
        let cell = layer.cell_size;
        let corner = |step: i32| layer.offset + Vec2::new(cell.x * (run.column + step), cell.y * run.row);
        let (first, last) = (corner(0), corner(run.length - 1));
        // Half of what an `Fx` holds, so that sums of these do not saturate.
        let reach = (MAX_METRES * self.pixels_per_metre).min(Fx::MAX / 2);
        if first.x.abs().max(last.x.abs()).max(first.y.abs()) > reach {
            return Err(TooLarge.error(format_args!("it is more than {reach} pixels from the origin")));
        }
        for (index, outline, shape_count, rect) in &stamp.shapes {
            let batch = &mut tiles.batches[*index];
            match rect {
                Some(rect) if rect.size().x >= cell.x => self.add_rect(batch, first + rect.min, last + rect.max)?,
                Some(rect) => {
                    (0..run.length).map(corner).try_for_each(|at| self.add_rect(batch, at + rect.min, at + rect.max))?
                }
                None => {
                    self.budget.spend_shapes(shape_count.saturating_mul(run.length as usize))?;
                    self.budget.copied_bytes.spend(outline.bytes().saturating_mul(run.length as usize))?;
                    batch.others.extend((0..run.length).map(corner).map(|at| outline.moved(|point| point + at)));
                }
            }
        }
        Ok(())
    }

    fn add_rect(&self, batch: &mut Batch, min: Vec2, max: Vec2) -> Result<()> {
        match batch.rects.last_mut() {
            // Most floors are drawn with several tiles in turn. Joining them at once saves holding each.
            Some(last) if last.max == Vec2::new(min.x, max.y) && last.min.y == min.y => last.max = max,
            _ => {
                self.budget.copied_bytes.spend(size_of::<Bounds>())?;
                batch.rects.push(Bounds { min, max });
            }
        }
        Ok(())
    }

    pub(super) fn tile_bodies(&self, mut tiles: Tiles) -> Result<Vec<LevelBody>> {
        let mut bodies = BTreeMap::<_, Vec<_>>::new();
        for ((name, material), &index) in &tiles.indices {
            let Batch { mut rects, others } = std::mem::take(&mut tiles.batches[index]);
            let mut add = |outline: Outline| {
                let region = [outline.anchor().x, outline.anchor().y].map(|at| at.round_to_int() / REGION_METRES);
                let local = outline.moved(|point| point - origin(region));
                bodies.entry((name, region)).or_default().push(material.part(local));
            };
            join_rows(&mut rects);
            // Each row of one-way tiles has a top to land on.
            if material.role != Role::OneWay {
                join_columns(&mut rects);
            }
            for rect in rects {
                let (near, far) = (self.point(rect.min), self.point(rect.max));
                for [left, right] in spans(near.x, far.x) {
                    for [bottom, top] in spans(far.y, near.y) {
                        self.budget.spend_shapes(1)?;
                        let piece = Bounds { min: Vec2::new(left, bottom), max: Vec2::new(right, top) };
                        add(Outline::Polygon(piece.corners().into()));
                    }
                }
            }
            others.iter().for_each(|outline| add(self.outline(outline)));
        }
        let bodies =
            bodies.into_iter().map(|((name, region), parts)| level_body(name, Body::fixed().at(origin(region)), parts));
        within("its tiles", || bodies.collect())
    }
}

/// How an error names a tile. Pixels in the error are from the upper left corner of its cell.
fn tile_place(tile: &Tile) -> String {
    match &tile.source {
        Some((tileset, id)) => format!("tileset {tileset:?}: tile {id}"),
        None => format!("value {}", tile.number),
    }
}

fn origin([x, y]: [i32; 2]) -> Vec2 {
    Vec2::new(Fx::from_int(x), Fx::from_int(y)) * REGION_METRES
}

/// Cuts a length into the fewest equal parts that are shorter than a region.
fn spans(start: Fx, end: Fx) -> impl Iterator<Item = [Fx; 2]> {
    let count = (end - start).floor_to_int() / REGION_METRES + 1;
    let cut = move |index| if index == count { end } else { start + (end - start) / count * index };
    (0..count).map(move |index| [cut(index), cut(index + 1)])
}
