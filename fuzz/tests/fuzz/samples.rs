//! A seeded sample of each target's inputs, and checks that such inputs get somewhere.

use tickback::{Error, Vec2, World};
use tickback_fuzz::decode::Forgery;
use tickback_fuzz::world::Script;
use tickback_fuzz::{games, noise, playback, sample};

#[test]
fn random_scripts_give_the_same_bits_however_they_are_run() {
    (0..1500).for_each(|seed| sample::<Script>(seed, 700).check());
}

#[test]
fn random_scripts_reach_contacts_sleep_and_full_pools() {
    let worlds: Vec<_> = (0..500).filter_map(|seed| sample::<Script>(seed, 120).outcome()).collect();
    let reaches = |what: &str, at_least: usize, test: fn(&World) -> bool| {
        let count = worlds.iter().filter(|world| test(world)).count();
        assert!(count >= at_least, "only {count} of 500 scripts end with {what}");
    };
    reaches("a contact", 200, |world| world.contact_count() > 0);
    reaches("more contacts than vector lanes", 40, |world| world.contact_count() > 8);
    reaches("a sleeping body", 10, |world| world.bodies().any(|body| body.is_asleep()));
    reaches("a loaded joint", 40, |world| world.joints().any(|joint| joint.force() != Vec2::ZERO));
    reaches("something in a sensor", 40, |world| {
        let mut shapes = world.bodies().flat_map(|body| body.shapes());
        shapes.any(|shape| world.visitors(shape.id()).is_ok_and(|mut inside| inside.next().is_some()))
    });
    reaches("a projectile in flight", 10, |world| world.projectile_count() > 0);
    reaches("a level that snapshots share", 5, |world| world.body_count() > 256);

    let shortages: Vec<_> = (0..500).filter_map(|seed| sample::<Script>(seed, 120).shortage()).collect();
    for (pool, at_least) in [("contacts", 10), ("events", 3), ("sensor overlaps", 3)] {
        let count = shortages.iter().filter(|error| matches!(error, Error::OutOfRoom { what, .. } if *what == pool));
        assert!(count.count() >= at_least, "too few of 500 scripts run out of {pool}");
    }
}

#[test]
fn random_matches_replay_and_roll_back_exactly() {
    (0..40).for_each(|seed| games::check(&noise(seed, 120)));
}

#[test]
fn random_take_overs_and_kill_cams_show_only_frames_that_were_played() {
    (0..100).for_each(|seed| playback::check(&noise(seed, 195)));
}

#[test]
fn forged_bytes_do_no_harm_and_many_get_past_the_checks() {
    let accepted = (0..5000).filter(|&seed| sample::<Forgery>(seed, 120).check()).count();
    assert!((500..4000).contains(&accepted), "{accepted} of 5,000 were accepted");
}
