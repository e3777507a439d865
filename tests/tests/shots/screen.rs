//! What a line hits in a picture, worked out in floats from the drawn positions alone. It uses no query of the engine's,
//! no history and no view time.

use tickback::view::{Drawn, View};
use tickback::{Fx, Vec2};
use tickback_games::arena::{Arena, Piece, Shot, Tuning, Weapon, map};

/// A muzzle is rounded to a 512th of a metre on each axis.
const MUZZLE_ROUNDING: f64 = 0.0014;

fn floats(vector: Vec2) -> [f64; 2] {
    [vector.x, vector.y].map(Fx::to_f64)
}

/// The players and monsters that the shot's line is drawn through, nearest first, as far as its weapon goes.
pub(crate) fn victims(view: &View<Arena>, seat: u8, shot: &Shot) -> Vec<Drawn> {
    let (sin, cos) = (f64::from(shot.aim().to_bits()) / 2_f64.powi(32) * std::f64::consts::TAU).sin_cos();
    let to_wall = |wall: map::Wall| meet_box(floats(wall.center - shot.muzzle()), floats(wall.half), [cos, sin]);
    let (reach, mut met) = (map::walls().filter_map(to_wall).fold(f64::INFINITY, f64::min), Vec::new());
    for body in view.bodies() {
        let [x, y] = floats(body.position - shot.muzzle());
        match Piece::from_tag(body.tag) {
            Piece::Player(own) if own == seat => {
                assert!(x.hypot(y) < MUZZLE_ROUNDING, "the line starts at the shooter")
            }
            Piece::Player(_) | Piece::Monster(_) => {
                let distance = meet_disc(x * cos + y * sin, y * cos - x * sin, Tuning::default().radius.to_f64());
                met.extend(distance.filter(|&distance| distance < reach).map(|distance| (distance, body)));
            }
            Piece::Grenade(_) | Piece::Wall => {}
        }
    }
    met.sort_by(|a, b| a.0.total_cmp(&b.0));
    met.into_iter().map(|(_, body)| body).take(if shot.weapon == Weapon::Rifle { 1 } else { usize::MAX }).collect()
}

fn meet_disc(ahead: f64, aside: f64, radius: f64) -> Option<f64> {
    let half_chord = (aside.abs() <= radius).then(|| (radius * radius - aside * aside).sqrt())?;
    (ahead + half_chord > 0.0).then_some((ahead - half_chord).max(0.0))
}

fn meet_box(center: [f64; 2], half: [f64; 2], direction: [f64; 2]) -> Option<f64> {
    let (mut enter, mut leave) = (0_f64, f64::INFINITY);
    for axis in 0..2 {
        let [a, b] = [-half[axis], half[axis]].map(|side| (center[axis] + side) / direction[axis]);
        (enter, leave) = (enter.max(a.min(b)), leave.min(a.max(b)));
    }
    (enter <= leave && leave > 0.0).then_some(enter)
}
