//! Finds a terrain's pieces among a world's shapes.

use super::lattice::{Lattice, Point, area_around};
use super::mesh::{Piece, contains};
use super::raster::Raster;
use crate::geometry::{Bounds, SLOP};
use crate::physics::collide::tree::{CoarseBounds, Tree};
use crate::physics::model::shape_record::ShapeRecord;
use crate::storage::hash_records;
use crate::{Angle, BodyId, BodyKind, Error, Fx, Vec2, World};

/// A terrain whose numbers and body have been checked.
#[derive(Clone, Copy)]
pub(super) struct Ground {
    pub(super) lattice: Lattice,
    pub(super) body: BodyId,
    /// Where that is in the world.
    pub(super) origin: Vec2,
}

impl Ground {
    pub(super) fn new(world: &World<'_>, body: BodyId, lattice: Lattice) -> Result<Self, Error> {
        let found = world.body(body)?;
        if found.kind() != BodyKind::Static
            || found.angle() != Angle::ZERO
            || !found.is_enabled()
            || found.is_rewindable()
        {
            return Err(Error::Invalid(
                "a terrain's body must be static and enabled, and neither turned nor rewindable",
            ));
        }
        Ok(Self { lattice, body, origin: found.position() })
    }

    /// A shape's chunk and outline, if it is a polygon on the terrain's body that lies within one chunk.
    pub(super) fn piece_of(&self, shape: &ShapeRecord) -> Option<(u32, Piece)> {
        let hull = &shape.hull;
        if shape.links.body != self.body.index() || hull.len() < 3 || hull.radius != Fx::ZERO {
            return None;
        }
        let points = hull.points[..hull.len()].iter();
        let mut piece: Piece = points.map(|&point| self.lattice.to_units(hull.center.plus(point))).collect();
        let chunk = self.lattice.chunk_holding(area_around(piece.iter().copied(), 0))?;
        let [left, bottom] = self.lattice.corner_of(chunk);
        piece.iter_mut().for_each(|point| *point = [point[0] - left, point[1] - bottom]);
        Some((chunk, piece))
    }

    /// Visits a chunk's pieces, each with its shape's index. The order depends on the tree's history.
    pub(super) fn for_each_in(&self, world: &World<'_>, chunk: u32, mut visit: impl FnMut(u32, &Piece)) {
        let bounds = self.lattice.bounds_of(chunk);
        self.for_each_near(world, bounds, |shape, record| {
            let Vec2 { x, y } = record.hull.center;
            if (bounds.min.x..=bounds.max.x).contains(&x)
                && (bounds.min.y..=bounds.max.y).contains(&y)
                && let Some((_, piece)) = self.piece_of(record).filter(|(own, _)| *own == chunk)
            {
                visit(shape, &piece);
            }
        });
    }

    /// Whether a chunk has no pieces.
    pub(super) fn is_empty(&self, world: &World<'_>, chunk: u32) -> bool {
        let mut is_empty = true;
        self.for_each_near(world, self.lattice.bounds_of(chunk), |_, record| {
            is_empty = is_empty && self.piece_of(record).is_none_or(|(own, _)| own != chunk);
        });
        is_empty
    }

    /// Visits a chunk's pieces and at least those of its neighbours that touch it, each with its own chunk.
    pub(super) fn for_each_with_border(&self, world: &World<'_>, chunk: u32, mut visit: impl FnMut(u32, &Piece)) {
        self.for_each_near(world, self.lattice.bounds_of(chunk).grown(SLOP), |_, record| {
            if let Some((own, piece)) = self.piece_of(record) {
                visit(own, &piece);
            }
        });
    }

    /// A chunk's ground with that of its neighbours on its border, so that a surface which runs along the border shows.
    pub(super) fn sample_with_border(&self, world: &World<'_>, chunk: u32) -> Raster {
        let mut raster = Raster::new(&self.lattice, chunk);
        self.for_each_with_border(world, chunk, |own, piece| self.paint(own, piece, &mut raster));
        raster
    }

    pub(super) fn paint(&self, chunk: u32, piece: &Piece, raster: &mut Raster) {
        let [left, bottom] = self.lattice.corner_of(chunk);
        raster.add_polygon(&piece.iter().map(|[x, y]| [x + left, y + bottom]).collect::<Piece>(), 0);
    }

    pub(super) fn holds(&self, world: &World<'_>, point: Vec2) -> bool {
        let ([x, y], mut holds) = (self.lattice.to_units(point - self.origin), false);
        if self.lattice.chunk_holding([[x, y]; 2]).is_some() {
            let near =
                Bounds { min: self.lattice.to_metres([x - 1, y - 1]), max: self.lattice.to_metres([x + 1, y + 1]) };
            self.for_each_near(world, near, |_, record| {
                holds |= self.piece_of(record).is_some_and(|(chunk, piece)| {
                    let [left, bottom] = self.lattice.corner_of(chunk);
                    contains(&piece, [x - left, y - bottom])
                });
            });
        }
        holds
    }

    /// Visits at least the static shapes that meet `bounds`, which are in the frame of the terrain's body.
    fn for_each_near(&self, world: &World<'_>, bounds: Bounds, mut visit: impl FnMut(u32, &ShapeRecord)) {
        let (trees, near) =
            (&world.scene().broad_phase.neighbours.trees, CoarseBounds::around(&bounds.moved(self.origin)));
        trees.query(Tree::Level, near, |shape| visit(shape, &world.state.shapes[shape]));
    }

    /// A point of a chunk, in the frame of the terrain's body.
    pub(super) fn locate(&self, chunk: u32, [x, y]: Point) -> Vec2 {
        let [left, bottom] = self.lattice.corner_of(chunk);
        self.lattice.to_metres([x + left, y + bottom])
    }
}

pub(super) fn hash_of(piece: &Piece) -> u64 {
    hash_records(piece, 0)
}
