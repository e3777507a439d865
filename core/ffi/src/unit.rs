//! Units: bodies that each step steers across the world's grid, round its walls and round each other.

use tickback::{Fx, Progress, Unit, UnitState};

use crate::body::body_id;
use crate::glue::{Def, Done, Fill, Handle, Maybe, Shared};
use crate::library::*;
use crate::math::{fx, tb_fx, tb_vec2};
use crate::shape::tb_body_id;
use crate::sight::team_index;
use crate::world::tb_world;

/// How a unit moves and sees.
#[derive(Clone, Copy)]
#[repr(C)]
struct tb_unit_def {
    size: u32,
    /// Whom it sees for, from 0 to 15.
    team: u32,
    /// The room that it needs, which is usually its circle's radius. Up to 8 cells.
    radius: tb_fx,
    /// Its top speed, up to 100 m/s. Default 3.
    speed: tb_fx,
    /// From 0.1 to 1,000 m/s². Default 24.
    acceleration: tb_fx,
    /// How far it sees, up to 63 cells. By default it sees nothing.
    sight: tb_fx,
}

impl Default for tb_unit_def {
    fn default() -> Self {
        Unit::new(Fx::ZERO).into()
    }
}

impl From<Unit> for tb_unit_def {
    fn from(unit: Unit) -> Self {
        let [radius, speed, acceleration, sight] =
            [unit.radius, unit.speed, unit.acceleration, unit.sight].map(Fx::to_bits);
        Self { size: 0, team: unit.team.into(), radius, speed, acceleration, sight }
    }
}

impl tb_unit_def {
    fn unit(self) -> Done<Unit> {
        let unit = Unit::new(fx(self.radius)).speed(fx(self.speed)).acceleration(fx(self.acceleration));
        Ok(unit.team(team_index(self.team)?).sight(fx(self.sight)))
    }
}

/// How far a unit has got with its order.
type tb_progress = u32;
/// It has no order.
const TB_PROGRESS_IDLE: tb_progress = 0;
/// It is on its way.
const TB_PROGRESS_MOVING: tb_progress = 1;
/// It has reached its goal, or the crowd that has gathered there, or the wall that holds it.
const TB_PROGRESS_ARRIVED: tb_progress = 2;
/// It has given up: there is no way, or others stand on its goal.
const TB_PROGRESS_BLOCKED: tb_progress = 3;

/// A unit and its order.
#[repr(C)]
struct tb_unit_state {
    /// How far it has got.
    progress: tb_progress,
    /// As in its definition, like the next four.
    team: u32,
    radius: tb_fx,
    speed: tb_fx,
    acceleration: tb_fx,
    sight: tb_fx,
    /// Where it was last sent.
    goal: tb_vec2,
    spare: [u64; 4],
}

impl From<UnitState> for tb_unit_state {
    fn from(state: UnitState) -> Self {
        let tb_unit_def { team, radius, speed, acceleration, sight, .. } = state.unit.into();
        let progress = match state.progress {
            Progress::Moving => TB_PROGRESS_MOVING,
            Progress::Arrived => TB_PROGRESS_ARRIVED,
            Progress::Blocked => TB_PROGRESS_BLOCKED,
            _ => TB_PROGRESS_IDLE,
        };
        Self { progress, team, radius, speed, acceleration, sight, goal: state.goal.into(), spare: [0; _] }
    }
}

/// Fills in the defaults. The radius is left for the caller.
#[unsafe(no_mangle)]
extern "C" fn tb_unit_def_init(def: Fill<tb_unit_def>, size: usize) -> tb_result {
    def.init(size)
}

/// Makes a body a unit, and switches off its gravity, rotation and friction. A static one only sees. The world must have
/// a grid. For a body that is a unit already, it replaces the definition and keeps the order.
#[unsafe(no_mangle)]
extern "C" fn tb_world_set_unit(world: Handle<tb_world>, body: tb_body_id, def: Def<tb_unit_def>) -> tb_result {
    world.write(|world| Ok(world.set_unit(body_id(body), def.get()?.unit()?)?))
}

/// Makes a unit a plain body again. It does not get back its gravity, rotation or friction.
#[unsafe(no_mangle)]
extern "C" fn tb_world_remove_unit(world: Handle<tb_world>, body: tb_body_id) -> tb_result {
    world.write(|world| Ok(world.remove_unit(body_id(body))?))
}

/// Orders a unit to a point. Those that are sent to the same point share a flow field, and gather round it. It is cheap
/// to repeat.
#[unsafe(no_mangle)]
extern "C" fn tb_world_send_unit(world: Handle<tb_world>, body: tb_body_id, goal: tb_vec2) -> tb_result {
    world.write(|world| Ok(world.send_unit(body_id(body), goal.get())?))
}

/// Takes a unit's order away.
#[unsafe(no_mangle)]
extern "C" fn tb_world_stop_unit(world: Handle<tb_world>, body: tb_body_id) -> tb_result {
    world.write(|world| Ok(world.stop_unit(body_id(body))?))
}

/// Reads a body's unit, if it is one.
#[unsafe(no_mangle)]
extern "C" fn tb_world_unit(world: Shared<tb_world>, body: tb_body_id, unit: Maybe<tb_unit_state>) -> tb_result {
    world.read(|world| unit.find(|| Ok(world.unit(world.body(body_id(body))?.id()))))
}
