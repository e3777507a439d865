//! Ships, lives, grazes and bombs.

use std::collections::HashSet;

use tickback::{Fx, Input, Simulation, Stick, Vec2, fx};
use tickback_games::barrage::{Act, Barrage, Cue, FIELD, Pad, Phase, Rules, Shot, Tuning};

use crate::{IDLE, Raid};

#[test]
fn a_ship_flies_at_its_speed_slower_in_focus_and_stops_at_the_edge() {
    let mut raid = Raid::at(Act::Rings);
    let (left, start) =
        (Pad { stick: Stick::from_vec2(-Vec2::X), ..Pad::default() }, [0, 1].map(|at| raid.position(at)));
    raid.hold(&[left, Pad { focus: true, ..left }], 30);
    for (seat, metres) in [(0, fx!(6)), (1, fx!(2.5))] {
        assert!((start[seat].x - raid.position(seat).x - metres).abs() < fx!(0.01));
    }
    raid.hold(&[left; 2], 150);
    assert!((raid.position(0).x + FIELD.x - fx!(0.6)).abs() < fx!(0.01));
}

#[test]
fn hits_cost_the_team_its_lives_but_none_through_a_shield() {
    // Long, since a hit also clears the shots that would have followed it.
    let tuning = Tuning { shield_ticks: 400, ..Tuning::default() };
    let mut raid = Raid::new(Rules { lives: 2, first_act: Act::Spirals, ..Rules::new(2) }, tuning, 1);
    let (mut hurt_at, mut absorbed) = ([Vec::new(), Vec::new()], 0);
    raid.until(&IDLE, |raid| {
        for (ship, frames) in raid.game().ships.iter().zip(&mut hurt_at) {
            let mut hits = raid.sim.world().projectile_events().filter_map(|event| event.hit);
            let is_hurt = ship.hits as usize > frames.len();
            absorbed += u32::from(hits.any(|hit| hit.target.body == ship.body) && !is_hurt);
            frames.extend(is_hurt.then(|| raid.sim.frame()));
        }
        raid.game().phase == Phase::Lost
    });
    assert!(absorbed > 0 && hurt_at.iter().all(|frames| frames.windows(2).all(|pair| pair[1] - pair[0] >= 400)));
    assert_eq!(raid.cues.iter().filter(|cue| matches!(cue, Cue::Hit { .. })).count(), 4);
    raid.hold(&IDLE, 1);
    assert!(raid.sim.finished());
}

#[test]
fn each_shot_that_passes_close_is_one_graze_and_grazes_earn_a_bomb() {
    // A core too small to be hit, so that every shot passes.
    let tuning = Tuning { core_radius: fx!(0.01), shield_ticks: 0, grazes_per_bomb: 3, ..Tuning::default() };
    let mut raid = Raid::new(Rules::new(2), tuning, 1);
    let mut passed = HashSet::new();
    raid.until(&IDLE, |raid| {
        for orb in raid.shots(Shot::Orb) {
            let apart = orb.position() - raid.position(0);
            if apart.length() < fx!(1.02) && apart.dot(orb.velocity()) >= Fx::ZERO {
                passed.insert(orb.id().to_bits());
            }
        }
        passed.len() >= 8
    });
    let ship = &raid.game().ships[0];
    assert_eq!((ship.grazes as usize, ship.bombs), (passed.len(), 3));
}

#[test]
fn a_bomb_cancels_the_shots_within_8_m_and_no_others() {
    let [mut raid, mut unbombed] = [(); 2].map(|()| Raid::at(Act::Bloom));
    let bomb = [Pad { bomb: true, ..Pad::default() }, IDLE[1]];
    [&mut raid, &mut unbombed].into_iter().for_each(|raid| raid.hold(&IDLE, 240));
    let at = raid.position(0);
    let in_reach = raid.shots(Shot::Petal).filter(|shot| shot.position().distance(at) <= fx!(8.09)).count();
    raid.hold(&bomb, 1);
    unbombed.hold(&IDLE, 1);
    assert!(in_reach > 100);
    assert_eq!(raid.shots(Shot::Petal).count() + in_reach, unbombed.shots(Shot::Petal).count());
    raid.hold(&bomb, 5);
    assert_eq!(raid.cues, [Cue::Bomb { seat: 0, at }; 2]);
}

#[test]
fn darts_break_an_act_which_clears_the_field_and_an_endless_match_goes_round() {
    let tuning = Tuning { act_health: 10, ..Tuning::default() };
    let mut raid = Raid::new(Rules { first_act: Act::Bloom, ..Rules::new(2) }, tuning, 1);
    let mut landed = 0;
    raid.until(&[Pad { fire: true, focus: true, ..Pad::default() }; 2], |raid| {
        let hits = raid.sim.world().projectile_events().filter_map(|event| event.hit);
        landed += hits.filter(|hit| hit.target.body == raid.game().boss.body).count();
        raid.game().phase == Phase::Lull
    });
    assert_eq!((landed, raid.game().boss.act, raid.sim.world().projectile_count()), (40, Act::Rings, 0));
    raid.hold(&[], 90);
    assert_eq!(raid.game().boss.health, 20);
}

#[test]
fn a_bomb_is_never_guessed_or_lost_and_bad_rules_are_refused() {
    let pad = Pad { fire: true, focus: true, bomb: true, ..Pad::default() };
    assert_eq!((Pad::from_bytes(pad.to_bytes()), pad.predict()), (pad, Pad { bomb: false, ..pad }));
    assert!(pad.merge(Pad::default()).bomb);
    for (rules, cause) in [(Rules::new(5), "2 to 4"), (Rules { density: 0, ..Rules::new(2) }, "density")] {
        let refusal = Simulation::<Barrage>::new(Tuning::default(), rules, 1).err().unwrap();
        assert!(refusal.to_string().contains(cause));
    }
}
