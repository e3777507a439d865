//! Weapons, deaths, monsters and bots, with no lag.

use tickback::{Fx, Simulation, Vec2, fx};
use tickback_games::arena::{Arena, Cue, Pad, Piece, Rules, Tuning, Weapon};

use crate::{DUEL, Fight, walking};

#[test]
fn a_rifle_hits_at_once_and_no_faster_than_it_reloads() {
    let mut fight = Fight::in_the_hall(DUEL);
    fight.attack(Weapon::Rifle);
    assert_eq!((fight.health(0), fight.health(1)), (100, 92));
    for _ in 0..30 {
        let (ready, before) = (fight.game().players[0].is_ready(Weapon::Rifle), fight.health(1));
        fight.attack(Weapon::Rifle);
        assert_eq!(fight.health(1) < before, ready);
    }
    assert_eq!(fight.health(1), 100 - 3 * 8);
}

#[test]
fn a_lance_goes_through_a_player_and_a_rifle_does_not() {
    for (weapon, healths) in [(Weapon::Rifle, [92, 100]), (Weapon::Lance, [70, 70])] {
        let mut fight = Fight::starting(Rules { players: 3, ..DUEL }, 4_245, |fight| {
            let [a, b, c] = [0, 1, 2].map(|seat| fight.place(seat));
            (b - a).cross(c - a) == Fx::ZERO && (b - a).dot(c - b) > Fx::ZERO && !fight.has_wall_between(a, c)
        });
        fight.attack(weapon);
        assert_eq!([fight.health(1), fight.health(2)], healths);
    }
}

#[test]
fn a_wall_stops_every_weapon() {
    for weapon in [Weapon::Rifle, Weapon::Lance, Weapon::Bow, Weapon::Grenade] {
        let mut fight = Fight::starting(DUEL, 15_505, |fight| {
            let [a, b] = [0, 1].map(|seat| fight.place(seat));
            b - a == Vec2::Y * fx!(2)
                && fight.has_wall_between(a - Vec2::X, b - Vec2::X)
                && fight.has_wall_between(a, b)
        });
        fight.attack(weapon);
        fight.hold(&[], 100);
        assert_eq!(fight.health(1), 100, "{weapon:?}");
    }
}

#[test]
fn an_arrow_takes_its_time_and_can_be_dodged() {
    // 4 m, less both radii, at 11 m/s is 18.8 ticks.
    let mut fight = Fight::in_the_hall(DUEL);
    fight.attack(Weapon::Bow);
    fight.hold(&[], 17);
    assert_eq!(fight.health(1), 100);
    fight.hold(&[], 1);
    assert_eq!(fight.health(1), 55);

    fight.hold(&[], 40);
    fight.attack(Weapon::Bow);
    fight.hold(&[Pad::default(), walking(Vec2::Y)], 40);
    assert_eq!(fight.health(1), 55);
}

#[test]
fn a_grenade_throws_its_victim_as_far_as_the_drag_says_and_spares_its_thrower() {
    let mut fight = Fight::in_the_hall(DUEL);
    let (thrower, victim) = (fight.place(0), fight.place(1));
    fight.attack(Weapon::Grenade);
    fight.hold(&[], 120);
    let [Cue::Blast { seat: 0, at }] = fight.cues[..] else { panic!("{:?}", fight.cues) };
    let force = 1.0 - victim.distance(at).to_f64() / 3.5;
    assert!((0.7..0.8).contains(&force), "it goes off about a metre away");
    let slide = (fight.place(1) - victim).x.to_f64();
    assert!((slide / (24.0 * force / 7.0) - 1.0).abs() < 0.03, "{slide}");
    assert_eq!(fight.health(1), 100 - (30.0 * force).round() as u8);
    assert_eq!((fight.place(0), fight.health(0)), (thrower, 100));
}

#[test]
fn a_kill_scores_the_dead_return_and_the_goal_ends_the_match() {
    for goal in [0, 1] {
        let mut fight = Fight::in_the_hall(Rules { goal, ..DUEL });
        while fight.health(1) > 0 {
            fight.attack(Weapon::Lance);
        }
        assert!(matches!(fight.cues.last(), Some(Cue::Death { piece: Piece::Player(1), by: Some(0), .. })));
        assert_eq!((fight.game().players[0].score, fight.sim.finished()), (1, goal == 1));
        if goal == 0 {
            let mark = fight.game().players[1].life.mark;
            fight.hold(&[], 118);
            assert_eq!(fight.game().players[1].life.body, None);
            fight.hold(&[], 1);
            assert_eq!((fight.place(1), fight.health(1)), (mark, 100));
        }
    }
}

#[test]
fn two_players_who_fire_on_the_same_tick_can_kill_each_other() {
    let mut fight = Fight::in_the_hall(DUEL);
    while fight.health(0) > 0 && fight.health(1) > 0 {
        fight.hold(&[0, 1].map(|seat| fight.aimed(seat, Weapon::Lance, fight.place(1 - seat))), 1);
    }
    assert!(fight.game().players.iter().all(|player| player.score == 1));
}

#[test]
fn a_monster_finds_its_way_round_walls_from_anywhere() {
    let mut walled = 0;
    for seed in 0..40 {
        let mut fight = Fight::starting(Rules { monsters: 1, ..DUEL }, seed, |_| true);
        let start = fight.place_of(Piece::Monster(0));
        let prey = [0, 1].map(|seat| fight.place(seat)).into_iter().min_by_key(|place| place.distance(start)).unwrap();
        walled += u32::from(fight.has_wall_between(start, prey));
        // No way round on this map is 12 m longer than the straight line, and a monster walks 3.5 m/s.
        fight.hold(&[], ((start.distance(prey) + fx!(12)) / fx!(3.5) * 60).round_to_int() as u16);
        assert!(matches!(fight.cues.first(), Some(Cue::Bite { .. })), "seed {seed}: from {start:?} to {prey:?}");
    }
    assert!(walled >= 20, "{walled}");
}

#[test]
fn a_full_match_of_bots_uses_every_weapon_and_every_bot_scores() {
    let rules = Rules { monsters: 16, ..Rules::new(32) };
    let (mut sim, mut cues) = (Simulation::<Arena>::new(Tuning::default(), rules, 1).unwrap(), Vec::new());
    (0..3_600).for_each(|_| sim.tick_with(&[], &mut |_, cue| cues.push(cue)).unwrap());
    for weapon in [Some(Weapon::Rifle), Some(Weapon::Lance), None] {
        assert!(cues.iter().any(|cue| matches!(cue, Cue::Hit { shot, .. } if shot.map(|shot| shot.weapon) == weapon)));
    }
    assert!(cues.iter().any(|cue| matches!(cue, Cue::Blast { .. })));
    assert!(!cues.iter().any(|cue| matches!(cue, Cue::Refused { .. })));
    assert!(sim.game().players.iter().all(|player| player.score > 0) && !sim.finished());
}

#[test]
fn numbers_outside_the_limits_are_refused_by_name() {
    let refusal = |rules| Simulation::<Arena>::new(Tuning::default(), rules, 1).err().unwrap().to_string();
    assert!([0, 1, 33, 255].iter().all(|&players| refusal(Rules::new(players)).contains("2 to 32 players")));
    assert!(refusal(Rules { monsters: 17, ..DUEL }).contains("16 monsters"));
}
