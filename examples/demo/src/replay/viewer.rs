//! The `replay view` command: a game's own drawing, fed from a recording, under a scrub bar.

use std::time::Duration;

use anyhow::Result;
use macroquad::prelude::*;
use tickback::view::Feel;
use tickback::{EventReport, Game};
use tickback_net::replay::{Playback, Replay};
use tickback_net::{PeerId, Player};

use super::take_over::TakeOver;
use crate::Verdict;
use crate::games::Example;
use crate::games::common::is_held;
use crate::output::say;
use crate::play::canvas::{Align, BACKGROUND, FAINT_INK, INK, PANEL, disc, mix, seat_colour, use_layout, write};
use crate::play::{Moment, View, window};

const SPEEDS: [f32; 6] = [0.125, 0.25, 0.5, 1.0, 2.0, 4.0];
const NORMAL_SPEED: usize = 3;
/// How far a step with Shift held goes.
const LEAP_SECONDS: i64 = 5;
/// A longer wait for a picture is not made up for.
const LONGEST_PICTURE_SECONDS: f32 = 0.25;
const PANEL_HEIGHT: f32 = 84.0;
const MARGIN: f32 = 24.0;
const ACCENT: Color = Color::from_hex(0xffd75e);
const HELP: &str = "Space pause    Left, Right step (Shift: 5 s)    Up, Down speed    Home, End    Esc quit";

pub(super) fn open<G: Example>(replay: Replay, assets: G::Assets) -> Result<Verdict> {
    // The window outlives this call, and the process ends with it.
    let mut viewer = Viewer::<G>::new(Box::leak(Box::new(replay)), assets)?;
    window::open(format!("Tickback {} replay", G::NAME), async move {
        while window::next_picture().await {
            viewer.read_controls()?;
            viewer.pass_time(get_frame_time().min(LONGEST_PICTURE_SECONDS))?;
            viewer.draw();
        }
        say!("stopped at frame {}, checksum {:016x}", viewer.playback.frame(), viewer.playback.checksum());
        Ok(Verdict::Passed)
    })
}

struct Viewer<G: Example> {
    playback: Playback<'static, G>,
    smooth: tickback::view::View<'static, G>,
    drawing: G::View,
    take_over: TakeOver,
    paused: bool,
    scrubbing: bool,
    /// An index into [`SPEEDS`].
    speed: usize,
    /// How far it is to the next frame, from 0 to 1.
    fraction: f32,
    events_heard: u64,
}

impl<G: Example> Viewer<G> {
    fn new(replay: &'static Replay, assets: G::Assets) -> Result<Self> {
        let playback = Playback::<G>::new(replay, assets)?;
        Ok(Self {
            smooth: tickback::view::View::new(playback.sim(), Feel::new())?,
            playback,
            drawing: G::View::default(),
            take_over: TakeOver::default(),
            paused: false,
            scrubbing: false,
            speed: NORMAL_SPEED,
            fraction: 0.0,
            events_heard: 0,
        })
    }

    fn read_controls(&mut self) -> Result<()> {
        // Read even when the keys are the game's, so that none of those is taken for the viewer's afterwards.
        let key = get_last_key_pressed();
        if self.take_over.read_keys(&mut self.playback)? {
            (self.paused, self.scrubbing) = (self.playback.taken_over_at().is_none(), false);
            self.draw_afresh();
        }
        if self.playback.taken_over_at().is_some() {
            let seat = self.take_over.seat;
            let input = self.drawing.input(self.playback.sim(), &self.smooth, seat);
            while let Some(command) = self.drawing.command() {
                self.playback.send_command(seat, &command)?;
            }
            // A tap during the pause would otherwise be kept for the first tick.
            return Ok(if self.take_over.is_getting_ready() { Ok(()) } else { self.playback.set_input(seat, input) }?);
        }
        let (replay, frame) = (self.playback.replay(), i64::from(self.playback.frame()));
        let leaps = is_held(&[KeyCode::LeftShift, KeyCode::RightShift]);
        let leap = LEAP_SECONDS * i64::from(replay.header().tick_rate);
        match key {
            Some(KeyCode::Space) if frame == i64::from(replay.last_frame()) => {
                self.go_to(0).map(|()| self.paused = false)?
            }
            Some(KeyCode::Space) => self.paused ^= true,
            Some(KeyCode::Right) if leaps => self.go_to(frame + leap)?,
            Some(KeyCode::Left) if leaps => self.go_to(frame - leap)?,
            Some(KeyCode::Right) => self.step().map(|()| self.paused = true)?,
            Some(KeyCode::Left) => self.go_to(frame - 1).map(|()| self.paused = true)?,
            Some(KeyCode::Up) => self.speed = (self.speed + 1).min(SPEEDS.len() - 1),
            Some(KeyCode::Down) => self.speed = self.speed.saturating_sub(1),
            Some(KeyCode::Home) => self.go_to(0)?,
            Some(KeyCode::End) => self.go_to(i64::MAX)?,
            _ => {}
        }
        self.scrub()
    }

    /// A press on the panel takes hold of the bar, until the button comes up.
    fn scrub(&mut self) -> Result<()> {
        let size = use_layout();
        let pointer = (mouse_position_local() + 1.0) / 2.0 * size;
        let grabs = is_mouse_button_pressed(MouseButton::Left) && pointer.y > size.y - PANEL_HEIGHT;
        self.scrubbing = grabs || self.scrubbing && is_mouse_button_down(MouseButton::Left);
        if self.scrubbing {
            let (replay, share) = (self.playback.replay(), (pointer.x - MARGIN) / (size.x - 2.0 * MARGIN));
            let offset = f64::from(share) * f64::from(replay.last_frame() - replay.first_frame());
            self.go_to(i64::from(replay.first_frame()) + offset.round() as i64)?;
        }
        Ok(())
    }

    /// Goes to the nearest frame that the recording has.
    fn go_to(&mut self, frame: i64) -> Result<()> {
        let replay = self.playback.replay();
        self.playback.seek(frame.clamp(replay.first_frame().into(), replay.last_frame().into()) as u32)?;
        self.draw_afresh();
        Ok(())
    }

    fn draw_afresh(&mut self) {
        self.smooth.reset();
        self.drawing.reset();
    }

    /// Plays one frame, with its sparks, or pauses at the end.
    fn step(&mut self) -> Result<()> {
        let frame = self.playback.frame();
        let mut hear = |key, event: <G as Game>::Event| {
            self.events_heard += 1;
            EventReport::certain(self.events_heard, key, frame, event)
                .into_iter()
                .for_each(|report| self.drawing.hear(report));
        };
        self.paused |= !self.playback.step(&mut hear)?;
        Ok(())
    }

    fn pass_time(&mut self, seconds: f32) -> Result<()> {
        self.take_over.pass_time(seconds);
        let running = !self.paused && !self.scrubbing && !self.take_over.is_getting_ready();
        if running {
            self.fraction += seconds * SPEEDS[self.speed] * self.playback.replay().header().tick_rate as f32;
        }
        while self.fraction >= 1.0 {
            self.fraction -= 1.0;
            self.step()?;
            // The view blends from the frame before, so it must see each one.
            self.smooth.follow(self.playback.sim(), 0.0, Duration::ZERO);
        }
        // A still picture shows its frame exactly.
        let fraction = if running { self.fraction } else { 1.0 };
        self.smooth.follow(self.playback.sim(), fraction, Duration::from_secs_f32(seconds));
        Ok(())
    }

    fn draw(&mut self) {
        let replay = self.playback.replay();
        let inputs = replay.inputs(self.playback.frame().min(replay.last_frame().saturating_sub(1)));
        let player = |seat| match inputs.as_ref().and_then(|inputs| inputs.bytes(seat)) {
            _ if self.playback.is_local(seat) => Player::Local,
            Some(_) => Player::Remote(PeerId(seat as u64)),
            None => Player::Empty,
        };
        let players: Vec<_> = (0..replay.header().seats).map(player).collect();
        let (sim, view) = (self.playback.sim(), &self.smooth);
        let what_next =
            if self.playback.taken_over_at().is_some() { "Backspace tries again" } else { "Space plays it again" };
        // A playback guesses no input, so its present is final.
        let (confirmed, seat) = (sim.game(), self.take_over.seat);
        self.drawing.draw(&Moment { sim, view, confirmed, seat, what_next, players: &players });
        self.draw_panel();
    }

    fn draw_panel(&self) {
        let (size, replay, frame) = (use_layout(), self.playback.replay(), self.playback.frame());
        let (top, width) = (size.y - PANEL_HEIGHT, size.x - 2.0 * MARGIN);
        let length = (replay.last_frame() - replay.first_frame()).max(1) as f32;
        let along = |frame: u32| width * (frame.saturating_sub(replay.first_frame()) as f32 / length).min(1.0);
        draw_rectangle(0.0, top, size.x, PANEL_HEIGHT, BACKGROUND.with_alpha(0.9));
        draw_rectangle(MARGIN, top + 14.0, width, 6.0, mix(PANEL, INK, 0.2));
        draw_rectangle(MARGIN, top + 14.0, along(frame), 6.0, ACCENT);
        for (keyframe, _) in replay.keyframes() {
            draw_rectangle(MARGIN + along(keyframe) - 1.0, top + 10.0, 2.0, 14.0, FAINT_INK);
        }

        let seconds = frame as f32 / replay.header().tick_rate as f32;
        let state = match (self.paused, self.take_over.is_getting_ready()) {
            (true, _) => "paused".into(),
            (_, true) => "get ready".into(),
            _ => format!("{}×", SPEEDS[self.speed]),
        };
        let status = format!("Frame {frame} of {}    {seconds:.2} s    {state}", replay.last_frame());
        write(&status, vec2(MARGIN, top + 50.0), 17.0, Align::Left, INK);
        let taken_over_at = self.playback.taken_over_at();
        let (help, colour) = (self.take_over.help(taken_over_at), seat_colour(self.take_over.seat).0);
        write(&help, vec2(size.x - MARGIN, top + 50.0), 15.0, Align::Right, mix(colour, INK, 0.4));
        match taken_over_at {
            Some(start) => draw_rectangle(MARGIN + along(start), top + 14.0, along(frame) - along(start), 6.0, colour),
            None => write(HELP, vec2(size.x - MARGIN, top + 72.0), 15.0, Align::Right, FAINT_INK),
        }
        disc(vec2(MARGIN + along(frame), top + 17.0), 8.0, INK);
        if let Some(mismatch) = self.playback.mismatch() {
            let note = format!("Only the keyframes are exact: {mismatch}");
            write(&note, vec2(MARGIN, top - 10.0), 16.0, Align::Left, ACCENT);
        }
    }
}
