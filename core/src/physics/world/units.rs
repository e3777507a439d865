//! Making bodies into units, and giving them orders.

use alloc::vec::Vec;

use super::grid::NO_GRID;
use crate::nav::coarse::Coarse;
use crate::physics::model::limits::check_position;
use crate::physics::model::unit::UnitRecord;
use crate::physics::units::is_same_place;
use crate::{BodyId, BodyKind, Error, Fx, Progress, Unit, UnitState, Vec2, World};

impl World<'_> {
    /// Makes a body a unit, or changes a unit and keeps its order. The world must have a [grid](Self::set_grid).
    ///
    /// Each step then steers it if it is dynamic, and brakes it when it has no order. So that it walks as if seen from
    /// above, a new dynamic unit loses its gravity, its rotation and its shapes' friction. Any kind of body can see.
    ///
    /// ```
    /// use tickback::{Body, Capacity, Grid, Progress, Settings, Shape, Unit, World, fx, vec2};
    ///
    /// let mut world = World::new(Capacity::new(), Settings::new())?;
    /// world.set_grid(Grid::new(10, &[1; 100])?)?;
    /// let scout = world.spawn(Body::dynamic().at(vec2!(1, 1)), Shape::circle(fx!(0.3)))?;
    /// world.set_unit(scout, Unit::new(fx!(0.3)).speed(fx!(5)))?;
    /// world.send_unit(scout, vec2!(8, 6))?;
    /// (0..180).for_each(|_| world.step());
    /// assert_eq!(world.unit(scout).map(|state| state.progress), Some(Progress::Arrived));
    /// # Ok::<(), tickback::Error>(())
    /// ```
    pub fn set_unit(&mut self, id: BodyId, unit: Unit) -> Result<(), Error> {
        let (body, grid) = (self.state.body_index(id)?, self.state.navigation.grid().ok_or(NO_GRID)?);
        let old = self.state.navigation.units[body];
        let record = unit.to_record(&grid, old)?;
        if !old.exists() && self.state.bodies[body].kind() == BodyKind::Dynamic {
            self.navigator.routes(&grid).prepare(&grid, grid.in_cells(unit.radius));
            let shapes: Vec<_> = self.body(id)?.shapes().map(|shape| (shape.id(), shape.def())).collect();
            shapes.into_iter().try_for_each(|(id, shape)| self.set_shape(id, shape.friction(Fx::ZERO)))?;
            self.body_mut(id)?.set_gravity_scale(Fx::ZERO)?;
            self.body_mut(id)?.set_rotation_locked(true);
        }
        self.state.navigation.units.grow(body + 1);
        self.state.navigation.units[body] = record;
        Ok(())
    }

    /// Makes a unit a plain body again. It does not get back its gravity, rotation or friction.
    pub fn remove_unit(&mut self, id: BodyId) -> Result<(), Error> {
        let (body, _) = self.unit_record(id)?;
        self.state.navigation.remove_unit(body);
        Ok(())
    }

    /// Sends a dynamic unit to `goal`. Units that are sent to the same point share a flow field, and gather round it.
    ///
    /// It may be called on every tick: a unit that is on its way there, or rests where it arrived, is left alone.
    pub fn send_unit(&mut self, id: BodyId, goal: Vec2) -> Result<(), Error> {
        let (body, mut unit) = self.unit_record(id)?;
        check_position(goal)?;
        if self.state.bodies[body].kind() != BodyKind::Dynamic {
            return Err(Error::Invalid("only a dynamic unit can be sent somewhere"));
        }
        let offset = Coarse::of(goal - self.state.motions[body].center);
        match unit.progress() {
            Progress::Moving if unit.goal == goal => return Ok(()),
            Progress::Arrived if unit.goal == goal && unit.is_at_rest_place(offset) => return Ok(()),
            // A chase, or a second click, needs no new field until the unit is near.
            Progress::Moving if self.grid().is_some_and(|grid| is_same_place(&grid, unit.guide, goal)) => {
                self.state.navigation.units[body].goal = goal;
                return Ok(());
            }
            Progress::Moving => (unit.age, unit.stalled, unit.timer) = (0, 0, 0),
            _ => unit.rest(Progress::Moving),
        }
        self.state.navigation.units[body] = UnitRecord { goal, guide: goal, ..unit };
        Ok(())
    }

    /// Takes away a unit's order, so that it brakes.
    pub fn stop_unit(&mut self, id: BodyId) -> Result<(), Error> {
        let (body, unit) = self.unit_record(id)?;
        if unit.progress() != Progress::Idle {
            self.state.navigation.units[body].rest(Progress::Idle);
        }
        Ok(())
    }

    /// Reads a unit, or gives `None` if the body is none or is gone.
    pub fn unit(&self, id: BodyId) -> Option<UnitState> {
        let (_, record) = self.unit_record(id).ok()?;
        Some(UnitState { unit: record.to_def(), progress: record.progress(), goal: record.goal })
    }

    #[inline]
    fn unit_record(&self, id: BodyId) -> Result<(u32, UnitRecord), Error> {
        let body = self.state.body_index(id)?;
        let record = self.state.navigation.units[body];
        if record.exists() {
            Ok((body, record))
        } else {
            Err(Error::Invalid("the body is not a unit: call set_unit first"))
        }
    }
}
