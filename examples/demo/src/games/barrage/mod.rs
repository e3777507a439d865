//! Barrage in the demo: its setup and its controls. The drawing is in the modules below.

mod effects;
mod field;
mod hud;
mod shots;

use macroquad::prelude::*;
use tickback::{EventReport, Simulation};
use tickback_games::barrage::{Barrage, Cue, FIELD, Pad, Rules};

use super::Example;
use super::common::{is_held, keyboard_heading, stick};
use super::debug::DebugLayer;
use crate::cli::Picks;
use crate::play::canvas::{camera_fitting, floats};
use crate::play::{Moment, View};

/// Each act's name and colour.
const ACTS: [(&str, Color); 5] = [
    ("Rings", Color::from_hex(0xff5fa2)),
    ("Spirals", Color::from_hex(0x4fd8ff)),
    ("Hunt", Color::from_hex(0xffb13d)),
    ("Beams", Color::from_hex(0xb48cff)),
    ("Bloom", Color::from_hex(0xff7ad9)),
];

impl Example for Barrage {
    type View = BarrageView;

    fn setup(picks: &Picks, goal: u8) -> Rules {
        let (lives, beams, bombs) = (if picks.no_rounds { 0 } else { goal }, !picks.no_hazards, !picks.no_abilities);
        Rules { lives, beams, bombs, ..Rules::new(picks.players.unwrap_or(4)) }
    }
}

#[derive(Default)]
pub(crate) struct BarrageView {
    /// Made once there is a window.
    sprite: Option<shots::Sprite>,
    effects: effects::Effects,
    debug: DebugLayer,
}

impl View<Barrage> for BarrageView {
    fn input(&mut self, _: &Simulation<Barrage>, _: &tickback::view::View<Barrage>, _: usize) -> Pad {
        use KeyCode::*;
        Pad {
            stick: stick(keyboard_heading()),
            fire: is_held(&[Space, Z, J]),
            focus: is_held(&[LeftShift, RightShift]),
            bomb: [X, K].into_iter().any(is_key_pressed),
        }
    }

    fn hear(&mut self, report: EventReport<Cue>) {
        self.effects.hear(report);
    }

    fn draw(&mut self, moment: &Moment<Barrage>) {
        let sprite = self.sprite.get_or_insert_with(shots::Sprite::new);
        // The field's height fills the window, unless that leaves the scores no room at the sides.
        let aspect = (screen_width() / screen_height().max(1.0)).max(1.0);
        let mut camera = camera_fitting(floats(FIELD).y.max(31.0 / aspect));
        camera.target = self.effects.shake();
        set_camera(&camera);
        field::draw_backdrop(moment, sprite);
        field::draw_ships(moment, sprite);
        moment.view.projectiles().for_each(|shot| shots::draw(&shot, sprite));
        field::draw_boss(moment, sprite);
        self.effects.draw(moment.sim.assets(), get_frame_time());
        field::draw_cores(moment);
        field::draw_frame();
        self.debug.draw(moment.sim.world(), &camera);
        hud::draw(moment);
    }
}
