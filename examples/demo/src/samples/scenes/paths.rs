//! Finding a path on a grid, and following it.

use serde::{Deserialize, Serialize};
use tickback::*;

use crate::samples::scene::*;

#[derive(Serialize, Deserialize)]
pub(super) struct Paths {
    walker: BodyId,
    waypoints: Vec<Vec2>,
}

const WALL: u8 = 0;
const MUD: u8 = 5;
/// The lowest row first.
const COSTS: [[u8; 12]; 6] = [
    [1, 0, 1, 1, 1, 1, 1, 1, 1, 1, 0, 1],
    [1, 1, 1, 0, 1, 5, 5, 1, 0, 1, 1, 1],
    [1, 0, 0, 0, 1, 5, 5, 1, 0, 0, 0, 1],
    [1, 0, 1, 1, 1, 5, 5, 1, 1, 1, 0, 1],
    [1, 0, 1, 0, 1, 0, 0, 1, 0, 1, 0, 1],
    [1, 1, 1, 0, 1, 1, 1, 1, 0, 1, 1, 1],
];

impl Scene for Paths {
    const HINT: &str =
        "The ball takes the cheapest path to the mouse. Blue mud costs five times as much as open ground.";

    fn start(world: &mut World) -> Result<Self, Error> {
        room(world)?;
        world.set_gravity(Vec2::ZERO)?;
        for middle in middles(WALL)? {
            world.spawn(Body::fixed().at(middle), Shape::rect(fx!(1), fx!(1)))?;
        }
        let walker = world.spawn(Body::dynamic().at(vec2!(-11, 11)), Shape::circle(fx!(0.5)).friction(fx!(0)))?;
        Ok(Self { walker, waypoints: Vec::new() })
    }

    fn tick(&mut self, world: &mut World, controls: Controls) -> Result<(), Error> {
        let (grid, mut scratch) = (grid()?, [PathNode::new(); 12 * 6]);
        let mut walker = world.body_mut(self.walker)?;
        let here = walker.get().position();
        self.waypoints.clear();
        if let (Some(start), Some(goal)) = (grid.cell_at(here), grid.cell_at(controls.pointer)) {
            let path = grid.find_path(start, goal, &mut scratch)?;
            self.waypoints.extend(path.into_iter().flatten().map(|cell| grid.center(cell)));
        }
        let wanted = self.waypoints.first().map_or(Vec2::ZERO, |&next| (next - here).normalize() * 5);
        walker.set_velocity(walker.get().velocity().lerp(wanted, fx!(0.2)));
        world.step();
        Ok(())
    }

    fn draw(&self, world: &World, pen: &mut Pen) -> Result<(), Error> {
        middles(MUD)?.for_each(|middle| pen.area(Shape::rect(fx!(1), fx!(1)), middle, BLUE));
        let mut from = world.body(self.walker)?.position();
        for &waypoint in &self.waypoints {
            pen.arrow(from, waypoint - from, GREEN);
            from = waypoint;
        }
        Ok(())
    }
}

fn grid() -> Result<Grid<'static>, Error> {
    Grid::new(12, COSTS.as_flattened())?.placed(vec2!(-12, 0), fx!(2))
}

/// The middle of each cell that has this cost.
fn middles(cost: u8) -> Result<impl Iterator<Item = Vec2>, Error> {
    let (grid, cells) = (grid()?, (0..6).flat_map(|y| (0..12).map(move |x| Cell::new(x, y))));
    Ok(cells.filter(move |&cell| grid.cost(cell) == cost).map(move |cell| grid.center(cell)))
}
