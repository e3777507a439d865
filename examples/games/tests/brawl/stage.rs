//! The stage's platforms, bridge and hazard, with a fighter on them.

use std::f64::consts::TAU;

use tickback::{Fx, Vec2, fx, vec2};
use tickback_games::brawl::{Piece, Rules};

use crate::{DUEL, Fight, IDLE, JUMP, assert_near, lean, starting_at};

const AWAY: Vec2 = vec2!(8, 1);
/// From a fighter's middle to its feet.
const HALF_HEIGHT: f64 = 0.75;

fn land(fight: &mut Fight) {
    fight.until(&[IDLE, IDLE], |fight| fight.fighter(0).is_grounded());
}

#[test]
fn a_ledge_is_jumped_through_stood_on_and_dropped_through_but_the_island_is_not() {
    let mut fight = Fight::duel(vec2!(-8, 1), AWAY);
    fight.hold(&[JUMP, IDLE], 30);
    land(&mut fight);
    assert_near(fight.position(0).y, 2.85 + HALF_HEIGHT, 0.03);
    for _ in 0..2 {
        fight.hold(&[lean(-Vec2::Y, JUMP), IDLE], 2);
        land(&mut fight);
        assert_near(fight.position(0).y, HALF_HEIGHT, 0.03);
    }
}

#[test]
fn lifts_keep_their_timetable_and_carry_a_rider_without_slip() {
    for (number, start, travel, period) in
        [(0, vec2!(-14, -1.5), (0.0, 5.5), 420.0), (2, vec2!(-5, 5.2), (10.0, 0.0), 600.0)]
    {
        let mut fight = Fight::duel(start + Vec2::Y, AWAY);
        let lift = |fight: &Fight| fight.bodies(Piece::Lift(number))[0].position();
        let seat = fight.position(0) - lift(&fight);
        for _ in 0..1300 {
            fight.hold(&[IDLE, IDLE], 1);
            let share = (1.0 - (TAU * f64::from(fight.game().clock) / period).cos()) / 2.0;
            assert_near(lift(&fight).x - start.x, travel.0 * share, 0.001);
            assert_near(lift(&fight).y - start.y, travel.1 * share, 0.001);
            assert_near((fight.position(0) - lift(&fight)).distance(seat), 0.0, 0.01);
        }
    }
}

#[test]
fn the_bridge_dips_under_a_fighter_and_its_posts_bear_the_weight() {
    let measure = |first| {
        let mut fight = Fight::duel(first, AWAY);
        fight.hold(&[IDLE, IDLE], 300);
        // The first joint holds the first plank to the left post, and the last the right post to the last plank.
        let forces: Vec<_> = fight.sim.world().joints().map(|joint| joint.force().y).collect();
        (fight.bodies(Piece::Plank(0))[3].position().y, forces[0] - forces[12])
    };
    let ((unloaded, own_weight), (loaded, with_fighter)) = (measure(-AWAY + Vec2::Y * 2), measure(vec2!(-1.7, 1)));
    assert!(loaded < unloaded - fx!(0.02), "{loaded} and {unloaded}");
    assert_near(own_weight, 12.0 * 30.0, 10.0);
    assert_near(with_fighter, 15.0 * 30.0, 10.0);
}

#[test]
fn a_fighter_runs_across_the_bridge_without_a_stumble() {
    let mut fight = Fight::duel(vec2!(-6, 1), AWAY);
    let ticks = fight.until(&[lean(Vec2::X, IDLE), IDLE], |fight| {
        assert!(fight.fighter(0).is_grounded(), "in the air at {:?}", fight.position(0));
        fight.position(0).x > fx!(6)
    });
    // 12 m at 7.5 m/s, and half of the 7.5 ticks that it takes to get going.
    assert!(ticks.abs_diff(100) <= 4, "{ticks}");
}

#[test]
fn the_ball_keeps_its_swing_for_five_minutes() {
    let mut fight = Fight::new(Rules { hazards: true, ..DUEL }, starting_at(vec2!(-8, 1), AWAY), 1);
    for _ in 0..18_000 {
        fight.hold(&[IDLE, IDLE], 1);
        let angle = 32f64.to_radians() * (TAU * f64::from(fight.game().clock) / 240.0).sin();
        let ball = fight.bodies(Piece::Hazard(0))[0].position();
        assert_near(ball.x, 7.4 * angle.sin(), 0.03);
        assert_near(ball.y, 9.5 - 7.4 * angle.cos(), 0.03);
    }
}

#[test]
fn the_ball_hits_a_fighter_who_jumps_into_it_and_sends_it_away() {
    for hazards in [true, false] {
        let mut fight = Fight::new(Rules { hazards, ..DUEL }, starting_at(vec2!(-3, 1), AWAY), 1);
        // At the end of the countdown the ball passes the middle, going left.
        fight.hold(&[IDLE, IDLE], 10);
        fight.hold(&[JUMP, IDLE], 40);
        assert_eq!(fight.hits(), if hazards { vec![(0, Piece::Hazard(0))] } else { vec![] });
        assert_eq!(fight.fighter(0).velocity().x < Fx::ZERO, hazards);
    }
}
