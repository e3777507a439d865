//! The smoothing of projectiles, after rollbacks that change them by known amounts.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use tickback::view::{DrawnProjectile, Feel, Remote, View, Visible};
use tickback::*;

use super::assert_near;
use crate::counting::allocations;

const HALF_LIFE: Duration = Duration::from_millis(200);

// An input is one of these and an amount.
const IDLE: [u8; 2] = [0, 0];
/// A ring, from this many decimetres along x.
const RING: u8 = 1;
/// The same without the shot that flies left.
const BROKEN_RING: u8 = 2;
/// Five parallel shots 0.3 m apart, from this many decimetres along x.
const ROW: u8 = 3;
/// Five shots 2° apart, around this many degrees.
const FAN: u8 = 4;
/// A beam of 20 m, at this many degrees.
const BEAM: u8 = 5;
/// One still shot of this kind, at x = 1.
const SINGLE: u8 = 6;
/// Cancels the projectile with this index.
const CANCEL: u8 = 7;
/// Sends the first projectile up at this speed.
const STEER: u8 = 8;
const PAUSE: u8 = 9;

#[derive(Clone, Serialize, Deserialize)]
struct Gallery {
    ring: i32,
}

impl Game for Gallery {
    const NAME: &'static str = "gallery";
    type Assets = ();
    /// The shots in a ring.
    type Setup = i32;
    type Input = [u8; 2];
    type Command = ();
    type Event = ();

    fn seats(_: &i32) -> usize {
        1
    }

    fn capacity(&ring: &i32) -> Capacity {
        Capacity::bodies(1).projectiles(ring as u32 + 1)
    }

    fn start(&ring: &i32, _: &mut Start<Self>) -> Result<Self, Error> {
        Ok(Self { ring })
    }

    fn tick(&mut self, tick: &mut Tick<Self>) {
        let [order, amount] = tick.input(0).unwrap_or_default();
        let (world, amount) = (&mut *tick.world, i32::from(amount));
        let (muzzle, degrees) = (Vec2::X * amount / 10, |degrees| Angle::from_ratio(degrees, 360));
        let mut fire = |shot| _ = world.fire(shot).unwrap();
        match order {
            RING | BROKEN_RING => (0..self.ring)
                .filter(|shot| order == RING || 2 * shot != self.ring)
                .for_each(|shot| fire(Projectile::new(muzzle, Angle::from_ratio(shot, self.ring).direction() * 6))),
            ROW => (0..5).for_each(|shot| fire(Projectile::new(muzzle + vec2!(0.3, 0) * shot, Vec2::Y))),
            FAN => {
                (-2..=2).for_each(|shot| fire(Projectile::new(Vec2::ZERO, degrees(amount + 2 * shot).direction() * 6)))
            }
            BEAM => fire(Projectile::new(Vec2::ZERO, Vec2::ZERO).beam(fx!(20)).facing(degrees(amount))),
            SINGLE => fire(Projectile::new(Vec2::X, Vec2::ZERO).kind(amount as u16)),
            CANCEL => {
                let id = world.projectiles().nth(amount as usize).unwrap().id();
                world.cancel(id).unwrap();
            }
            STEER => {
                let (id, shot) = world.projectiles().next().map(|shot| (shot.id(), shot.def())).unwrap();
                world.steer(id, shot.velocity(Vec2::Y * amount)).unwrap();
            }
            _ => {}
        }
        if order != PAUSE {
            world.step();
        }
    }
}

impl Visible for Gallery {}

/// A view on borrowed storage, and one without smoothing that shows where things belong.
struct Rig {
    timeline: Timeline<'static, Simulation<'static, Gallery>>,
    view: View<'static, Gallery>,
    unsmoothed: View<'static, Gallery>,
}

impl Rig {
    fn new(ring: i32, feel: Feel) -> Self {
        let sim = Simulation::new((), ring, 0).unwrap();
        let bytes = vec![0xAA; View::<Gallery>::bytes(sim.world().capacity())].leak();
        let view = View::new_in(&mut Memory::new(bytes), &sim, feel).unwrap();
        let unsmoothed = View::new(&sim, Feel::new().half_life(Duration::ZERO)).unwrap();
        Self { timeline: Timeline::new(sim, TimelineSettings::new()).unwrap(), view, unsmoothed }
    }

    /// Shows the `guess`, and then the `truth` in its place. Both are padded to six ticks, so the moment is the same.
    fn corrected(ring: i32, guess: &[[u8; 2]], truth: &[[u8; 2]]) -> Self {
        let mut rig = Self::new(ring, Feel::new());
        rig.replay(guess);
        rig.replay(truth);
        rig
    }

    /// Plays six ticks from the confirmed frame, and shows the last a half-life after the picture before.
    fn replay(&mut self, inputs: &[[u8; 2]]) {
        self.timeline.rewind(self.timeline.confirmed()).unwrap();
        (0..6).for_each(|tick| self.timeline.tick(&[Some(*inputs.get(tick).unwrap_or(&IDLE))]).unwrap());
        self.show();
    }

    fn tick(&mut self, input: [u8; 2]) {
        self.timeline.tick(&[Some(input)]).unwrap();
    }

    fn show(&mut self) {
        assert_eq!(allocations(|| self.view.update(&self.timeline, None, 0.5, HALF_LIFE)), 0);
        self.unsmoothed.update(&self.timeline, None, 0.5, HALF_LIFE);
    }

    fn offsets(&self) -> Vec<Vec2> {
        self.view.projectiles().zip(self.unsmoothed.projectiles()).map(|(a, b)| a.position - b.position).collect()
    }

    #[track_caller]
    fn assert_offsets(&self, count: usize, x: f64, y: f64) {
        assert_eq!(self.offsets().len(), count);
        for offset in self.offsets() {
            assert_near(offset.x.to_f64(), x);
            assert_near(offset.y.to_f64(), y);
        }
    }

    fn shots(&self) -> Vec<DrawnProjectile> {
        self.view.projectiles().collect()
    }
}

#[test]
fn a_volley_that_was_fired_from_elsewhere_glides_there_in_formation() {
    for (order, ring, count) in [(RING, 56, 56), (RING, 3000, 3000), (ROW, 5, 5)] {
        let mut rig = Rig::corrected(ring, &[[order, 0]], &[[order, 8]]);
        rig.timeline.confirm(5).unwrap();
        for left in [-0.8, -0.4, -0.2] {
            rig.assert_offsets(count, left, 0.0);
            rig.tick(IDLE);
            rig.show();
        }
        (0..20).for_each(|_| rig.show());
        assert!(rig.offsets().iter().all(|&offset| offset == Vec2::ZERO));
    }
}

#[test]
fn an_offset_follows_its_projectile_when_a_second_rollback_shifts_the_ids() {
    let mut rig = Rig::corrected(56, &[IDLE, [RING, 0]], &[IDLE, [RING, 8]]);
    for (truth, left) in [(8, -0.4), (11, -0.2 - 0.3)] {
        rig.replay(&[[SINGLE, 1], [RING, truth]]);
        let offsets = rig.offsets();
        // The new shot has the id that the ring's first had.
        assert_eq!((offsets.len(), offsets[0]), (57, Vec2::ZERO));
        offsets[1..].iter().for_each(|offset| assert_near(offset.distance(Vec2::X * Fx::from_f64(left)).to_f64(), 0.0));
    }
}

#[test]
fn each_shot_of_a_fan_that_was_aimed_elsewhere_starts_from_where_it_was_drawn() {
    let mut rig = Rig::new(5, Feel::new());
    let [guessed, corrected] = [0, 7].map(|aim| (rig.replay(&[[FAN, aim]]), rig.shots()).1);
    assert_eq!(corrected.len(), 5);
    for (before, after) in guessed.iter().zip(&corrected) {
        assert_eq!(before.position, after.position);
        assert_ne!(before.velocity, after.velocity);
    }
}

#[test]
fn a_shot_with_no_counterpart_appears_or_vanishes_in_place_and_the_rest_glide() {
    Rig::corrected(8, &[[RING, 0]], &[[BROKEN_RING, 2]]).assert_offsets(7, -0.2, 0.0);
    let offsets = Rig::corrected(8, &[[BROKEN_RING, 0]], &[[RING, 2]]).offsets();
    let moved = -(Vec2::X * 2 / 10);
    assert_eq!(offsets, [moved, moved, moved, moved, Vec2::ZERO, moved, moved, moved]);
    // The same id, but fired on another tick, or of another kind.
    Rig::corrected(5, &[[ROW, 0]], &[IDLE, [ROW, 2]]).assert_offsets(5, 0.0, 0.0);
    Rig::corrected(5, &[[BEAM, 0]], &[[SINGLE, 1]]).assert_offsets(1, 0.0, 0.0);
}

#[test]
fn when_another_shot_of_a_ring_turns_out_to_have_hit_none_slides() {
    let mut rig = Rig::new(56, Feel::new());
    rig.tick([RING, 0]);
    rig.timeline.confirm(1).unwrap();
    for hit in [0, 1] {
        rig.replay(&[[CANCEL, hit]]);
        rig.assert_offsets(55, 0.0, 0.0);
    }
}

#[test]
fn a_new_projectile_does_not_inherit_the_offset_of_the_last_in_its_slot() {
    let mut rig = Rig::corrected(1, &[[RING, 0]], &[[RING, 8]]);
    let slot = rig.shots()[0].id.index();
    rig.tick([CANCEL, 0]);
    rig.tick([RING, 8]);
    rig.show();
    assert_eq!(rig.shots()[0].id.index(), slot);
    rig.assert_offsets(1, 0.0, 0.0);
}

#[test]
fn a_change_of_course_or_a_pause_that_a_rollback_reveals_is_smoothed() {
    // The moment shown is 5.5 ticks after the input, and the shot flew along x at 0.1 m a tick.
    for (truth, x, y) in [([STEER, 12], 0.55, -1.1), ([PAUSE, 0], 0.1, 0.0)] {
        let mut rig = Rig::new(1, Feel::new());
        rig.tick([RING, 0]);
        rig.timeline.confirm(1).unwrap();
        rig.replay(&[]);
        rig.replay(&[truth]);
        rig.assert_offsets(1, x, y);
    }
}

#[test]
fn a_projectile_snaps_when_any_part_of_it_would_be_past_the_snap_distance() {
    Rig::corrected(1, &[[RING, 0]], &[[RING, 39]]).assert_offsets(1, -3.9, 0.0);
    Rig::corrected(1, &[[RING, 0]], &[[RING, 41]]).assert_offsets(1, 0.0, 0.0);
    // At 20 m, 11° is an arc of 3.8 m and 12° one of 4.2 m.
    for (truth, drawn) in [(11, 0.0), (12, 12.0)] {
        let facing = Rig::corrected(1, &[[BEAM, 0]], &[[BEAM, truth]]).shots()[0].facing;
        assert_near(facing.to_turns().to_f64() * 360.0, drawn);
    }
}

#[test]
fn offsets_fade_in_a_copy_that_coasts_and_while_the_picture_waits() {
    let mut rig = Rig::new(1, Feel::new());
    let mut source = View::new(rig.timeline.sim(), Feel::new().interpolate(false)).unwrap();
    let mut copy = source.clone();
    for muzzle in [0, 8] {
        rig.replay(&[[RING, muzzle]]);
        source.update(&rig.timeline, None, 0.5, HALF_LIFE);
    }
    // It belongs at 0.8 + 0.6.
    let x = |view: &View<Gallery>| view.projectiles().next().unwrap().position.x.to_f64();
    copy.clone_from(&source);
    copy.coast(HALF_LIFE);
    assert_near(x(&copy), 1.4 - 0.4);
    let mut clone = source.clone();
    clone.update(&rig.timeline, None, 0.5, 2 * HALF_LIFE);
    assert_near(x(&clone), 1.4 - 0.2);
    rig.timeline.rewind(2).unwrap();
    source.update(&rig.timeline, None, 0.5, 3 * HALF_LIFE);
    assert_near(x(&source), 1.4 - 0.1);
}

#[test]
fn projectiles_are_smoothed_in_the_present_however_the_seats_are_drawn() {
    for feel in [Feel::new().remote(0, Remote::Confirmed), Feel::new().hide_input_delay(true)] {
        let mut rig = Rig::new(8, feel);
        let mut preview = Preview::new(Simulation::new((), 8, 0).unwrap(), 2).unwrap();
        for muzzle in [0, 8] {
            rig.timeline.rewind(0).unwrap();
            [[RING, muzzle], IDLE, IDLE].into_iter().for_each(|input| rig.tick(input));
            preview.update(&rig.timeline, |_, _| Some([CANCEL, 0])).unwrap();
            rig.view.update(&rig.timeline, Some(&preview), 0.5, HALF_LIFE);
            rig.unsmoothed.update(&rig.timeline, None, 0.5, HALF_LIFE);
        }
        assert_ne!(rig.view.time(Some(0)), rig.view.time(None));
        rig.assert_offsets(8, -0.8, 0.0);
    }
}
