//! What is settled before a match: the players' picks, and the designer's numbers.

use serde::{Deserialize, Serialize};
use tickback::{Fx, fx};

/// The picks and toggles of one match.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rules {
    /// Wrestlers, from 2 to 8.
    pub players: u8,
    /// The score that wins the match, or 0 to play for ever.
    pub goal: u8,
    /// With rounds, the ring shrinks and the last wrestler in it scores. Without, the ring keeps its size, each
    /// ring-out scores for whoever caused it, and the fallen come back.
    pub rounds: bool,
    /// Whether there are crates in the ring.
    pub hazards: bool,
    /// Whether shield, freeze and shrink can be used.
    pub abilities: bool,
}

impl Rules {
    /// An endless match with everything switched on.
    pub const fn new(players: u8) -> Self {
        Self { players, goal: 0, rounds: true, hazards: true, abilities: true }
    }
}

/// The numbers that give the game its feel, in metres, kilograms, seconds and ticks.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tuning {
    /// The ring's first radius, before each player's share is added.
    pub ring_radius: Fx,
    /// What each player adds to the ring's first radius.
    pub ring_radius_per_player: Fx,
    /// The wait before a round.
    pub countdown_ticks: u16,
    /// How long the ring keeps its size once a round is on.
    pub grace_ticks: u16,
    /// How long it then takes to shrink to nothing.
    pub closing_ticks: u16,
    /// The wait after a round, and before a fallen wrestler returns in a match without rounds.
    pub pause_ticks: u16,

    /// A wrestler's radius.
    pub radius: Fx,
    /// A wrestler's mass.
    pub mass: Fx,
    /// Linear damping of all that slides on the clay. A body at speed v coasts v / `drag` metres.
    pub drag: Fx,
    /// Acceleration at full stick.
    pub walk: Fx,
    /// The share of that left while charging.
    pub charging_walk: Fx,

    /// How long a full charge takes.
    pub charge_ticks: u16,
    /// How long a launch pushes.
    pub launch_ticks: u16,
    /// The speed that a launch adds with no charge.
    pub weakest_launch: Fx,
    /// The speed that a launch adds at full charge.
    pub strongest_launch: Fx,
    /// The wait between a launch and the next charge.
    pub recovery_ticks: u16,
    /// A launched wrestler who hits this fast or faster dazes the other.
    pub daze_speed: Fx,
    /// How long a dazed wrestler has no control.
    pub daze_ticks: u16,

    /// The wait between one ability and the next, whichever they are.
    pub cooldown_ticks: u16,
    /// How far from the caster's centre freeze and shrink reach.
    pub ability_range: Fx,
    /// How long a shield lasts.
    pub shield_ticks: u16,
    /// How many times heavier a shielded wrestler is.
    pub shield_weight: Fx,
    /// How long a frozen wrestler has no control.
    pub freeze_ticks: u16,
    /// Linear damping while frozen.
    pub frozen_drag: Fx,
    /// How long a wrestler stays shrunk.
    pub shrink_ticks: u16,
    /// A shrunk wrestler's radius, as a share of the usual. Mass goes with its square.
    pub shrunk_scale: Fx,

    /// Half a crate's side.
    pub crate_half: Fx,
    /// A crate's mass.
    pub crate_mass: Fx,
}

impl Default for Tuning {
    fn default() -> Self {
        Self {
            ring_radius: fx!(6.5),
            ring_radius_per_player: fx!(0.4),
            countdown_ticks: 90,
            grace_ticks: 240,
            closing_ticks: 1800,
            pause_ticks: 90,

            radius: fx!(0.75),
            mass: fx!(2),
            drag: fx!(2.5),
            walk: fx!(14),
            charging_walk: fx!(0.35),

            charge_ticks: 45,
            launch_ticks: 8,
            weakest_launch: fx!(4),
            strongest_launch: fx!(16),
            recovery_ticks: 20,
            daze_speed: fx!(5),
            daze_ticks: 18,

            cooldown_ticks: 420,
            ability_range: fx!(3.5),
            shield_ticks: 60,
            shield_weight: fx!(10),
            freeze_ticks: 55,
            frozen_drag: fx!(1.8),
            shrink_ticks: 210,
            shrunk_scale: fx!(0.7),

            crate_half: fx!(0.45),
            crate_mass: fx!(0.8),
        }
    }
}
