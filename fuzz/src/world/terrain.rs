//! Terrain. Any body may be named as one, so edits also meet shapes that they did not make.

use arbitrary::Arbitrary;
use tickback::{Error, Fx, Terrain, TerrainTracker, Vec2, World};

use super::call::{Answer, answer, body};
use super::defs::ShapeDef;
use crate::values::{Few, Pick, Point, Size};

/// The body, the cell size, the size as a share of 64 cells, the material, and what to do.
#[derive(Arbitrary, Debug)]
pub(super) struct Dig(Pick, Size, Size, Option<ShapeDef>, Work);

#[derive(Arbitrary, Debug)]
enum Work {
    Carve(ShapeDef, Point),
    Fill(ShapeDef, Point),
    CarveShapes(Few<(ShapeDef, Point), 3>),
    FillShapes(Few<(ShapeDef, Point), 3>),
    Read(Point, u8),
}

impl Dig {
    pub(super) fn apply(&self, world: &mut World, origin: Vec2) -> Answer {
        let Self(pick, Size(cell_size), Size(share), material, work) = self;
        // At most three chunks each way, which bounds the time.
        let size = Vec2::new(*cell_size, *cell_size) * ((*share).min(Fx::ONE) * 64);
        let plain = Terrain::new(body(world, *pick), size, *cell_size)?;
        let terrain = material.as_ref().map_or(Ok(plain), |material| plain.made_of(material.get()))?;
        let corner = world.body(terrain.body())?.position();
        let place = |shape: &ShapeDef, at: &Point| shape.get().at(corner + at.get());
        let mut tracker = TerrainTracker::new();
        tracker.changed(world, &terrain)?;
        let before = hashes(world, &terrain)?;
        let area = match work {
            Work::Carve(shape, at) => terrain.carve(world, place(shape, at)),
            Work::Fill(shape, at) => terrain.fill(world, place(shape, at)),
            Work::CarveShapes(Few(all)) => terrain.carve_shapes(world, all.iter().map(|(shape, at)| place(shape, at))),
            Work::FillShapes(Few(all)) => terrain.fill_shapes(world, all.iter().map(|(shape, at)| place(shape, at))),
            Work::Read(at, chunk) => return read(world, &terrain, origin + at.get(), u32::from(chunk % 4)),
        }?;
        let after = hashes(world, &terrain)?;
        let changed: Vec<_> =
            (0..).zip(before.iter().zip(&after)).filter(|(_, (old, new))| old != new).map(|it| it.0).collect();
        assert_eq!(tracker.changed(world, &terrain)?, changed, "the tracker and the chunks' hashes disagree");
        answer(Ok((area, after)))
    }
}

fn hashes(world: &World, terrain: &Terrain) -> Result<Vec<u64>, Error> {
    (0..terrain.chunk_count()).map(|chunk| terrain.chunk_hash(world, chunk)).collect()
}

fn read(world: &World, terrain: &Terrain, point: Vec2, chunk: u32) -> Answer {
    let (mut polygons, mut outline) = (Vec::new(), Vec::new());
    terrain.chunk_polygons(world, chunk, |points| polygons.push(points))?;
    terrain.chunk_outline(world, chunk, |ends| outline.push(ends))?;
    answer(Ok((
        terrain.is_solid(world, point)?,
        terrain.area(world)?,
        terrain.chunk_bounds(world, chunk)?,
        polygons,
        outline,
    )))
}
