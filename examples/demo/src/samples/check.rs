//! `samples --check`: each sample under the sync test, with scripted keys and drags.

use anyhow::{Context, Result};
use tickback::{BodyKind, Rng, Simulation, Stick, SyncTest, Vec2, fx, vec2};

use super::catalogue::Sample;
use super::gallery::{Gallery, MouseAndKeys, notes};
use crate::Verdict;
use crate::output::say;

const FRAMES: u32 = 120;
const ROLLBACK_FRAMES: u32 = 2;

pub(super) fn run(samples: &[&'static Sample]) -> Verdict {
    let mut failures = Vec::new();
    for sample in samples {
        let outcome = check(sample);
        say!("{:<20}{}", sample.name, if outcome.is_ok() { "in sync" } else { "FAILED" });
        failures.extend(outcome.err().map(|error| format!("{}: {error:#}", sample.name)));
    }
    say!("{} of {} passed, over {FRAMES} frames each", samples.len() - failures.len(), samples.len());
    if failures.is_empty() { Verdict::Passed } else { Verdict::Failed(failures.join("; ")) }
}

fn check(sample: &'static Sample) -> Result<()> {
    let (mut test, mut script) = (SyncTest::<Gallery>::new(sample, (), 0, ROLLBACK_FRAMES)?, Script::new());
    for frame in 0..FRAMES {
        test.tick(&[Some(script.next(test.sim()))])?;
        notes(test.sim()).with_context(|| format!("frame {frame}"))?;
    }
    check_host(sample)
}

/// Plays as the window does, goes back in time and plays on.
fn check_host(sample: &'static Sample) -> Result<()> {
    let (mut host, mut script) = ((sample.host)(sample)?, Script::new());
    for frame in 0..FRAMES {
        if frame == FRAMES - 10 {
            host.seek(host.sim().frame() / 2)?;
        }
        host.play(script.next(host.sim()))?;
        notes(host.inset().unwrap_or(host.sim()))?;
    }
    Ok(())
}

/// A player who drags one body after another to some place, while pressing Space and the arrows.
pub(super) struct Script {
    rng: Rng,
    input: MouseAndKeys,
    goal: Vec2,
}

impl Script {
    pub(super) fn new() -> Self {
        Self { rng: Rng::new(1), input: MouseAndKeys::default(), goal: Vec2::ZERO }
    }

    pub(super) fn next(&mut self, sim: &Simulation<Gallery>) -> MouseAndKeys {
        let (frame, rng, input) = (sim.frame(), &mut self.rng, &mut self.input);
        input.pointer = input.pointer.lerp(self.goal, fx!(0.08));
        if frame % 45 == 0 {
            let loose: Vec<_> = sim.world().bodies().filter(|body| body.kind() == BodyKind::Dynamic).collect();
            if let Some(body) = loose.get(rng.below(loose.len() as u32) as usize) {
                input.pointer = body.center_of_mass();
            }
            self.goal = vec2!(0, 6) + Vec2::new(rng.signed() * 11, rng.signed() * 5);
        }
        if frame % 20 == 0 {
            input.stick = Stick::from_vec2(rng.angle().direction());
        }
        (input.button, input.space) = (frame % 45 < 35, frame % 40 == 25);
        *input
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicI32, Ordering};

    use serde::{Deserialize, Serialize};
    use tickback::{Body, Error, Shape, World};

    use super::super::scene::{Controls, Scene};
    use super::*;

    /// When Space is pressed, it spawns a ball at a place that no snapshot holds, or one that is too large.
    #[derive(Serialize, Deserialize)]
    struct Faulty<const RADIUS: i32>;

    impl<const RADIUS: i32> Scene for Faulty<RADIUS> {
        const HINT: &str = "";

        fn start(_: &mut World) -> Result<Self, Error> {
            Ok(Self)
        }

        fn tick(&mut self, world: &mut World, controls: Controls) -> Result<(), Error> {
            static PLACE: AtomicI32 = AtomicI32::new(0);
            if controls.pressed {
                let at = Vec2::X * PLACE.fetch_add(1, Ordering::Relaxed);
                world.spawn(Body::dynamic().at(at), Shape::circle(fx!(1) * RADIUS))?;
            }
            Ok(())
        }
    }

    #[test]
    fn a_desync_and_a_refused_call_each_fail_the_check_by_name() {
        static FAULTY: [Sample; 2] = [Sample::of::<Faulty<1>>("leaky"), Sample::of::<Faulty<640>>("huge")];
        let Verdict::Failed(reason) = run(&FAULTY.each_ref()) else { panic!("the check passed") };
        for clue in ["leaky: frame 26", "position", "huge: frame 25: circle radius 640"] {
            assert!(reason.contains(clue), "{clue} in {reason}");
        }
    }
}
