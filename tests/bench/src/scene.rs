//! The scenes, each described once in terms that every engine can build. Lengths are metres, and density is 1.

use tickback::Rng;

pub const TICK_RATE: u32 = 60;
pub const SUBSTEPS: u32 = 4;
pub const FRICTION: f32 = 0.6;
const KICK_PERIOD_FRAMES: usize = 10;
pub const BULLET_RADIUS: f32 = 0.05;
pub const FLIGHT_FRAMES: usize = 240;
/// In radians a second.
pub const DRUM_SPIN: f32 = 0.5;
/// A drum's walls in its own frame. They enclose a square of side 6.
pub const DRUM_WALLS: [Block; 4] = [
    Block { at: [-3.25, 0.0], half: [0.25, 3.5] },
    Block { at: [3.25, 0.0], half: [0.25, 3.5] },
    Block { at: [0.0, -3.25], half: [3.5, 0.25] },
    Block { at: [0.0, 3.25], half: [3.5, 0.25] },
];

pub type Point = [f32; 2];
type Describe = fn() -> Scene;

/// Every scene's name and builder, in the order of the table.
pub const ALL: [(&str, Describe); 11] = [
    ("sumo", sumo),
    ("pyramid", pyramid),
    ("pile", || pile(1)),
    ("pile-x10", || pile(10)),
    ("level", level),
    ("chains", chains),
    ("bullets", || bullets(1)),
    ("bullets-x10", || bullets(10)),
    ("yard", yard),
    ("running-sumo", || Scene { running: true, alone: true, ..sumo() }),
    ("shaken-pile", shaken_pile),
];

#[derive(Clone, Copy)]
pub enum Form {
    Circle {
        radius: f32,
    },
    Square {
        half: f32,
    },
    /// Lies along x.
    Capsule {
        half_length: f32,
        radius: f32,
    },
}

/// A dynamic body with one shape.
pub struct Mover {
    pub form: Form,
    pub at: Point,
    pub restitution: f32,
    pub collides: bool,
    /// The largest impulse on each axis of this body's periodic kick, or zero for none.
    pub kick: f32,
}

/// A static box.
pub struct Block {
    pub at: Point,
    pub half: Point,
}

/// A revolute joint at a world point, between two movers or, without a `parent`, a mover and the level.
pub struct Hinge {
    pub parent: Option<usize>,
    pub child: usize,
    pub at: Point,
}

/// An impulse on a mover's centre.
pub struct Kick {
    pub mover: usize,
    pub impulse: Point,
}

/// A bullet that replaces the last one with its number, if there was one.
pub struct Shot {
    pub number: usize,
    pub from: Point,
    pub velocity: Point,
}

/// What the game does before a step.
pub struct Frame {
    pub kicks: Vec<Kick>,
    pub shots: Vec<Shot>,
}

/// What must still be true after timing for the figures to count.
#[derive(Clone, Copy)]
pub enum Expect {
    /// Everything is between the walls, and the kicks have moved things.
    Stirred,
    /// Nothing has left its place.
    Standing,
    /// Everything is in the bin, as high as in the other engines.
    Heaped,
    /// Everything is on the storey where it started.
    OnItsFloor,
    /// The links have swung down and are still joined.
    Linked,
    /// The bullets have hit about as much as in the other engines.
    Shot,
    /// Everything is in the drum where it started.
    InItsDrum,
}

pub struct Scene {
    pub gravity: f32,
    pub blocks: Vec<Block>,
    pub movers: Vec<Mover>,
    pub hinges: Vec<Hinge>,
    /// The centres of kinematic, turning boxes.
    pub drums: Vec<Point>,
    /// How many are in flight.
    pub bullets: usize,
    pub warm_up_frames: usize,
    pub expect: Expect,
    /// Whether the match goes on, with a new misprediction in each rollback frame and reuse switched on.
    pub running: bool,
    /// Whether it compares Tickback with itself, so that the peers stay out.
    pub alone: bool,
}

impl Scene {
    fn new(warm_up_frames: usize, expect: Expect) -> Self {
        Self {
            gravity: -10.0,
            blocks: Vec::new(),
            movers: Vec::new(),
            hinges: Vec::new(),
            drums: Vec::new(),
            bullets: 0,
            warm_up_frames,
            expect,
            running: false,
            alone: false,
        }
    }

    /// The first `count` frames. Bullets are fired at an even rate.
    pub fn frames(&self, count: usize) -> Vec<Frame> {
        let (mut rng, mut aim) = (Rng::new(2), Rng::new(3));
        let frame = |frame: usize| {
            let kicked = self.players().filter(|_| frame.is_multiple_of(KICK_PERIOD_FRAMES));
            let [first, end] = [0, 1].map(|next| (frame % FLIGHT_FRAMES + next) * self.bullets / FLIGHT_FRAMES);
            Frame {
                kicks: kicked.map(|mover| self.kick(mover, &mut rng)).collect(),
                shots: (first..end).map(|number| shot(number, &mut aim)).collect(),
            }
        };
        (0..count).map(frame).collect()
    }

    /// Kicks that were not predicted, each to one player.
    pub fn surprises(&self, count: usize) -> Vec<Kick> {
        let (mut rng, players) = (Rng::new(4), self.players().collect::<Vec<_>>());
        (0..count).map(|_| self.kick(players[rng.below(players.len() as u32) as usize], &mut rng)).collect()
    }

    /// The movers that are kicked.
    fn players(&self) -> impl Iterator<Item = usize> {
        (0..self.movers.len()).filter(|&mover| self.movers[mover].kick > 0.0)
    }

    fn kick(&self, mover: usize, rng: &mut Rng) -> Kick {
        Kick { mover, impulse: [(); 2].map(|()| self.movers[mover].kick * rnd(rng)) }
    }

    /// Where a world point lies in the frame of a mover as built, or in the level's.
    pub fn local(&self, mover: Option<usize>, [x, y]: Point) -> Point {
        let origin = mover.map_or([0.0; 2], |index| self.movers[index].at);
        [x - origin[0], y - origin[1]]
    }
}

const GROUND: Block = Block { at: [0.0, -1.0], half: [50.0, 1.0] };
const UNIT_BOX: Form = Form::Square { half: 0.5 };
const RUBBLE: [Form; 3] =
    [Form::Circle { radius: 0.25 }, Form::Square { half: 0.25 }, Form::Capsule { half_length: 0.125, radius: 0.125 }];

fn mover(form: Form, at: Point) -> Mover {
    Mover { form, at, restitution: 0.0, collides: true, kick: 0.0 }
}

fn rnd(rng: &mut Rng) -> f32 {
    rng.signed().to_f32()
}

/// Column and row of the `index`th cell of a grid.
fn cell(index: usize, columns: usize) -> (f32, f32) {
    ((index % columns) as f32, (index / columns) as f32)
}

fn sumo() -> Scene {
    let mut scene = Scene { gravity: 0.0, ..Scene::new(300, Expect::Stirred) };
    for side in [-10.5, 10.5] {
        scene.blocks.push(Block { at: [side, 0.0], half: [0.5, 11.0] });
        scene.blocks.push(Block { at: [0.0, side], half: [11.0, 0.5] });
    }
    for (column, row) in (0..8).map(|i| cell(i, 4)) {
        let player = mover(Form::Circle { radius: 0.5 }, [4.0 * column - 6.0, 14.0 * row - 7.0]);
        scene.movers.push(Mover { restitution: 0.8, kick: 3.0, ..player });
    }
    for (column, row) in (0..24).map(|i| cell(i, 6)) {
        scene.movers.push(mover(UNIT_BOX, [2.0 * column - 5.0, 2.0 * row - 3.0]));
    }
    scene
}

fn pyramid() -> Scene {
    let mut scene = Scene::new(120, Expect::Standing);
    scene.blocks.push(GROUND);
    for row in 0..20 {
        for column in 0..20 - row {
            scene.movers.push(mover(UNIT_BOX, [column as f32 - (19 - row) as f32 / 2.0, 0.5 + row as f32]));
        }
    }
    scene
}

/// The bin is `scale` times as wide, and the heap as deep.
fn pile(scale: usize) -> Scene {
    let mut scene = Scene { alone: scale > 1, ..Scene::new(300, Expect::Heaped) };
    let (mut rng, width) = (Rng::new(1), scale as f32);
    scene.blocks.push(Block { half: [50.0 * width, 1.0], ..GROUND });
    scene.blocks.extend([-1.0, 1.0].map(|side| Block { at: [side * (10.0 * width + 0.5), 20.0], half: [0.5, 20.0] }));
    for i in 0..1000 * scale {
        let (column, row) = cell(i, 25 * scale);
        let x = 0.75 * column - 9.375 * width + 0.375 + 0.1 * rnd(&mut rng);
        scene.movers.push(mover(RUBBLE[i % 3], [x, 0.5 + 0.75 * row]));
    }
    scene
}

/// One island that every misprediction reaches, so that reuse can only cost.
fn shaken_pile() -> Scene {
    let mut scene = Scene { running: true, alone: true, ..pile(1) };
    scene.movers.iter_mut().step_by(126).for_each(|mover| mover.kick = 0.2);
    scene
}

fn level() -> Scene {
    let forms = [Form::Circle { radius: 0.4 }, Form::Square { half: 0.4 }];
    let mut scene = Scene::new(120, Expect::OnItsFloor);
    for (column, row) in (0..5000).map(|i| cell(i, 100)) {
        scene.blocks.push(Block { at: [column - 49.5, 4.0 * row - 100.0], half: [0.5, 0.5] });
    }
    for i in 0..64 {
        let (column, row) = cell(i, 4);
        scene.movers.push(Mover { kick: 2.0, ..mover(forms[i % 2], [10.0 * column - 15.0, 12.0 * row - 99.0]) });
    }
    scene
}

fn chains() -> Scene {
    let form = Form::Capsule { half_length: 0.25, radius: 0.1 };
    let mut scene = Scene::new(120, Expect::Linked);
    for (column, row) in (0..20).map(|chain| cell(chain, 5)) {
        for link in 0..20 {
            let at = [25.0 * column - 50.0 + 0.5 * link as f32, 25.0 * row - 37.5];
            let child = scene.movers.len();
            scene.hinges.push(Hinge { parent: (link > 0).then(|| child - 1), child, at });
            scene.movers.push(Mover { collides: false, ..mover(form, [at[0] + 0.25, at[1]]) });
        }
    }
    scene
}

fn bullets(scale: usize) -> Scene {
    let mut scene =
        Scene { gravity: 0.0, bullets: 10_000 * scale, alone: scale > 1, ..Scene::new(FLIGHT_FRAMES, Expect::Shot) };
    for (column, row) in (0..50).map(|i| cell(i, 10)) {
        scene.blocks.push(Block { at: [10.0 * column - 45.0, 20.0 * row - 40.0], half: [1.0, 1.0] });
    }
    for (column, row) in (0..8).map(|i| cell(i, 4)) {
        let at = [20.0 * column - 30.0, 20.0 * row - 10.0];
        scene.movers.push(Mover { kick: 3.0, ..mover(Form::Circle { radius: 0.5 }, at) });
    }
    scene
}

/// From one random point of a square of side 100 to another.
fn shot(number: usize, rng: &mut Rng) -> Shot {
    let [from, to] = [(); 2].map(|()| [(); 2].map(|()| 50.0 * rnd(rng)));
    Shot {
        number,
        from,
        velocity: [0, 1].map(|axis| (to[axis] - from[axis]) * TICK_RATE as f32 / FLIGHT_FRAMES as f32),
    }
}

fn yard() -> Scene {
    let mut scene = Scene { running: true, ..Scene::new(120, Expect::InItsDrum) };
    let mut rng = Rng::new(1);
    for drum in 0..32 {
        let (column, row) = cell(drum, 8);
        let [x, y] = [20.0 * column, 20.0 * row];
        scene.drums.push([x, y]);
        for i in 0..30 {
            let (column, row) = cell(i, 6);
            let at = [x + 0.75 * column - 1.875 + 0.1 * rnd(&mut rng), y + 0.75 * row - 2.5];
            // The first is a circle.
            let kick = if i == 0 && drum % 4 == 0 { 1.0 } else { 0.0 };
            scene.movers.push(Mover { kick, ..mover(RUBBLE[i % 3], at) });
        }
    }
    scene
}
