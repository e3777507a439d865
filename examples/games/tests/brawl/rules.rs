//! Moving, hitting, throwing and losing stocks, each shown by a scripted duel on the left island.

use tickback::{Fx, Input, Simulation, Vec2, fx, vec2};
use tickback_games::brawl::{Action, Assets, Brawl, Cue, Pad, Phase, Piece, Rules};

use crate::{ATTACK, DUEL, Fight, GRAB, IDLE, JUMP, assert_near, lean, starting_at};

/// Seat 1 stands 1.2 m to the left of seat 0, and both face right.
fn back_to_front() -> Fight {
    Fight::duel(vec2!(-5, 1), vec2!(-6.2, 1))
}

fn apart() -> Fight {
    Fight::duel(vec2!(-5, 1), vec2!(6, 1))
}

/// The greatest height that seat 0 gains over a script of pads and tick counts.
fn rise(script: &[(Pad, u32)]) -> Fx {
    let mut fight = apart();
    let start = fight.position(0).y;
    let pads = script.iter().flat_map(|&(pad, ticks)| (0..ticks).map(move |_| pad));
    let heights = pads.map(|pad| {
        fight.hold(&[pad, IDLE], 1);
        fight.position(0).y - start
    });
    heights.max().unwrap()
}

#[test]
fn two_to_four_start_standing_and_pads_do_nothing_in_the_countdown() {
    for players in 2..=4 {
        let sim = Simulation::new(Assets::default(), Rules::new(players), 1).unwrap();
        let mut fight = Fight { sim, cues: Vec::new() };
        let pads = vec![lean(Vec2::X, JUMP); players.into()];
        assert_eq!(fight.until(&pads, |fight| fight.game().phase == Phase::Fight), 120);
        for seat in 0..players.into() {
            assert!(fight.fighter(seat).is_grounded());
            assert_eq!(fight.position(seat).x, fight.sim.assets().stage.spawns[seat].x);
        }
    }
    for players in [1, 5] {
        let refusal = Simulation::<Brawl>::new(Assets::default(), Rules::new(players), 1).err().unwrap();
        assert!(refusal.to_string().contains("2 to 4"));
    }
}

#[test]
fn a_run_reaches_its_speed_and_stops_where_grip_says() {
    let mut fight = apart();
    fight.hold(&[lean(-Vec2::X, IDLE), IDLE], 15);
    assert_near(fight.fighter(0).velocity().x, -7.5, 1e-6);
    let start = fight.position(0).x;
    fight.hold(&[IDLE, IDLE], 20);
    // v^2 / (2 a), less half a tick at v.
    assert_near(start - fight.position(0).x, 7.5 * 7.5 / 120.0 - 7.5 / 120.0, 0.01);
}

#[test]
fn a_held_jump_rises_as_its_speed_says_and_a_tap_much_less() {
    // v^2 / (2 g), and half a tick at v.
    assert_near(rise(&[(JUMP, 60)]), 13.0 * 13.0 / 60.0 + 13.0 / 120.0, 0.02);
    assert_near(rise(&[(JUMP, 1), (IDLE, 60)]), 13.0 * 13.0 / 150.0 + 13.0 / 120.0, 0.02);
}

#[test]
fn there_are_two_air_jumps_and_landing_gives_them_back() {
    let mut fight = apart();
    for round in 1..=2 {
        for _ in 0..6 {
            fight.hold(&[JUMP, IDLE], 1);
            fight.hold(&[IDLE, IDLE], 1);
        }
        assert_eq!(fight.cues.iter().filter(|cue| matches!(cue, Cue::Jump { .. })).count(), 3 * round);
        fight.until(&[IDLE, IDLE], |fight| fight.fighter(0).is_grounded());
    }
}

#[test]
fn a_hit_box_comes_out_after_its_startup_on_the_side_faced_and_hits_once() {
    let mut fight = back_to_front();
    fight.hold(&[ATTACK, IDLE], 40);
    assert_eq!(fight.hits(), []);
    fight.hold(&[IDLE, IDLE], 1);
    assert_eq!(fight.until(&[lean(-Vec2::X, ATTACK), IDLE], |fight| !fight.hits().is_empty()), 1 + 13);
    fight.hold(&[ATTACK, IDLE], 30);
    assert_eq!((fight.hits(), fight.fighter(1).damage), (vec![(1, Piece::Fighter(0))], 15));
}

#[test]
fn a_hit_box_reaches_just_as_far_as_its_capsule() {
    // The jab's 0.95 + 0.3, and the rival's radius of 0.45.
    for (x, hits) in [(fx!(-6.31), 1), (fx!(-6.29), 0)] {
        let mut fight = Fight::duel(vec2!(-8, 1), Vec2::new(x, fx!(1)));
        fight.hold(&[ATTACK, IDLE], 20);
        assert_eq!(fight.hits().len(), hits);
    }
}

#[test]
fn hit_stop_holds_both_sides_and_then_the_knockback_begins() {
    let mut fight = back_to_front();
    let pads = [lean(-Vec2::X, ATTACK), IDLE];
    fight.until(&pads, |fight| !fight.hits().is_empty());
    let (struck_at, swing) = (fight.position(1), fight.fighter(0).action);
    fight.hold(&pads, 8);
    assert_eq!((fight.position(1), fight.fighter(0).action), (struck_at, swing));
    fight.hold(&pads, 1);
    let (speed, angle) = (9.0 + 19.0 * 0.15, 35f64.to_radians());
    let flown = (fight.position(1) - struck_at) * 60;
    assert_near(flown.x, -speed * angle.cos(), 0.01);
    assert_near(flown.y, speed * angle.sin(), 0.01);
    let stunned = fight.until(&[IDLE, JUMP], |fight| fight.fighter(1).action == Action::Free);
    assert_eq!(stunned, (speed * 1.5).round() as u32);
    assert!(!fight.cues.iter().any(|cue| matches!(cue, Cue::Jump { .. })));
}

#[test]
fn attacks_that_land_on_one_tick_trade() {
    let mut fight = back_to_front();
    fight.hold(&[lean(-Vec2::X, ATTACK), lean(Vec2::X, ATTACK)], 30);
    assert_eq!([0, 1].map(|seat| fight.fighter(seat).damage), [15, 15]);
    assert_eq!(fight.fighter(0).velocity().x, -fight.fighter(1).velocity().x);
}

#[test]
fn a_strong_blow_knocks_out_scores_and_the_last_stock_ends_the_match() {
    let mut assets = starting_at(vec2!(-5, 1), vec2!(-6.2, 1));
    assets.moves.smash.blow.speed = fx!(45);
    let mut fight = Fight::new(Rules { stocks: 2, ..DUEL }, assets, 1);
    let smash = [lean(-Vec2::X, ATTACK), IDLE];
    fight.hold(&smash, 20);
    fight.until(&[IDLE, IDLE], |fight| fight.fighter(1).body().is_none());
    assert!(matches!(fight.cues[..], [.., Cue::KnockOut { seat: 1, at }] if at.x < fx!(-21)));
    assert_eq!((fight.fighter(0).knock_outs, fight.game().stocks_left(1)), (1, Some(1)));

    assert_eq!(fight.until(&[IDLE, IDLE], |fight| fight.fighter(1).body().is_some()), 75);
    fight.hold(&smash, 20);
    assert_eq!(fight.fighter(1).damage, 0, "it is safe on its return");
    fight.hold(&[IDLE, IDLE], 100);
    fight.hold(&smash, 20);
    fight.until(&[IDLE, IDLE], |fight| fight.sim.finished());
    assert_eq!(fight.game().phase, Phase::Over { winner: Some(0) });
}

#[test]
fn walking_off_together_scores_for_nobody_and_draws() {
    let mut assets = Assets::default();
    assets.stage.lifts.0.clear();
    let mut fight = Fight::new(Rules { stocks: 1, ..DUEL }, assets, 1);
    fight.until(&[lean(-Vec2::X, IDLE), lean(Vec2::X, IDLE)], |fight| fight.sim.finished());
    assert_eq!(fight.game().phase, Phase::Over { winner: None });
    assert!(fight.game().fighters.iter().all(|fighter| fighter.knock_outs == 0));
}

/// A crate lies at the feet of seat 0, and seat 1 stands 3 m to its right.
fn with_a_crate() -> Fight {
    let mut assets = starting_at(vec2!(-8, 1), vec2!(-5, 1));
    assets.stage.drops = [vec2!(-8, 1)].into();
    assets.items.kinds.0.truncate(1);
    assets.items.limit = 1;
    let mut fight = Fight::new(Rules { items: true, ..DUEL }, assets, 1);
    fight.hold(&[IDLE, IDLE], 240);
    fight
}

#[test]
fn an_item_is_picked_up_only_within_reach_and_counts_toward_the_limit() {
    let mut fight = with_a_crate();
    fight.hold(&[IDLE, GRAB], 700);
    assert_eq!((fight.fighter(1).carrying, fight.game().items.len()), (None, 1));
    fight.hold(&[GRAB, IDLE], 700);
    assert_eq!((fight.fighter(0).carrying, fight.bodies(Piece::Item(0)).len()), (Some(0), 0));
}

#[test]
fn a_thrown_item_hits_a_rival_once_shares_the_hit_stop_and_spares_its_thrower() {
    let mut fight = with_a_crate();
    fight.hold(&[GRAB, IDLE], 1);
    fight.until(&[ATTACK, IDLE], |fight| !fight.hits().is_empty());
    assert_eq!(fight.fighter(0).action, Action::Free);
    let crate_at = |fight: &Fight| fight.bodies(Piece::Item(0))[0].position();
    let struck_at = crate_at(&fight);
    assert_eq!(fight.until(&[IDLE, IDLE], |fight| crate_at(fight) != struck_at), 7 + 1);
    fight.hold(&[IDLE, IDLE], 120);
    assert_eq!((fight.hits(), fight.fighter(1).damage), (vec![(1, Piece::Item(0))], 14));
    assert!(fight.position(1).x > fx!(-3));
}

#[test]
fn an_item_thrown_off_the_stage_is_forgotten_and_replaced() {
    let mut fight = with_a_crate();
    fight.hold(&[GRAB, IDLE], 1);
    fight.hold(&[lean(vec2!(-0.9, 0.3), ATTACK), IDLE], 1);
    fight.until(&[IDLE, IDLE], |fight| fight.game().items.is_empty());
    assert!(fight.bodies(Piece::Item(0)).is_empty());
    assert!(fight.until(&[IDLE, IDLE], |fight| fight.game().items.len() == 1) <= 300);
}

#[test]
fn a_pad_survives_its_bytes_and_keeps_a_short_tap() {
    for pad in [JUMP, ATTACK, GRAB].map(|pad| lean(Vec2::Y, pad)) {
        assert_eq!(Pad::from_bytes(pad.to_bytes()), pad);
        assert_eq!(pad.merge(lean(Vec2::Y, IDLE)), pad);
    }
    assert_eq!(Pad::from_bytes([0; 2]), IDLE);
}
