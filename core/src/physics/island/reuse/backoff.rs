//! Switching reuse off for a while where it does not pay. Keeping memos costs about a tenth of a step.

use super::cache::StepCache;
use super::flood_fill::LEAST_SHARE;

/// How many repeated steps reuse gets to prove itself.
const TRIAL_STEPS: u32 = 64;
/// A memo's fixed cost, in bodies that must be reused to pay for it.
const LEAST_BODIES: usize = 12;
/// How many steps, repeated or not, it then stays off. With a rollback in every frame, these take under half a second.
const REST_STEPS: u32 = 192;

#[derive(Default)]
pub(super) struct Backoff<'s> {
    /// Repeated steps in the present trial.
    steps: u32,
    /// Summed over those steps.
    reused_bodies: usize,
    moving_bodies: usize,
    /// The world's memos, and for how many more steps it does without them. Each still holds for its own step.
    resting: Option<(StepCache<'s>, u32)>,
}

impl<'s> Backoff<'s> {
    /// Takes `reuse` from the world or gives it back, when it is time to.
    pub(super) fn begin_step(&mut self, reuse: &mut Option<StepCache<'s>>) {
        match &mut self.resting {
            Some((_, 0)) => *reuse = self.resting.take().map(|(reuse, _)| reuse),
            Some((_, left)) => *left -= 1,
            None if self.steps == TRIAL_STEPS => {
                let has_failed =
                    self.reused_bodies < self.moving_bodies / LEAST_SHARE + LEAST_BODIES * TRIAL_STEPS as usize;
                let resting = reuse.take_if(|_| has_failed).map(|reuse| (reuse, REST_STEPS - 1));
                *self = Self { resting, ..Self::default() };
            }
            None => {}
        }
    }

    /// Notes what a repeated step gained.
    pub(super) fn count(&mut self, reused_bodies: u32, moving_bodies: u32) {
        self.steps += 1;
        self.reused_bodies += reused_bodies as usize;
        self.moving_bodies += moving_bodies as usize;
    }
}
