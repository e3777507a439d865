//! A player's controls, in two bytes a tick.

use serde::{Deserialize, Serialize};
use tickback::{Input, Stick};

/// What a player holds in one tick. A fighter acts on a button when it goes down, so a prediction that repeats the
/// last pad never repeats a jump or an attack.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pad {
    /// Runs, picks the attack and aims a throw.
    pub stick: Stick,
    /// Jumps, and higher if held. With the stick down, drops through a one-way platform.
    pub jump: bool,
    /// Attacks, or throws what the fighter carries.
    pub attack: bool,
    /// Picks up an item, or throws it.
    pub grab: bool,
}

impl Pad {
    /// This pad with only the buttons that were up in `before`.
    pub(super) fn pressed_since(self, before: Self) -> Self {
        Self {
            stick: self.stick,
            jump: self.jump && !before.jump,
            attack: self.attack && !before.attack,
            grab: self.grab && !before.grab,
        }
    }
}

impl Input for Pad {
    type Bytes = [u8; 2];

    fn to_bytes(self) -> [u8; 2] {
        [self.stick.to_bits(), u8::from(self.jump) | u8::from(self.attack) << 1 | u8::from(self.grab) << 2]
    }

    fn from_bytes([stick, buttons]: [u8; 2]) -> Self {
        let [jump, attack, grab] = [1, 2, 4].map(|bit| buttons & bit != 0);
        Self { stick: Stick::from_bits(stick), jump, attack, grab }
    }

    fn merge(self, later: Self) -> Self {
        Self {
            stick: later.stick,
            jump: self.jump || later.jump,
            attack: self.attack || later.attack,
            grab: self.grab || later.grab,
        }
    }
}
