//! The view, against motion and curves that are known in closed form.
#![expect(clippy::disallowed_types, reason = "the view speaks in floats")]

mod gliders;
mod growth;
mod projectiles;
mod resting;
mod volleys;

use std::time::Duration;

use gliders::*;
use tickback::view::{Feel, Remote, View};
use tickback::*;

#[track_caller]
fn assert_near(found: f64, expected: f64) {
    assert!((found - expected).abs() < 1e-3, "found {found}, expected {expected}");
}

fn warm(feel: Feel) -> Rig {
    let mut rig = Rig::new(60, 144, feel);
    rig.run(100);
    rig
}

fn every_rate() -> impl Iterator<Item = (u32, u32)> {
    [30, 60, 120].into_iter().flat_map(|tick| [30, 60, 144].map(|display| (tick, display)))
}

#[test]
fn bodies_and_values_move_evenly_one_tick_behind_at_any_rates() {
    for (tick_rate, display_rate) in every_rate() {
        let mut rig = Rig::new(tick_rate, display_rate, Feel::new());
        for _ in 0..2 * display_rate {
            rig.next();
            let frames = (rig.clock - 1.0).max(0.0);
            let seconds = frames / f64::from(tick_rate);
            let turns_from = |angle: Angle, turns| (angle - Angle::from_turns(Fx::from_f64(turns))).to_turns().to_f64();
            assert_near(rig.x(0), SPEED * seconds);
            assert_near(turns_from(rig.glider(0).angle, seconds), 0.0);
            assert_near(rig.view.number(0).unwrap().into(), frames);
            assert_near(turns_from(rig.view.angle(1).unwrap(), frames / 8.0), 0.0);
            assert_near(rig.view.point(2).unwrap().y.to_f64(), frames);
        }
        assert_eq!((rig.view.stats().corrections, rig.view.number(3), rig.view.number(usize::MAX)), (0, None, None));
    }
}

#[test]
fn a_correction_fades_along_one_curve_at_any_rates() {
    for (tick_rate, display_rate) in every_rate() {
        let mut rig = Rig::new(tick_rate, display_rate, Feel::new().half_life(Duration::from_millis(150)));
        rig.run(display_rate);
        rig.learn(HOP);
        for picture in 0..display_rate / 2 {
            rig.next();
            let expected = 0.5f64.powf(f64::from(picture) / f64::from(display_rate) / 0.15);
            let gauge_left = (rig.clock - 1.0 + 10.0 - f64::from(rig.view.number(0).unwrap())) / 10.0;
            for left in [1.0 - rig.y(1), gauge_left] {
                assert!((left / expected - 1.0).abs() < 0.001, "{left} for {expected} at {tick_rate}, {display_rate}");
            }
            assert_near(rig.view.stats().correction.into(), if picture == 0 { 1.0 } else { 0.0 });
            assert_near(rig.view.stats().offset.into(), expected);
            assert_near(rig.x(1), rig.x(0));
        }
        rig.run(3 * display_rate);
        assert_eq!((rig.view.stats().offset, rig.view.stats().corrections), (0.0, 1));
    }
}

#[test]
fn with_the_aids_off_the_newest_tick_is_drawn_and_corrections_are_still_measured() {
    let mut rig = warm(Feel::new().interpolate(false).half_life(Duration::ZERO));
    rig.learn(HOP);
    rig.next();
    assert_near(rig.view.stats().correction.into(), 1.0);
    let drawn = rig.view.bodies().map(|body| (body.id, body.position, body.angle));
    assert!(drawn.eq(rig.timeline.sim().world().bodies().map(|body| (body.id(), body.position(), body.angle()))));
}

#[test]
fn a_teleport_snaps_however_short_and_a_fast_move_does_not() {
    for (input, height, snaps) in [(BLINK, 0.01, true), (LEAP, 5.0, false)] {
        let mut rig = warm(Feel::new());
        rig.presses.push((rig.timeline.frame() + 1, 1, input));
        let heights: Vec<_> = (0..20).map(|_| (rig.next(), rig.y(1) / height).1).collect();
        assert_eq!(heights.iter().all(|&share| !(0.01..0.99).contains(&share)), snaps, "{heights:?}");
        assert_near(heights[19], 1.0);
    }
}

#[test]
fn a_teleport_that_a_rollback_reveals_snaps_and_ends_the_fade() {
    let mut rig = warm(Feel::new());
    rig.learn(HOP);
    rig.run(8);
    rig.learn(BLINK);
    rig.next();
    assert_near(rig.y(1), 1.01);
    assert_near(rig.view.number(0).unwrap().into(), rig.clock - 1.0 + 10.0);
}

#[test]
fn a_correction_past_the_snap_distance_snaps() {
    for (limit, height, snaps) in [(fx!(4), 5.0, 1), (fx!(6), 0.0, 0)] {
        let mut rig = warm(Feel::new().snap_distance(limit));
        rig.learn(LEAP);
        rig.next();
        assert_near(rig.y(1), height);
        assert_eq!(rig.view.stats().snaps, snaps);
    }
}

#[test]
fn an_id_that_now_names_another_body_snaps() {
    let mut rig = warm(Feel::new());
    let [first, second] = SPAWN.map(|input| {
        rig.learn(input);
        rig.draw();
        rig.view.bodies().nth(2).unwrap()
    });
    assert_eq!((first.id, first.tag, first.position), (second.id, 50, vec2!(0, 50)));
    assert_eq!((second.tag, second.position), (51, vec2!(0, 51)));
    rig.learn(0);
    rig.draw();
    assert_eq!((rig.view.body(first.id), rig.view.bodies().count()), (None, 2));
}

/// Runs pictures, and checks that no glider goes back or moves at more than twice its speed.
fn assert_steady(rig: &mut Rig, pictures: u32, next: impl Fn(&mut Rig)) {
    for _ in 0..pictures {
        let before = [rig.x(0), rig.x(1)];
        next(rig);
        for (seat, before) in before.into_iter().enumerate() {
            let speed = (rig.x(seat) - before) / rig.picture.as_secs_f64() / SPEED;
            assert!((-0.001..2.001).contains(&speed), "seat {seat} moved at {speed} times its speed");
        }
    }
}

#[test]
fn neither_a_stall_nor_a_timeline_that_goes_back_makes_the_picture_jump() {
    for delay in [0, 4] {
        let mut rig = Rig::new(60, 144, Feel::new().half_life(Duration::from_millis(150)).hide_input_delay(true));
        rig.delay = delay;
        rig.run(400);
        // A stall, whose time is then made up in one update.
        assert_steady(&mut rig, 30, Rig::draw);
        rig.clock += 12.0;
        assert_steady(&mut rig, 60, Rig::next);
        assert_near(rig.x(1), SPEED * (rig.clock - 1.0) / 60.0);

        // A change of roster resumes from the last confirmed frame, and plays out differently.
        rig.clock -= 16.0;
        rig.timeline.rewind(rig.clock as u32).unwrap();
        rig.presses.push((rig.clock as u32 + 2, 1, HOP));
        assert_steady(&mut rig, 300, |rig| {
            let before = rig.y(1);
            rig.next();
            assert!((0.0..0.05).contains(&(rig.y(1) - before)));
        });
        assert_near(rig.y(1), 1.0);
        assert_near(rig.x(0), SPEED * (rig.clock - 1.0 + delay as f64) / 60.0);
    }
}

#[test]
fn a_different_timeline_is_shown_at_once() {
    let mut rig = warm(Feel::new());
    rig.run(400);
    let mut fresh = Rig { view: rig.view, ..warm(Feel::new()) };
    fresh.next();
    assert_near(fresh.x(0), SPEED * (fresh.clock - 1.0) / 60.0);
}

#[test]
fn a_confirmed_seat_moves_evenly_through_bursts_and_never_shows_a_wrong_guess() {
    let mut rig = Rig::new(60, 144, Feel::new().remote(1, Remote::Confirmed));
    for picture in 0..1000 {
        // Every sixth frame, a hop that was guessed is taken back, and all but the last four frames are confirmed.
        let frame = rig.timeline.frame();
        if frame % 6 == 4 && rig.timeline.confirmed() + 4 < frame {
            rig.learn(0);
            rig.timeline.confirm(frame - 4).unwrap();
            rig.presses.push((frame + 2, 1, HOP));
        }
        let before = rig.x(1);
        rig.next();
        assert_eq!(rig.y(1), 0.0);
        assert!(rig.view.time(Some(1)) <= f64::from(rig.timeline.confirmed()));
        if picture > 300 {
            let speed = (rig.x(1) - before) * 144.0 / SPEED;
            assert!((0.95..1.05).contains(&speed), "{speed}");
            assert!(rig.view.time(None) - rig.view.time(Some(1)) < 12.0);
        }
    }
}

#[test]
fn lanes_can_draw_different_bodies_in_one_slot() {
    let mut rig = warm(Feel::new().remote(1, Remote::Confirmed));
    rig.learn(RETIRE);
    rig.next();
    assert_eq!(rig.view.bodies().map(|body| (body.id.index(), body.tag)).collect::<Vec<_>>(), [(0, 0), (1, 9), (1, 1)]);
}

#[test]
fn switching_an_aid_glides_to_the_new_lane() {
    let mut rig = warm(Feel::new());
    rig.delay = 4;
    for (hide, lead) in [(true, 4.0), (false, 0.0)] {
        let before = rig.x(0);
        rig.view.set_feel(Feel::new().hide_input_delay(hide));
        rig.next();
        assert_near(rig.x(0), before);
        assert_steady(&mut rig, 300, Rig::next);
        assert_near(rig.x(0) - rig.x(1), SPEED * lead / 60.0);
        assert_eq!(rig.view.game_of(0).gauge - rig.view.game().gauge, Fx::from_f64(lead));
    }
    assert_eq!(rig.view.stats().corrections, 0);
}

#[test]
fn a_copy_coasts_to_where_an_update_would_have_drawn() {
    let mut rig = Rig::new(30, 1000, Feel::new());
    let mut copy = rig.view.clone();
    rig.run(505);
    rig.learn(HOP);
    rig.next();
    copy.clone_from(&rig.view);
    copy.coast(Duration::from_millis(20));
    rig.run(20);
    let coasted = copy.body(rig.glider(1).id).unwrap().position;
    assert_near(coasted.distance(rig.glider(1).position).to_f64(), 0.0);
}

#[test]
fn a_simulation_without_a_timeline_is_interpolated_on_borrowed_storage() {
    for display_rate in [25, 144] {
        let mut sim = Sim::new((), 60, 0).unwrap();
        let start = sim.new_saved(&mut Memory::heap()).unwrap();
        let mut bytes = vec![0xAA; View::<Gliders>::bytes(sim.world().capacity())];
        assert!(View::new_in(&mut Memory::new(&mut bytes[..100]), &sim, Feel::new()).is_err());
        let mut view = View::new_in(&mut Memory::new(&mut bytes), &sim, Feel::new()).unwrap();
        for picture in 0..display_rate {
            let clock = f64::from(picture) * 60.0 / f64::from(display_rate);
            (sim.frame()..clock as u32).for_each(|_| sim.tick(&[]).unwrap());
            view.follow(&sim, clock.fract() as f32, Duration::from_secs(1) / display_rate);
            assert_near(view.bodies().next().unwrap().position.x.to_f64(), SPEED * (clock - 1.0).max(0.0) / 60.0);
        }
        sim.restore(&start).unwrap();
        view.follow(&sim, 0.0, Duration::ZERO);
        assert_eq!(view.bodies().next().unwrap().position, Vec2::ZERO);
    }
}

#[test]
fn senseless_arguments_leave_a_sensible_picture() {
    let feel = Feel::new().remote(usize::MAX, Remote::Confirmed).half_life(Duration::MAX).snap_distance(Fx::MIN);
    let mut rig = warm(feel);
    for fraction in [f32::NAN, f32::INFINITY, -1e30] {
        rig.view.update(&rig.timeline, None, fraction, Duration::MAX);
        rig.view.coast(Duration::MAX);
        assert_near(rig.x(0), SPEED * f64::from(rig.timeline.frame()) / 60.0);
    }
    assert_eq!(rig.view.body(BodyId::from_bits(u64::MAX)), None);
    assert_eq!(rig.view.game_of(usize::MAX).gauge, rig.view.game().gauge);
}

#[test]
fn a_previewed_player_waits_out_a_gap_in_the_inputs_and_stops_at_the_last_frame() {
    let mut rig = Rig::new(60, 144, Feel::new().hide_input_delay(true));
    rig.timeline.end_at(200).unwrap();
    rig.delay = 4;
    rig.run(400);
    for (delay, pictures) in [(0, 5), (4, 200)] {
        rig.delay = delay;
        assert_steady(&mut rig, pictures, Rig::next);
    }
    assert!((rig.x(0) - SPEED * 200.0 / 60.0).abs() < 0.01 && rig.preview.frame() == 200);
}
