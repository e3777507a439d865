//! Ground that can be dug. It is ordinary static polygons on one body, and has no other state, so whatever sees, saves or
//! hashes shapes does so for a terrain too.
//!
//! | file | job |
//! |---|---|
//! | `lattice` | units, samples and chunks |
//! | `raster` | a region of one chunk, as samples and crossings |
//! | `brush` | scans a shape into a raster |
//! | `reach` | finds the chunks that some brushes reach |
//! | `mesh` | turns a raster into convex pieces, or an outline |
//! | `ground` | finds the pieces among a world's shapes |
//! | `occupants` | finds the bodies that a fill must leave room for |
//! | `edit` | carves and fills |
//! | `chunk_hash` | hashes all that a chunk's drawing depends on |
//! | `tracker` | finds the chunks that have changed |

mod brush;
mod chunk_hash;
mod edit;
mod ground;
mod lattice;
mod mesh;
mod occupants;
mod raster;
mod reach;
#[cfg(feature = "alloc")]
mod tracker;

use serde::{Deserialize, Serialize};

use self::edit::{Edit, Mode};
use self::ground::Ground;
use self::lattice::Lattice;
#[cfg(feature = "alloc")]
pub use self::tracker::TerrainTracker;
use crate::{Angle, BodyId, BodyKind, Error, Fx, Points, Shape, Vec2, World};

/// Ground that can be carved and filled during play. Positions are in the world.
///
/// The ground itself is static shapes in the [`World`], and rolls back with it. This only names them and never changes, so
/// keep it in the game's state as you would a [`BodyId`].
///
/// ```
/// use tickback::*;
///
/// let mut world = World::new(Capacity::new(), Settings::new())?;
/// let terrain = Terrain::new(world.spawn_compound(Body::fixed(), &[])?, vec2!(20, 10), fx!(0.1))?;
/// terrain.fill(&mut world, Shape::rect(fx!(10), fx!(3)).at(vec2!(10, 3)))?;
/// terrain.carve(&mut world, Shape::circle(fx!(2)).at(vec2!(10, 6)))?;
/// assert!(!terrain.is_solid(&world, vec2!(10, 5))?);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Terrain {
    body: BodyId,
    size: Vec2,
    cell_size: Fx,
    material: Shape,
}

impl Terrain {
    /// A terrain that reaches `size` right and up from the origin of `body`, which is static and starts with no shapes.
    ///
    /// `cell_size` is the finest detail, from 0.02 to 10 m. A side has up to 16,384 cells and 10,000 m.
    pub fn new(body: BodyId, size: Vec2, cell_size: Fx) -> Result<Self, Error> {
        Lattice::new(size, cell_size)?;
        Ok(Self { body, size, cell_size, material: Shape::circle(Fx::ONE) })
    }

    /// Gives the ground all but the outline of `material`: its friction, layers, tag and so on. Do so before filling.
    pub fn made_of(self, material: Shape) -> Result<Self, Error> {
        let material =
            Shape { geometry: Shape::circle(Fx::ONE).geometry, offset: Vec2::ZERO, angle: Angle::ZERO, ..material };
        check_material(material)?;
        Ok(Self { material, ..self })
    }

    /// The body that holds the ground, as events and queries name it.
    pub fn body(&self) -> BodyId {
        self.body
    }

    /// Removes the ground inside `shape`, and returns how many square metres that was. Only the shape's outline, offset
    /// and angle count.
    pub fn carve(&self, world: &mut World<'_>, shape: Shape) -> Result<Fx, Error> {
        self.edit(world, Mode::Carve)?.with_shape(world, shape)
    }

    /// As [`carve`](Self::carve), for the union of any number of shapes, such as those of [`Shape::outline`].
    pub fn carve_shapes(
        &self,
        world: &mut World<'_>,
        shapes: impl Iterator<Item = Shape> + Clone,
    ) -> Result<Fx, Error> {
        self.edit(world, Mode::Carve)?.with_shapes(world, shapes)
    }

    /// Adds ground inside `shape`, and returns how many square metres were new. It keeps about a cell clear of a dynamic
    /// body or a character, so what it buries is left in a hollow.
    pub fn fill(&self, world: &mut World<'_>, shape: Shape) -> Result<Fx, Error> {
        self.edit(world, Mode::Fill)?.with_shape(world, shape)
    }

    /// As [`fill`](Self::fill), for the union of any number of shapes, such as an outline's or a level's.
    pub fn fill_shapes(&self, world: &mut World<'_>, shapes: impl Iterator<Item = Shape> + Clone) -> Result<Fx, Error> {
        self.edit(world, Mode::Fill)?.with_shapes(world, shapes)
    }

    /// Whether `point` is in the ground or on its surface.
    pub fn is_solid(&self, world: &World<'_>, point: Vec2) -> Result<bool, Error> {
        Ok(self.ground(world)?.holds(world, point))
    }

    /// The square metres of ground. It visits every piece, so to keep a count, add up what the edits return.
    pub fn area(&self, world: &World<'_>) -> Result<Fx, Error> {
        let (ground, state) = (self.ground(world)?, &world.state);
        let pieces = state.shapes_of(self.body.index()).filter_map(|shape| ground.piece_of(&state.shapes[shape]));
        Ok(ground.lattice.to_square_metres(pieces.map(|(_, piece)| mesh::doubled_area(&piece)).sum()))
    }

    /// How many chunks there are. Each is 32 cells square, and they are numbered row by row from the lower left.
    pub fn chunk_count(&self) -> u32 {
        Lattice::new(self.size, self.cell_size).map_or(0, |lattice| lattice.chunk_count())
    }

    /// A chunk's lowest and highest corner. The first chunk starts half a cell outside the terrain.
    pub fn chunk_bounds(&self, world: &World<'_>, chunk: u32) -> Result<[Vec2; 2], Error> {
        let ground = self.ground_with(world, chunk)?;
        let bounds = ground.lattice.bounds_of(chunk).moved(ground.origin);
        Ok([bounds.min, bounds.max])
    }

    /// A number that changes whenever a chunk's polygons or outline do, and is zero if no ground touches the chunk. It needs
    /// no allocator, as a `TerrainTracker` does.
    pub fn chunk_hash(&self, world: &World<'_>, chunk: u32) -> Result<u64, Error> {
        Ok(chunk_hash::chunk_hash(&self.ground_with(world, chunk)?, world, chunk))
    }

    /// Passes on convex polygons that tile a chunk's ground, each anticlockwise.
    pub fn chunk_polygons(&self, world: &World<'_>, chunk: u32, mut visit: impl FnMut(Points)) -> Result<(), Error> {
        // Meshed afresh, since the order in which the shapes are found depends on the tree's history.
        let ground = self.ground_with(world, chunk)?;
        mesh::for_each_piece(&ground.sample_with_border(world, chunk), &mut |piece| {
            visit(piece.iter().map(|&point| ground.origin + ground.locate(chunk, point)).collect());
        });
        Ok(())
    }

    /// Passes on the segments of the surface within a chunk, each with the ground on its left. Seams are left out.
    pub fn chunk_outline(&self, world: &World<'_>, chunk: u32, mut visit: impl FnMut([Vec2; 2])) -> Result<(), Error> {
        let ground = self.ground_with(world, chunk)?;
        let raster = ground.sample_with_border(world, chunk);
        mesh::for_each_segment(&raster, &mut |ends| visit(ends.map(|end| ground.origin + ground.locate(chunk, end))));
        Ok(())
    }

    /// The numbers are checked at each use, since they may have been deserialised.
    fn ground(&self, world: &World<'_>) -> Result<Ground, Error> {
        Ground::new(world, self.body, Lattice::new(self.size, self.cell_size)?)
    }

    fn ground_with(&self, world: &World<'_>, chunk: u32) -> Result<Ground, Error> {
        let ground = self.ground(world)?;
        Error::check_count("terrain chunk", chunk, 0..=ground.lattice.chunk_count() - 1)?;
        Ok(ground)
    }

    fn edit(&self, world: &World<'_>, mode: Mode) -> Result<Edit, Error> {
        let material = self.made_of(self.material)?.material;
        Ok(Edit { ground: self.ground(world)?, material, cell_size: self.cell_size, mode })
    }
}

fn check_material(material: Shape) -> Result<(), Error> {
    if material.sensor || material.one_way || material.fluid.is_some() {
        return Err(Error::Invalid("a terrain's material must be solid: not a sensor, a fluid or one-way"));
    }
    material.to_record(BodyKind::Static).map(drop)
}
