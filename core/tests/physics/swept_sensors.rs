//! Sensors and projectiles notice what a turning shape sweeps through, and nothing else.

use std::f64::consts::{PI, TAU};

use proptest::prelude::*;
use tickback::EventKind::Enter;
use tickback::{Body, Capacity, Projectile, Shape, Vec2, World, fx};

use crate::scenes::*;
use crate::sweeps::{bar, polar, radians};

proptest! {
    #![proptest_config(crate::property::seeded(400))]

    #[test]
    fn swung_blade_enters_what_is_in_its_reach_in_the_step_that_it_arrives(
        (blade_senses, half_width, spin) in (any::<bool>(), 0.01..0.05f64, 5.0..190.0f64),
        (radius, distance, bearing) in (0.02..0.1f64, 0.5..2.2f64, 0.5..5.5f64),
    ) {
        let mut world = world(weightless());
        let (blade, target) = (bar(0, [0.0, 1.5], half_width), Shape::circle(fx(radius)));
        let (blade, target) = if blade_senses { (blade.sensor(), target) } else { (blade, target.sensor()) };
        world.spawn(Body::kinematic().spin(fx(spin)), blade).unwrap();
        world.spawn(Body::fixed().at(polar(distance, bearing)), target).unwrap();
        let skin = radius + half_width;
        let entered = (0..80).position(|_| event_kinds(&mut world, 1).contains(&Enter));
        if distance < 1.5 {
            let arrival = (bearing - (skin / distance).asin()) / spin * 60.0;
            assert_near(entered.unwrap() as f64 + 0.5, arrival, 0.501);
        } else if (distance - 1.5 - skin).abs() > 0.002 {
            assert_eq!(entered.is_some(), distance < 1.5 + skin);
        }
    }

    #[test]
    fn projectile_meets_a_spinning_blade_where_it_is_at_that_moment(
        (half_width, spin, phase) in (0.01..0.05f64, -190.0..190.0f64, 0.0..TAU),
        (radius, beam, others) in (0.001..0.05f64, any::<bool>(), prop::sample::select(vec![0, 80])),
        (distance, heading, speed) in (0.5..2.0f64, 0.0..TAU, 0.0..100.0f64),
    ) {
        let mut world = World::new(Capacity::new(), weightless()).unwrap();
        world.spawn(Body::kinematic().angle(radians(phase)).spin(fx(spin)), bar(0, [0.0, 1.5], half_width)).unwrap();
        let length = if beam { 0.1 } else { 0.0 };
        let shot = Projectile::new(at(distance, 0.0), polar(speed, heading)).radius(fx(radius));
        world.fire(if beam { shot.beam(fx(length)).facing(radians(0.0)) } else { shot }).unwrap();
        // Enough projectiles make the world use its grids.
        for _ in 0..others {
            world.fire(Projectile::new(at(50.0, 50.0), Vec2::ZERO)).unwrap();
        }
        let gap = |steps: f64| {
            let (x, y) = (distance + speed * heading.cos() * steps / 60.0, speed * heading.sin() * steps / 60.0);
            let (sin, cos) = (phase + spin * steps / 60.0).sin_cos();
            let to_blade = |x: f64| (x * cos + y * sin - (x * cos + y * sin).clamp(0.0, 1.5)).hypot(y * cos - x * sin);
            let parts = if beam { 0..=50 } else { 0..=0 };
            parts.map(|i| to_blade(x + length * f64::from(i) / 50.0)).fold(f64::MAX, f64::min) - half_width - radius
        };
        let hit = (0..3).find_map(|step| {
            world.step();
            world.projectile_events().find_map(|event| event.hit).map(|hit| f64::from(step) + hit.fraction.to_f64())
        });
        assert!(hit.is_none_or(|steps| gap(steps) < 0.003), "it hit thin air at {hit:?}");
        let end = hit.unwrap_or(3.0);
        assert!(end == 0.0 || (0..600).all(|i| gap(end * f64::from(i) / 600.0) > -0.003), "it hit at {hit:?}");
    }

    #[test]
    fn bat_returns_a_projectile_at_twice_its_own_speed(
        (bat, spin, distance, bearing) in (0..3usize, 5.0..40.0f64, 0.9..1.8f64, 0.5..5.0f64),
    ) {
        let mut world = World::new(Capacity::new(), weightless()).unwrap();
        world.spawn(Body::kinematic().spin(fx(spin)), bar(bat, [0.0, 2.0], 0.02)).unwrap();
        let shot = world.fire(Projectile::new(polar(distance, bearing), Vec2::ZERO).radius(fx!(0.01)).bounce(u32::MAX)).unwrap();
        run(&mut world, (bearing / spin * 60.0) as u32 + 2);
        let ahead = (if bat == 2 { 0.01 } else { 0.03 } / distance).asin();
        let expected = polar(2.0 * spin * distance * ahead.cos(), bearing - ahead + PI / 2.0);
        let error = world.projectile(shot).unwrap().velocity() - expected;
        assert!(error.length() < expected.length() * fx!(0.01), "{error:?}");
    }
}
