//! Skirmish in the demo: its setup, and the order in which a picture is drawn. The camera, the selection and the fog's
//! look belong to this machine alone; only orders reach the simulation.

mod camera;
mod controls;
mod effects;
mod field;
mod fog;
mod hud;
mod markers;
mod minimap;
mod sprites;
mod terrain;

use macroquad::prelude::*;
use tickback::{EventReport, Simulation};
use tickback_games::skirmish::{Cue, Order, Rules, Skirmish};

use super::Example;
use super::common::own_seat;
use super::debug::DebugLayer;
use crate::cli::{Mode, Picks};
use crate::play::{Moment, View};
use camera::Camera;
use controls::Controls;
use effects::Effects;
use fog::{Eyes, Fog};
use sprites::Sprites;
use terrain::Terrain;

const GOLD: Color = Color::from_hex(0xffd75e);

impl Example for Skirmish {
    type View = SkirmishView;

    const MODE: Mode = Mode::Lockstep;

    fn setup(picks: &Picks, goal: u8) -> Rules {
        let usual = Rules::new(picks.players.unwrap_or(4));
        Rules {
            units: picks.units.unwrap_or(usual.units),
            side: picks.side,
            pitched: picks.pitched,
            endless: goal == 0 || picks.no_rounds,
            rocks: !picks.no_hazards,
            walls: !picks.no_abilities,
            ..usual
        }
    }
}

#[derive(Default)]
pub(crate) struct SkirmishView {
    /// Made once there is a window and a map.
    stage: Option<Stage>,
    controls: Controls,
    effects: Effects,
    debug: DebugLayer,
}

struct Stage {
    camera: Camera,
    terrain: Terrain,
    sprites: Sprites,
    fog: Fog,
}

impl View<Skirmish> for SkirmishView {
    fn input(&mut self, sim: &Simulation<Skirmish>, view: &tickback::view::View<Skirmish>, seat: usize) -> [u8; 0] {
        if let Some(stage) = &self.stage {
            self.controls.read(sim, view, seat, &stage.camera);
        }
        []
    }

    fn command(&mut self) -> Option<Order> {
        self.controls.next_order()
    }

    fn reset(&mut self) {
        *self = Self { stage: self.stage.take(), ..Self::default() };
    }

    fn hear(&mut self, report: EventReport<Cue>) {
        self.effects.hear(report);
    }

    fn draw(&mut self, moment: &Moment<Skirmish>) {
        let (sim, seat, seconds) = (moment.sim, own_seat(moment), get_frame_time());
        let Stage { camera, terrain, sprites, fog } = self.stage.get_or_insert_with(|| Stage {
            camera: Camera::new(sim.game(), seat),
            terrain: Terrain::new(sim),
            sprites: Sprites::new(),
            fog: Fog::new(sim.game().map),
        });
        // Those who only watch, or are out, see everything.
        let seat = seat.filter(|&seat| sim.game().armies[seat].stands() && sim.game().outcome.is_none());
        let eyes = Eyes { world: sim.world(), team: seat.map(|seat| seat as u8) };
        camera.steer(sim.game().map, seat, seconds);
        fog.update(eyes, seconds);
        self.effects.pass_time(eyes, seconds);

        set_camera(&camera.lens());
        terrain.draw();
        field::draw_wells(sim.game());
        self.effects.draw_remains(sprites);
        field::draw_buildings(moment, eyes, sprites);
        markers::draw_selection(moment, &self.controls, sprites);
        field::draw_soldiers(moment, eyes, camera, &mut self.effects, sprites);
        self.effects.draw_blows(sprites);
        fog.draw();
        seat.iter().for_each(|&seat| markers::draw_orders(moment, seat, &self.controls, camera));
        self.debug.draw(sim.world(), &camera.lens());

        minimap::draw(moment, eyes, camera, terrain, fog);
        hud::draw(moment, seat, &self.controls, self.effects.news(), sprites);
    }
}
