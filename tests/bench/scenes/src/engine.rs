//! What the benchmark asks of an engine.

use serde::Serialize;

use crate::{Kick, Nudge, Point, Ray, Shot};

/// Ticks played in one rollback frame. All but the last were played before.
pub const ROLLBACK_DEPTH: usize = 8;
/// Saved states in each engine's ring.
pub const SLOTS: usize = ROLLBACK_DEPTH + 1;

/// One engine holding one scene and a ring of `SLOTS` saved states.
pub trait Engine {
    fn kick(&mut self, kick: &Kick);
    fn nudge(&mut self, nudge: &Nudge);
    fn fire(&mut self, shot: &Shot);
    /// Steps, reads the bullets' new hits, and returns how many there are.
    fn step(&mut self) -> usize;
    /// The share of its travel after which a circle, or with no radius a ray, first hits something. One that starts
    /// inside a shape hits at once.
    fn cast(&self, ray: &Ray, radius: f32) -> Option<f32>;
    /// The distance from a mover's centre to the nearest shape in `layer`, if one is within `range`.
    fn nearest(&self, mover: usize, layer: u32, range: f32) -> Option<f32>;
    fn save(&mut self, slot: usize);
    fn restore(&mut self, slot: usize);
    /// Tickback hashes its whole state. The peers have no checksum, so they get the cheapest that a game could
    /// write: the poses and velocities of the movers.
    fn checksum(&mut self) -> u64;
    /// The size of the present state as bytes that another process could load.
    fn portable_bytes(&mut self) -> usize;
    /// The movers' centres of mass, in the scene's order.
    fn positions(&self) -> Vec<Point>;
    /// What the engine sets aside at the start, if it does.
    fn memory(&self) -> Option<Memory> {
        None
    }
}

#[derive(Serialize)]
pub struct Memory {
    pub world_bytes: usize,
    pub slot_bytes: usize,
    /// For one remembered step.
    pub reuse_bytes: usize,
}
