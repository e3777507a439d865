//! What each act fires, and how the bot fares against it.

use tickback::{Fx, fx};
use tickback_games::barrage::{Act, Cue, Phase, Rules, Shot, Tuning};
use tickback_games::bot_input;

use crate::{IDLE, Raid};

#[test]
fn bots_win_through_every_act_with_over_5000_shots_live_at_the_peak() {
    for players in [2, 4] {
        let (mut raid, mut peak) = (Raid::new(Rules { lives: 3, ..Rules::new(players) }, Tuning::default(), 1), 0);
        let ticks = raid.until(&[], |raid| {
            peak = peak.max(raid.sim.world().projectile_count());
            matches!(raid.game().phase, Phase::Won | Phase::Lost)
        });
        println!("{players} bots: {ticks} ticks, a peak of {peak} shots");
        let broken =
            raid.cues.iter().filter_map(|cue| if let Cue::Break { act, .. } = cue { Some(*act) } else { None });
        assert!(raid.game().phase == Phase::Won && broken.eq(Act::ALL));
        // Below the room for them, so none went unfired.
        assert!((5001..8000).contains(&peak), "{peak}");
        assert_eq!(raid.sim.world().dropped_events(), 0);
        raid.hold(&[], 1);
        assert!(raid.sim.finished());
    }
}

#[test]
fn the_bot_is_hit_far_less_than_a_ship_that_stands_still() {
    let hits = |pads| {
        let in_act = |first_act| {
            let tuning = Tuning { act_health: u16::MAX, shield_ticks: 20, ..Tuning::default() };
            let mut raid = Raid::new(Rules { first_act, bombs: false, ..Rules::new(2) }, tuning, 2);
            raid.hold(pads, 900);
            raid.game().ships.iter().map(|ship| ship.hits).sum::<u32>()
        };
        Act::ALL.map(in_act)
    };
    let (by_bots, standing) = (hits(&[]), hits(&IDLE));
    println!("{by_bots:?} and {standing:?}");
    assert!(standing.iter().all(|&hits| hits > 0) && by_bots.iter().sum::<u32>() * 5 < standing.iter().sum::<u32>());
}

#[test]
fn the_bot_plays_the_same_as_a_source_of_input_as_in_an_empty_seat() {
    let [mut inside, mut outside] = [(); 2].map(|()| Raid::at(Act::Hunt));
    for _ in 0..600 {
        inside.hold(&[], 1);
        outside.hold(&[0, 1].map(|seat| bot_input(&outside.sim, seat)), 1);
    }
    assert_eq!(inside.sim.checksum(), outside.sim.checksum());
}

#[test]
fn a_ring_is_even_and_density_thins_it() {
    for (density, count) in [(4, 56), (1, 14)] {
        let mut raid = Raid::new(Rules { density, ..Rules::new(2) }, Tuning::default(), 1);
        raid.hold(&IDLE, 20);
        let ring: Vec<_> = raid.shots(Shot::Orb).map(|orb| orb.position()).collect();
        // A third of a second at 6 m/s.
        let chord = 4.0 * (std::f64::consts::PI / count as f64).sin();
        assert_eq!(ring.len(), count);
        assert!(ring.windows(2).all(|pair| (pair[0].distance(pair[1]).to_f64() - chord).abs() < 1e-3));
    }
}

#[test]
fn the_spirals_curl_against_each_other() {
    let mut raid = Raid::at(Act::Spirals);
    raid.hold(&IDLE, 1);
    let first: Vec<_> = raid.shots(Shot::Needle).map(|shot| (shot.id(), shot.word(), shot.velocity())).collect();
    raid.hold(&IDLE, 60);
    assert_eq!(first.len(), 16);
    for (id, colour, velocity) in first {
        let turned = velocity.angle_to(raid.sim.world().projectile(id).unwrap().velocity()).to_radians();
        assert!((turned - [fx!(-0.22), fx!(0.22)][colour as usize]).abs() < fx!(0.001));
    }
}

#[test]
fn pods_split_into_shards_and_seekers_come_round_to_a_ship() {
    let mut raid = Raid::at(Act::Hunt);
    raid.hold(&IDLE, 80);
    let pods: Vec<_> = raid.shots(Shot::Pod).map(|pod| pod.position()).collect();
    let seekers: Vec<_> = raid.shots(Shot::Seeker).map(|seeker| seeker.id()).collect();
    raid.hold(&IDLE, 1);
    let near = |pod| raid.shots(Shot::Shard).filter(|shard| shard.position().distance(pod) < fx!(0.1)).count();
    assert_eq!(pods.into_iter().map(near).collect::<Vec<_>>(), [36; 4]);

    raid.hold(&IDLE, 80);
    let is_on_target = |id| {
        let Ok(seeker) = raid.sim.world().projectile(id) else { return false };
        let miss = |seat| seeker.velocity().angle_to(raid.position(seat) - seeker.position()).to_radians().abs();
        miss(0).min(miss(1)) < fx!(0.05)
    };
    // They leave at right angles to each other, so without steering no two could be.
    assert!(seekers.into_iter().filter(|&id| is_on_target(id)).count() >= 2);
}

#[test]
fn a_beam_lights_along_its_warning_a_second_later_unless_beams_are_off() {
    let mut raid = Raid::at(Act::Beams);
    raid.hold(&IDLE, 59);
    let bearings = |raid: &Raid, sort| {
        let mut bearings: Vec<_> = raid.shots(sort).map(|shot| shot.facing().to_bits() >> 1).collect();
        bearings.sort();
        bearings
    };
    let warned = bearings(&raid, Shot::Warning);
    assert_eq!((warned.len(), raid.shots(Shot::Beam).count(), raid.cues.len()), (8, 0, 0));
    raid.hold(&IDLE, 1);
    assert_eq!((bearings(&raid, Shot::Beam), raid.shots(Shot::Warning).count()), (warned, 0));
    // Beams sweep past ships without ending.
    let is_struck =
        |raid: &Raid| raid.sim.world().projectile_events().any(|e| e.kind == Shot::Beam as u16 && e.hit.is_some());
    raid.until(&IDLE, is_struck);
    assert_eq!(raid.shots(Shot::Beam).count(), 8);

    let mut raid = Raid::new(Rules { first_act: Act::Beams, beams: false, ..Rules::new(2) }, Tuning::default(), 1);
    raid.hold(&IDLE, 70);
    assert!(raid.sim.world().projectiles().all(|shot| shot.length() == Fx::ZERO));
}
