//! Hits as particles, for every game. Sparks fly when a hit is predicted, a ring marks where it was confirmed, and the
//! sparks of a cancelled hit go grey and die early.

use std::f32::consts::TAU;

use macroquad::prelude::*;
use tickback::{EventReport, EventStatus, Rng};

use super::canvas::{arc, line};

const SPARK_SECONDS: f32 = 0.55;
const RING_SECONDS: f32 = 0.25;
const FIZZLE_SECONDS: f32 = 0.15;
/// A grey that shows on light ground and on dark.
const ASH: Color = Color::from_hex(0x5d6478);
/// The example games all tick at this rate.
const FRAME_SECONDS: f32 = 1.0 / 60.0;

/// What a hit looks like, in metres.
#[derive(Clone, Copy)]
pub(crate) struct Burst {
    pub(crate) at: Vec2,
    /// From 0 for a brush to 1 for the hardest hit.
    pub(crate) force: f32,
    pub(crate) colour: Color,
}

#[derive(Default)]
pub(crate) struct Particles {
    running: Vec<Particle>,
}

struct Particle {
    /// The event that it belongs to.
    id: u64,
    burst: Burst,
    /// Where a spark ends, from the burst. A ring has none.
    flight: Option<Vec2>,
    age: f32,
    life: f32,
}

impl Particles {
    /// Takes news of an event, with its look if it is a hit.
    pub(crate) fn hear<E>(&mut self, report: &EventReport<E>, burst: Option<Burst>) {
        let (id, Some(burst)) = (report.id, burst) else { return };
        match report.status {
            EventStatus::Predicted => {
                // A hit that a rollback brought to light is already some frames old.
                let (age, mut rng) = (report.age as f32 * FRAME_SECONDS, Rng::new(id));
                self.running.extend((0..8 + (14.0 * burst.force) as u32).map(|_| {
                    let reach = (0.6 + 2.0 * burst.force) * (0.4 + 0.6 * rng.unit().to_f32());
                    let flight = Some(Vec2::from_angle(TAU * rng.unit().to_f32()) * reach);
                    Particle { id, burst, flight, age, life: SPARK_SECONDS }
                }));
            }
            EventStatus::Confirmed => {
                self.running.push(Particle { id, burst, flight: None, age: 0.0, life: RING_SECONDS });
            }
            EventStatus::Cancelled => {
                for spark in self.running.iter_mut().filter(|spark| spark.id == id) {
                    (spark.burst.colour, spark.life) = (ASH, spark.life.min(spark.age + FIZZLE_SECONDS));
                }
            }
        }
    }

    /// Draws with the current camera, and moves on by `elapsed_seconds`.
    pub(crate) fn draw(&mut self, elapsed_seconds: f32) {
        self.running.iter().filter(|particle| particle.age < particle.life).for_each(Particle::draw);
        self.pass_time(elapsed_seconds);
    }

    fn pass_time(&mut self, seconds: f32) {
        self.running.iter_mut().for_each(|particle| particle.age += seconds);
        self.running.retain(|particle| particle.age < particle.life);
    }
}

impl Particle {
    fn draw(&self) {
        let Burst { at, force, colour } = self.burst;
        let fade = 1.0 - self.age / self.life;
        match self.flight {
            Some(flight) => {
                let flown = 1.0 - (1.0 - self.age / SPARK_SECONDS).powi(3);
                let tip = at + flight * (flown + 0.2 * fade);
                let alpha = ((self.life - self.age) / FIZZLE_SECONDS).min(1.0);
                line(at + flight * flown, tip, 0.08, colour.with_alpha(alpha));
            }
            None => arc(at, (0.3 + force) * (1.0 - 0.7 * fade * fade), 0.1 * fade, 0.0..1.0, WHITE.with_alpha(fade)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tell(particles: &mut Particles, id: u64, status: EventStatus, age: u32) {
        let [mut report, _] = EventReport::certain(id, 0, 0, ());
        (report.status, report.age) = (status, age);
        particles.hear(&report, Some(Burst { at: Vec2::ZERO, force: 0.0, colour: RED }));
    }

    /// The sparks of an event in its own colour, its grey sparks, and its rings.
    fn census(particles: &Particles, id: u64) -> [usize; 3] {
        [(true, RED), (true, ASH), (false, RED)].map(|look| {
            let looks = |each: &&Particle| each.id == id && (each.flight.is_some(), each.burst.colour) == look;
            particles.running.iter().filter(looks).count()
        })
    }

    #[test]
    fn a_confirmed_hit_gains_a_ring_and_a_cancelled_one_goes_grey_and_dies_early() {
        let mut particles = Particles::default();
        [1, 2].into_iter().for_each(|id| tell(&mut particles, id, EventStatus::Predicted, 0));
        particles.pass_time(0.1);
        tell(&mut particles, 1, EventStatus::Confirmed, 6);
        tell(&mut particles, 2, EventStatus::Cancelled, 6);
        assert_eq!([1, 2].map(|id| census(&particles, id)), [[8, 0, 1], [0, 8, 0]]);
        particles.pass_time(0.16);
        assert_eq!([1, 2].map(|id| census(&particles, id)), [[8, 0, 1], [0; 3]]);
        particles.pass_time(0.3);
        assert!(particles.running.is_empty());
    }

    #[test]
    fn a_hit_that_a_rollback_brings_to_light_starts_part_of_the_way_through() {
        let mut particles = Particles::default();
        tell(&mut particles, 1, EventStatus::Predicted, 0);
        tell(&mut particles, 2, EventStatus::Predicted, 12);
        particles.pass_time(0.4);
        assert_eq!([1, 2].map(|id| census(&particles, id)), [[8, 0, 0], [0; 3]]);
    }
}
