//! What a shot may claim about the shooter's picture.

use tickback::{Angle, Filter, Fx, Input, Vec2, fx};
use tickback_games::arena::{Cue, Foul, Pad, Piece, Rules, Shot, Weapon};

use crate::{DUEL, Fight, firing, walking};

/// Fires the first player's rifle at the second, and gives the foul that was called or else the damage done.
fn claim(fight: &mut Fight, muzzle: Vec2, target: Vec2, seen: Fx) -> Result<u8, Foul> {
    let before = fight.health(1);
    fight.cues.clear();
    fight.hold(&[firing(Shot::new(Weapon::Rifle, muzzle, (target - muzzle).angle(), seen))], 1);
    let damage = before - fight.health(1);
    let foul = fight.cues.iter().find_map(|cue| if let Cue::Refused { foul, .. } = cue { Some(*foul) } else { None });
    assert!(foul.is_none() || damage == 0);
    fight.hold(&[], 15);
    foul.map_or(Ok(damage), Err)
}

#[test]
fn a_shot_at_where_the_target_was_seen_hits_only_with_compensation() {
    for (compensation, damage) in [(true, 8), (false, 0)] {
        let mut fight = Fight::in_the_hall(Rules { compensation, ..DUEL });
        let (muzzle, target, seen) = (fight.place(0), fight.place(1), fight.now());
        fight.hold(&[Pad::default(), walking(Vec2::Y)], 25);
        assert_eq!(claim(&mut fight, muzzle, target, seen), Ok(damage));
    }
}

#[test]
fn a_view_time_past_the_limit_or_in_the_future_is_refused() {
    let mut fight = Fight::in_the_hall(DUEL);
    let (muzzle, target) = (fight.place(0), fight.place(1));
    let refused = Err(Foul::ViewTime);
    let cases = [(fx!(-60), Ok(8)), (fx!(0), Ok(8)), (fx!(-60.01), refused), (fx!(0.01), refused), (fx!(100), refused)];
    for (offset, verdict) in cases {
        let seen = fight.now() + offset;
        assert_eq!(claim(&mut fight, muzzle, target, seen), verdict, "{offset}");
    }
}

#[test]
fn a_muzzle_where_the_shooter_has_not_been_is_refused() {
    let mut fight = Fight::in_the_hall(DUEL);
    let (start, target, then) = (fight.place(0), fight.place(1), fight.now());
    for (reach, verdict) in [(fx!(0.99), Ok(8)), (fx!(1.01), Err(Foul::Muzzle)), (fx!(1000), Err(Foul::Muzzle))] {
        let now = fight.now();
        assert_eq!(claim(&mut fight, start + Vec2::X * reach, target, now), verdict, "{reach}");
    }
    // Where it stood counts only for a view time at which it still stood there.
    fight.hold(&[walking(Vec2::Y)], 25);
    let now = fight.now();
    assert_eq!(claim(&mut fight, start, target, now), Err(Foul::Muzzle));
    assert_eq!(claim(&mut fight, start, target, then + fx!(48)), Ok(8));
}

#[test]
fn a_thrown_shooter_may_fire_from_where_they_would_have_walked_but_not_from_anywhere() {
    let mut fight = Fight::in_the_hall(DUEL);
    let (target, stood) = (fight.place(1), fight.place(0));
    fight.hold(&[Pad::default(), fight.aimed(1, Weapon::Grenade, stood)], 1);
    fight.hold(&[], 30);
    let (unthrown, now) = (stood + Vec2::Y, fight.now());
    assert!(fight.place(0).distance(unthrown) > fx!(1.5));
    assert_eq!(claim(&mut fight, unthrown, target, now), Ok(8));
    let (far, now) = (fight.place(0) + Vec2::X * fx!(6.1), fight.now());
    assert_eq!(claim(&mut fight, far, target, now), Err(Foul::Muzzle));
    fight.hold(&[], 90);
    let now = fight.now();
    assert_eq!(claim(&mut fight, unthrown, target, now), Err(Foul::Muzzle));
}

#[test]
fn a_lance_goes_through_everyone_up_to_the_first_wall() {
    let lined_up = |fight: &Fight, seat: u8| {
        let hits = fight.sim.world().cast_ray_vec(fight.place(seat), Vec2::X * fx!(50), Filter::new());
        hits.iter().skip(1).take_while(|hit| Piece::from_tag(hit.target.body_tag) != Piece::Wall).count()
    };
    let shooter = |fight: &Fight| (0..32).find(|&seat| lined_up(fight, seat) == 9);
    let rules = Rules { monsters: 16, compensation: false, ..Rules::new(32) };
    let mut fight = Fight::starting(rules, 3_804, |fight| shooter(fight).is_some());
    let (seat, mut pads) = (shooter(&fight).unwrap(), [Pad::default(); 32]);
    pads[usize::from(seat)] = fight.aimed(seat, Weapon::Lance, fight.place(seat) + Vec2::X);
    fight.hold(&pads, 1);
    assert_eq!(fight.cues.iter().filter(|cue| matches!(cue, Cue::Hit { .. })).count(), 9);
}

#[test]
fn a_shot_survives_its_bytes_and_a_merge_and_is_never_predicted() {
    let shot = Shot::new(Weapon::Lance, Vec2::new(fx!(-19.25), fx!(3.5)), Angle::from_ratio(5, 16), fx!(1000.25));
    let pad = Pad::from_bytes(firing(shot).merge(walking(Vec2::X)).to_bytes());
    assert_eq!((pad.shot, pad.stick), (Some(shot), walking(Vec2::X).stick));
    assert_eq!((shot.muzzle(), shot.aim()), (Vec2::new(fx!(-19.25), fx!(3.5)), Angle::from_ratio(5, 16)));
    assert_eq!(shot.seen(1_030), Some((1_000, fx!(0.25))));
    assert_eq!(pad.predict().to_bytes()[2..], [0; 9]);
}
