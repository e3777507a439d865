//! What is settled before a match: the players' picks, and the designer's numbers.

use serde::{Deserialize, Serialize};
use tickback::{Fx, fx};

/// The picks and toggles of one match.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rules {
    /// Seats, from 2 to 4.
    pub players: u8,
    /// The soldiers at the start, over all seats, up to [`MAX_UNITS`](Self::MAX_UNITS). If they do not divide evenly,
    /// the first seats have one more.
    pub units: u32,
    /// The map's side in cells: an even number from 64 to 512. With `None` it suits the armies.
    pub side: Option<u16>,
    /// Whether the armies start face to face in the middle, and not before their keeps.
    pub pitched: bool,
    /// Whether the keeps cannot be hurt, so that the match has no end.
    pub endless: bool,
    /// Whether the island has rocks.
    pub rocks: bool,
    /// Whether players may build walls.
    pub walls: bool,
}

impl Rules {
    /// The highest [`units`](Self::units).
    pub const MAX_UNITS: u32 = 32_000;
    /// The highest [`army_limit`](Self::army_limit).
    pub(super) const MAX_ARMY: usize = 24_000;

    /// An endless match with 50 soldiers a seat, and everything switched on.
    pub const fn new(players: u8) -> Self {
        Self {
            players,
            units: 50 * players as u32,
            side: None,
            pitched: false,
            endless: true,
            rocks: true,
            walls: true,
        }
    }

    /// How many soldiers a seat starts with.
    pub fn starting_army(&self, seat: u8) -> u32 {
        let players = u32::from(self.players.max(1));
        self.units / players + u32::from(u32::from(seat) < self.units % players)
    }

    /// The most soldiers that a seat may have, counting those that wait to be trained.
    pub fn army_limit(&self) -> u16 {
        (self.starting_army(0).saturating_mul(3) / 2).clamp(150, Self::MAX_ARMY as u32) as u16
    }

    /// What multiplies gold, the rate of training and the keeps' health, so that they matter with large armies too.
    pub fn scale(&self) -> u16 {
        (self.starting_army(0) / 50).clamp(1, 32) as u16
    }
}

/// A kind of soldier. Each does double damage to one of the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Kind {
    /// Cheap and sturdy. It beats knights.
    Spearman,
    /// Frail, and hits from afar. It beats spearmen.
    Archer,
    /// Fast and dear. It beats archers.
    Knight,
}

impl Kind {
    /// Every kind, in the order of their numbers.
    pub const ALL: [Self; 3] = [Self::Spearman, Self::Archer, Self::Knight];

    /// The kind to which it does double damage.
    pub const fn prey(self) -> Self {
        match self {
            Self::Spearman => Self::Knight,
            Self::Archer => Self::Spearman,
            Self::Knight => Self::Archer,
        }
    }
}

/// The numbers of one [`Kind`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stats {
    /// Its price in gold.
    pub cost: u16,
    /// The damage that it takes to fall.
    pub health: u16,
    /// What one blow does.
    pub damage: u16,
    /// The turns from one blow to the next. A soldier has a turn on every 16th tick.
    pub reload_turns: u8,
    /// Its body's radius. Up to half a metre fits a gap of one cell.
    pub radius: Fx,
    /// How far from its centre it can hit.
    pub reach: Fx,
    /// Its top speed.
    pub speed: Fx,
}

/// The numbers that give the game its feel, in metres, seconds and gold.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tuning {
    /// By [`Kind`].
    pub kinds: [Stats; 3],
    /// How far a soldier lifts the fog.
    pub sight: Fx,
    /// How near an enemy must be for a soldier to go for it.
    pub notice: Fx,
    /// A keep's health, before [`Rules::scale`].
    pub keep_health: u16,
    /// What a keep's arrow does. It shoots on each of its turns.
    pub keep_damage: u16,
    /// How far from its centre a keep shoots.
    pub keep_reach: Fx,
    /// How far a keep lifts the fog.
    pub keep_sight: Fx,
    /// The price of one cell of wall.
    pub wall_cost: u16,
    /// Its health.
    pub wall_health: u16,
    /// Each seat's gold at the start, before [`Rules::scale`].
    pub starting_gold: u16,
    /// What a keep pays each second, before [`Rules::scale`].
    pub keep_income: u16,
    /// What a well pays each second, before [`Rules::scale`].
    pub well_income: u16,
}

impl Tuning {
    /// The numbers of a kind.
    pub fn stats(&self, kind: Kind) -> &Stats {
        &self.kinds[kind as usize]
    }
}

impl Default for Tuning {
    fn default() -> Self {
        let spearman = Stats {
            cost: 10,
            health: 70,
            damage: 8,
            reload_turns: 3,
            radius: fx!(0.35),
            reach: fx!(1.1),
            speed: fx!(3.8),
        };
        let archer = Stats {
            cost: 14,
            health: 36,
            damage: 5,
            reload_turns: 5,
            radius: fx!(0.3),
            reach: fx!(6),
            speed: fx!(3.6),
        };
        let knight = Stats {
            cost: 24,
            health: 140,
            damage: 13,
            reload_turns: 3,
            radius: fx!(0.45),
            reach: fx!(1.1),
            speed: fx!(5.5),
        };
        Self {
            kinds: [spearman, archer, knight],
            sight: fx!(10),
            notice: fx!(7),
            keep_health: 4000,
            keep_damage: 12,
            keep_reach: fx!(10),
            keep_sight: fx!(16),
            wall_cost: 2,
            wall_health: 400,
            starting_gold: 150,
            keep_income: 6,
            well_income: 4,
        }
    }
}
