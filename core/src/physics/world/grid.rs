//! The world's grid: its costs, the ways across it, and what each team sees of it.

use alloc::vec::Vec;

use crate::nav::area::Area;
use crate::nav::coarse::{BITS, Coarse};
use crate::nav::routes::{STRAIGHT, Trip};
use crate::nav::walls::wall_rectangles;
use crate::physics::model::limits::{MAX_STATIC_SIZE, check_position};
use crate::physics::model::navigation::NavigationChange;
use crate::physics::model::shape_record::SENSOR;
use crate::{Body, BodyId, Cell, Error, Fx, Grid, Shape, Sight, Unit, Vec2, World, fx};

pub(super) const NO_GRID: Error = Error::Invalid("the world has no grid: give it one with set_grid first");

/// A flow field at one point. See [`World::flow`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Flow {
    /// The unit vector to walk along, or zero at the goal.
    pub direction: Vec2,
    /// What the rest of the way costs: for each move, its length in cells times the cost of the ground that it enters.
    pub cost: Fx,
}

impl World<'_> {
    /// Gives the world a copy of `grid`, which [units](Self::set_unit) walk on and see. It is part of the state, and is
    /// kept on the heap. What the teams have seen is forgotten. A grid whose cells are too small for a unit is refused.
    ///
    /// Its walls stop paths and sight. To stop bodies too, call [`spawn_walls`](Self::spawn_walls).
    pub fn set_grid(&mut self, grid: Grid<'_>) -> Result<(), Error> {
        let units = &self.state.navigation.units;
        let bodies = self.state.bodies.indices().filter(|&body| units[body].exists());
        let moved = bodies.map(|body| Ok((body, units[body].to_def().to_record(&grid, units[body])?)));
        for (body, record) in moved.collect::<Result<Vec<_>, Error>>()? {
            self.state.navigation.units[body] = record;
        }
        self.state.navigation.set_grid(&grid);
        self.navigator.note(NavigationChange::Layout);
        Ok(())
    }

    /// The world's grid as it is now.
    pub fn grid(&self) -> Option<Grid<'_>> {
        self.state.navigation.grid()
    }

    /// Sets the cost of each cell of the rectangle with these two corners. Ways follow at once, and sight at the next step.
    pub fn set_costs(&mut self, from: Cell, to: Cell, cost: u8) -> Result<(), Error> {
        let grid = self.grid().ok_or(NO_GRID)?;
        let (low, high) = ((from.x.min(to.x), from.y.min(to.y)), (from.x.max(to.x), from.y.max(to.y)));
        Error::check_count("column", high.0.into(), 0..=grid.width() - 1)?;
        Error::check_count("row", high.1.into(), 0..=grid.height() - 1)?;
        let (whole, area) =
            (Area::of(&grid), Area { low: (low.0.into(), low.1.into()), high: (high.0.into(), high.1.into()) });
        area.spots().for_each(|spot| self.set_cost(whole.index(spot), cost));
        Ok(())
    }

    /// Sets the cost of each cell that a body's shapes reach into by more than 1% of a cell, its sensors aside: 0 for a
    /// building that goes up or for a level's static body, and 1 before a building is despawned. A line along the border of
    /// two cells counts for the higher.
    pub fn set_costs_under(&mut self, body: BodyId, cost: u8) -> Result<(), Error> {
        let (body, grid) = (self.state.body_index(body)?, self.solid_grid()?);
        let (whole, half) = (Area::of(&grid), grid.cell_size() * 49 / 100);
        let square = Shape::rect(half, half).to_convex()?;
        let (motion, mass_data) = (&self.state.motions[body], &self.state.bodies[body].mass_data);
        let mut cells = Vec::new();
        for shape in self.state.shapes_of(body).filter(|&shape| !self.state.shapes[shape].has(SENSOR)) {
            let hull = &self.state.shapes[shape].hull;
            let bounds = hull.bounds(motion.locate(hull.center, mass_data), motion.rotation);
            let [low, high] = [bounds.min, bounds.max].map(|corner| grid.to_cells(corner));
            let spot = |point: Coarse| ((point.x >> BITS) as i32, (point.y >> BITS) as i32);
            let near = Area { low: spot(low), high: spot(high) }.within(whole);
            let count = cells.len();
            for shift in [Fx::ZERO, grid.cell_size() / 40] {
                let is_under = |&(x, y): &(i32, i32)| {
                    let middle = grid.center(Cell::new(x as u16, y as u16)) - Vec2::new(shift, shift);
                    self.state.convex(shape, middle).separation(&square).distance < Fx::ZERO
                };
                if cells.len() == count {
                    cells.extend(near.spots().filter(is_under).map(|spot| whole.index(spot)));
                }
            }
        }
        cells.into_iter().for_each(|cell| self.set_cost(cell, cost));
        Ok(())
    }

    /// The grid, if its cells are large enough to be shapes.
    fn solid_grid(&self) -> Result<Grid<'_>, Error> {
        let (grid, hint) = (self.grid().ok_or(NO_GRID)?, "; smaller cells cannot be matched with shapes");
        Error::check_hinted("cell size", grid.cell_size(), fx!(0.03)..=MAX_STATIC_SIZE, hint).map(|()| grid)
    }

    fn set_cost(&mut self, cell: usize, cost: u8) {
        if self.state.navigation.cost(cell) != cost {
            self.state.navigation.set_cost(cell, cost);
            self.navigator.note(NavigationChange::Cost { cell });
        }
    }

    /// Adds a static body of boxes on these `layers`, which fill the grid's present walls and go round its edge. It does
    /// not follow later changes, so give a wall that may go a body of its own.
    pub fn spawn_walls(&mut self, layers: u32) -> Result<BodyId, Error> {
        let grid = self.solid_grid()?;
        let longest = (grid.in_cells(MAX_STATIC_SIZE / 2) >> BITS).clamp(1, 64) as i32;
        let to_box = |Area { low, high }| {
            let point = |x: i32, y: i32| Vec2::new(grid.cell_size() * x, grid.cell_size() * y);
            let half = point(high.0 + 1 - low.0, high.1 + 1 - low.1) / 2;
            Shape::rect(half.x, half.y).at(point(low.0, low.1) + half).layers(layers, u32::MAX)
        };
        let boxes: Vec<Shape> = wall_rectangles(&grid, longest).into_iter().map(to_box).collect();
        self.spawn_compound(Body::fixed().at(grid.corner()), &boxes)
    }

    /// Reads the flow field to `goal` for a unit of this `radius`, or gives `None` if there is no way.
    ///
    /// A goal in a wall or off the grid stands for the nearest open ground, and so does a start. The world keeps the
    /// field for all who share the goal's cell, which is why this takes `&mut self`.
    pub fn flow(&mut self, from: Vec2, goal: Vec2, radius: Fx) -> Result<Option<Flow>, Error> {
        let grid = self.state.navigation.grid().ok_or(NO_GRID)?;
        let trip = checked_trip(&grid, from, goal, radius)?;
        Ok(self.navigator.routes(&grid).heading(&grid, trip, u32::MAX, None).map(|heading| {
            let aim = if heading.ends_at(trip.goal) { goal } else { grid.to_world(heading.aim) };
            let cost = Fx::raw(i64::from(heading.cost) * (Fx::ONE.to_bits() / i64::from(STRAIGHT)));
            Flow { direction: (aim - from).normalize(), cost }
        }))
    }

    /// The corners of a cheapest way for a unit of this `radius`, pulled taut: those after the start, up to and including
    /// its end. It is `None` if there is no way. The ends are treated as by [`flow`](Self::flow).
    pub fn smooth_path(&mut self, from: Vec2, goal: Vec2, radius: Fx) -> Result<Option<&[Vec2]>, Error> {
        let grid = self.state.navigation.grid().ok_or(NO_GRID)?;
        let trip = checked_trip(&grid, from, goal, radius)?;
        let mut corners = core::mem::take(&mut self.navigator.corners);
        corners.clear();
        let place = |corner: Coarse| corners.push(if corner == trip.goal { goal } else { grid.to_world(corner) });
        let is_found = self.navigator.routes(&grid).smooth_path(&grid, trip, place).is_some();
        self.navigator.corners = corners;
        Ok(is_found.then_some(&self.navigator.corners))
    }

    /// What `team` knew of the cell that holds `point`, at the end of the last step. Off the grid it is
    /// [`Never`](Sight::Never).
    pub fn sight(&self, team: u8, point: Vec2) -> Sight {
        let cell = self.grid().and_then(|grid| Some(grid.index(grid.cell_at(point)?)));
        cell.map_or(Sight::Never, |cell| self.state.navigation.sight_of(team, cell as usize))
    }

    /// The same for every cell, row 0 first, as for drawing fog.
    pub fn sight_map(&self, team: u8) -> impl ExactSizeIterator<Item = Sight> {
        (0..self.state.navigation.layout.cells()).map(move |cell| self.state.navigation.sight_of(team, cell))
    }
}

fn checked_trip(grid: &Grid<'_>, from: Vec2, goal: Vec2, radius: Fx) -> Result<Trip, Error> {
    check_position(from).and(check_position(goal))?;
    Unit::check_radius(radius, Fx::ZERO, grid)?;
    Ok(Trip { from: grid.to_cells(from), goal: grid.to_cells(goal), radius: grid.in_cells(radius) })
}
