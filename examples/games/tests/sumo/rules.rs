//! The rules, each shown by a scripted duel. Seat 0 starts on the left and seat 1 on the right, face to face.

use tickback::{Fx, Input, Simulation, Stick, Vec2, fx};
use tickback_games::sumo::{Ability, Cue, Pad, Phase, Piece, Rules, Stance, Sumo, Tuning};

use crate::Bout;

const IDLE: Pad = Pad { stick: Stick::CENTER, charge: false, ability: None };
const CHARGE: Pad = Pad { charge: true, ..IDLE };
const DUEL: Rules = Rules { hazards: false, ..Rules::new(2) };

fn steer(toward: Vec2) -> Pad {
    Pad { stick: Stick::from_vec2(toward), ..IDLE }
}

fn cast(ability: Ability) -> Pad {
    Pad { ability: Some(ability), ..IDLE }
}

fn duel(rules: Rules) -> Bout {
    Bout::new(rules, Tuning::default(), 1)
}

/// A duel in a ring that keeps its size, with abilities ready, and seat 0 at rest within their range of seat 1.
fn close_duel(rules: Rules) -> Bout {
    let mut bout = Bout::new(rules, Tuning { grace_ticks: u16::MAX, ..Tuning::default() }, 1);
    bout.until(&[steer(Vec2::X), IDLE], |bout| bout.position(0).distance(bout.position(1)) < fx!(5));
    bout.hold(&[IDLE, IDLE], 200);
    bout
}

/// Seat 0 launches at full charge as seat 1 presses `answer`. Gives seat 1's speed just after the hit.
fn ram(bout: &mut Bout, answer: Pad) -> Fx {
    bout.hold(&[CHARGE, IDLE], 45);
    bout.hold(&[IDLE, answer], 1);
    bout.until(&[IDLE, IDLE], |bout| bout.cues.iter().any(|cue| matches!(cue, Cue::Hit { .. })));
    bout.velocity(1).length()
}

fn assert_near(actual: Fx, expected: f64, share: f64) {
    assert!((actual.to_f64() / expected - 1.0).abs() < share, "{actual} is not within {share} of {expected}");
}

#[test]
fn two_to_eight_start_apart_and_inside_the_ring() {
    for players in 2..=8 {
        let mut bout = duel(Rules::new(players));
        bout.hold(&[IDLE; 8][..players.into()], 60);
        assert_eq!(bout.sim.world().bodies().count(), usize::from(players) + 6);
        assert!(bout.sim.world().bodies().all(|body| body.velocity() == Vec2::ZERO), "{players} players overlap");
    }
    for players in [1, 9] {
        let refusal = Simulation::<Sumo>::new(Tuning::default(), Rules::new(players), 1).err().unwrap();
        assert!(refusal.to_string().contains("2 to 8"));
    }
}

#[test]
fn walking_tends_to_acceleration_over_drag() {
    let mut bout = duel(DUEL);
    bout.hold(&[steer(Vec2::X), steer(Vec2::Y)], 60);
    // v = a / c * (1 - exp(-c t))
    let expected = 14.0 / 2.5 * (1.0 - (-2.5f64).exp());
    assert_near(bout.velocity(0).x, expected, 0.03);
    assert_near(bout.velocity(1).y, expected, 0.03);
}

#[test]
fn a_launch_builds_over_several_ticks_and_carries_as_far_as_its_charge() {
    for (held, speed) in [(15, 8.0), (45, 16.0), (100, 16.0)] {
        let mut bout = duel(DUEL);
        let start = bout.position(0);
        bout.hold(&[CHARGE, IDLE], held);
        bout.hold(&[IDLE, IDLE], 1);
        let speeds = [(); 9].map(|()| {
            bout.hold(&[IDLE, IDLE], 1);
            bout.velocity(0).x
        });
        assert!(speeds[..8].is_sorted() && speeds[0] < speeds[7] / 4 && speeds[8] < speeds[7], "{speeds:?}");
        bout.hold(&[IDLE, IDLE], 130);
        // A body given speed v slides v / c.
        assert_near(bout.position(0).x - start.x, speed / 2.5, 0.03);
        assert!(matches!(bout.cues[..], [Cue::Launch { seat: 0, .. }]));
    }
}

#[test]
fn a_rammed_wrestler_is_dazed_and_pushed_out_and_the_other_scores() {
    let mut bout = close_duel(DUEL);
    ram(&mut bout, CHARGE);
    assert!(matches!(bout.wrestler(1).stance, Stance::Dazed { .. }));
    bout.until(&[IDLE, IDLE], |bout| bout.game().phase == Phase::RoundOver { winner: Some(0) });
    assert!(matches!(
        bout.cues[..],
        [.., Cue::Hit { .. }, Cue::RingOut { piece: Piece::Wrestler(1), .. }, Cue::Score { seat: 0, total: 1 }]
    ));
    bout.until(&[IDLE, IDLE], |bout| bout.game().phase == Phase::Fight);
    assert_eq!((bout.game().round, bout.wrestler(0).score, bout.wrestler(1).score), (2, 1, 0));
    assert_eq!(bout.position(0), -bout.position(1));
}

#[test]
fn the_ring_closes_on_idle_wrestlers_who_then_draw() {
    let mut bout = duel(DUEL);
    let ticks = bout.until(&[IDLE, IDLE], |bout| bout.game().phase != Phase::Fight);
    // The marks are at 62% of the radius, so 38% of the closing time passes after the grace.
    assert!(ticks.abs_diff(240 + 1800 * 38 / 100) <= 1, "{ticks}");
    assert_eq!(bout.game().phase, Phase::RoundOver { winner: None });
}

#[test]
fn reaching_the_goal_finishes_the_match() {
    let mut bout = duel(Rules { goal: 2, ..DUEL });
    bout.until(&[steer(-Vec2::X), IDLE], |bout| bout.sim.finished());
    assert_eq!((bout.game().phase, bout.game().round), (Phase::MatchOver { winner: 1 }, 2));
}

#[test]
fn a_shield_stands_fast_and_throws_the_attacker_back() {
    let open = ram(&mut close_duel(DUEL), IDLE);
    let mut bout = close_duel(DUEL);
    // The struck body's share of the speed is m1 / (m1 + m2): 1/11 in place of 1/2.
    assert_near(ram(&mut bout, cast(Ability::Shield)), open.to_f64() * 2.0 / 11.0, 0.15);
    assert!(bout.velocity(0).x < fx!(-5));
}

#[test]
fn a_shrunk_wrestler_is_smaller_and_lighter_for_a_while() {
    let mut bout = close_duel(DUEL);
    let mass = |bout: &Bout| bout.sim.world().body(bout.wrestler(1).body.unwrap()).unwrap().mass();
    bout.hold(&[cast(Ability::Shrink), IDLE], 1);
    assert_near(mass(&bout), 2.0 * 0.7 * 0.7, 0.01);
    bout.until(&[steer(Vec2::X), IDLE], |bout| bout.velocity(1) != Vec2::ZERO);
    assert_near(bout.position(0).distance(bout.position(1)), 0.75 * 1.7, 0.06);
    bout.hold(&[IDLE, IDLE], 210);
    assert_near(mass(&bout), 2.0, 0.01);
}

#[test]
fn a_frozen_wrestler_cannot_move_until_it_thaws() {
    let mut bout = close_duel(DUEL);
    let start = bout.position(1);
    // The freeze is held down, but the cooldown keeps it from landing again.
    let ticks = bout.until(&[cast(Ability::Freeze), steer(Vec2::Y)], |bout| bout.position(1) != start);
    assert_eq!(ticks, 55 + 1);
}

#[test]
fn freeze_fails_out_of_range_against_a_shield_and_with_abilities_off() {
    let mut far = duel(DUEL);
    far.hold(&[IDLE, IDLE], 120);
    let off = close_duel(Rules { abilities: false, ..DUEL });
    for (mut bout, answer, casts) in [(far, IDLE, 1), (close_duel(DUEL), cast(Ability::Shield), 2), (off, IDLE, 0)] {
        bout.hold(&[cast(Ability::Freeze), answer], 1);
        assert!(!matches!(bout.wrestler(1).stance, Stance::Frozen { .. }));
        assert_eq!(bout.cues.iter().filter(|cue| matches!(cue, Cue::Cast { .. })).count(), casts);
    }
}

#[test]
fn freezing_each_other_on_one_tick_freezes_both() {
    let mut bout = close_duel(DUEL);
    bout.hold(&[cast(Ability::Freeze); 2], 1);
    assert!(bout.game().wrestlers.iter().all(|wrestler| matches!(wrestler.stance, Stance::Frozen { .. })));
}

#[test]
fn without_rounds_a_ring_out_scores_at_once_and_the_fallen_returns() {
    let mut bout = close_duel(Rules { rounds: false, ..DUEL });
    ram(&mut bout, IDLE);
    bout.until(&[IDLE, IDLE], |bout| bout.wrestler(1).body.is_none());
    assert_eq!((bout.game().phase, bout.wrestler(0).score), (Phase::Fight, 1));
    assert_eq!(bout.until(&[IDLE, IDLE], |bout| bout.wrestler(1).body.is_some()), 90);
    // Walking out untouched scores for nobody.
    bout.until(&[IDLE, steer(Vec2::X)], |bout| bout.wrestler(1).body.is_none());
    assert_eq!(bout.wrestler(0).score, 1);
}

#[test]
fn without_rounds_the_ring_keeps_its_size_and_lost_crates_return() {
    let mut bout = duel(Rules { rounds: false, ..Rules::new(4) });
    bout.until(&[], |bout| bout.cues.iter().any(|cue| matches!(cue, Cue::RingOut { piece: Piece::Crate(_), .. })));
    bout.until(&[IDLE; 4], |bout| bout.sim.world().bodies().count() == 4 + 6);
    assert_eq!(bout.game().ring, bout.game().full_ring(&Tuning::default()));
}

#[test]
fn a_pad_survives_its_bytes_keeps_a_short_tap_and_never_repeats_an_ability() {
    for ability in [Ability::Shield, Ability::Freeze, Ability::Shrink] {
        let pad = Pad { charge: true, ability: Some(ability), ..steer(Vec2::Y) };
        assert_eq!(Pad::from_bytes(pad.to_bytes()), pad);
        assert_eq!(pad.merge(steer(Vec2::Y)), pad);
        assert_eq!(pad.predict(), Pad { ability: None, ..pad });
    }
    assert_eq!(Pad::from_bytes([0; 2]), IDLE);
}
