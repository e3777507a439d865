//! The solver's number formats, which the stored contacts, joints and masses share.

/// The fraction bits of speeds, of spins times `2^spin_exponent`, and of impulses.
pub(crate) const SPEED_BITS: u32 = 18;
/// The fraction bits of a separation over the length of a substep.
pub(crate) const GAP_BITS: u32 = 16;
/// The fraction bits of resistance to turning, which reaches 1,024.
pub(crate) const TURN_BITS: u32 = 20;
/// Two and a half times what a head-on hit at top speed needs.
pub(crate) const MAX_IMPULSE: i32 = 2_000 << SPEED_BITS;
/// Three for what a joint holds, and one each for its spring, limits and motor.
pub(crate) const JOINT_IMPULSES: usize = 7;
/// With 32 fraction bits. Turning a 100 m body needs far more than moving it does.
pub(crate) const MAX_JOINT_IMPULSE: i64 = 30_000 << 32;
/// A joint's lever arm over `2^spin_exponent`, with 32 fraction bits.
pub(crate) const MAX_JOINT_ARM: i64 = 512 << 32;
