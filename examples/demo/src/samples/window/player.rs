//! One sample in the window, with the controls that pause, step and scrub it.

use anyhow::Result;
use macroquad::prelude::*;
use tickback::Fx;

use super::super::catalogue::Sample;
use super::super::gallery::{MouseAndKeys, notes};
use super::super::host::Host;
use super::super::pen::YELLOW;
use super::picture;
use super::widgets::{ButtonRow, MARGIN, is_clicked, pointer};
use crate::games::common::{is_held, keyboard_heading, stick};
use crate::games::debug::DebugLayer;
use crate::play::canvas::{Align, BACKGROUND, FAINT_INK, INK, PANEL, disc, mix, use_layout, write};

const HEADER_HEIGHT: f32 = 68.0;
const FOOTER_HEIGHT: f32 = 66.0;
const BAR_HEIGHT: f32 = 30.0;
/// After a long wait for a picture, the sample slows down rather than play more frames than this.
const MAX_FRAMES_PER_PICTURE: f32 = 6.0;
const FRAMES_PER_WHEEL_CLICK: i64 = 5;

/// What to show in place of this sample.
pub(super) enum Request {
    /// The sample this far along the list, from its start.
    Open(isize),
    List,
}

pub(super) struct Player {
    host: Box<dyn Host>,
    debug: DebugLayer,
    paused: bool,
    /// What the mouse button went down on, until it comes up.
    grip: Option<Grip>,
    /// Space was pressed and no tick has seen it yet, as happens when pictures come faster than ticks.
    space_pending: bool,
    /// Frames that are due, with the fraction of the next.
    frames_due: f32,
}

#[derive(Clone, Copy, PartialEq)]
enum Grip {
    Scene,
    Bar,
}

impl Player {
    pub(super) fn new(sample: &'static Sample) -> Result<Self> {
        let (host, debug) = ((sample.host)(sample)?, DebugLayer::default());
        Ok(Self { host, debug, paused: false, grip: None, space_pending: false, frames_due: 0.0 })
    }

    /// Reads the controls, lets time pass and draws one picture.
    pub(super) fn show(&mut self) -> Result<Option<Request>> {
        let size = use_layout();
        let scene = Rect::new(0.0, HEADER_HEIGHT, size.x, size.y - HEADER_HEIGHT - FOOTER_HEIGHT);
        let bar = Rect::new(0.0, scene.bottom(), size.x, BAR_HEIGHT);
        let camera = picture::camera(scene);
        self.read_mouse(scene, bar)?;
        let input = self.input(&camera);
        self.pass_time(input)?;

        let sim = self.host.sim();
        picture::draw(sim.world(), &notes(sim)?, &camera);
        set_camera(&camera);
        self.debug.draw(sim.world(), &camera);
        if let Some(inset) = self.host.inset() {
            let corner = Rect::new(scene.center().x + 90.0, scene.y + 20.0, 440.0, 229.0);
            picture::draw_inset(inset.world(), &notes(inset)?, corner);
        }
        self.draw_header();
        self.draw_bar(bar);
        self.buttons(ButtonRow { corner: vec2(MARGIN, bar.bottom()) }, input)
    }

    fn frame(&self) -> i64 {
        self.host.sim().frame().into()
    }

    fn read_mouse(&mut self, scene: Rect, bar: Rect) -> Result<()> {
        if is_clicked(scene) {
            (self.grip, self.paused) = (Some(Grip::Scene), false);
        } else if is_clicked(bar) {
            self.grip = Some(Grip::Bar);
        } else if !is_mouse_button_down(MouseButton::Left) {
            self.grip = None;
        }
        let wheel = mouse_wheel().1;
        if self.grip == Some(Grip::Bar) {
            let (first, last) = self.host.frames().into_inner();
            let share = (pointer().x - MARGIN) / (bar.w - 2.0 * MARGIN);
            self.pause_at(i64::from(first) + (share * (last - first) as f32).round() as i64)?;
        } else if wheel != 0.0 {
            // Systems differ in the size of a click, so only its direction counts.
            self.pause_at(self.frame() - FRAMES_PER_WHEEL_CLICK * wheel.signum() as i64)?;
        }
        Ok(())
    }

    fn input(&mut self, camera: &Camera2D) -> MouseAndKeys {
        self.space_pending |= is_key_pressed(KeyCode::Space);
        let at = camera.screen_to_world(mouse_position().into());
        MouseAndKeys {
            pointer: tickback::Vec2::new(Fx::from_f32(at.x), Fx::from_f32(at.y)),
            stick: stick(keyboard_heading()),
            button: self.grip == Some(Grip::Scene),
            space: self.space_pending || is_key_down(KeyCode::Space),
        }
    }

    fn pass_time(&mut self, input: MouseAndKeys) -> Result<()> {
        let elapsed = get_frame_time() * self.host.sim().tick_rate() as f32;
        self.frames_due = self.frames_due.fract() + elapsed.min(MAX_FRAMES_PER_PICTURE);
        let due = self.frames_due as i64;
        if is_held(&[KeyCode::Z]) {
            self.pause_at(self.frame() - due)
        } else if is_held(&[KeyCode::X]) {
            self.pause_at(self.frame() + due)
        } else if self.paused {
            Ok(())
        } else {
            (0..due).try_for_each(|_| self.play(input))
        }
    }

    fn play(&mut self, input: MouseAndKeys) -> Result<()> {
        self.space_pending = false;
        self.host.play(input)
    }

    fn pause_at(&mut self, frame: i64) -> Result<()> {
        self.paused = true;
        let (first, last) = self.host.frames().into_inner();
        let frame = frame.clamp(first.into(), last.into());
        if frame == self.frame() { Ok(()) } else { self.host.seek(frame as u32) }
    }

    fn buttons(&mut self, mut row: ButtonRow, input: MouseAndKeys) -> Result<Option<Request>> {
        self.paused ^= row.button(if self.paused { "Play" } else { "Pause" }, "P", KeyCode::P);
        if row.button("Back", "B", KeyCode::B) {
            self.pause_at(self.frame() - 1)?;
        }
        if row.button("Step", "N", KeyCode::N) {
            // In the past a step shows what came next. Only at the end does it play a new frame.
            let is_at_end = self.host.sim().frame() == *self.host.frames().end();
            self.pause_at(self.frame() + 1)?;
            if is_at_end {
                self.play(input)?;
            }
        }
        let requests = [
            row.button("Restart", "R", KeyCode::R).then_some(Request::Open(0)),
            row.button("Prev", "PgUp", KeyCode::PageUp).then_some(Request::Open(-1)),
            row.button("Next", "PgDn", KeyCode::PageDown).then_some(Request::Open(1)),
            row.button("List", "Tab", KeyCode::Tab).then_some(Request::List),
        ];
        let help = "Drag bodies     Scrub: bar, wheel, Z, X     Physics: F1";
        write(help, vec2(use_layout().x - MARGIN, row.corner.y + 18.0), 15.0, Align::Right, FAINT_INK);
        Ok(requests.into_iter().flatten().next())
    }

    fn draw_header(&self) {
        let (size, sample) = (use_layout(), self.host.sim().assets());
        draw_rectangle(0.0, 0.0, size.x, HEADER_HEIGHT, BACKGROUND);
        write(&sample.title(), vec2(MARGIN, 30.0), 25.0, Align::Left, YELLOW);
        write(sample.hint, vec2(MARGIN, 56.0), 17.0, Align::Left, INK);
        let file = format!("examples/demo/src/samples/scenes/{}.rs", sample.name);
        write(&file, vec2(size.x / 2.0, 28.0), 15.0, Align::Centre, FAINT_INK);
        if let Some(caption) = self.host.caption() {
            write(&caption, vec2(size.x / 2.0 - 510.0, HEADER_HEIGHT + 60.0), 22.0, Align::Left, YELLOW);
        }
        let state = if self.paused { "Paused at frame" } else { "Frame" };
        write(&format!("{state} {}", self.frame()), vec2(size.x - MARGIN, 28.0), 17.0, Align::Right, INK);
    }

    fn draw_bar(&self, bar: Rect) {
        let (first, last) = self.host.frames().into_inner();
        let (width, middle) = (bar.w - 2.0 * MARGIN, bar.center().y);
        let played = width * (self.host.sim().frame() - first) as f32 / (last - first).max(1) as f32;
        draw_rectangle(0.0, bar.y, bar.w, FOOTER_HEIGHT, BACKGROUND);
        for (length, colour) in [(width, mix(PANEL, INK, 0.2)), (played, YELLOW)] {
            draw_rectangle(MARGIN, middle - 3.0, length, 6.0, colour);
        }
        disc(vec2(MARGIN + played, middle), 8.0, INK);
    }
}
