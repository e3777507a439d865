//! What is settled before a match: the players' picks, and the designer's numbers.

use serde::{Deserialize, Serialize};
use tickback::{Fx, fx};

/// The picks and toggles of one match.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rules {
    /// Players, from 2 to 32.
    pub players: u8,
    /// Monsters, up to 16.
    pub monsters: u8,
    /// The number of kills that wins the match, or 0 to play for ever.
    pub goal: u8,
    /// Whether hit-scan shots are judged on the shooter's picture. Without it they start where the shooter really is,
    /// and meet the targets where those really are.
    pub compensation: bool,
}

impl Rules {
    /// An endless match with four monsters and lag compensation.
    pub const fn new(players: u8) -> Self {
        Self { players, monsters: 4, goal: 0, compensation: true }
    }
}

/// The numbers that give the game its feel, in metres, seconds and ticks.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tuning {
    /// The radius of a player or a monster. Both weigh 1 kg.
    pub radius: Fx,
    /// Their linear damping. One thrown at speed v slides v / `drag` metres.
    pub drag: Fx,
    /// A player's speed at full stick.
    pub walk_speed: Fx,
    /// A player's health at first.
    pub player_health: u8,
    /// How long the dead stay away. It is longer than any rewind, so no client has to guess at a return.
    pub absence_ticks: u16,

    /// The wait after a rifle shot.
    pub rifle_ticks: u16,
    /// What a rifle shot takes.
    pub rifle_damage: u8,
    /// The wait after a lance shot.
    pub lance_ticks: u16,
    /// What a lance shot takes.
    pub lance_damage: u8,
    /// The wait after an arrow.
    pub bow_ticks: u16,
    /// An arrow's speed.
    pub arrow_speed: Fx,
    /// What an arrow takes.
    pub arrow_damage: u8,
    /// How far a muzzle may be from where its shooter has been since the view time. It covers a few late inputs.
    pub leeway: Fx,
    /// The same for a shooter whom a grenade has lately come near. It covers being thrown by two blasts.
    pub shaken_leeway: Fx,

    /// The wait between grenades.
    pub restock_ticks: u16,
    /// A grenade's first speed.
    pub throw_speed: Fx,
    /// A grenade's linear damping.
    pub roll_drag: Fx,
    /// How long a grenade rolls if it reaches nobody.
    pub fuse_ticks: u16,
    /// A grenade goes off this near to the middle of anyone but its thrower.
    pub trigger_radius: Fx,
    /// A blast fades to nothing at this distance.
    pub blast_radius: Fx,
    /// What a blast takes at its centre.
    pub blast_damage: u8,
    /// The speed that a blast adds at its centre.
    pub knockback: Fx,

    /// A monster's speed.
    pub monster_speed: Fx,
    /// A monster's health at first.
    pub monster_health: u8,
    /// The wait between a monster's bites.
    pub bite_ticks: u16,
    /// What a bite takes.
    pub bite_damage: u8,
}

impl Default for Tuning {
    fn default() -> Self {
        Self {
            radius: fx!(0.45),
            drag: fx!(7),
            walk_speed: fx!(6),
            player_health: 100,
            absence_ticks: 120,

            rifle_ticks: 15,
            rifle_damage: 8,
            lance_ticks: 60,
            lance_damage: 30,
            bow_ticks: 40,
            arrow_speed: fx!(11),
            arrow_damage: 45,
            leeway: fx!(1),
            shaken_leeway: fx!(6),

            restock_ticks: 240,
            throw_speed: fx!(14),
            roll_drag: fx!(1.5),
            fuse_ticks: 75,
            trigger_radius: fx!(1),
            blast_radius: fx!(3.5),
            blast_damage: 30,
            knockback: fx!(24),

            monster_speed: fx!(3.5),
            monster_health: 60,
            bite_ticks: 40,
            bite_damage: 12,
        }
    }
}
