//! Angles and vectors.

use tickback::Angle;

use super::{angle, fx, tb_angle, tb_fx, tb_vec2};

/// An angle given in degrees.
#[unsafe(no_mangle)]
extern "C" fn tb_angle_from_degrees(degrees: tb_fx) -> tb_angle {
    Angle::from_degrees(fx(degrees)).to_bits()
}

/// In degrees, from -180 up to 180.
#[unsafe(no_mangle)]
extern "C" fn tb_angle_to_degrees(value: tb_angle) -> tb_fx {
    angle(value).to_degrees().to_bits()
}

/// An angle given in radians.
#[unsafe(no_mangle)]
extern "C" fn tb_angle_from_radians(radians: tb_fx) -> tb_angle {
    Angle::from_radians(fx(radians)).to_bits()
}

/// In radians, from -pi up to pi.
#[unsafe(no_mangle)]
extern "C" fn tb_angle_to_radians(value: tb_angle) -> tb_fx {
    angle(value).to_radians().to_bits()
}

/// The sine, within 1e-8.
#[unsafe(no_mangle)]
extern "C" fn tb_angle_sin(value: tb_angle) -> tb_fx {
    angle(value).sin().to_bits()
}

/// The cosine, within 1e-8.
#[unsafe(no_mangle)]
extern "C" fn tb_angle_cos(value: tb_angle) -> tb_fx {
    angle(value).cos().to_bits()
}

/// The unit vector (cos, sin).
#[unsafe(no_mangle)]
extern "C" fn tb_angle_direction(value: tb_angle) -> tb_vec2 {
    angle(value).direction().into()
}

/// The direction of the vector (x, y). That of the zero vector is zero.
#[unsafe(no_mangle)]
extern "C" fn tb_angle_atan2(y: tb_fx, x: tb_fx) -> tb_angle {
    Angle::atan2(fx(y), fx(x)).to_bits()
}

/// The angle that is the fraction `t` of the shorter way from `a` to `b`.
#[unsafe(no_mangle)]
extern "C" fn tb_angle_lerp(a: tb_angle, b: tb_angle, t: tb_fx) -> tb_angle {
    angle(a).lerp(angle(b), fx(t)).to_bits()
}

/// Turned the shorter way toward `target` by `max_radians`, but not past it. A negative step is taken as zero.
#[unsafe(no_mangle)]
extern "C" fn tb_angle_move_towards(value: tb_angle, target: tb_angle, max_radians: tb_fx) -> tb_angle {
    angle(value).move_towards(angle(target), fx(max_radians)).to_bits()
}

/// The tangent, within 0.6 of a step. It saturates at a quarter turn either way.
#[unsafe(no_mangle)]
extern "C" fn tb_angle_tan(value: tb_angle) -> tb_fx {
    angle(value).tan().to_bits()
}

/// The angle within a quarter turn of zero that has this sine, within 7.4e-10 radians. Past ±1, that of ±1.
#[unsafe(no_mangle)]
extern "C" fn tb_fx_asin(value: tb_fx) -> tb_angle {
    fx(value).asin().to_bits()
}

/// The angle from zero to half a turn that has this cosine, within 7.4e-10 radians. Past ±1, that of ±1.
#[unsafe(no_mangle)]
extern "C" fn tb_fx_acos(value: tb_fx) -> tb_angle {
    fx(value).acos().to_bits()
}

/// The dot product, rounded once.
#[unsafe(no_mangle)]
extern "C" fn tb_vec2_dot(a: tb_vec2, b: tb_vec2) -> tb_fx {
    a.get().dot(b.get()).to_bits()
}

/// The cross product, rounded once: positive when `b` lies anticlockwise of `a`.
#[unsafe(no_mangle)]
extern "C" fn tb_vec2_cross(a: tb_vec2, b: tb_vec2) -> tb_fx {
    a.get().cross(b.get()).to_bits()
}

/// The length, rounded down.
#[unsafe(no_mangle)]
extern "C" fn tb_vec2_length(vector: tb_vec2) -> tb_fx {
    vector.get().length().to_bits()
}

/// The unit vector in this direction. The zero vector stays zero.
#[unsafe(no_mangle)]
extern "C" fn tb_vec2_normalize(vector: tb_vec2) -> tb_vec2 {
    vector.get().normalize().into()
}

/// Shortened, if need be, to at most `limit`.
#[unsafe(no_mangle)]
extern "C" fn tb_vec2_clamp_length(vector: tb_vec2, limit: tb_fx) -> tb_vec2 {
    vector.get().clamp_length(fx(limit)).into()
}

/// Turned anticlockwise.
#[unsafe(no_mangle)]
extern "C" fn tb_vec2_rotate(vector: tb_vec2, by: tb_angle) -> tb_vec2 {
    vector.get().rotate(angle(by)).into()
}

/// The part that lies along `onto`, which may have any length, within a step plus 4e-18 of the vector's length. That
/// along the zero vector is zero.
#[unsafe(no_mangle)]
extern "C" fn tb_vec2_project(vector: tb_vec2, onto: tb_vec2) -> tb_vec2 {
    vector.get().project(onto.get()).into()
}

/// Bounced off a surface with this normal, which may have any length, with the error of `tb_vec2_project`. A zero
/// normal changes nothing.
#[unsafe(no_mangle)]
extern "C" fn tb_vec2_reflect(vector: tb_vec2, normal: tb_vec2) -> tb_vec2 {
    vector.get().reflect(normal.get()).into()
}

/// Moved straight toward `target` by at most `max_step`, within two steps, and exactly onto it once it is that near.
/// A negative `max_step` is taken as zero.
#[unsafe(no_mangle)]
extern "C" fn tb_vec2_move_towards(point: tb_vec2, target: tb_vec2, max_step: tb_fx) -> tb_vec2 {
    point.get().move_towards(target.get(), fx(max_step)).into()
}
