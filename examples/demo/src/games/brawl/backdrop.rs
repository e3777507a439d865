//! The evening sky and the far hills, in layout units. They slide a little with the camera.

use macroquad::prelude::*;

use crate::play::canvas::{disc, mix, use_layout};

const ZENITH: Color = Color::from_hex(0x171a3a);
const DUSK: Color = Color::from_hex(0x5b3f78);
const GLOW: Color = Color::from_hex(0xe58a6b);
const MOON: Color = Color::from_hex(0xfdf0d5);
const HILLS: Color = Color::from_hex(0x1f1c3d);
const SKY_BANDS: u8 = 90;
const HILL_STEP: f32 = 24.0;

pub(super) fn draw(camera_target: Vec2) {
    let size = use_layout();
    let slide = vec2(-camera_target.x, camera_target.y);
    let band = size.y / f32::from(SKY_BANDS);
    for index in (0..SKY_BANDS).map(f32::from) {
        let depth = index / f32::from(SKY_BANDS) / 0.8;
        let colour = mix(mix(ZENITH, DUSK, depth.min(1.0)), GLOW, depth.min(1.0).powi(4) * 0.8);
        draw_rectangle(0.0, index * band, size.x, band + 1.0, colour);
    }
    let mut rng = tickback::Rng::new(1);
    for _ in 0..70 {
        let [x, y, light] = [(); 3].map(|()| rng.unit().to_f32());
        draw_rectangle(x * size.x, y * size.y * 0.55, 1.6, 1.6, MOON.with_alpha(light * (1.0 - y)));
    }
    let moon = size * vec2(0.8, 0.27) + slide;
    for (radius, alpha) in [(74.0, 0.03), (58.0, 0.04), (46.0, 0.06), (36.0, 0.9)] {
        disc(moon, radius, MOON.with_alpha(alpha));
    }
    for nearness in [1.0, 2.0, 3.0] {
        draw_hills(size, slide * 2.0 * nearness, nearness);
    }
}

fn draw_hills(size: Vec2, slide: Vec2, nearness: f32) {
    let colour = mix(mix(DUSK, GLOW, 0.25), HILLS, 0.28 * nearness);
    let ridge = |step: i32| {
        let along = step as f32 * HILL_STEP;
        let wave = |length: f32| (along / length + 2.1 * nearness).sin();
        let height = 46.0 * wave(130.0).abs() + 22.0 * wave(47.0) + 7.0 * wave(19.0);
        vec2(along, size.y * (0.66 + 0.09 * nearness) + height - 30.0) + slide
    };
    let first = (-slide.x / HILL_STEP).floor() as i32;
    for step in first..=first + (size.x / HILL_STEP) as i32 + 1 {
        let (left, right) = (ridge(step), ridge(step + 1));
        let floor = size.y.max(left.y).max(right.y);
        draw_triangle(left, right, left.with_y(floor), colour);
        draw_triangle(right, right.with_y(floor), left.with_y(floor), colour);
    }
}
