//! The number types on their own, from the smallest magnitudes to the largest.

use tickback::{Angle, Ease, Error, Fx, Rng, Stick, StickQuantizer, Vec2, fx};

use crate::scripted::{Scene, Stage};

pub(super) const MATHS: Scene = Scene { frames: 600, ..Scene::new("maths", maths, |_| true) };

fn any(rng: &mut Rng) -> Fx {
    Fx::from_bits(rng.next_u64() as i64 >> rng.below(64))
}

fn maths(stage: &mut Stage) -> Result<(), Error> {
    let [a, b, c, d] = [(); 4].map(|()| any(stage.rng));
    let (u, v, angle, t) = (Vec2::new(a, b), Vec2::new(c, d), stage.rng.angle(), stage.rng.unit());
    stage.note([a + b, a - b, a * b, a / b, a * 7, a / -7, a.sqrt(), a.lerp(b, t), a.clamp(c, d)]);
    stage.note([a.floor_to_int(), a.round_to_int()]);
    stage.note([u.dot(v), u.cross(v), u.length(), u.distance(v), angle.sin(), angle.cos(), angle.to_radians()]);
    stage.note([u.normalize(), u.clamp_length(c), u.rotate(angle), u.lerp(v, t), u / c]);
    stage.note([u.angle(), u.angle_to(v), Angle::from_degrees(a), Angle::from_radians(b), angle.lerp(v.angle(), t)]);
    let drawn = (stage.rng.range(a, b), stage.rng.signed(), stage.rng.chance(t));
    stage.note(drawn);

    let reading = angle.direction() * t;
    let stick = StickQuantizer::new().dead_zone(fx!(0.1)).update(reading);
    stage.note((stick, stick.to_vec2(), Stick::from_vec2(reading)));

    let (whole, signed) = (d.to_bits() as i32, 2 * t - Fx::ONE);
    stage.note([a.floor(), a.ceil(), a.fract(), a % b, a.rem_euclid(b), a.move_towards(b, c), a.smoothstep(b, c)]);
    stage.note([whole + a, whole - a, whole * a, whole / a, whole % a, a % whole]);
    // Most arguments of any magnitude would saturate, so these also take some that do not.
    stage.note([a.exp(), (signed * 23).exp(), a.ln(), a.pow(b), a.abs().pow(signed), (b % 4).pow(whole % 9)]);
    stage.note((angle.tan(), [a.asin(), signed.asin(), signed.acos(), angle.move_towards(u.angle(), t)]));
    stage.note([u.project(v), u.reflect(v), u.move_towards(v, c.abs())]);
    Ease::ALL.iter().for_each(|ease| stage.note(ease.apply(t)));
    let mut weights = [a, b, c, d, t];
    stage.rng.shuffle(&mut weights);
    let picked = stage.rng.pick_weighted(weights, |&weight| weight);
    stage.note((weights, picked));
    Ok(())
}
