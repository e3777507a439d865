//! The rules of a whole world.

use serde::{Deserialize, Serialize};

use super::limits::{MAX_GRAVITY, MAX_SPEED};
use crate::storage::record;
use crate::{Error, Fx, Vec2, vec2};

/// Stacks fall at lower substep rates.
const MIN_SUBSTEP_RATE: u32 = 240;

/// The rules of a whole world. They are part of its state, so a change to them rolls back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    gravity: Vec2,
    tick_rate: u32,
    min_substeps: u32,
    sleep: bool,
    hit_speed: Fx,
    bounce_speed: Fx,
}

impl Settings {
    /// The defaults: gravity of 10 downward, 60 steps a second, and sleeping on.
    pub const fn new() -> Self {
        Self {
            gravity: vec2!(0, -10),
            tick_rate: 60,
            min_substeps: 1,
            sleep: true,
            hit_speed: Fx::ONE,
            bounce_speed: Fx::ONE,
        }
    }

    /// The acceleration of dynamic bodies, up to 1,000 m/s².
    pub const fn gravity(self, gravity: Vec2) -> Self {
        Self { gravity, ..self }
    }

    /// Steps in a second, from 20 to 240.
    pub const fn tick_rate(self, tick_rate: u32) -> Self {
        Self { tick_rate, ..self }
    }

    /// The fewest substeps in a step, up to 16. There are always enough to make 240 a second. More cost time, and make
    /// joints stiffer and large mass ratios steadier.
    pub const fn min_substeps(self, min_substeps: u32) -> Self {
        Self { min_substeps, ..self }
    }

    /// Whether groups of bodies that have been still for half a second stop being simulated until disturbed.
    pub const fn sleep(self, sleep: bool) -> Self {
        Self { sleep, ..self }
    }

    /// The closing speed above which an impact raises [`EventKind::Hit`](crate::EventKind::Hit). The default is 1 m/s.
    pub const fn hit_speed(self, hit_speed: Fx) -> Self {
        Self { hit_speed, ..self }
    }

    /// The closing speed above which restitution applies. The default is 1 m/s; much less makes resting bodies jitter.
    pub const fn bounce_speed(self, bounce_speed: Fx) -> Self {
        Self { bounce_speed, ..self }
    }

    pub(crate) fn to_record(self) -> Result<SettingsRecord, Error> {
        let Self { gravity, tick_rate, min_substeps, sleep, hit_speed, bounce_speed } = self;
        Error::check_hinted("gravity", gravity.length(), Fx::ZERO..=MAX_GRAVITY, "; it is in m/s², not pixels")?;
        Error::check_count("tick rate", tick_rate, 20..=240)?;
        Error::check_count("minimum substeps", min_substeps, 1..=16)?;
        Error::check_range("hit speed", hit_speed, Fx::ZERO..=MAX_SPEED * 4)?;
        Error::check_range("bounce speed", bounce_speed, Fx::ZERO..=MAX_SPEED * 4)?;
        let substeps = MIN_SUBSTEP_RATE.div_ceil(tick_rate).max(min_substeps);
        Ok(SettingsRecord { gravity, hit_speed, bounce_speed, tick_rate, min_substeps, substeps, sleep: sleep.into() })
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self::new()
    }
}

record! {
    /// Checked [`Settings`].
    struct SettingsRecord {
        gravity: Vec2,
        hit_speed: Fx,
        bounce_speed: Fx,
        tick_rate: u32,
        min_substeps: u32,
        substeps: u32,
        sleep: u32,
    }
}

impl SettingsRecord {
    /// Half a second.
    pub(crate) fn steps_to_sleep(&self) -> u32 {
        self.tick_rate / 2
    }

    /// A quarter of a second, in which a body at rest sinks well past the margin.
    pub(crate) fn steps_to_drop(&self) -> u16 {
        debug_assert!(u16::try_from(self.tick_rate).is_ok());
        self.tick_rate as u16 / 4
    }

    pub(crate) fn to_settings(self) -> Settings {
        let Self { gravity, hit_speed, bounce_speed, tick_rate, min_substeps, .. } = self;
        Settings { gravity, tick_rate, min_substeps, sleep: self.sleep != 0, hit_speed, bounce_speed }
    }
}
