//! Sumo in the demo: its setup and its controls. The drawing is in the modules below.

mod effects;
mod hud;
mod ring;

use macroquad::prelude::*;
use tickback::{EventReport, Simulation};
use tickback_games::sumo::{Ability, Cue, Pad, Rules, Sumo};

use super::Example;
use super::common::{is_held, keyboard_heading, stick};
use super::debug::DebugLayer;
use crate::cli::Picks;
use crate::play::canvas::{camera_fitting, floats};
use crate::play::{Moment, View};

/// Each ability with its name, its colour and the keys that use it.
const ABILITIES: [(Ability, &str, Color, [KeyCode; 2]); 3] = [
    (Ability::Shield, "Shield", Color::from_hex(0xffd75e), [KeyCode::Key1, KeyCode::J]),
    (Ability::Freeze, "Freeze", Color::from_hex(0x9fe6ff), [KeyCode::Key2, KeyCode::K]),
    (Ability::Shrink, "Shrink", Color::from_hex(0xd59bff), [KeyCode::Key3, KeyCode::L]),
];

fn ability_colour(ability: Ability) -> Color {
    ABILITIES.iter().find(|entry| entry.0 == ability).map_or(WHITE, |entry| entry.2)
}

impl Example for Sumo {
    type View = SumoView;

    fn setup(picks: &Picks, goal: u8) -> Rules {
        Rules {
            players: picks.players.unwrap_or(4),
            goal,
            rounds: !picks.no_rounds,
            hazards: !picks.no_hazards,
            abilities: !picks.no_abilities,
        }
    }
}

#[derive(Default)]
pub(crate) struct SumoView {
    effects: effects::Effects,
    debug: DebugLayer,
}

impl View<Sumo> for SumoView {
    fn input(&mut self, sim: &Simulation<Sumo>, _: &tickback::view::View<Sumo>, seat: usize) -> Pad {
        let pointing = is_mouse_button_down(MouseButton::Left) || is_mouse_button_pressed(MouseButton::Left);
        let body = sim.game().wrestlers[seat].body.and_then(|id| sim.world().body(id).ok());
        let heading = match body {
            Some(body) if pointing => camera(sim).screen_to_world(mouse_position().into()) - floats(body.position()),
            _ => keyboard_heading(),
        };
        Pad {
            stick: stick(heading),
            charge: pointing || is_held(&[KeyCode::Space]),
            ability: ABILITIES
                .iter()
                .find(|(.., keys)| keys.iter().any(|&key| is_key_pressed(key)))
                .map(|entry| entry.0),
        }
    }

    fn hear(&mut self, report: EventReport<Cue>) {
        self.effects.hear(report);
    }

    fn draw(&mut self, moment: &Moment<Sumo>) {
        let mut camera = camera(moment.sim);
        camera.target = self.effects.shake();
        set_camera(&camera);
        ring::draw(moment);
        self.effects.draw(moment.sim.assets(), get_frame_time());
        self.debug.draw(moment.sim.world(), &camera);
        hud::draw(moment);
    }
}

fn camera(sim: &Simulation<Sumo>) -> Camera2D {
    camera_fitting(sim.game().full_ring(sim.assets()).to_f32() + 1.1)
}
