//! The description of a stage.

use serde::{Deserialize, Deserializer, Serialize};
use tickback::{BodyKind, Error, Fx, Part, Prefab, Vec2};

use super::check::{self, List};
use super::{Blow, Prop};
use crate::brawl::MAX_PLAYERS;

pub(in crate::brawl) const MAX_GROUND_SHAPES: usize = 200;
pub(in crate::brawl) const MAX_LIFTS: usize = 6;
pub(in crate::brawl) const MAX_BRIDGES: usize = 2;
pub(in crate::brawl) const MAX_PLANKS: usize = 24;
pub(in crate::brawl) const MAX_HAZARDS: usize = 4;

/// The static body of a stage: up to 24 shapes, outlines or chains, of up to 24 points each.
pub type Ground = Prefab<List<Part<List<Vec2, 24>>, 24>>;

/// Where the fight is.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Stage {
    /// A fighter whose middle leaves this is knocked out.
    pub blast_zone: BlastZone,
    /// Where each seat's fighter appears.
    #[serde(deserialize_with = "check::points")]
    pub spawns: List<Vec2, MAX_PLAYERS>,
    /// Where items appear.
    #[serde(default, deserialize_with = "check::points")]
    pub drops: List<Vec2, 8>,
    /// All that stands still.
    #[serde(deserialize_with = "ground")]
    pub ground: Ground,
    /// Moving platforms.
    #[serde(default)]
    pub lifts: List<Lift, MAX_LIFTS>,
    /// Rope bridges.
    #[serde(default)]
    pub bridges: List<Bridge, MAX_BRIDGES>,
    /// Swinging balls.
    #[serde(default)]
    pub hazards: List<Hazard, MAX_HAZARDS>,
}

impl Stage {
    /// Checks what no one field can tell.
    fn check(&self) -> Result<(), Error> {
        if self.spawns.len() < MAX_PLAYERS {
            return Err(Error::Refused("`spawns` needs 4 points, one for each seat"));
        }
        if !self.spawns.iter().chain(self.drops.iter()).all(|&point| self.blast_zone.holds(point)) {
            return Err(Error::Refused("every point of `spawns` and `drops` must lie inside `blast_zone`"));
        }
        Ok(())
    }
}

pub(super) fn whole<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Stage, D::Error> {
    check::checked(deserializer, Stage::check)
}

fn ground<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Ground, D::Error> {
    check::checked(deserializer, |ground: &Ground| {
        if ground.body().kind() != BodyKind::Static {
            return Err(Error::Refused("the ground needs body = { kind = \"static\" }"));
        }
        let [pieces, limit] = [ground.shapes().count(), MAX_GROUND_SHAPES].map(|count| Fx::from_int(count as i32));
        Error::check_range("the ground's number of convex pieces and chain links", pieces, Fx::ZERO..=limit)
    })
}

/// An upright box.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct BlastZone {
    /// The lower left corner.
    #[serde(deserialize_with = "check::point")]
    pub min: Vec2,
    /// The upper right corner.
    #[serde(deserialize_with = "check::point")]
    pub max: Vec2,
}

impl BlastZone {
    /// Whether a point is still in play.
    pub fn holds(&self, point: Vec2) -> bool {
        (self.min.x..=self.max.x).contains(&point.x) && (self.min.y..=self.max.y).contains(&point.y)
    }
}

/// A platform that goes to and fro, slowing at each end.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Lift {
    /// From where it starts to where it turns back.
    #[serde(deserialize_with = "check::travel")]
    pub travel: Vec2,
    /// There and back.
    #[serde(deserialize_with = "check::period")]
    pub period_ticks: u16,
    /// Its kinematic body.
    #[serde(deserialize_with = "lift_prop")]
    pub prop: Prop,
}

fn lift_prop<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Prop, D::Error> {
    check::checked(deserializer, |prop: &Prop| match prop.body().kind() {
        BodyKind::Kinematic => Ok(()),
        _ => Err(Error::Refused("a lift needs body = { kind = \"kinematic\" }")),
    })
}

/// Hinged planks between two posts. Fighters can jump up through it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Bridge {
    /// The left post, then the right.
    #[serde(deserialize_with = "check::ends")]
    pub ends: List<Vec2, 2>,
    /// How far its middle hangs below a straight line.
    #[serde(deserialize_with = "check::sag")]
    pub sag: Fx,
    /// How many planks it has.
    #[serde(deserialize_with = "check::planks")]
    pub planks: u16,
    /// The mass of each.
    #[serde(deserialize_with = "check::mass")]
    pub plank_mass: Fx,
}

/// A heavy ball that a motor swings from a pivot.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Hazard {
    /// What it hangs from.
    #[serde(deserialize_with = "check::point")]
    pub pivot: Vec2,
    /// From there to the ball's middle.
    #[serde(deserialize_with = "check::chain")]
    pub length: Fx,
    /// The ball's radius.
    #[serde(deserialize_with = "check::size")]
    pub radius: Fx,
    /// Degrees that it swings to each side.
    #[serde(deserialize_with = "check::arc")]
    pub swing: Fx,
    /// There and back.
    #[serde(deserialize_with = "check::period")]
    pub period_ticks: u16,
    /// What it does to a fighter.
    pub blow: Blow,
}
