//! Joints of every kind in SIMD lanes, in the contact solver's narrow numbers.
//!
//! These are the equations of `kinds` and `iterative`, arranged so that one kernel serves all kinds. Every joint has three
//! rows: one across an axis, one along it and one for the angle. They are ordered so that what may be free comes last.
//!
//! | kind | axis | first row | second row | third row |
//! |---|---|---|---|---|
//! | revolute | x | across, held | along, held | angle, free |
//! | weld | x | across, held | along, held | angle, held or sprung |
//! | prismatic | the first body's | across, held | angle, held | along, free |
//! | wheel | the first body's | across, held | angle, driven | along, free |
//! | distance | from anchor to anchor | | | along, held or free |
//!
//! A lane's `role` bits say which of this applies to it. A batch skips the work for a role that none of its lanes has, and
//! that changes no bit, so a joint's result does not depend on what shares its batch.
//!
//! The angle's row is multiplied by a length, about the smaller body's radius, so that all rows share their number formats.
//!
//! `setup` fills a lane, `rows` follows the bodies, `passes` solves, and `outcome` reads the lane. As in `kernel`, nothing
//! that is generic over the lanes may be a closure or lack `inline(always)`.

/// Runs stages on every group of lanes of some batches.
macro_rules! for_each_group {
    ($batches:expr, |$group:ident| $stages:expr) => {
        for batch in $batches.iter_mut() {
            let mut lane = 0;
            while lane < BATCH.min(batch.len as usize) {
                let mut $group = Group::<L>::new(batch, lane);
                $stages;
                lane += L::WIDTH;
            }
        }
    };
}

mod functions;
mod outcome;
mod passes;
mod rows;
mod setup;

use bytemuck::{Pod, Zeroable};

pub(super) use self::passes::run;
pub(super) use self::rows::Rebuild;
pub(super) use self::setup::Converter;
use crate::math::lanes::{BATCH, Column, Lanes};

/// The fraction bits of a lever arm over `2^spin_exponent`.
const ARM_BITS: u32 = 28;
/// The fraction bits of `at::ARM_SCALES` and `at::TURN_SCALES`. The smallest body's then reach 2^30.
const SCALE_BITS: u32 = 20;
/// The fraction bits of `at::STIFFNESS`, and of the other rates that turn a length into a speed.
const RATE_BITS: u32 = 18;

/// What a lane's joint does, as bits.
mod role {
    /// Its axis turns with the first body, or runs from anchor to anchor.
    pub(super) const SLIDES: i32 = 1;
    pub(super) const SWINGS: i32 = 1 << 1;
    pub(super) const HAS_AXIS: i32 = 1 << 2;
    /// An anchor is not at its body's centre.
    pub(super) const HAS_LEVER: i32 = 1 << 3;
    /// For each row, that it is held.
    pub(super) const HOLDS: [i32; 3] = [1 << 4, 1 << 5, 1 << 6];
    /// What acts on the third row.
    pub(super) const SPRING: i32 = 1 << 7;
    pub(super) const MOTOR: i32 = 1 << 8;
    pub(super) const LIMITS: [i32; 2] = [1 << 9, 1 << 10];
    /// A motor acts on the second row.
    pub(super) const AXLE: i32 = 1 << 11;
    /// It has a spring, a limit or either motor.
    pub(super) const FREE: i32 = 1 << 12;
}

/// The places of a lane's numbers. Pairs are by body, by axis, or lower and upper. Lengths have `LENGTH_BITS`.
mod at {
    pub(super) const SLOTS: usize = 0;
    pub(super) const ROLES: usize = SLOTS + 2;
    /// From each centre to its anchor, in the body's frame.
    pub(super) const LEVERS: usize = ROLES + 1;
    /// What turns a length into an arm, and a substep's scaled spin into an angle.
    pub(super) const ARM_SCALES: usize = LEVERS + 4;
    pub(super) const TURN_SCALES: usize = ARM_SCALES + 2;
    /// See `MassShares`.
    pub(super) const LINEAR: usize = TURN_SCALES + 2;
    pub(super) const ANGULAR: usize = LINEAR + 2;
    /// The arms of the angle's row, and what turns an angle into its length.
    pub(super) const ANGLE_ARMS: usize = ANGULAR + 2;
    pub(super) const TWIST_SCALE: usize = ANGLE_ARMS + 2;
    /// Each body's angle, and the way from the first centre to the second. These follow the bodies.
    pub(super) const ANGLES: usize = TWIST_SCALE + 1;
    pub(super) const SPAN: usize = ANGLES + 2;
    /// A slider's axis in the first body's frame, and the relative angle that counts as zero.
    pub(super) const AXIS: usize = SPAN + 2;
    pub(super) const ZERO: usize = AXIS + 1;
    pub(super) const REST: usize = ZERO + 1;
    pub(super) const LIMITS: usize = REST + 1;
    /// `Softness::scale`, and that times the speed at which the spring closes a unit of error.
    pub(super) const SPRING_SCALE: usize = LIMITS + 2;
    pub(super) const STIFFNESS: usize = SPRING_SCALE + 1;
    pub(super) const MOTOR_SPEED: usize = STIFFNESS + 1;
    pub(super) const MAX_MOTOR_IMPULSE: usize = MOTOR_SPEED + 1;
    /// One for each row, and then the third row's spring, motor and limits. The upper limit's is negative.
    pub(super) const IMPULSES: usize = MAX_MOTOR_IMPULSE + 1;
    pub(super) const SPRING_IMPULSE: usize = IMPULSES + 3;
    pub(super) const MOTOR_IMPULSE: usize = SPRING_IMPULSE + 1;
    pub(super) const LIMIT_IMPULSE: usize = MOTOR_IMPULSE + 1;
    /// `setup` gives the numbers before this, and `rows` the rest.
    pub(super) const GIVEN: usize = LIMIT_IMPULSE + 1;

    pub(super) const DIRECTION: usize = GIVEN;
    /// By row and then by body: the lever arm, and the spin that a unit impulse gives, with `TURN_BITS`.
    pub(super) const ARMS: usize = DIRECTION + 2;
    pub(super) const TURNS: usize = ARMS + 6;
    /// The inverse of the response of the first two rows, as far as they are held: `xx`, `xy` and `yy`.
    pub(super) const BLOCK: usize = TURNS + 6;
    /// For the third row. See `FreeAxis`.
    pub(super) const REACTIONS: usize = BLOCK + 3;
    pub(super) const ECHOES: usize = REACTIONS + 2;
    pub(super) const MASS: usize = ECHOES + 2;
    /// The same for the second row as if the first held, and the speed that an axle's unit impulse gives the third.
    pub(super) const SECOND_REACTION: usize = MASS + 1;
    pub(super) const SECOND_MASS: usize = SECOND_REACTION + 1;
    pub(super) const AXLE_COUPLING: usize = SECOND_MASS + 1;
    /// For each row, minus the speed that closes its error. A spring's is scaled already.
    pub(super) const BIASES: usize = AXLE_COUPLING + 1;
    /// The speed at which each limit may be approached. Negative where it has been passed.
    pub(super) const ALLOWED: usize = BIASES + 3;
    pub(super) const COUNT: usize = ALLOWED + 2;
}

/// Up to eight joints. Unused lanes have no role, and name the unmoving body in slot 0.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct JointBatch {
    columns: [Column; at::COUNT],
    /// The sum over the substeps of the impulse as a vector, and of that along the angle's row.
    totals: [[i64; BATCH]; 3],
    /// Those of all its lanes.
    roles: i32,
    /// One more than the last lane in use.
    len: u32,
    /// Not zero if two lanes may share a body that they move, so that they must run in turn.
    pub(super) serial: u32,
    padding: [u32; 5],
}

impl JointBatch {
    /// Leaves every lane unused.
    #[inline]
    pub(super) fn clear(&mut self) {
        self.columns[..at::GIVEN].fill(Column::zeroed());
        (self.totals, self.roles, self.len, self.serial) = ([[0; BATCH]; 3], 0, 0, 0);
    }
}

/// Some lanes of a batch.
struct Group<'a, L> {
    columns: &'a mut [Column; at::COUNT],
    lane: usize,
    roles: L,
    /// Has at least the roles of these lanes.
    any_roles: i32,
}

impl<'a, L: Lanes> Group<'a, L> {
    #[inline(always)]
    fn new(batch: &'a mut JointBatch, lane: usize) -> Self {
        let roles = &batch.columns[at::ROLES];
        let (roles, any_roles) = (L::load(roles, lane), if L::WIDTH == 1 { roles.0[lane] } else { batch.roles });
        Self { columns: &mut batch.columns, lane, roles, any_roles }
    }

    #[inline(always)]
    fn get(&self, place: usize) -> L {
        L::load(&self.columns[place], self.lane)
    }

    #[inline(always)]
    fn set(&mut self, place: usize, value: L) {
        value.store(&mut self.columns[place], self.lane);
    }

    /// Whether some lane may have one of `roles`.
    #[inline(always)]
    fn any(&self, roles: i32) -> bool {
        self.any_roles & roles != 0
    }

    /// `then` in the lanes that have `role`, and `otherwise` in the rest.
    #[inline(always)]
    fn pick(&self, role: i32, then: L, otherwise: L) -> L {
        debug_assert_eq!(role.count_ones(), 1);
        L::splat(0).if_above(self.roles.shift_left(role.leading_zeros()), then, otherwise)
    }

    /// `value` in the lanes that have `role`, and zero in the rest.
    #[inline(always)]
    fn only(&self, role: i32, value: L) -> L {
        self.pick(role, value, L::splat(0))
    }
}
