//! The passes over the batches of contacts, as sequences of the kernel's stages.
//!
//! Nothing here may lack `inline(always)`: it would be compiled without the vector instructions.

use super::kernel::{Batch, Contacts};
use crate::math::lanes::{BATCH, BodyVelocity, CacheLine, Lanes, Work, prefetch};

/// More batches than this do not stay in a core's own caches from one pass to the next.
pub(super) const CACHED_BATCHES: usize = (512 << 10) / size_of::<Batch>();
const LINES_AHEAD: usize = size_of::<[Batch; 2]>() / size_of::<CacheLine>();

pub(super) trait Pass: Copy {
    fn run<L: Lanes, const TWO: bool, const N: usize>(
        self,
        contacts: Interleaved<'_, L, TWO, N>,
        bodies: &mut [BodyVelocity],
    );
}

/// Some lanes of one batch or of two. A contact is one long chain of dependent instructions, so the batches take turns
/// at each stage, which gives the CPU two chains to work on.
pub(super) struct Interleaved<'a, L, const TWO: bool, const N: usize> {
    all: [Contacts<'a, L, TWO>; N],
    /// Prefetched a little at each stage, since asking for all of it at once stalls the CPU.
    ahead: Option<&'a [Batch; 2]>,
}

macro_rules! interleave {
    ($contacts:ident: $($stage:ident($($argument:expr),*)),*) => {{
        const SHARE: usize = LINES_AHEAD.div_ceil([$(stringify!($stage)),*].len());
        let mut shares = 0..;
        $(
            if let (Some(ahead), Some(share)) = ($contacts.ahead, shares.next()) {
                let lines: &[CacheLine; LINES_AHEAD] = bytemuck::cast_ref(ahead);
                lines.iter().skip(share * SHARE).take(SHARE).for_each(prefetch);
            }
            $contacts.all[0].$stage($($argument),*);
            if N > 1 {
                $contacts.all[N - 1].$stage($($argument),*);
            }
        )*
    }};
}

/// Warm starting: applies the impulses that the last step ended with, so that one iteration need only correct them. Later
/// substeps need this pass only for bodies with restitution: see `bodies`.
#[derive(Clone, Copy)]
pub(super) struct WarmStart;

impl Pass for WarmStart {
    #[inline(always)]
    fn run<L: Lanes, const TWO: bool, const N: usize>(
        self,
        mut contacts: Interleaved<'_, L, TWO, N>,
        bodies: &mut [BodyVelocity],
    ) {
        interleave!(contacts: load_velocities(bodies), warm_start(), apply_changes(), store_velocities(bodies));
    }
}

/// Solves with a soft push out of overlap.
#[derive(Clone, Copy)]
pub(super) struct Solve;

impl Pass for Solve {
    #[inline(always)]
    fn run<L: Lanes, const TWO: bool, const N: usize>(
        self,
        mut contacts: Interleaved<'_, L, TWO, N>,
        bodies: &mut [BodyVelocity],
    ) {
        interleave!(contacts:
            set_soft_bias(), load_velocities(bodies), add_normal_speeds(), solve_first(), solve_second(), soften(),
            store_points(), solve_friction(), apply_changes(), store_velocities(bodies)
        );
    }
}

/// Updates the gaps after the bodies have moved, and solves without the push so that it leaves no speed behind.
#[derive(Clone, Copy)]
pub(super) struct Relax {
    /// Wider gaps do not slow anything.
    pub(super) ignore_beyond: i32,
}

impl Pass for Relax {
    #[inline(always)]
    fn run<L: Lanes, const TWO: bool, const N: usize>(
        self,
        mut contacts: Interleaved<'_, L, TWO, N>,
        bodies: &mut [BodyVelocity],
    ) {
        interleave!(contacts:
            load_and_update_gaps(bodies, self.ignore_beyond), add_normal_speeds(), solve_first(), solve_second(),
            store_points(), solve_friction(), apply_changes(), store_velocities(bodies)
        );
    }
}

/// A pass over batches in order. Lanes run in order too, unless they run at once.
///
/// Whether to prefetch is a constant, because a branch between stages would make the compiler emulate some products.
pub(super) struct ContactPass<'a, P, const PREFETCH: bool> {
    pub(super) pass: P,
    pub(super) batches: &'a mut [Batch],
    pub(super) bodies: &'a mut [BodyVelocity],
}

impl<P: Pass, const PREFETCH: bool> Work for ContactPass<'_, P, PREFETCH> {
    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self { pass, mut batches, bodies } = self;
        while let Some(batch) = batches.split_off_first_mut() {
            let partner =
                if L::WIDTH > 1 && batch.shares_colour_with_next != 0 { batches.split_off_first_mut() } else { None };
            // Contacts with two points come first in a colour, so a partner has none unless this batch has.
            match (partner, batch.has_two != 0, batches.first_chunk().filter(|_| PREFETCH)) {
                (Some(partner), true, Some(ahead)) => {
                    run_lanes::<L, true, 2>(pass, [batch, partner], Some(ahead), bodies)
                }
                (Some(partner), false, Some(ahead)) => {
                    run_lanes::<L, false, 2>(pass, [batch, partner], Some(ahead), bodies)
                }
                (Some(partner), true, None) => run_lanes::<L, true, 2>(pass, [batch, partner], None, bodies),
                (Some(partner), false, None) => run_lanes::<L, false, 2>(pass, [batch, partner], None, bodies),
                (None, true, _) => run_lanes::<L, true, 1>(pass, [batch], None, bodies),
                (None, false, _) => run_lanes::<L, false, 1>(pass, [batch], None, bodies),
            }
        }
    }
}

/// A pass over one contact.
pub(super) fn run_lane(pass: impl Pass, batch: &mut Batch, lane: usize, bodies: &mut [BodyVelocity]) {
    pass.run(Interleaved { all: [Contacts::<i32, true>::new(batch, lane)], ahead: None }, bodies);
}

/// The first of the batches is the fullest.
#[inline(always)]
fn run_lanes<L: Lanes, const TWO: bool, const N: usize>(
    pass: impl Pass,
    mut batches: [&mut Batch; N],
    ahead: Option<&[Batch; 2]>,
    bodies: &mut [BodyVelocity],
) {
    let mut lane = 0;
    while lane < BATCH.min(batches[0].len as usize) {
        let all = batches.each_mut().map(|batch| Contacts::<L, TWO>::new(batch, lane));
        pass.run(Interleaved { all, ahead }, bodies);
        lane += L::WIDTH;
    }
}
