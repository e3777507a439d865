//! The settings of the character controller.

use serde::{Deserialize, Serialize};

use crate::physics::model::limits::MAX_MASS;
use crate::{Angle, Error, Fx, fx};

/// What a [`Character`](crate::Character) can climb and push. It belongs with a game's assets, and is checked on each
/// use. In a text format, any field may be left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Mover {
    pub(super) max_slope: Angle,
    pub(super) step_height: Fx,
    pub(super) snap_distance: Fx,
    pub(super) push_force: Fx,
    pub(super) mass: Fx,
    pub(super) top_down: bool,
}

impl Mover {
    /// For a side view in which +y is up: slopes to 50°, steps and snaps to 0.3 m, a push of 50 N and a mass of 1 kg.
    pub const fn new() -> Self {
        Self {
            max_slope: Angle::from_degrees(fx!(50)),
            step_height: fx!(0.3),
            snap_distance: fx!(0.3),
            push_force: fx!(50),
            mass: Fx::ONE,
            top_down: false,
        }
    }

    /// The steepest surface that counts as ground, from 0° to 80°.
    pub const fn max_slope(self, max_slope: Angle) -> Self {
        Self { max_slope, ..self }
    }

    /// The highest ledge that it walks up, from 0 to 10 m.
    pub const fn step_height(self, step_height: Fx) -> Self {
        Self { step_height, ..self }
    }

    /// The deepest drop that it walks down without leaving the ground, from 0 to 10 m. Unless this is zero, it also
    /// keeps to any slope that it could climb, at any speed.
    pub const fn snap_distance(self, snap_distance: Fx) -> Self {
        Self { snap_distance, ..self }
    }

    /// The most force with which it pushes dynamic bodies, from 0 to 1,000,000,000 N.
    pub const fn push_force(self, push_force: Fx) -> Self {
        Self { push_force, ..self }
    }

    /// The mass with which it weighs on a dynamic body that it stands on, from 0 to 10,000,000 kg.
    pub const fn mass(self, mass: Fx) -> Self {
        Self { mass, ..self }
    }

    /// For a view from above: there is no ground, and it slides along every surface alike.
    pub const fn top_down(self) -> Self {
        Self { top_down: true, ..self }
    }

    /// Refuses a value that is out of range, as a move would.
    pub fn check(&self) -> Result<(), Error> {
        let degrees = Fx::from_ratio((self.max_slope.to_degrees() * 1_000).round_to_int(), 1_000);
        Error::check_hinted("max slope", degrees, Fx::ZERO..=fx!(80), "; it is in degrees")?;
        Error::check_length("step height", self.step_height, Fx::ZERO..=fx!(10))?;
        Error::check_length("snap distance", self.snap_distance, Fx::ZERO..=fx!(10))?;
        Error::check_range("push force", self.push_force, Fx::ZERO..=fx!(1_000_000_000))?;
        Error::check_range("character mass", self.mass, Fx::ZERO..=MAX_MASS)
    }
}

impl Default for Mover {
    fn default() -> Self {
        Self::new()
    }
}
