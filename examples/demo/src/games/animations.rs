//! Half-second animations of a game's events. Each starts when its event is predicted, and stops early if a rollback
//! cancels it.

use macroquad::prelude::*;
use tickback::{EventReport, EventStatus};

const LIFE_SECONDS: f32 = 0.5;

pub(super) struct Animations<E> {
    running: Vec<Animation<E>>,
}

struct Animation<E> {
    id: u64,
    event: E,
    /// From 0 at the start to 1 at the end.
    progress: f32,
}

impl<E> Default for Animations<E> {
    fn default() -> Self {
        Self { running: Vec::new() }
    }
}

impl<E: Copy> Animations<E> {
    pub(super) fn hear(&mut self, EventReport { id, event, status, .. }: EventReport<E>) {
        match status {
            EventStatus::Predicted => self.running.push(Animation { id, event, progress: 0.0 }),
            EventStatus::Cancelled => self.running.retain(|animation| animation.id != id),
            EventStatus::Confirmed => {}
        }
    }

    /// How far the camera is pushed just now, in metres, by events whose `force` is in the upper half of 0 to 1.
    pub(super) fn shake(&self, force: impl Fn(E) -> f32) -> Vec2 {
        let jolt = |each: &Animation<E>| (force(each.event) - 0.5).max(0.0) * (1.0 - each.progress).powi(4);
        Vec2::from_angle(get_time() as f32 * 70.0) * 0.25 * self.running.iter().map(jolt).fold(0.0, f32::max)
    }

    /// Hands each event to `draw` with its progress, and moves on by `elapsed_seconds`.
    pub(super) fn play(&mut self, elapsed_seconds: f32, mut draw: impl FnMut(E, f32)) {
        self.running.retain_mut(|animation| {
            draw(animation.event, animation.progress);
            animation.progress += elapsed_seconds / LIFE_SECONDS;
            animation.progress < 1.0
        });
    }
}
