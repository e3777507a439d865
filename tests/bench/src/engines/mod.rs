//! The engines under test, behind one interface.

mod box2d;
mod rapier;
mod tickback;

use clap::ValueEnum;
use serde::Serialize;

use crate::scene::{Kick, Point, Scene, Shot};

/// Frames simulated again in one rollback frame.
pub const ROLLBACK_DEPTH: usize = 8;
/// Slots in each engine: the first timed frame, and a ring for the frames after it.
pub const SLOTS: usize = ROLLBACK_DEPTH + 1;

/// One engine holding one scene and a ring of `SLOTS` saved states.
pub trait Engine {
    fn kick(&mut self, kick: &Kick);
    fn fire(&mut self, shot: &Shot);
    /// Steps, reads the bullets' new hits, and returns how many there are.
    fn step(&mut self) -> usize;
    fn save(&mut self, slot: usize);
    fn restore(&mut self, slot: usize);
    /// Tickback hashes its whole state. The peers have no checksum, so they get the cheapest that a game could
    /// write: the poses and velocities of the movers.
    fn checksum(&mut self) -> u64;
    /// The size of the present state as bytes that another process could load.
    fn portable_bytes(&mut self) -> usize;
    /// The movers' centres, in the scene's order.
    fn positions(&self) -> Vec<Point>;
    /// What the engine sets aside at the start, if it does.
    fn memory(&self) -> Option<Memory> {
        None
    }
}

#[derive(Serialize)]
pub struct Memory {
    pub world_bytes: usize,
    pub slot_bytes: usize,
    /// For one remembered step.
    pub reuse_bytes: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Name {
    Tickback,
    /// Tickback without reuse, to show what reuse costs where it cannot help.
    #[serde(rename = "tickback-plain")]
    Plain,
    /// Tickback without vector instructions.
    #[serde(rename = "tickback-scalar")]
    Scalar,
    Box2d,
    Rapier,
}

impl Name {
    pub fn label(self) -> &'static str {
        match self {
            Self::Tickback => "tickback",
            Self::Plain => "no reuse",
            Self::Scalar => "scalar",
            Self::Box2d => "box2d",
            Self::Rapier => "rapier",
        }
    }

    pub fn is_peer(self) -> bool {
        matches!(self, Self::Box2d | Self::Rapier)
    }

    /// Whether it takes part in a scene.
    pub fn plays(self, scene: &Scene) -> bool {
        match self {
            Self::Tickback => true,
            Self::Plain => scene.alone && scene.running,
            _ => !scene.alone,
        }
    }

    /// Builds the scene once for each way this engine has of saving; the fastest is the one reported.
    pub fn build(self, scene: &Scene) -> Vec<Box<dyn Engine>> {
        match self {
            Self::Tickback | Self::Plain | Self::Scalar => {
                let engine = tickback::Tickback::new(scene, scene.running && self != Self::Plain, self != Self::Scalar);
                vec![Box::new(engine.expect("the scene is within the limits"))]
            }
            Self::Box2d => vec![Box::new(box2d::Box2d::new(scene))],
            Self::Rapier => {
                vec![Box::new(rapier::Rapier::cloning(scene)), Box::new(rapier::Rapier::serialising(scene))]
            }
        }
    }
}

/// Hashes a peer's movers, each given as position, rotation, velocity and spin. `scratch` keeps its allocation.
fn hash_motion(scratch: &mut Vec<u8>, movers: impl Iterator<Item = [f32; 7]>) -> u64 {
    scratch.clear();
    for motion in movers {
        scratch.extend_from_slice(motion.map(f32::to_le_bytes).as_flattened());
    }
    xxhash_rust::xxh3::xxh3_64(scratch)
}
