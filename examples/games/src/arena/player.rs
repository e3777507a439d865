//! A player: walking, and the clocks of the weapons.

use serde::{Deserialize, Serialize};
use tickback::{Angle, Error, Stick, World};

use super::{Grenade, Life, Pad, Tuning, Weapon};

/// One seat's player.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Player {
    /// Its body and health.
    pub life: Life,
    /// How many players it has killed.
    pub score: u16,
    /// Which way it faces.
    pub facing: Angle,
    /// Ticks until the rifle, lance or bow can be used.
    pub reload: u16,
    /// Ticks until a grenade can be thrown.
    pub restock: u16,
    /// Its grenade, while one is rolling.
    pub grenade: Option<Grenade>,
    /// Ticks for which its client may still be wrong about where a grenade has put it.
    pub shaken: u16,
    pub(super) stick: Stick,
}

impl Player {
    pub(super) fn new(life: Life) -> Self {
        Self { life, ..Self::default() }
    }

    /// Whether the weapon would work on the next tick. A client sends a shot only then, which saves bandwidth.
    pub fn is_ready(&self, weapon: Weapon) -> bool {
        // A tick counts the clocks down before it looks at the shot.
        self.can_use(weapon, 1)
    }

    pub(super) fn can_use(&self, weapon: Weapon, within_ticks: u16) -> bool {
        self.life.body.is_some()
            && match weapon {
                Weapon::Grenade => self.restock <= within_ticks && self.grenade.is_none(),
                _ => self.reload <= within_ticks,
            }
    }

    pub(super) fn obey(&mut self, pad: Pad, world: &mut World, tuning: &Tuning) -> Result<(), Error> {
        for clock in [&mut self.reload, &mut self.restock, &mut self.shaken] {
            *clock = clock.saturating_sub(1);
        }
        (self.stick, self.facing) = (pad.stick, pad.facing);
        if let Some(body) = self.life.body {
            world.body_mut(body)?.apply_force(pad.stick.to_vec2() * (tuning.walk_speed * tuning.drag));
        }
        Ok(())
    }
}
