//! Brawl in the demo: its setup, its controls and its camera. The drawing is in the modules below.

mod backdrop;
mod effects;
mod figure;
mod hud;
mod stage;

use std::path::Path;

use anyhow::Result;
use macroquad::prelude::*;
use tickback::{EventReport, Simulation};
use tickback_games::brawl::{Assets, Brawl, Cue, Pad, Piece, Rules};

use super::Example;
use super::common::{is_held, keyboard_heading, stick};
use super::debug::{DebugLayer, draw_figure};
use crate::assets::read_toml;
use crate::cli::Picks;
use crate::play::canvas::floats;
use crate::play::{Moment, View};

/// The room that the camera leaves round each fighter, in metres. There is more above, for the damage cards.
const ROOM_BELOW_LEFT: Vec2 = vec2(7.5, 6.0);
const ROOM_ABOVE_RIGHT: Vec2 = vec2(7.5, 6.5);
/// The camera covers about two thirds of the way to its goal in this time.
const CAMERA_SECONDS: f32 = 0.3;

impl Example for Brawl {
    type View = BrawlView;

    fn setup(picks: &Picks, goal: u8) -> Rules {
        Rules {
            players: picks.players.unwrap_or(4),
            stocks: if picks.no_rounds { 0 } else { goal },
            hazards: !picks.no_hazards,
            items: !picks.no_abilities,
        }
    }

    fn read_assets(path: &Path) -> Result<Assets> {
        read_toml(path)
    }
}

#[derive(Default)]
pub(crate) struct BrawlView {
    effects: effects::Effects,
    debug: DebugLayer,
    /// The lower left and upper right corners of what the camera must show.
    frame: Option<[Vec2; 2]>,
}

impl View<Brawl> for BrawlView {
    fn input(&mut self, _: &Simulation<Brawl>, _: &tickback::view::View<Brawl>, _: usize) -> Pad {
        use KeyCode::*;
        let (jump, attack, grab) = (is_held(&[Space, Z]), is_held(&[J, X]), is_held(&[K, C]));
        Pad { stick: stick(keyboard_heading()), jump, attack, grab }
    }

    fn hear(&mut self, report: EventReport<Cue>) {
        self.effects.hear(report);
    }

    fn draw(&mut self, moment: &Moment<Brawl>) {
        let mut camera = self.camera(moment);
        backdrop::draw(camera.target);
        camera.target += self.effects.shake();
        set_camera(&camera);
        stage::draw(moment);
        figure::draw_all(moment);
        self.effects.draw(moment.sim.assets(), get_frame_time());
        if self.debug.draw(moment.sim.world(), &camera) {
            draw_hit_boxes(moment.sim);
        }
        hud::draw(moment);
    }
}

impl BrawlView {
    /// Keeps every fighter in the picture, and the spawn points, so that the stage never leaves it.
    fn camera(&mut self, moment: &Moment<Brawl>) -> Camera2D {
        let fighters = moment.view.bodies().filter(|body| matches!(Piece::from_tag(body.tag), Piece::Fighter(_)));
        let points = fighters.map(|body| body.position).chain(moment.sim.assets().stage.spawns.iter().copied());
        let wanted = points.map(floats).fold([Vec2::MAX, Vec2::MIN], |[low, high], point| {
            [low.min(point - ROOM_BELOW_LEFT), high.max(point + ROOM_ABOVE_RIGHT)]
        });
        let share = 1.0 - (-get_frame_time() / CAMERA_SECONDS).exp();
        let eased = self.frame.map_or(wanted, |frame| [0, 1].map(|corner| frame[corner].lerp(wanted[corner], share)));
        let [low, high] = *self.frame.insert(eased);
        let window = vec2(screen_width(), screen_height()).max(Vec2::ONE);
        let zoom = 2.0 * (window / (high - low)).min_element() / window;
        Camera2D { zoom: vec2(zoom.x, -zoom.y), target: low.midpoint(high), ..Camera2D::default() }
    }
}

fn draw_hit_boxes(sim: &Simulation<Brawl>) {
    for fighter in &sim.game().fighters {
        let body = fighter.body().and_then(|id| sim.world().body(id).ok());
        if let (Some(strike), Some(body)) = (fighter.active_strike(&sim.assets().moves), body) {
            let hit_box = strike.shape(fighter.faces_left).geometry();
            hit_box.draw(|figure| draw_figure(figure, floats(body.position()), RED));
        }
    }
}
