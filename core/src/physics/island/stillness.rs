//! How long a body has been slow, and whether it has really stopped.
//!
//! Speed alone cannot tell a body at rest from one that is driven slowly, or that is at the end of a slow swing. A body at
//! rest may jitter, but it gets nowhere: each part of its velocity is either next to zero or keeps changing sign. So each
//! part has a score, which rises in those two cases and falls while the body keeps moving one way.

use core::hint::select_unpredictable;

use crate::physics::model::body_record::{BodyRecord, Motion};
use crate::physics::model::settings::SettingsRecord;
use crate::{Fx, fx};

/// No point of a slow body moves faster than this.
const SLOW_SPEED: Fx = fx!(0.05);
/// A score falls only above this speed, so a sway of a few millimetres comes to count as rest.
const SWAY_SPEED: Fx = fx!(0.005);
/// Next to zero. An acceleration of 1.5 mm/s² passes through this band too soon for a body to sleep in it.
const REST_SPEED: Fx = fx!(0.00025);
/// This many reversals score as much as the whole wait. A turning point is one.
const REVERSALS_TO_SETTLE: u8 = 3;

/// `Motion::still_steps`, from its lowest byte up. Zero restarts the wait.
#[derive(Clone, Copy)]
pub(super) struct Stillness {
    /// Steps for which the body has been slow, up to the wait.
    slow_steps: u8,
    /// For x, y and the spin, in steps.
    scores: [u8; 3],
    /// The steps to wait before sleeping. It is not stored.
    wait: u8,
}

impl Stillness {
    #[inline(always)]
    pub(super) fn of(motion: &Motion, settings: &SettingsRecord) -> Self {
        let [slow_steps, scores @ ..] = motion.still_steps.to_le_bytes();
        debug_assert!(settings.steps_to_sleep() <= 120, "a score must fit a byte");
        Self { slow_steps, scores, wait: settings.steps_to_sleep() as u8 }
    }

    /// Whether it has been slow for the whole wait.
    #[inline(always)]
    pub(super) fn is_slow(self) -> bool {
        self.slow_steps >= self.wait
    }

    /// Whether it is getting nowhere, too.
    #[inline(always)]
    pub(super) fn is_settled(self) -> bool {
        self.scores.iter().all(|&score| score >= self.wait)
    }
}

impl Motion {
    /// Its velocity, and the speed of its rim about its centre.
    #[inline(always)]
    pub(super) fn speeds(&self, body: &BodyRecord) -> [Fx; 3] {
        [self.velocity.x, self.velocity.y, self.spin * body.mass_data.radius]
    }

    /// Counts a step that began with the motion `before` and ended with this one.
    #[inline(always)]
    pub(crate) fn count_stillness(&mut self, before: &Self, body: &BodyRecord, settings: &SettingsRecord) {
        let is_slow = settings.sleep != 0 && body.movable_mass() != Fx::ZERO && self.drop_steps == 0 && {
            let [x, y, rim] = self.speeds(body).map(Fx::abs);
            x.max(y) + rim < SLOW_SPEED
        };
        if !is_slow {
            self.still_steps = 0;
            return;
        }
        let Stillness { slow_steps, scores, wait } = Stillness::of(self, settings);
        let (old, new, reversal) = (before.speeds(body), self.speeds(body), wait.div_ceil(REVERSALS_TO_SETTLE));
        let [x, y, spin] = core::array::from_fn(|i| {
            // Jitter is too random for branches.
            let (was_moving, is_moving) = (old[i].abs() >= REST_SPEED, new[i].abs() >= REST_SPEED);
            let reverses = was_moving & (!is_moving | (old[i].to_bits() ^ new[i].to_bits() < 0));
            let rises = select_unpredictable(reverses, reversal, u8::from(!was_moving & !is_moving));
            let score =
                scores[i].saturating_add(rises).saturating_sub((!reverses & (new[i].abs() > SWAY_SPEED)).into());
            // The excess keeps a jittering body settled from one reversal to the next.
            score.min(wait + reversal)
        });
        self.still_steps = u32::from_le_bytes([slow_steps.saturating_add(1).min(wait), x, y, spin]);
    }
}
