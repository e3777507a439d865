//! A player's controls, in two bytes a tick.

use tickback::{Input, Stick};

/// A move with a cooldown. The three share it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ability {
    /// Stand fast: very heavy, unable to move, and proof against the other two.
    Shield = 1,
    /// Rivals nearby lose control and slide.
    Freeze = 2,
    /// Rivals nearby become small and light.
    Shrink = 3,
}

/// What a player does in one tick.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Pad {
    /// Steers and aims.
    pub stick: Stick,
    /// Held to charge, released to launch.
    pub charge: bool,
    /// An ability pressed on this tick.
    pub ability: Option<Ability>,
}

impl Input for Pad {
    type Bytes = [u8; 2];

    fn to_bytes(self) -> [u8; 2] {
        [self.stick.to_bits(), u8::from(self.charge) | self.ability.map_or(0, |ability| ability as u8) << 1]
    }

    fn from_bytes([stick, buttons]: [u8; 2]) -> Self {
        let abilities = [None, Some(Ability::Shield), Some(Ability::Freeze), Some(Ability::Shrink)];
        Self {
            stick: Stick::from_bits(stick),
            charge: buttons & 1 != 0,
            ability: abilities[usize::from(buttons >> 1 & 3)],
        }
    }

    fn predict(self) -> Self {
        Self { ability: None, ..self }
    }

    fn merge(self, later: Self) -> Self {
        Self { stick: later.stick, charge: self.charge || later.charge, ability: self.ability.or(later.ability) }
    }
}
