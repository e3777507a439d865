//! What a scene is made of. Lengths are metres.

use serde::Serialize;

pub const TICK_RATE: u32 = 60;
pub const SUBSTEPS: u32 = 4;
pub const FRICTION: f32 = 0.6;
pub const BULLET_RADIUS: f32 = 0.05;
pub const FLIGHT_FRAMES: usize = 240;
/// In radians a second.
pub const DRUM_SPIN: f32 = 0.5;
/// A drum's walls in its own frame. They enclose a square of side 6.
pub const DRUM_WALLS: [Form; 4] = walls(3.25, [0.25, 3.5]);
pub const SUSPENSION_HERTZ: f32 = 4.0;
pub const SUSPENSION_DAMPING: f32 = 0.7;

pub type Point = [f32; 2];

/// A shape in its body's frame.
#[derive(Clone, Copy, Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Form {
    Circle { radius: f32 },
    Rect { at: Point, half: Point },
    Capsule { ends: [Point; 2], radius: f32 },
    Segment { ends: [Point; 2] },
    Triangle { corners: [Point; 3] },
}

/// A hollow square, whose upright walls are `offset` from the origin and have these half extents.
pub(crate) const fn walls(offset: f32, [thin, long]: Point) -> [Form; 4] {
    [
        Form::Rect { at: [-offset, 0.0], half: [thin, long] },
        Form::Rect { at: [offset, 0.0], half: [thin, long] },
        Form::Rect { at: [0.0, -offset], half: [long, thin] },
        Form::Rect { at: [0.0, offset], half: [long, thin] },
    ]
}

/// A dynamic body.
#[derive(Serialize)]
pub struct Mover {
    pub forms: Vec<Form>,
    pub at: Point,
    pub velocity: Point,
    pub density: f32,
    pub restitution: f32,
    /// One bit. The level is in layer 1.
    pub layer: u32,
    /// The layers that it collides with.
    pub mask: u32,
    /// The largest impulse on each axis of this body's periodic kick, or zero for none.
    pub kick: f32,
}

/// A joint at a world point, between two movers or, without a `parent`, a mover and the level.
#[derive(Serialize)]
pub struct Link {
    pub kind: LinkKind,
    pub parent: Option<usize>,
    pub child: usize,
    pub at: Point,
    pub motor: Option<Motor>,
}

#[derive(Clone, Copy, Serialize)]
#[serde(tag = "name", rename_all = "lowercase")]
pub enum LinkKind {
    /// `limit` is the furthest that it turns either way, in radians.
    Hinge {
        limit: Option<f32>,
    },
    /// An axle on an upright suspension.
    Wheel,
    Weld,
}

#[derive(Clone, Copy, Serialize)]
pub struct Motor {
    /// In radians a second.
    pub speed: f32,
    pub torque: f32,
}

/// What the game asks after each step.
#[derive(Clone, Copy, Serialize)]
pub enum Queries {
    None,
    /// The closest hits of `count` circles, or with no radius rays.
    Casts {
        count: usize,
        radius: f32,
    },
    /// Each mover looks for the nearest in the other of layers 1 and 2.
    Nearest {
        range: f32,
    },
}

/// What must still be true after timing for the figures to count.
#[derive(Clone, Copy, Serialize)]
pub enum Expect {
    /// Everything is between the walls, and the kicks have moved things.
    Stirred,
    /// Nothing has left its place.
    Standing,
    /// Everything is in the bin, as high as in the other engines to within a share of `tolerance`.
    Heaped { half_width: f32, tolerance: f32 },
    /// Everything is on the storey where it started, or has gone over its edge.
    OnItsFloor,
    /// The links have swung down.
    Hanging,
    /// The bullets or the queries have found about as much as in the other engines.
    Found,
    /// Everything is in the drum where it started.
    InItsDrum,
    /// Everything is within this distance of the origin.
    Enclosed { radius: f32 },
    /// The same, and the bodies have been carried about as far as in the other engines.
    Churned { radius: f32 },
    /// Everything is on the road, about as far along as in the other engines.
    Driven,
}

#[derive(Serialize)]
pub struct Scene {
    pub gravity: f32,
    /// The static shapes.
    pub level: Vec<Form>,
    pub movers: Vec<Mover>,
    pub links: Vec<Link>,
    /// The centres of kinematic, turning boxes.
    pub drums: Vec<Point>,
    /// How many are in flight.
    pub bullets: usize,
    pub queries: Queries,
    pub warm_up_frames: usize,
    pub expect: Expect,
    pub rival: Rival,
}

/// What Tickback is timed against.
#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
pub enum Rival {
    Peers,
    /// Itself without reuse.
    NoReuse,
    /// Itself on the scene of a tenth the size.
    SmallerScene,
}

impl Scene {
    pub(crate) fn new(warm_up_frames: usize, expect: Expect) -> Self {
        Self {
            gravity: -10.0,
            level: Vec::new(),
            movers: Vec::new(),
            links: Vec::new(),
            drums: Vec::new(),
            bullets: 0,
            queries: Queries::None,
            warm_up_frames,
            expect,
            rival: Rival::Peers,
        }
    }

    /// Where a world point lies in the frame of a mover as built, or in the level's.
    pub fn local(&self, mover: Option<usize>, [x, y]: Point) -> Point {
        let origin = mover.map_or([0.0; 2], |index| self.movers[index].at);
        [x - origin[0], y - origin[1]]
    }
}
