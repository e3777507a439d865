//! The F3 overlay: how the connection is doing, and keys that make it worse or switch the aids that hide it.

use std::time::Duration;

use macroquad::prelude::*;
use tickback::view::{Feel, Remote};
use tickback_net::{LinkConditions, Monitor};

use super::canvas::{Align, BACKGROUND, FAINT_INK, INK, PANEL, use_layout, write};
use crate::cli::Link;

const ROUND_TRIPS_MS: [f64; 7] = [0.0, 50.0, 100.0, 150.0, 200.0, 300.0, 400.0];
const JITTERS_MS: [f64; 5] = [0.0, 10.0, 20.0, 40.0, 80.0];
const LOSSES_PERCENT: [f64; 6] = [0.0, 1.0, 2.0, 5.0, 10.0, 20.0];

const WIDTH: f32 = 264.0;
const HEIGHT: f32 = 410.0;
const PADDING: f32 = 12.0;
const LINE: f32 = 19.0;
const GRAPH_HEIGHT: f32 = 44.0;
const ON: Color = Color::from_hex(0x6fdc9c);

/// Whether the overlay is open, and what its keys have chosen.
pub(super) struct Overlay {
    open: bool,
    round_trip_ms: f64,
    jitter_ms: f64,
    loss_percent: f64,
    interpolation: bool,
    smoothing: bool,
    hide_input_delay: bool,
    /// 0 for nobody, 1 for every remote seat, and from there on each of them alone.
    confirmed: usize,
}

impl Overlay {
    /// `confirmed` says whether the others are at first drawn from confirmed frames.
    pub(super) fn new(link: &Link, confirmed: bool, hide_input_delay: bool) -> Self {
        Self {
            open: false,
            round_trip_ms: link.rtt_ms as f64,
            jitter_ms: link.jitter_ms as f64,
            loss_percent: link.loss,
            interpolation: true,
            smoothing: true,
            hide_input_delay,
            confirmed: confirmed.into(),
        }
    }

    pub(super) fn is_open(&self) -> bool {
        self.open
    }

    /// The keys work only while the overlay is open, so that nothing changes unseen.
    pub(super) fn read_keys(&mut self, remotes: &[usize]) {
        self.open ^= is_key_pressed(KeyCode::F3);
        let back = is_key_down(KeyCode::LeftShift) || is_key_down(KeyCode::RightShift);
        for key in get_keys_pressed().into_iter().filter(|_| self.open) {
            match key {
                KeyCode::F4 => self.round_trip_ms = step(&ROUND_TRIPS_MS, self.round_trip_ms, back),
                KeyCode::F5 => self.jitter_ms = step(&JITTERS_MS, self.jitter_ms, back),
                KeyCode::F6 => self.loss_percent = step(&LOSSES_PERCENT, self.loss_percent, back),
                KeyCode::F7 => self.interpolation ^= true,
                KeyCode::F8 => self.smoothing ^= true,
                KeyCode::F9 => self.hide_input_delay ^= true,
                KeyCode::F10 => {
                    let choices = if remotes.len() > 1 { remotes.len() + 2 } else { 2 };
                    self.confirmed = (self.confirmed + if back { choices - 1 } else { 1 }) % choices;
                }
                _ => {}
            }
        }
    }

    pub(super) fn conditions(&self) -> LinkConditions {
        let time = |milliseconds: f64| Duration::from_secs_f64(milliseconds / 1000.0);
        let link = LinkConditions::new().round_trip(time(self.round_trip_ms));
        link.jitter(time(self.jitter_ms)).loss(self.loss_percent / 100.0)
    }

    pub(super) fn feel(&self, usual: Feel, remotes: &[usize]) -> Feel {
        let feel = remotes.iter().fold(usual, |feel, &seat| feel.remote(seat, Remote::Predicted));
        let feel = feel.interpolate(self.interpolation).hide_input_delay(self.hide_input_delay);
        let feel = if self.smoothing { feel } else { feel.half_life(Duration::ZERO) };
        self.confirmed_seats(remotes).iter().fold(feel, |feel, &seat| feel.remote(seat, Remote::Confirmed))
    }

    fn confirmed_seats<'a>(&self, remotes: &'a [usize]) -> &'a [usize] {
        match self.confirmed {
            0 => &[],
            1 => remotes,
            alone => remotes.get(alone - 2..alone - 1).unwrap_or_default(),
        }
    }

    pub(super) fn draw(&self, monitor: &Monitor, remotes: &[usize]) {
        let size = use_layout();
        if !self.open {
            return write("F3 shows the network", vec2(24.0, size.y - 24.0), 15.0, Align::Left, FAINT_INK);
        }
        let corner = size - vec2(WIDTH + PADDING, HEIGHT + 48.0);
        draw_rectangle(corner.x, corner.y, WIDTH, HEIGHT, PANEL.with_alpha(0.94));
        let mut pen = Pen(corner + vec2(PADDING, 6.0));
        // Datagrams wait for the next picture, so a slow display shows up in the round trip too.
        pen.row("Pictures a second", &get_fps().to_string(), INK);
        pen.row("Round trip", &format!("{} ms", monitor.round_trip().as_millis()), INK);
        pen.row("Loss", &format!("{:.1}%", 100.0 * monitor.loss()), INK);
        let [up, down] = [monitor.up_bytes_per_s(), monitor.down_bytes_per_s()].map(|rate| rate / 1000.0);
        pen.row("Up, down", &format!("{up:.1}, {down:.1} kB/s"), INK);
        let depths = monitor.readings().map(|reading| reading.rollback as f32);
        pen.graph("Deepest rollback", "frames", depths, 8.0, Color::from_hex(0x5aa2ff));
        let sizes = monitor.readings().map(|reading| 100.0 * reading.correction);
        pen.graph("Largest correction", "cm", sizes, 25.0, Color::from_hex(0xffa24d));

        pen.0.y += 6.0;
        pen.row("F4  Added round trip", &format!("{} ms", self.round_trip_ms), INK);
        pen.row("F5  Added jitter", &format!("{} ms", self.jitter_ms), INK);
        pen.row("F6  Added loss", &format!("{}%", self.loss_percent), INK);
        pen.switch("F7  Interpolation", self.interpolation);
        pen.switch("F8  Smoothing", self.smoothing);
        pen.switch("F9  Hide input delay", self.hide_input_delay);
        match (self.confirmed, self.confirmed_seats(remotes)) {
            (_, []) => pen.row("F10  Others", "predicted", INK),
            (1, _) => pen.row("F10  Others", "confirmed", ON),
            (_, [seat, ..]) => pen.row("F10  Others", &format!("player {} confirmed", seat + 1), ON),
        }
        pen.row("Shift steps back, F3 closes", "", FAINT_INK);
    }
}

/// The next of `steps` after `value`, or the one before it, going round at the ends.
fn step(steps: &[f64], value: f64, back: bool) -> f64 {
    let mut steps = steps.iter().copied();
    let next = if back {
        steps.clone().rfind(|&step| step < value).or(steps.next_back())
    } else {
        steps.clone().find(|&step| step > value).or(steps.next())
    };
    next.unwrap_or(value)
}

/// The left end of the last line written.
struct Pen(Vec2);

impl Pen {
    const WIDTH: f32 = WIDTH - 2.0 * PADDING;

    fn row(&mut self, label: &str, value: &str, colour: Color) {
        self.0.y += LINE;
        write(label, self.0, 14.0, Align::Left, FAINT_INK);
        write(value, self.0 + Vec2::X * Self::WIDTH, 14.0, Align::Right, colour);
    }

    fn switch(&mut self, label: &str, on: bool) {
        self.row(label, if on { "on" } else { "off" }, if on { ON } else { FAINT_INK });
    }

    /// Bars with the newest on the right. The tallest is named, and fills the graph if it is above `least_top`.
    fn graph(
        &mut self,
        label: &str,
        unit: &str,
        bars: impl Iterator<Item = f32> + Clone,
        least_top: f32,
        colour: Color,
    ) {
        let peak = bars.clone().fold(0.0, f32::max);
        self.0.y += 6.0;
        self.row(label, &format!("{peak:.0} {unit}"), colour);
        self.0.y += 6.0 + GRAPH_HEIGHT;
        draw_rectangle(self.0.x, self.0.y - GRAPH_HEIGHT, Self::WIDTH, GRAPH_HEIGHT, BACKGROUND);
        let pitch = Self::WIDTH / Monitor::READINGS as f32;
        for (index, bar) in bars.enumerate() {
            let height = GRAPH_HEIGHT * bar / peak.max(least_top);
            draw_rectangle(self.0.x + pitch * index as f32, self.0.y - height, pitch, height, colour);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_steps_from_any_flag_value_and_goes_round() {
        let steps = [(75.0, false), (75.0, true), (1000.0, false), (1000.0, true), (0.0, true)];
        assert_eq!(steps.map(|(value, back)| step(&ROUND_TRIPS_MS, value, back)), [100.0, 50.0, 0.0, 400.0, 400.0]);
    }
}
