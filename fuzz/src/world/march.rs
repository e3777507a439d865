//! The grid, its units and their sight. Any body may be made a unit.

use arbitrary::Arbitrary;
use tickback::{Cell, Fx, Grid, Unit, Vec2, World};

use super::call::{Answer, answer, body};
use crate::values::{Pick, Point, Size};

#[derive(Arbitrary, Debug)]
pub(super) enum March {
    /// Sets a grid, makes a unit of each body that can be one, and sends each to one of two goals.
    Muster(Field, UnitDef, Point, Point),
    SetCosts([(u8, u8); 2], u8),
    SetCostsUnder(Pick, u8),
    SpawnWalls,
    SetUnit(Pick, UnitDef),
    RemoveUnit(Pick),
    Send(Pick, Point),
    Stop(Pick),
    Read(Pick, Point, Point, Size),
}

/// Its width and height, its cell size, whether it has diagonals, and costs that repeat across it.
#[derive(Arbitrary, Debug)]
pub(super) struct Field(u8, u8, Size, bool, [u8; 13]);

/// Its radius, speed, acceleration, team and sight.
#[derive(Arbitrary, Debug)]
pub(super) struct UnitDef(Size, Size, Size, u8, Size);

impl UnitDef {
    fn get(&self) -> Unit {
        let &Self(Size(radius), Size(speed), Size(acceleration), team, Size(sight)) = self;
        Unit::new(radius / 2).speed(speed * 4).acceleration(acceleration * 20).team(team % 17).sight(sight * 4)
    }
}

/// Mostly open ground and walls.
fn cost(byte: u8) -> u8 {
    [1, 1, 1, 1, 0, byte][usize::from(byte % 6)]
}

impl March {
    pub(super) fn apply(&self, world: &mut World, origin: Vec2) -> Answer {
        match self {
            Self::Muster(Field(width, height, Size(cell_size), diagonals, pattern), unit, a, b) => {
                let (width, height) = (width % 24, height % 24);
                let cells = usize::from(width) * usize::from(height);
                let costs: Vec<_> = pattern.iter().copied().map(cost).cycle().take(cells).collect();
                let half = Vec2::new(Fx::from_int(width.into()), Fx::from_int(height.into())) * *cell_size / 2;
                let grid = Grid::new(width.into(), &costs)?.placed(origin - half, *cell_size)?;
                world.set_grid(if *diagonals { grid } else { grid.without_diagonals() })?;
                let bodies: Vec<_> = world.bodies().map(|body| body.id()).collect();
                let enlist = |(id, goal): (_, &Point)| {
                    world.set_unit(id, unit.get()).and_then(|()| world.send_unit(id, origin + goal.get())).is_ok()
                };
                answer(Ok(bodies.into_iter().zip([a, b].into_iter().cycle()).map(enlist).collect::<Vec<_>>()))
            }
            Self::SetCosts(corners, byte) => {
                let [from, to] = corners.map(|(x, y)| Cell::new((x % 16).into(), (y % 16).into()));
                answer(world.set_costs(from, to, cost(*byte)))
            }
            Self::SetCostsUnder(pick, byte) => answer(world.set_costs_under(body(world, *pick), byte % 3)),
            Self::SpawnWalls => answer(world.spawn_walls(1)),
            Self::SetUnit(pick, unit) => answer(world.set_unit(body(world, *pick), unit.get())),
            Self::RemoveUnit(pick) => answer(world.remove_unit(body(world, *pick))),
            Self::Send(pick, goal) => answer(world.send_unit(body(world, *pick), origin + goal.get())),
            Self::Stop(pick) => answer(world.stop_unit(body(world, *pick))),
            Self::Read(pick, from, goal, Size(radius)) => {
                let (from, goal, unit) = (origin + from.get(), origin + goal.get(), world.unit(body(world, *pick)));
                let flow = world.flow(from, goal, *radius)?;
                let path = world.smooth_path(from, goal, *radius)?.map(<[Vec2]>::to_vec);
                assert_eq!(flow.is_some(), path.is_some(), "a flow and a path disagree on whether there is a way");
                let team = unit.map_or(0, |state| state.unit.team);
                let seen = (world.sight(team, from), world.sight_map(team).collect::<Vec<_>>());
                answer(Ok((unit, flow, path, seen, world.grid())))
            }
        }
    }
}
