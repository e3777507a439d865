//! A player's controls, in two bytes a tick.

use tickback::{Input, Stick};

/// What a player does in one tick.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Pad {
    /// Steers.
    pub stick: Stick,
    /// Held to shoot.
    pub fire: bool,
    /// Held to move slowly and shoot straight.
    pub focus: bool,
    /// Pressed on this tick.
    pub bomb: bool,
}

impl Input for Pad {
    type Bytes = [u8; 2];

    fn to_bytes(self) -> [u8; 2] {
        [self.stick.to_bits(), u8::from(self.fire) | u8::from(self.focus) << 1 | u8::from(self.bomb) << 2]
    }

    fn from_bytes([stick, buttons]: [u8; 2]) -> Self {
        let [fire, focus, bomb] = [1, 2, 4].map(|bit| buttons & bit != 0);
        Self { stick: Stick::from_bits(stick), fire, focus, bomb }
    }

    fn predict(self) -> Self {
        Self { bomb: false, ..self }
    }

    fn merge(self, later: Self) -> Self {
        Self { fire: self.fire || later.fire, bomb: self.bomb || later.bomb, ..later }
    }
}
