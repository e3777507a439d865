//! The engines under test, behind one interface.

mod box2d;
mod discs;
mod rapier;

use bench_scenes::{Engine, Rival, Scene, Tickback};
use clap::ValueEnum;
use serde::Serialize;

pub use discs::Discs;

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

    /// Those that play a scene unless others are asked for.
    pub fn defaults(scene: &Scene) -> &'static [Self] {
        match scene.rival {
            Rival::Peers => &[Self::Tickback, Self::Box2d, Self::Rapier],
            Rival::NoReuse => &[Self::Tickback, Self::Plain],
            Rival::SmallerScene => &[Self::Tickback],
        }
    }

    /// Builds the scene once for each way this engine has of saving; the fastest is the one reported.
    pub fn build(self, scene: &Scene) -> Vec<Box<dyn Engine>> {
        match self {
            Self::Tickback | Self::Plain | Self::Scalar => {
                let engine = Tickback::new(scene, self != Self::Plain, self != Self::Scalar);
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
