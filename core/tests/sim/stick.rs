use proptest::proptest;
use tickback::*;

use crate::property::seeded;

fn changes(mut quantiser: StickQuantizer, centre: Vec2) -> usize {
    let mut rng = Rng::new(1);
    let mut noisy = || centre + Vec2::new(rng.signed(), rng.signed()) * fx!(0.003);
    let sticks: Vec<_> = (0..500).map(|_| quantiser.update(noisy())).collect();
    sticks.windows(2).filter(|pair| pair[0] != pair[1]).count()
}

#[test]
fn every_byte_is_a_position_that_survives_a_round_trip() {
    for stick in (0..=255).map(Stick::from_bits) {
        assert_eq!(Stick::from_vec2(stick.to_vec2()), stick);
    }
    assert_eq!(Stick::from_bits(0).to_vec2(), Vec2::ZERO);
    assert_eq!(Stick::from_vec2(vec2!(0, -40)).to_vec2(), vec2!(0, -1));
    assert_eq!(Stick::from_vec2(Vec2::new(Fx::MIN, Fx::ZERO)).to_vec2(), vec2!(-1, 0));
}

#[test]
fn rounding_is_within_half_a_step() {
    proptest!(seeded(2000), |(angle: u32, length: u32)| {
        let vector = Angle::from_bits(angle).direction() * Fx::from_bits(length.into());
        // Half a strength is 1/14 and half a direction pi/32 of the radius: 0.122 together.
        assert!(Stick::from_vec2(vector).to_vec2().distance(vector) < fx!(0.122));
    });
}

#[test]
fn dead_zone_hides_drift_and_full_tilt_is_still_reached() {
    let mut quantiser = StickQuantizer::new().dead_zone(fx!(0.2));
    assert_eq!(quantiser.update(vec2!(0.14, -0.14)), Stick::CENTER);
    assert_eq!(quantiser.update(vec2!(1, 0)).to_vec2(), Vec2::X);
    assert_eq!(quantiser.update(vec2!(-1, 0)).to_vec2(), -Vec2::X);
    assert_eq!(quantiser.update(vec2!(-0.19, 0)), Stick::CENTER);
}

#[test]
fn hysteresis_stops_flicker_on_a_border() {
    let plain = StickQuantizer::new().dead_zone(Fx::ZERO);
    for border in [vec2!(0.5, 0), Angle::from_ratio(1, 64).direction(), Angle::from_ratio(-1, 64).direction()] {
        assert!(changes(plain.hysteresis(Fx::ZERO), border) > 100);
        assert_eq!(changes(plain, border), 0);
    }
}
