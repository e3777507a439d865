//! Mathematics and random numbers that are the same on every machine.
//!
//! The `libm` crate computes with the basic operations alone, whose results IEEE 754 fixes.

use godot::prelude::*;

use super::Tickback;
use crate::stage::{Turn, in_tick};
use tickback_hosting::Fault;

/// From 0 up to 1, with all 53 bits.
fn unit(turn: &Turn) -> f64 {
    (turn.rng.borrow_mut().next_u64() >> 11) as f64 / (1_u64 << 53) as f64
}

/// From 0 up to `count`, by the high half of a product. The bias is under `count` in 2^64.
fn below(turn: &Turn, count: u128) -> u64 {
    ((u128::from(turn.rng.borrow_mut().next_u64()) * count) >> 64) as u64
}

#[godot_api(secondary)]
impl Tickback {
    /// The sine of an angle in radians.
    #[func]
    fn sin(radians: f64) -> f64 {
        libm::sin(radians)
    }

    /// The cosine of an angle in radians.
    #[func]
    fn cos(radians: f64) -> f64 {
        libm::cos(radians)
    }

    /// The tangent of an angle in radians.
    #[func]
    fn tan(radians: f64) -> f64 {
        libm::tan(radians)
    }

    /// The angle with this sine. As in Godot, `x` is first held to -1 to 1.
    #[func]
    fn asin(x: f64) -> f64 {
        libm::asin(x.clamp(-1.0, 1.0))
    }

    /// The angle with this cosine. As in Godot, `x` is first held to -1 to 1.
    #[func]
    fn acos(x: f64) -> f64 {
        libm::acos(x.clamp(-1.0, 1.0))
    }

    /// The angle with this tangent.
    #[func]
    fn atan(x: f64) -> f64 {
        libm::atan(x)
    }

    /// The angle of the direction (x, y).
    #[func]
    fn atan2(y: f64, x: f64) -> f64 {
        libm::atan2(y, x)
    }

    /// A power, in place of `pow` and `**`.
    #[func]
    fn pow(base: f64, exponent: f64) -> f64 {
        libm::pow(base, exponent)
    }

    /// The number e to this power.
    #[func]
    fn exp(x: f64) -> f64 {
        libm::exp(x)
    }

    /// The natural logarithm.
    #[func]
    fn log(x: f64) -> f64 {
        libm::log(x)
    }

    /// In place of `Vector2.from_angle`.
    #[func]
    fn from_angle(radians: f64) -> Vector2 {
        Self::rotated(Vector2::RIGHT, radians)
    }

    /// In place of `Vector2.rotated`.
    #[func]
    fn rotated(vector: Vector2, radians: f64) -> Vector2 {
        let ((sin, cos), x, y) = (libm::sincos(radians), f64::from(vector.x), f64::from(vector.y));
        Vector2::new((x * cos - y * sin) as f32, (x * sin + y * cos) as f32)
    }

    /// In place of `Vector2.angle`.
    #[func]
    fn angle(vector: Vector2) -> f64 {
        libm::atan2(vector.y.into(), vector.x.into())
    }

    /// In place of `Vector2.angle_to`.
    #[func]
    fn angle_to(from: Vector2, to: Vector2) -> f64 {
        let [ax, ay, bx, by] = [from.x, from.y, to.x, to.y].map(f64::from);
        libm::atan2(ax * by - ay * bx, ax * bx + ay * by)
    }

    /// A random number from 0 up to 1. Like the others, it rolls back with the match.
    #[func]
    fn randf() -> f64 {
        in_tick("Tickback.randf", |turn| Ok(unit(turn)))
    }

    /// A random number between the two.
    #[func]
    fn randf_range(from: f64, to: f64) -> f64 {
        in_tick("Tickback.randf_range", |turn| Ok(from + (to - from) * unit(turn)))
    }

    /// A random whole number from 0 to 4,294,967,295.
    #[func]
    fn randi() -> u32 {
        in_tick("Tickback.randi", |turn| Ok(turn.rng.borrow_mut().next_u32()))
    }

    /// A random whole number between the two, which are both included.
    #[func]
    fn randi_range(from: i64, to: i64) -> i64 {
        let count = u128::from(from.abs_diff(to)) + 1;
        in_tick("Tickback.randi_range", |turn| Ok(from.min(to).wrapping_add_unsigned(below(turn, count))))
    }

    /// In place of `Array.pick_random`.
    #[func]
    fn pick_random(array: AnyArray) -> Variant {
        in_tick("Tickback.pick_random", |turn| {
            array.get(below(turn, array.len() as u128) as usize).ok_or_else(|| Fault::new("the array is empty"))
        })
    }

    /// In place of `Array.shuffle`.
    #[func]
    fn shuffle(array: AnyArray) {
        in_tick("Tickback.shuffle", |turn| {
            if array.is_read_only() {
                return Err(Fault::new("the array is a constant; shuffle its duplicate()"));
            }
            let mut items: Vec<_> = array.iter_shared().collect();
            turn.rng.borrow_mut().shuffle(&mut items);
            Ok(array.to_variant().call("assign", &[items.into_iter().collect::<VarArray>().to_variant()]))
        });
    }
}
