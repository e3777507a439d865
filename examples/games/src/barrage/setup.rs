//! What is settled before a match: the players' picks, and the designer's numbers.

use serde::{Deserialize, Serialize};
use tickback::{Fx, fx};

use super::Act;

/// The picks and toggles of one match.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rules {
    /// Ships, from 2 to 4.
    pub players: u8,
    /// The lives that each player adds to the team's. With 0 there is no end, and the acts go round.
    pub lives: u8,
    /// Where to start.
    pub first_act: Act,
    /// How many shots the patterns have, in quarters, from 1 to 4. It also sets the room for them.
    pub density: u8,
    /// Whether the boss has beams.
    pub beams: bool,
    /// Whether the ships have bombs.
    pub bombs: bool,
}

impl Rules {
    /// The highest [`density`](Self::density).
    pub const FULL_DENSITY: u8 = 4;

    /// An endless match with everything switched on.
    pub const fn new(players: u8) -> Self {
        Self { players, lives: 0, first_act: Act::Rings, density: Self::FULL_DENSITY, beams: true, bombs: true }
    }
}

/// The numbers that give the game its feel, in metres, seconds and ticks.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tuning {
    /// The wait before each act.
    pub lull_ticks: u16,
    /// The darts that each player must land to break an act. The last takes twice as many.
    pub act_health: u16,
    /// The boss's radius.
    pub boss_radius: Fx,
    /// The radius of the part of a ship that can be hit.
    pub core_radius: Fx,
    /// A ship's speed at full stick.
    pub speed: Fx,
    /// The same while it focuses.
    pub focused_speed: Fx,
    /// How long a ship cannot be hurt after a hit or a bomb.
    pub shield_ticks: u16,
    /// A shot that passes this near a ship's centre is a graze.
    pub graze_radius: Fx,
    /// The grazes that earn a bomb.
    pub grazes_per_bomb: u16,
    /// How far a bomb cancels shots.
    pub bomb_radius: Fx,
}

impl Default for Tuning {
    fn default() -> Self {
        Self {
            lull_ticks: 100,
            act_health: 160,
            boss_radius: fx!(2),
            core_radius: fx!(0.12),
            speed: fx!(12),
            focused_speed: fx!(5),
            shield_ticks: 120,
            graze_radius: fx!(0.8),
            grazes_per_bomb: 30,
            bomb_radius: fx!(8),
        }
    }
}
