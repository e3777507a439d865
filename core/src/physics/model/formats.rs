//! The solver's number formats, which stored contacts, joints and masses share.
//!
//! `Fx` is too slow for the inner loop, and 16 fraction bits make stacks creep. So contacts and most joints are solved in
//! `i32` values with `i64` products, each quantity scaled to fill its word:
//!
//! | quantity | fraction bits | bound |
//! |---|--:|---|
//! | speed, scaled spin, scaled impulse | 18 | ±1,200 between contacts; impulses ±2,000 |
//! | separation | 24 | ±64 m |
//! | separation over a substep | 16 | ±26,000 m/s |
//! | normals, scaled lever arms, mass shares | 30 | ±1 |
//! | scaled inverse inertia | 20 | 1,024 |
//!
//! Two scalings make those bounds hold for any mass and size.
//!
//! An impulse `P` between two bodies is held as `p = P (1/m_a + 1/m_b)`: the change that it makes to the relative speed of
//! their centres. Each body takes the share `s = (1/m) / (1/m_a + 1/m_b)` of that, from 0 to 1.
//!
//! Each body has a power of two `R = 2^spin_exponent`, from one to two times its radius. Its spin `w` is held as `w R`,
//! about the speed of its rim, and a lever arm `r` as `r / R`. Their product is still `w r`. With inertia `m k²`, an impulse
//! changes the scaled spin by `R r P / (m k²) = p s (r / R) (R / k)²`. The last factor is the scaled inverse inertia.
//! Without this, small bodies would overflow and large ones creep.
//!
//! Products round half away from zero, and damping toward zero. Otherwise mirrored scenes would part, and bodies would
//! never stop. Only what mirroring leaves alone, such as a speed along a normal, may round ties upward.
//!
//! A joint's anchor can lie far outside its body, and such joints use `i64` values with 32 fraction bits.

/// The fraction bits of speeds, of spins times `2^spin_exponent`, and of impulses.
pub(crate) const SPEED_BITS: u32 = 18;
/// The fraction bits of a separation over the length of a substep.
pub(crate) const GAP_BITS: u32 = 16;
/// The fraction bits of the scaled inverse inertia.
pub(crate) const TURN_BITS: u32 = 20;
/// Two and a half times what a head-on hit at top speed needs.
pub(crate) const MAX_IMPULSE: i32 = 2_000 << SPEED_BITS;
/// Three for what a joint holds, and one each for its spring, limits and motor.
pub(crate) const JOINT_IMPULSES: usize = 7;
/// With 32 fraction bits. Turning a 100 m body needs far more than moving it does.
pub(crate) const MAX_JOINT_IMPULSE: i64 = 30_000 << 32;
/// A joint's lever arm over `2^spin_exponent`, with 32 fraction bits.
pub(crate) const MAX_JOINT_ARM: i64 = 512 << 32;
