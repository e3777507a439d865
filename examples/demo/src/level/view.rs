//! `level view`: a window in which a character runs around a map.

use anyhow::Result;
use macroquad::prelude::*;
use tickback::{Filter, Fx, Level};

use super::walk::Walk;
use crate::Verdict;
use crate::games::common::keyboard_heading;
use crate::play::canvas::{Align, FAINT_INK, INK, PANEL, disc, floats, seat_colour, use_layout, write};
use crate::play::window;
use crate::samples::draw_shape;

const TICK_SECONDS: f32 = 1.0 / 60.0;
const HINT: &str =
    "Arrows run, Space jumps, a click moves you. M: whole map or follow. Page Up, Page Down: other levels. R: restart.";
/// A map with more tiles than this along a side opens following the character.
const MAX_OVERVIEW_TILES: f32 = 100.0;

pub(super) fn open(levels: Vec<Level>) -> Result<Verdict> {
    let mut walk = Walk::new(&levels[0])?;
    window::open("Tickback level".into(), async move {
        let (mut index, mut owed_seconds, mut jumps) = (0, 0.0, false);
        let tiles = floats(levels[0].max - levels[0].min) / floats(levels[0].tile_size);
        let mut follows = tiles.max_element() > MAX_OVERVIEW_TILES;
        while window::next_picture().await {
            for (key, step) in [(KeyCode::R, 0), (KeyCode::PageDown, 1), (KeyCode::PageUp, levels.len() - 1)] {
                if is_key_pressed(key) {
                    index = (index + step) % levels.len();
                    walk = Walk::new(&levels[index])?;
                }
            }
            follows ^= is_key_pressed(KeyCode::M);
            jumps |= is_key_pressed(KeyCode::Space);
            owed_seconds += get_frame_time().min(0.1);
            while owed_seconds >= TICK_SECONDS {
                owed_seconds -= TICK_SECONDS;
                walk.tick(fixed(keyboard_heading()), std::mem::take(&mut jumps))?;
            }
            let camera = camera(&levels[index], &walk, follows)?;
            if is_mouse_button_pressed(MouseButton::Left) {
                walk.put_at(fixed(camera.screen_to_world(mouse_position().into())))?;
            }
            draw(&levels[index], &walk, &camera)?;
            let title = format!("{} ({} of {})", levels[index].name, index + 1, levels.len());
            write(&title, vec2(16.0, 28.0), 22.0, Align::Left, INK);
            write(HINT, vec2(16.0, use_layout().y - 12.0), 16.0, Align::Left, FAINT_INK);
        }
        Ok(Verdict::Passed)
    })
}

fn fixed(point: Vec2) -> tickback::Vec2 {
    tickback::Vec2::new(Fx::from_f32(point.x), Fx::from_f32(point.y))
}

fn camera(level: &Level, walk: &Walk, follows: bool) -> Result<Camera2D> {
    let (target, shown) = match follows {
        true => (floats(walk.position()?), Vec2::splat(walk.height.to_f32() * 14.0)),
        false => (floats(level.min + level.max) / 2.0, floats(level.max - level.min).max(Vec2::ONE) * vec2(1.04, 1.14)),
    };
    let window = vec2(screen_width(), screen_height()).max(Vec2::ONE);
    let zoom = 2.0 * (window / shown).min_element() / window;
    Ok(Camera2D { zoom: vec2(zoom.x, -zoom.y), target, ..Camera2D::default() })
}

/// Ends in layout units.
fn draw(level: &Level, walk: &Walk, camera: &Camera2D) -> Result<()> {
    set_camera(camera);
    let (corner, size) = (floats(level.min), floats(level.max - level.min));
    draw_rectangle(corner.x, corner.y, size.x, size.y, PANEL.with_alpha(0.5));
    let reach = camera.zoom.recip().abs();
    let (low, high) = (fixed(camera.target - reach), fixed(camera.target + reach));
    let in_view = |at: tickback::Vec2| (low.x..high.x).contains(&at.x) && (low.y..high.y).contains(&at.y);
    let world = &walk.world;
    // A query spans only so much, so a wider view draws everything.
    let shapes: Vec<_> = match reach.max_element() < 1000.0 {
        true => world
            .overlap_box_vec(low, high, Filter::new().with_sensors())
            .iter()
            .map(|it| (it.body, it.shape))
            .collect(),
        false => world.bodies().flat_map(|body| body.shapes().map(move |shape| (body.id(), shape.id()))).collect(),
    };
    for (body, shape) in shapes {
        draw_shape(world.body(body)?, world.shape(shape)?, (body == walk.hero.body()).then_some(seat_colour(0).0));
    }

    let to_layout = use_layout() / vec2(screen_width(), screen_height());
    for entity in level.entities.iter().filter(|entity| entity.body.is_none() && in_view(entity.center)) {
        let title = if entity.name.is_empty() { &entity.class } else { &entity.name };
        let at = camera.world_to_screen(floats(entity.center)) * to_layout;
        disc(at, if title.is_empty() { 1.5 } else { 4.0 }, FAINT_INK);
        write(title, at - vec2(0.0, 9.0), 15.0, Align::Centre, INK);
    }
    Ok(())
}
