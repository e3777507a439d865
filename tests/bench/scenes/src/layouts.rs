//! Where everything starts in each scene.

use tickback::{Angle, Fx, Rng};

use crate::scene::walls;
use crate::script::{rnd, scatter};
use crate::{Expect, FLIGHT_FRAMES, Form, Link, LinkKind, Motor, Mover, Point, Queries, Rival, Scene};

type Describe = fn() -> Scene;

/// Every scene's name and builder, in the order of the table.
pub const ALL: &[(&str, Describe)] = &[
    ("sumo", sumo),
    ("pyramid", pyramid),
    ("pile", || pile(1)),
    ("pile-x10", || Scene { rival: Rival::SmallerScene, ..pile(10) }),
    ("level", level),
    ("chains", chains),
    ("bullets", || bullets(1)),
    ("bullets-x10", || Scene { rival: Rival::SmallerScene, ..bullets(10) }),
    ("yard", yard),
    ("tumbler", tumbler),
    ("ragdolls", ragdolls),
    ("compounds", compounds),
    ("cars", cars),
    ("rays", || casts(0.0)),
    ("casts", || casts(0.4)),
    ("targets", targets),
    ("tower", tower),
    ("crowd", crowd),
    ("village", village),
    ("running-sumo", || Scene { rival: Rival::NoReuse, ..sumo() }),
    ("shaken-pile", shaken_pile),
];

/// How high a heap of limbs or hooks ends up is partly chance.
const TANGLE_TOLERANCE: f32 = 0.1;
const GROUND: Form = Form::Rect { at: [0.0, -1.0], half: [50.0, 1.0] };
const RUBBLE: [Form; 3] = [Form::Circle { radius: 0.25 }, square(0.25), capsule([0.125, 0.0], 0.125)];

const fn square(half: f32) -> Form {
    Form::Rect { at: [0.0; 2], half: [half; 2] }
}

/// Reaches from the origin to `end`, and as far the other way.
const fn capsule(end: Point, radius: f32) -> Form {
    Form::Capsule { ends: [[-end[0], -end[1]], end], radius }
}

fn mover(form: Form, at: Point) -> Mover {
    let forms = vec![form];
    Mover { forms, at, velocity: [0.0; 2], density: 1.0, restitution: 0.0, layer: 1, mask: u32::MAX, kick: 0.0 }
}

/// Column and row of the `index`th cell of a grid.
fn cell(index: usize, columns: usize) -> (f32, f32) {
    ((index % columns) as f32, (index / columns) as f32)
}

/// A floor and two tall walls, for a heap.
fn bin(warm_up_frames: usize, half_width: f32, tolerance: f32) -> Scene {
    let mut scene = Scene::new(warm_up_frames, Expect::Heaped { half_width, tolerance });
    scene.level.push(Form::Rect { at: [0.0, -1.0], half: [5.0 * half_width, 1.0] });
    scene.level.extend([-1.0, 1.0].map(|side| Form::Rect { at: [side * (half_width + 0.5), 25.0], half: [0.5, 25.0] }));
    scene
}

fn sumo() -> Scene {
    let mut scene = Scene { gravity: 0.0, level: walls(10.5, [0.5, 11.0]).into(), ..Scene::new(300, Expect::Stirred) };
    for (column, row) in (0..8).map(|i| cell(i, 4)) {
        let player = mover(Form::Circle { radius: 0.5 }, [4.0 * column - 6.0, 14.0 * row - 7.0]);
        scene.movers.push(Mover { restitution: 0.8, kick: 3.0, ..player });
    }
    for (column, row) in (0..24).map(|i| cell(i, 6)) {
        scene.movers.push(mover(square(0.5), [2.0 * column - 5.0, 2.0 * row - 3.0]));
    }
    scene
}

fn pyramid() -> Scene {
    let mut scene = Scene::new(120, Expect::Standing);
    scene.level.push(GROUND);
    for row in 0..20 {
        for column in 0..20 - row {
            scene.movers.push(mover(square(0.5), [column as f32 - (19 - row) as f32 / 2.0, 0.5 + row as f32]));
        }
    }
    scene
}

/// The bin is `scale` times as wide, and the heap as deep.
fn pile(scale: usize) -> Scene {
    let (mut rng, width) = (Rng::new(1), scale as f32);
    let mut scene = bin(300, 10.0 * width, 0.03);
    for i in 0..1000 * scale {
        let (column, row) = cell(i, 25 * scale);
        let x = 0.75 * column - 9.375 * width + 0.375 + 0.1 * rnd(&mut rng);
        scene.movers.push(mover(RUBBLE[i % 3], [x, 0.5 + 0.75 * row]));
    }
    scene
}

/// One island that never sleeps and that every misprediction reaches, so that reuse can only cost.
fn shaken_pile() -> Scene {
    let mut scene = Scene { rival: Rival::NoReuse, ..pile(1) };
    scene.movers.iter_mut().step_by(126).for_each(|mover| mover.kick = 0.2);
    scene
}

fn level() -> Scene {
    let forms = [Form::Circle { radius: 0.4 }, square(0.4)];
    let mut scene = Scene::new(120, Expect::OnItsFloor);
    for (column, row) in (0..5000).map(|i| cell(i, 100)) {
        scene.level.push(Form::Rect { at: [column - 49.5, 4.0 * row - 100.0], half: [0.5, 0.5] });
    }
    for i in 0..64 {
        let (column, row) = cell(i, 4);
        scene.movers.push(Mover { kick: 2.0, ..mover(forms[i % 2], [10.0 * column - 15.0, 12.0 * row - 99.0]) });
    }
    scene
}

fn chains() -> Scene {
    let kind = LinkKind::Hinge { limit: None };
    let mut scene = Scene::new(120, Expect::Hanging);
    for (column, row) in (0..20).map(|chain| cell(chain, 5)) {
        for link in 0..20 {
            let at = [25.0 * column - 50.0 + 0.5 * link as f32, 25.0 * row - 37.5];
            let child = scene.movers.len();
            scene.links.push(Link { kind, parent: (link > 0).then(|| child - 1), child, at, motor: None });
            scene.movers.push(Mover { mask: 0, ..mover(capsule([0.25, 0.0], 0.1), [at[0] + 0.25, at[1]]) });
        }
    }
    scene
}

fn bullets(scale: usize) -> Scene {
    let mut scene = Scene { gravity: 0.0, bullets: 10_000 * scale, ..Scene::new(FLIGHT_FRAMES, Expect::Found) };
    for (column, row) in (0..50).map(|i| cell(i, 10)) {
        scene.level.push(Form::Rect { at: [10.0 * column - 45.0, 20.0 * row - 40.0], half: [1.0, 1.0] });
    }
    for (column, row) in (0..8).map(|i| cell(i, 4)) {
        let at = [20.0 * column - 30.0, 20.0 * row - 10.0];
        scene.movers.push(Mover { kick: 3.0, ..mover(Form::Circle { radius: 0.5 }, at) });
    }
    scene
}

fn yard() -> Scene {
    let (mut scene, mut rng) = (Scene::new(120, Expect::InItsDrum), Rng::new(1));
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

fn tumbler() -> Scene {
    let mut scene = Scene::new(180, Expect::Churned { radius: 9.5 * 2f32.sqrt() });
    let motor = Some(Motor { speed: 25f32.to_radians(), torque: 1e8 });
    scene.movers.push(Mover { forms: walls(10.0, [0.5, 10.0]).into(), density: 50.0, ..mover(GROUND, [0.0; 2]) });
    scene.links.push(Link { kind: LinkKind::Hinge { limit: None }, parent: None, child: 0, at: [0.0; 2], motor });
    for (column, row) in (0..45 * 45).map(|i| cell(i, 45)) {
        scene.movers.push(mover(square(0.125), [0.4 * column - 8.8, 0.4 * row - 8.8]));
    }
    scene
}

fn ragdolls() -> Scene {
    /// Each limb's parent in the figure (the torso is 0), and its two ends from the torso's centre. It hangs by the first.
    const LIMBS: [(usize, Point, Point); 9] = [
        (0, [0.0, 0.3], [0.0, 0.55]),
        (0, [-0.12, 0.2], [-0.42, 0.2]),
        (2, [-0.42, 0.2], [-0.67, 0.2]),
        (0, [0.12, 0.2], [0.42, 0.2]),
        (4, [0.42, 0.2], [0.67, 0.2]),
        (0, [-0.08, -0.3], [-0.08, -0.7]),
        (6, [-0.08, -0.7], [-0.08, -1.05]),
        (0, [0.08, -0.3], [0.08, -0.7]),
        (8, [0.08, -0.7], [0.08, -1.05]),
    ];
    let (mut scene, mut rng) = (bin(90, 12.0, TANGLE_TOLERANCE), Rng::new(1));
    let (kind, motor) = (LinkKind::Hinge { limit: Some(0.9) }, Some(Motor { speed: 0.0, torque: 0.005 }));
    for (column, row) in (0..60).map(|i| cell(i, 10)) {
        let (torso, [x, y]) = (scene.movers.len(), [2.2 * column - 9.9 + 0.2 * rnd(&mut rng), 2.2 * row + 1.5]);
        scene.movers.push(mover(capsule([0.0, 0.25], 0.12), [x, y]));
        for (parent, from, to) in LIMBS {
            let (at, reach) = ([x + from[0], y + from[1]], [0, 1].map(|axis| (to[axis] - from[axis]) / 2.0));
            scene.links.push(Link { kind, parent: Some(torso + parent), child: scene.movers.len(), at, motor });
            scene.movers.push(mover(capsule(reach, 0.06), [at[0] + reach[0], at[1] + reach[1]]));
        }
    }
    scene
}

fn compounds() -> Scene {
    let halves = [-1.0, 1.0].map(|side| Form::Triangle { corners: [[side, 0.0], [-side / 2.0, 1.0], [0.0, 2.0]] });
    let (mut scene, mut rng) = (bin(180, 24.0, TANGLE_TOLERANCE), Rng::new(1));
    for (column, row) in (0..400).map(|i| cell(i, 20)) {
        let at = [2.3 * column - 21.85 + 0.1 * rnd(&mut rng), 2.1 * row + 0.5];
        scene.movers.push(Mover { forms: halves.into(), ..mover(GROUND, at) });
    }
    scene
}

fn cars() -> Scene {
    let mut scene = Scene::new(180, Expect::Driven);
    let post =
        |i: u16| [2.0 * f32::from(i), 0.5 * Angle::from_radians(Fx::from_f32(0.3 * f32::from(i))).sin().to_f32()];
    scene.level.extend((0..400).map(|i| Form::Segment { ends: [post(i), post(i + 1)] }));
    // Clockwise, so that they drive along the road.
    let motor = Some(Motor { speed: -25.0, torque: 2.0 });
    for x in (0..32).map(|car| 10.0 + 15.0 * car as f32) {
        let parent = Some(scene.movers.len());
        scene.movers.push(mover(Form::Rect { at: [0.0; 2], half: [1.5, 0.25] }, [x, 1.6]));
        for at in [[x - 1.0, 1.0], [x + 1.0, 1.0]] {
            scene.links.push(Link { kind: LinkKind::Wheel, parent, child: scene.movers.len(), at, motor });
            scene.movers.push(mover(Form::Circle { radius: 0.4 }, at));
        }
    }
    scene
}

fn casts(radius: f32) -> Scene {
    let queries = Queries::Casts { count: 500, radius };
    let (mut scene, mut rng) = (Scene { gravity: 0.0, queries, ..Scene::new(10, Expect::Found) }, Rng::new(1));
    scene.level.extend((0..1500).map(|_| Form::Rect { at: scatter(60.0, &mut rng), half: [0.5; 2] }));
    scene.movers.extend((0..16).map(|_| mover(Form::Circle { radius: 0.5 }, scatter(60.0, &mut rng))));
    scene
}

fn targets() -> Scene {
    let queries = Queries::Nearest { range: 100.0 };
    let (mut scene, mut rng) = (Scene { gravity: 0.0, queries, ..Scene::new(10, Expect::Found) }, Rng::new(1));
    for i in 0..2000 {
        let disc = mover(Form::Circle { radius: 0.3 }, scatter(60.0, &mut rng));
        scene.movers.push(Mover { velocity: scatter(3.0, &mut rng), layer: 1 << (i % 2), ..disc });
    }
    scene
}

/// The wall falls asleep, and the ball reaches it among the timed frames.
fn tower() -> Scene {
    let mut scene = bin(120, 60.0, 3.0 * TANGLE_TOLERANCE);
    for (column, row) in (0..12 * 30).map(|i| cell(i, 12)) {
        let (child, at) = (scene.movers.len(), [column + 0.5 * (row % 2.0), 0.5 * row + 0.25]);
        if child % 3 == 1 {
            let seam = [at[0] - 0.5, at[1]];
            scene.links.push(Link { kind: LinkKind::Weld, parent: Some(child - 1), child, at: seam, motor: None });
        }
        scene.movers.push(mover(Form::Rect { at: [0.0; 2], half: [0.5, 0.25] }, at));
    }
    let ball = mover(Form::Circle { radius: 1.5 }, [-55.0, 1.5]);
    scene.movers.push(Mover { velocity: [28.0, 0.0], density: 50.0, ..ball });
    scene
}

/// Two armies, seen from above, which run through each other.
fn crowd() -> Scene {
    let expect = Expect::Churned { radius: 25.0 * 2f32.sqrt() };
    let mut scene = Scene { gravity: 0.0, level: walls(25.5, [0.5, 26.0]).into(), ..Scene::new(60, expect) };
    let mut rng = Rng::new(1);
    for side in [-1.0, 1.0] {
        for (column, row) in (0..800).map(|i| cell(i, 20)) {
            let at = [side * (4.0 + 0.8 * column), 0.8 * row - 16.0 + 0.08 * rnd(&mut rng)];
            let runner = mover(Form::Circle { radius: 0.3 }, at);
            scene.movers.push(Mover { velocity: [-4.0 * side, 0.0], kick: 0.2, ..runner });
        }
    }
    scene
}

/// A wide level of sleeping stacks, with a few players between them.
fn village() -> Scene {
    let mut scene = Scene::new(120, Expect::Enclosed { radius: 1001.0 });
    for (x, _) in (0..500).map(|i| cell(i, 500)) {
        let x = 4.0 * x - 998.0;
        scene.level.push(Form::Rect { at: [x, -0.5], half: [2.0, 0.5] });
        for (column, row) in (0..6).map(|i| cell(i, 2)) {
            scene.movers.push(mover(square(0.4), [x + 0.85 * column - 0.425, 0.8 * row + 0.4]));
        }
    }
    for player in 0..8 {
        let at = [200.0 * player as f32 - 700.0, 0.5];
        scene.movers.push(Mover { kick: 3.0, ..mover(Form::Circle { radius: 0.5 }, at) });
    }
    scene
}
