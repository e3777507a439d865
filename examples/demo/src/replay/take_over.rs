//! The viewer's keys for taking over a replay, and the pause that lets a hand reach the game's own.

use anyhow::Result;
use macroquad::prelude::*;
use tickback::Game;
use tickback_net::replay::Playback;

use crate::play::canvas::seat_colour;

/// How long the first frame of each try stands still.
const READY_SECONDS: f32 = 0.75;

#[derive(Default)]
pub(super) struct TakeOver {
    /// The seat that is played, or that would be.
    pub(super) seat: usize,
    ready_seconds: f32,
}

impl TakeOver {
    /// Returns whether the playback has gone to the start of a try, with it taken over or not.
    pub(super) fn read_keys<G: Game>(&mut self, playback: &mut Playback<G>) -> Result<bool> {
        match playback.taken_over_at() {
            None if is_key_pressed(KeyCode::Enter) => playback.take_over(&[self.seat])?,
            Some(start) if is_key_pressed(KeyCode::Enter) => playback.seek(start)?,
            Some(_) if is_key_pressed(KeyCode::Backspace) => playback.retry()?,
            None if is_key_pressed(KeyCode::Tab) => {
                self.seat = (self.seat + 1) % playback.replay().header().seats;
                return Ok(false);
            }
            _ => return Ok(false),
        }
        self.ready_seconds = if playback.taken_over_at().is_some() { READY_SECONDS } else { 0.0 };
        Ok(true)
    }

    pub(super) fn pass_time(&mut self, seconds: f32) {
        self.ready_seconds -= seconds;
    }

    pub(super) fn is_getting_ready(&self) -> bool {
        self.ready_seconds > 0.0
    }

    /// What its keys do now.
    pub(super) fn help(&self, taken_over_at: Option<u32>) -> String {
        let (_, name) = seat_colour(self.seat);
        match taken_over_at {
            Some(frame) => format!("You play {name} from frame {frame}    Backspace retry    Enter watch    Esc quit"),
            None => format!("Enter take over as {name}    Tab another seat"),
        }
    }
}
