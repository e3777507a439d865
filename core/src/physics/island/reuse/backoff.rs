//! Switching reuse off while it does not pay: when no step is taken again, or when every rollback changes nearly
//! everything. Keeping memos costs about a tenth of a step.

use super::cache::StepCache;
use super::flood_fill::LEAST_SHARE;

/// How many repeated steps reuse gets to prove itself.
const TRIAL_STEPS: u32 = 64;
/// A memo's fixed cost, in bodies that must be reused to pay for it.
const LEAST_BODIES: usize = 12;
/// How many steps, repeated or not, it stays off after a failed trial. With a rollback in every frame, these take under
/// half a second. They double for each failure in a row.
const REST_STEPS: u32 = 192;
/// So the trials of a world where reuse never pays are a thirteenth of its steps, and cost under 1%.
const MOST_REST_DOUBLINGS: u32 = 2;
/// After this many steps with no rollback it is off until the next. They double each time that one then comes.
const IDLE_STEPS: u32 = 64;
const MOST_IDLE_DOUBLINGS: u32 = 4;

#[derive(Default)]
struct Trial {
    /// Repeated steps so far.
    steps: u32,
    /// Summed over those steps.
    reused_bodies: usize,
    moving_bodies: usize,
}

#[derive(Default)]
pub(super) struct Backoff<'s> {
    trial: Trial,
    /// Steps until the next trial.
    rest_steps: u32,
    rest_doublings: u32,
    /// The number of the step that comes next, unless the world goes back.
    next_step: u64,
    steps_since_rollback: u32,
    idle_doublings: u32,
    /// The world's memos while it does without them. Each still holds for its own step.
    parked: Option<StepCache<'s>>,
}

impl<'s> Backoff<'s> {
    /// Takes `reuse` from the world or gives it back, when it is time to.
    pub(super) fn begin_step(&mut self, step: u64, reuse: &mut Option<StepCache<'s>>) {
        if step < core::mem::replace(&mut self.next_step, step.wrapping_add(1)) {
            self.idle_doublings = MOST_IDLE_DOUBLINGS.min(self.idle_doublings + u32::from(self.is_idle()));
            self.steps_since_rollback = 0;
        }
        self.steps_since_rollback = self.steps_since_rollback.saturating_add(1);
        self.rest_steps = self.rest_steps.saturating_sub(1);
        if self.trial.steps == TRIAL_STEPS {
            self.judge_trial();
        }
        let is_off = self.rest_steps > 0 || self.is_idle();
        if (is_off && reuse.is_some()) || (!is_off && self.parked.is_some()) {
            core::mem::swap(&mut self.parked, reuse);
        }
    }

    fn is_idle(&self) -> bool {
        self.steps_since_rollback > IDLE_STEPS << self.idle_doublings
    }

    fn judge_trial(&mut self) {
        let Trial { reused_bodies, moving_bodies, .. } = core::mem::take(&mut self.trial);
        if reused_bodies < moving_bodies / LEAST_SHARE + LEAST_BODIES * TRIAL_STEPS as usize {
            self.rest_steps = REST_STEPS << self.rest_doublings;
            self.rest_doublings = MOST_REST_DOUBLINGS.min(self.rest_doublings + 1);
        } else {
            self.rest_doublings = 0;
        }
    }

    /// Notes what a repeated step gained.
    pub(super) fn count(&mut self, reused_bodies: u32, moving_bodies: u32) {
        self.trial.steps += 1;
        self.trial.reused_bodies += reused_bodies as usize;
        self.trial.moving_bodies += moving_bodies as usize;
    }
}
