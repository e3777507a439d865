//! The designer's data: how fighters move and hit, what they can throw, and the stage.
//!
//! All of it can be read from a file, such as `assets/brawl.toml`, which holds the defaults. Units are metres,
//! kilograms, seconds and ticks.

mod built_in;
mod check;
mod stage;

use serde::{Deserialize, Deserializer, Serialize};
use tickback::{BodyKind, Error, Fx, Mover, Part, Prefab, Shape, Vec2, fx};

pub use check::List;
pub use stage::{BlastZone, Bridge, Ground, Hazard, Lift, Stage};
pub(super) use stage::{MAX_BRIDGES, MAX_GROUND_SHAPES, MAX_HAZARDS, MAX_LIFTS, MAX_PLANKS};

use super::Move;

/// The most items in play at once.
pub const MAX_ITEMS: usize = 8;

/// A small body: up to two shapes, outlines or chains, of up to eight points each.
pub type Prop = Prefab<List<Part<List<Vec2, 8>>, 2>>;
/// The most shapes that a [`Prop`] can come to.
pub(super) const MAX_PROP_SHAPES: usize = 16;

/// All of the game's read-only data.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Assets {
    /// Pulls fighters and everything else down.
    #[serde(deserialize_with = "check::acceleration")]
    pub gravity: Fx,
    /// The wait before the fight.
    #[serde(deserialize_with = "check::ticks")]
    pub countdown_ticks: u16,
    /// How fighters move.
    pub fighter: Build,
    /// How fighters hit.
    pub moves: Moves,
    /// What they can throw.
    pub items: Items,
    /// Where they fight.
    #[serde(deserialize_with = "stage::whole")]
    pub stage: Stage,
}

/// A fighter's size and agility.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Build {
    /// Half its width.
    #[serde(deserialize_with = "check::size")]
    pub radius: Fx,
    /// The length of its straight part, between the round head and the round feet.
    #[serde(deserialize_with = "check::size")]
    pub trunk: Fx,
    /// Its speed at full stick.
    #[serde(deserialize_with = "check::speed")]
    pub run_speed: Fx,
    /// How fast it starts and stops on the ground.
    #[serde(deserialize_with = "check::acceleration")]
    pub grip: Fx,
    /// How fast it steers in the air.
    #[serde(deserialize_with = "check::acceleration")]
    pub air_grip: Fx,
    /// Its upward speed at the start of a jump.
    #[serde(deserialize_with = "check::speed")]
    pub jump_speed: Fx,
    /// How many more times it can jump before it lands.
    pub air_jumps: u8,
    /// Its top speed when falling under control.
    #[serde(deserialize_with = "check::speed")]
    pub fall_speed: Fx,
    /// Ticks without control for each metre a second of knockback.
    #[serde(deserialize_with = "check::factor")]
    pub stun_per_speed: Fx,
    /// How fast knockback dies away: a share of the speed, each second.
    #[serde(deserialize_with = "check::factor")]
    pub stun_drag: Fx,
    /// The wait after a knock-out.
    #[serde(deserialize_with = "check::ticks")]
    pub respawn_ticks: u16,
    /// How long nothing can hit it after that.
    #[serde(deserialize_with = "check::ticks")]
    pub safe_ticks: u16,
    /// What it can climb, and what it weighs on a bridge.
    #[serde(deserialize_with = "check::mover")]
    pub mover: Mover,
}

impl Build {
    /// Its outline, which is also its hurt box.
    pub fn shape(&self) -> Shape {
        let half = Vec2::Y * (self.trunk / 2);
        Shape::capsule(-half, half, self.radius)
    }

    /// From its middle to its feet.
    pub fn half_height(&self) -> Fx {
        self.trunk / 2 + self.radius
    }
}

/// The four attacks.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Moves {
    /// With the stick at rest.
    pub jab: Strike,
    /// With the stick to one side.
    pub smash: Strike,
    /// With the stick up.
    pub uppercut: Strike,
    /// With the stick down.
    pub stomp: Strike,
}

impl Moves {
    /// One attack's numbers.
    pub fn get(&self, which: Move) -> &Strike {
        match which {
            Move::Jab => &self.jab,
            Move::Smash => &self.smash,
            Move::Uppercut => &self.uppercut,
            Move::Stomp => &self.stomp,
        }
    }
}

/// One attack.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Strike {
    /// From the press until the hit box is out.
    #[serde(deserialize_with = "check::ticks")]
    pub startup_ticks: u16,
    /// How long the hit box is out.
    #[serde(deserialize_with = "check::ticks")]
    pub active_ticks: u16,
    /// From then until the fighter is free.
    #[serde(deserialize_with = "check::ticks")]
    pub recovery_ticks: u16,
    /// Where it hits, from the middle of a fighter who faces right.
    #[serde(deserialize_with = "hit_box")]
    pub hit_box: HitBox,
    /// What it does.
    pub blow: Blow,
}

impl Strike {
    /// The hit box of a fighter who faces either way.
    pub fn shape(&self, faces_left: bool) -> Shape {
        let shape = self.hit_box.shape();
        if faces_left { shape.mirrored() } else { shape }
    }
}

/// Everything within `radius` of a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct HitBox {
    /// The end at the shoulder or hip.
    pub from: Vec2,
    /// The end at the fist or foot.
    pub to: Vec2,
    /// Half its width.
    #[serde(deserialize_with = "check::size")]
    pub radius: Fx,
}

impl HitBox {
    fn shape(&self) -> Shape {
        if self.from == self.to {
            return Shape::circle(self.radius).at(self.to);
        }
        Shape::capsule(self.from, self.to, self.radius)
    }
}

fn hit_box<'de, D: Deserializer<'de>>(deserializer: D) -> Result<HitBox, D::Error> {
    check::checked(deserializer, |hit_box: &HitBox| {
        check::check_within(hit_box.from, fx!(20)).and(check::check_within(hit_box.to, fx!(20)))?;
        // Any test refuses an outline that the engine cannot use.
        hit_box.shape().overlaps(Vec2::ZERO, hit_box.shape(), Vec2::ZERO).map(drop)
    })
}

/// What a hit does to the fighter who takes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Blow {
    /// Added to the fighter's damage, in percent.
    #[serde(deserialize_with = "check::damage")]
    pub damage: u16,
    /// Degrees above level at which it sends the fighter away.
    #[serde(deserialize_with = "check::bearing")]
    pub angle: Fx,
    /// The knockback of an undamaged fighter.
    #[serde(deserialize_with = "check::speed")]
    pub speed: Fx,
    /// The knockback added by each 100% of damage, this hit's included.
    #[serde(deserialize_with = "check::speed")]
    pub growth: Fx,
    /// How long both sides stand still at the impact.
    pub stop_ticks: u8,
}

/// Things to throw, and their supply.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Items {
    /// The wait between one drop and the next.
    #[serde(deserialize_with = "check::ticks")]
    pub interval_ticks: u16,
    /// None drops while this many are in play.
    #[serde(deserialize_with = "check::items")]
    pub limit: u16,
    /// How far from a fighter's middle one can be picked up.
    #[serde(deserialize_with = "check::size")]
    pub reach: Fx,
    /// A thrown item that has slowed to less than this does no harm.
    #[serde(deserialize_with = "check::speed")]
    pub harmless_speed: Fx,
    /// Each drop is one of these.
    #[serde(default)]
    pub kinds: List<ItemKind, 4>,
}

/// One kind of thing to throw.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ItemKind {
    /// How fast it leaves the hand.
    #[serde(deserialize_with = "check::speed")]
    pub throw_speed: Fx,
    /// It hits a fighter who comes this near its middle.
    #[serde(deserialize_with = "check::size")]
    pub hit_radius: Fx,
    /// What it does then.
    pub blow: Blow,
    /// Its dynamic body.
    #[serde(deserialize_with = "item_prop")]
    pub prop: Prop,
}

fn item_prop<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Prop, D::Error> {
    check::checked(deserializer, |prop: &Prop| match prop.body().kind() {
        BodyKind::Dynamic => Ok(()),
        _ => Err(Error::Refused("an item needs body = { kind = \"dynamic\" }")),
    })
}
