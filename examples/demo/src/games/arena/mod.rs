//! Arena in the demo: its setup and its controls. The drawing is in the modules below.

mod effects;
mod field;
mod hud;

use macroquad::prelude::*;
use tickback::view::Feel;
use tickback::{Angle, EventReport, Fx, Simulation};
use tickback_games::arena::{Arena, Cue, Pad, Rules, Weapon, map};

use super::Example;
use super::common::{is_held, keyboard_heading, stick};
use super::debug::DebugLayer;
use crate::cli::{Mode, Picks};
use crate::play::canvas::{INK, floats, mix, seat_colour};
use crate::play::{Moment, View};

/// The weapons that the left button can fire, each with its name and the key that picks it.
const GUNS: [(Weapon, &str, KeyCode); 3] = [
    (Weapon::Rifle, "Rifle", KeyCode::Key1),
    (Weapon::Lance, "Lance", KeyCode::Key2),
    (Weapon::Bow, "Bow", KeyCode::Key3),
];
/// Kills come so fast that the other games' `--goal` would end a match in seconds.
const KILLS_PER_POINT: u8 = 5;
/// Above and below the map, in metres, for the score and the controls.
const HUD_ROOM: f32 = 1.6;

impl Example for Arena {
    type View = ArenaView;

    const MODE: Mode = Mode::Server;

    fn setup(picks: &Picks, goal: u8) -> Rules {
        let rules = Rules { goal: goal.saturating_mul(KILLS_PER_POINT), ..Rules::new(picks.players.unwrap_or(4)) };
        if picks.no_hazards { Rules { monsters: 0, ..rules } } else { rules }
    }

    fn feel(seat: usize) -> Feel {
        Arena::feel(seat)
    }
}

#[derive(Default)]
pub(crate) struct ArenaView {
    /// Which of [`GUNS`] is in hand.
    gun: usize,
    effects: effects::Effects,
    debug: DebugLayer,
}

impl View<Arena> for ArenaView {
    fn input(&mut self, sim: &Simulation<Arena>, view: &tickback::view::View<Arena>, seat: usize) -> Pad {
        self.gun = GUNS.iter().position(|gun| is_key_pressed(gun.2)).unwrap_or(self.gun);
        let Some(place) = Arena::drawn_place(view, seat) else { return Pad::default() };
        let toward = camera().screen_to_world(mouse_position().into()) - floats(place);
        let aim = Angle::from_radians(Fx::from_f32(toward.to_angle()));
        let is_down = |button| is_mouse_button_down(button) || is_mouse_button_pressed(button);
        let wishes = [
            (Weapon::Grenade, is_down(MouseButton::Right) || is_held(&[KeyCode::Space])),
            (GUNS[self.gun].0, is_down(MouseButton::Left)),
        ];
        let wish = wishes.into_iter().find(|&(weapon, wanted)| wanted && sim.game().players[seat].is_ready(weapon));
        let shot = wish.and_then(|(weapon, _)| Arena::drawn_shot(view, seat, weapon, aim));
        Pad { stick: stick(keyboard_heading()), facing: aim, shot }
    }

    fn hear(&mut self, report: EventReport<Cue>) {
        self.effects.hear(report);
    }

    fn draw(&mut self, moment: &Moment<Arena>) {
        // It never shakes, or the picture would not be the one that a shot is judged on.
        let camera = camera();
        set_camera(&camera);
        field::draw(moment);
        self.effects.draw(moment, get_frame_time());
        self.debug.draw(moment.sim.world(), &camera);
        hud::draw(moment, self.gun);
    }
}

fn camera() -> Camera2D {
    let window = vec2(screen_width(), screen_height()).max(Vec2::ONE);
    let pixels_per_metre = (window / (floats(map::HALF_SIZE) + vec2(0.2, HUD_ROOM))).min_element();
    Camera2D { zoom: vec2(1.0, -1.0) * pixels_per_metre / window, ..Camera2D::default() }
}

/// There are more seats than colours, so each further round of them is paler.
fn colour(seat: usize) -> Color {
    mix(seat_colour(seat).0, INK, 0.2 * (seat / 8) as f32)
}
