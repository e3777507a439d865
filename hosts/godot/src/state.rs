//! What is saved, hashed and sent for each frame, beside the physics.
//!
//! Replays hold these types, so a change to them needs a new `STATE_VERSION`. A field that is renamed to nothing stays
//! out of the path by which a desync is named.

use std::rc::Rc;

use serde::{Deserialize, Serialize};
use tickback::script::{Float, Map, Value};
use tickback::{BodyId, Character, JointId, Vec2};

use crate::pad::Pad;

/// The path of the match's own node.
pub const ROOT: &str = ".";

pub type Values = Map<Rc<str>, Value>;

#[derive(Clone, Serialize, Deserialize)]
pub struct State {
    /// By path from the match, in order of id. Frames share the records that have not changed.
    #[serde(rename = "")]
    pub records: Map<Rc<str>, Rc<Record>>,
    pub next_id: u32,
    /// What a joint with one body holds on to.
    pub ground: BodyId,
    /// For telling a fresh press from a held one.
    pub last_pads: Vec<Pad>,
}

/// The state of one node.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Record {
    /// All that its script marks as state.
    #[serde(rename = "")]
    pub variables: Values,
    /// Those of its physical properties that differ from the scene's.
    pub properties: Values,
    /// The tag of its body, shapes or joint.
    pub id: u32,
    /// For the root of a spawned scene.
    pub origin: Option<Origin>,
    /// For that, and for the match: the connections that the rules made in the tick in which it began.
    pub wires: Vec<Wire>,
    pub body: Option<BodyId>,
    pub joint: Option<JointId>,
    pub walk: Option<Walk>,
    /// The ids of the bodies that are in the area, or touch the body, in rising order.
    pub touching: Vec<u32>,
    /// The step for which a script last moved this kinematic body by its position.
    pub steered_step: Option<u64>,
}

/// What it takes to make a spawned scene again.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Origin {
    pub scene: Rc<str>,
    pub position: [Float; 2],
}

/// A signal's connection to a method, with its nodes by path.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Wire {
    pub source: String,
    pub signal: String,
    pub target: String,
    pub method: String,
    pub bound: Value,
    pub unbound: i64,
}

/// A character, and what its last move met.
#[derive(Clone, Serialize, Deserialize)]
pub struct Walk {
    pub character: Character,
    /// The normal, and the id of the body.
    pub wall: Option<(Vec2, u32)>,
    pub ceiling: Option<u32>,
    pub is_crushed: bool,
}

/// What a script has told the presentation.
#[derive(Clone)]
pub struct Event {
    pub name: Rc<str>,
    pub data: Rc<Value>,
}
