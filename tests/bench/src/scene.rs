//! The scenes, each described once in terms that every engine can build. Lengths are metres, and density is 1.

use tickback::Rng;

pub const TICK_RATE: u32 = 60;
pub const SUBSTEPS: u32 = 4;
pub const FRICTION: f32 = 0.6;
const KICK_PERIOD_FRAMES: usize = 10;

pub type Point = [f32; 2];
type Describe = fn() -> Scene;

/// Every scene's name and builder, in the order of the table.
pub const ALL: [(&str, Describe); 5] =
    [("sumo", sumo), ("pyramid", pyramid), ("pile", pile), ("level", level), ("chains", chains)];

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
}

pub struct Scene {
    pub gravity: f32,
    pub blocks: Vec<Block>,
    pub movers: Vec<Mover>,
    pub hinges: Vec<Hinge>,
    pub warm_up_frames: usize,
    pub expect: Expect,
}

impl Scene {
    fn new(warm_up_frames: usize, expect: Expect) -> Self {
        Self { gravity: -10.0, blocks: Vec::new(), movers: Vec::new(), hinges: Vec::new(), warm_up_frames, expect }
    }

    /// The kicks of each of the first `frames` frames.
    pub fn kicks(&self, frames: usize) -> Vec<Vec<Kick>> {
        let mut rng = Rng::new(2);
        let of_frame = |frame: usize| {
            let due = frame.is_multiple_of(KICK_PERIOD_FRAMES);
            let kicked = self.movers.iter().enumerate().filter(|(_, mover)| due && mover.kick > 0.0);
            kicked
                .map(|(index, mover)| Kick { mover: index, impulse: [(); 2].map(|()| mover.kick * rnd(&mut rng)) })
                .collect()
        };
        (0..frames).map(of_frame).collect()
    }

    /// Where a world point lies in the frame of a mover as built, or in the level's.
    pub fn local(&self, mover: Option<usize>, [x, y]: Point) -> Point {
        let origin = mover.map_or([0.0; 2], |index| self.movers[index].at);
        [x - origin[0], y - origin[1]]
    }
}

const GROUND: Block = Block { at: [0.0, -1.0], half: [50.0, 1.0] };
const UNIT_BOX: Form = Form::Square { half: 0.5 };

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

fn pile() -> Scene {
    let forms = [
        Form::Circle { radius: 0.25 },
        Form::Square { half: 0.25 },
        Form::Capsule { half_length: 0.125, radius: 0.125 },
    ];
    let mut scene = Scene::new(300, Expect::Heaped);
    let mut rng = Rng::new(1);
    scene.blocks.push(GROUND);
    scene.blocks.extend([-10.5, 10.5].map(|x| Block { at: [x, 20.0], half: [0.5, 20.0] }));
    for i in 0..1000 {
        let (column, row) = cell(i, 25);
        scene.movers.push(mover(forms[i % 3], [0.75 * column - 9.0 + 0.1 * rnd(&mut rng), 0.5 + 0.75 * row]));
    }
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
