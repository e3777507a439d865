//! The part of the map that the window shows, and the keys and mouse that move it.

use macroquad::prelude::*;
use tickback_games::skirmish::{Map, Skirmish};

use super::minimap;
use crate::games::common::{is_held, keyboard_heading};
use crate::play::canvas::floats;

/// The least that the window shows above and below its middle, in metres.
const CLOSEST: f32 = 8.0;
const WHEEL_FACTOR: f32 = 1.15;

pub(super) struct Camera {
    centre: Vec2,
    /// Half the height shown, in metres.
    reach: f32,
    /// Where the pointer was on the last picture, from -1 to 1.
    last_pointer: Vec2,
    /// Whether the left button went down on the minimap, and still is.
    follows_minimap: bool,
}

impl Camera {
    /// On a seat's army, or on the whole island.
    pub(super) fn new(game: &Skirmish, seat: Option<usize>) -> Self {
        let (shore, width) = (game.map.shore().to_f32(), (game.rules.starting_army(0) as f32).sqrt());
        let (centre, reach) = match seat {
            None => (Vec2::ZERO, shore * 1.1),
            Some(_) if game.rules.pitched => (Vec2::ZERO, 12.0 + width),
            Some(seat) => (floats(game.map.before_keep(seat as u8, 7 + width as i32 / 2, 0)), 14.0 + width * 0.6),
        };
        Self { centre, reach, last_pointer: Vec2::ZERO, follows_minimap: false }
    }

    pub(super) fn lens(&self) -> Camera2D {
        Camera2D { target: self.centre, zoom: vec2(1.0, -1.0) / self.half_size(), ..Camera2D::default() }
    }

    /// What is shown, in metres.
    pub(super) fn bounds(&self) -> Rect {
        let half = self.half_size();
        Rect::new(self.centre.x - half.x, self.centre.y - half.y, 2.0 * half.x, 2.0 * half.y)
    }

    /// The point of the map under the mouse.
    pub(super) fn pointer(&self) -> Vec2 {
        self.centre + mouse_position_local() * vec2(1.0, -1.0) * self.half_size()
    }

    /// About a pixel, in metres.
    pub(super) fn hairline(&self) -> f32 {
        self.reach / 360.0
    }

    pub(super) fn steer(&mut self, map: Map, seat: Option<usize>, seconds: f32) {
        use KeyCode::*;
        let (shore, axis) =
            (map.shore().to_f32(), |more, less| f32::from(is_held(&[more])) - f32::from(is_held(&[less])));
        // Zooming keeps the point under the mouse in its place. Systems differ on how much a notch of the wheel is.
        let (anchor, notches) = (self.pointer(), mouse_wheel().1.clamp(-1.0, 1.0));
        self.reach = (self.reach / WHEEL_FACTOR.powf(notches)).clamp(CLOSEST, 1.2 * shore);
        self.centre += anchor - self.pointer();
        self.reach = (self.reach * (1.5 * seconds * axis(Q, E)).exp()).clamp(CLOSEST, 1.2 * shore);

        // The replay viewer has its own use for the arrows.
        let heading = if seat.is_some() { keyboard_heading() } else { vec2(axis(D, A), axis(W, S)) };
        self.centre += heading * 2.0 * self.reach * seconds;
        let dragged = mouse_position_local() - std::mem::replace(&mut self.last_pointer, mouse_position_local());
        if is_mouse_button_down(MouseButton::Middle) {
            self.centre -= dragged * vec2(1.0, -1.0) * self.half_size();
        }
        let on_minimap = minimap::pointer(map);
        self.follows_minimap |= is_mouse_button_pressed(MouseButton::Left) && on_minimap.is_some();
        self.centre = on_minimap.filter(|_| self.follows_minimap).unwrap_or(self.centre);
        self.follows_minimap &= is_mouse_button_down(MouseButton::Left);
        if let Some(seat) = seat.filter(|_| is_key_pressed(C)) {
            self.centre = floats(map.before_keep(seat as u8, 6, 0));
        }
        self.centre = self.centre.clamp_length_max(shore);
    }

    fn half_size(&self) -> Vec2 {
        vec2(screen_width().max(1.0) / screen_height().max(1.0), 1.0) * self.reach
    }
}
