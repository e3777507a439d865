//! Carving and filling. Each chunk that the brushes touch is sampled from its shapes, combined with them and meshed again.
//! Only the pieces that come out differently are replaced, so the rest keep their ids, contacts and sleepers.

use super::brush::Brush;
use super::ground::{Ground, hash_of};
use super::lattice::{Area, CHUNK_CELLS, area_around};
use super::mesh::{self, Piece, doubled_area};
use super::occupants::paint_occupants;
use super::raster::Raster;
use super::reach::{Brushes, chunks_reached};
use crate::physics::model::limits::MAX_STATIC_SIZE;
use crate::{Error, Fx, Geometry, Shape, World};

/// The most pieces in a chunk.
const MAX_PIECES: usize = CHUNK_CELLS * CHUNK_CELLS;
/// The chunk's pieces that have not turned up again: a part of each one's hash, and its index, in that order.
type Stale = heapless::Vec<(u32, u32), MAX_PIECES>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mode {
    Carve,
    Fill,
}

pub(super) struct Edit {
    pub(super) ground: Ground,
    pub(super) material: Shape,
    pub(super) cell_size: Fx,
    pub(super) mode: Mode,
}

impl Edit {
    pub(super) fn with_shape(&self, world: &mut World<'_>, shape: Shape) -> Result<Fx, Error> {
        let brush = self.brush(shape)?;
        self.apply(world, brush.area, &|visit| visit(&brush))
    }

    /// With an allocator, the shapes are converted once. Without, that is done again for each row and each chunk.
    pub(super) fn with_shapes(
        &self,
        world: &mut World<'_>,
        shapes: impl Iterator<Item = Shape> + Clone,
    ) -> Result<Fx, Error> {
        let brushes = shapes.map(|shape| self.brush(shape));
        let widen =
            |area: Option<Area>, brush: &Brush| Some(area_around(area.into_iter().flatten().chain(brush.area), 0));
        #[cfg(feature = "alloc")]
        if world.grows() {
            let brushes = brushes.collect::<Result<alloc::vec::Vec<_>, _>>()?;
            let Some(area) = brushes.iter().fold(None, widen) else { return Ok(Fx::ZERO) };
            return self.apply(world, area, &|visit| brushes.iter().for_each(visit));
        }
        let area = brushes.clone().try_fold(None, |area, brush| brush.map(|brush| widen(area, &brush)))?;
        let Some(area) = area else { return Ok(Fx::ZERO) };
        self.apply(world, area, &|visit| brushes.clone().flatten().for_each(|brush| visit(&brush)))
    }

    fn brush(&self, shape: Shape) -> Result<Brush, Error> {
        let hull = shape.to_hull(MAX_STATIC_SIZE)?;
        if hull.len() < 3 && hull.radius == Fx::ZERO {
            return Err(Error::Invalid(
                "a segment or a chain has no area to carve or fill; use a capsule or an outline",
            ));
        }
        Ok(Brush::new(&self.ground.lattice, &hull, Fx::ZERO, |point| point - self.ground.origin))
    }

    /// Returns the area that was removed or added.
    fn apply(&self, world: &mut World<'_>, area: Area, brushes: Brushes<'_>) -> Result<Fx, Error> {
        let chunks = chunks_reached(self.ground.lattice, area, brushes);
        let paint = &|raster: &mut Raster| brushes(&mut |brush| brush.paint(raster));
        // Unless there is room for the worst, a dry run finds out first, so that a refusal changes nothing.
        if world.state.shapes.reserve(chunks.clone().count() * MAX_PIECES).is_err() {
            let (mut added, mut removed) = (0, 0);
            for chunk in chunks.clone() {
                let mut stale = Stale::new();
                self.remesh(world, chunk, paint, &mut stale, &mut |_, _| added += 1);
                world.state.shapes.reserve(usize::saturating_sub(added, removed))?;
                removed += stale.len();
            }
        }
        let (mut gained, mut outcome) = (0, Ok(()));
        for chunk in chunks {
            let mut stale = Stale::new();
            self.remesh(world, chunk, paint, &mut stale, &mut |world, piece| {
                let points = piece.iter().map(|&point| self.ground.locate(chunk, point)).collect();
                let shape = self.material.with_geometry(Geometry::Polygon { points });
                outcome = outcome.and(world.add_shape(self.ground.body, shape).map(drop));
                gained += doubled_area(piece);
            });
            // In order of index, so that the slots are handed out again side by side.
            stale.sort_unstable_by_key(|&(_, shape)| core::cmp::Reverse(shape));
            for &(_, shape) in &stale {
                gained -= self.ground.piece_of(&world.state.shapes[shape]).map_or(0, |(_, piece)| doubled_area(&piece));
                outcome = outcome.and(world.remove_shape(world.state.shape_id(shape)));
            }
        }
        debug_assert_eq!(outcome, Ok(()), "the material and the room were checked, and every piece is convex");
        let area = if self.mode == Mode::Fill { gained } else { -gained };
        outcome.map(|()| self.ground.lattice.to_square_metres(area.max(0)))
    }

    /// Passes on the pieces that a chunk gains, and leaves those that it loses in `stale`.
    fn remesh<'s>(
        &self,
        world: &mut World<'s>,
        chunk: u32,
        paint: &dyn Fn(&mut Raster),
        stale: &mut Stale,
        add: &mut dyn FnMut(&mut World<'s>, &Piece),
    ) {
        if self.mode == Mode::Carve && self.ground.is_empty(world, chunk) {
            return;
        }
        let mut brushes = Raster::new(&self.ground.lattice, chunk);
        paint(&mut brushes);
        if brushes.is_blank() {
            return;
        }
        let mut solid = Raster::new(&self.ground.lattice, chunk);
        if self.mode == Mode::Fill {
            paint_occupants(world, &self.ground, &self.material, self.cell_size, chunk, &mut solid);
            brushes.keep_out_of(&solid);
            solid = Raster::new(&self.ground.lattice, chunk);
        }
        self.ground.for_each_in(world, chunk, |shape, piece| {
            self.ground.paint(chunk, piece, &mut solid);
            let entry = (hash_of(piece) as u32, shape);
            // Only shapes that the game has added can overfill it. Which are left out must not depend on their order.
            if stale.is_full() && stale.last() > Some(&entry) {
                stale.pop();
            }
            let _ = stale.insert(stale.partition_point(|other| *other < entry), entry);
        });
        match self.mode {
            Mode::Carve => solid.subtract(&brushes),
            Mode::Fill => solid.add(&brushes),
        }
        mesh::for_each_piece(&solid, &mut |piece| {
            let hash = hash_of(piece) as u32;
            let is_same =
                |shape: u32| self.ground.piece_of(&world.state.shapes[shape]).is_some_and(|old| old.1 == *piece);
            let first = stale.partition_point(|&(other, _)| other < hash);
            match stale[first..].iter().take_while(|entry| entry.0 == hash).position(|entry| is_same(entry.1)) {
                Some(place) => drop(stale.remove(first + place)),
                None => add(world, piece),
            }
        });
    }
}
