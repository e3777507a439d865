//! Bodies on ground that is carved from under them and filled in round them.

use tickback::{Body, BodyKind, Capacity, Error, Shape, Terrain, Vec2, fx, vec2};

use super::{CUBE, floor, grid};
use crate::scripted::{Scene, Stage};

pub(super) const TERRAIN: Scene = Scene {
    frames: 150,
    capacity: Capacity::bodies(8).shapes(400).contacts(128),
    ..Scene::new("terrain", terrain, |world| {
        world.bodies().any(|body| body.kind() == BodyKind::Dynamic && body.position().y < fx!(3))
    })
};

const GROUND: u64 = 1;

fn terrain(stage: &mut Stage) -> Result<(), Error> {
    if stage.frame == 0 {
        floor(stage.world)?;
        stage.world.spawn_compound(Body::fixed().at(grid(-6, 0)).tag(GROUND), &[])?;
        for (x, shape) in [(-3, CUBE), (0, Shape::circle(fx!(0.4))), (3, CUBE)] {
            stage.world.spawn(Body::dynamic().at(grid(x, 6)), shape)?;
        }
    }
    let terrain = Terrain::new(stage.tagged(GROUND), vec2!(12, 9), fx!(0.25))?;
    let place = Vec2::new(stage.rng.signed() * 4, stage.rng.range(fx!(2), fx!(4)));
    let area = match stage.frame {
        0 => terrain.fill_shapes(
            stage.world,
            Shape::outline(&[grid(-6, 0), grid(6, 0), grid(6, 5), grid(1, 4), grid(-6, 5)])?,
        )?,
        frame if frame % 50 == 0 => terrain.fill(stage.world, Shape::capsule(place, place + Vec2::X, fx!(0.7)))?,
        frame if frame % 10 == 5 => terrain.carve(stage.world, Shape::circle(fx!(1.3)).at(place))?,
        _ => return Ok(()),
    };
    stage.note((area, terrain.area(stage.world)?, terrain.is_solid(stage.world, grid(0, 2))?));
    Ok(())
}
