//! What to draw: bodies, projectiles and game values between ticks, with corrections faded out.
//!
//! A [`View`] reads a simulation and never writes it, so nothing here can change a checksum, and floats are allowed.
//!
//! ```
//! # use std::time::Duration;
//! use tickback::view::{View, Visible};
//! use tickback::{Simulation, Timeline};
//!
//! fn picture<'s, G: Visible>(
//!     view: &mut View<G>,
//!     timeline: &Timeline<'s, Simulation<'s, G>>,
//!     fraction: f32,
//!     elapsed: Duration,
//! ) {
//!     view.update(timeline, None, fraction, elapsed);
//!     for body in view.bodies() {
//!         println!("{} is at {:?}", body.tag, body.position.to_f32());
//!     }
//! }
//! ```
//!
//! Each body is drawn at one of three *playheads*, each with a clock of its own: the predicted present, the preview
//! ahead of it, and the confirmed past behind it. Its pose is interpolated between the two frames around that playhead.
//! When a rollback moves it, the jump becomes an offset that decays exponentially.
#![expect(clippy::disallowed_types, clippy::float_arithmetic, reason = "nothing here feeds the simulation")]

// `update` is the work of one picture. It moves each `playhead` by its `clock`, reads the bodies of a `frame`, and
// rewrites their `track`s, which `tracks` stores. `resting` lets it skip bodies at rest, and `projectiles` are kept
// apart, because only `matching` can follow them through a rollback. `feel` and `visible` are what the host and the game
// supply.

mod clock;
mod feel;
mod frame;
mod matching;
mod playhead;
mod projectile_track;
mod projectiles;
mod resting;
mod track;
mod tracks;
mod update;
mod visible;

pub use feel::{Feel, Remote};
pub use projectile_track::DrawnProjectile;
pub use visible::{Value, Visible};

use core::time::Duration;

use crate::{Angle, BodyId, Capacity, Error, Fx, MAX_SEATS, Memory, Simulation, Vec2};
use playhead::{PLAYHEADS, Playhead, PlayheadId};
use projectiles::ProjectileTracks;
use resting::RestingBlocks;
use track::{Pose, Track};
use tracks::Tracks;

/// Where to draw a body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Drawn {
    /// The body. If it is drawn from the preview or from confirmed ticks, it may not be in the present world.
    pub id: BodyId,
    /// See [`Body::tag`](crate::Body::tag).
    pub tag: u64,
    /// Where to put its origin. It stays fixed-point, so that a far camera can be subtracted without loss.
    pub position: Vec2,
    /// How to turn it.
    pub angle: Angle,
    /// Its simulated velocity, for trails and animation.
    pub velocity: Vec2,
}

/// How much the rollbacks have moved the bodies. Lengths are in metres, and are measured with smoothing on or off.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ViewStats {
    /// The furthest that the last update found any body moved by a rollback.
    pub correction: f32,
    /// The furthest that any body is now drawn from where it belongs.
    pub offset: f32,
    /// How many corrections of a body there have been.
    pub corrections: u64,
    /// How many of those passed [`Feel::snap_distance`].
    pub snaps: u64,
}

/// The parts of a view that take [`Memory`].
type Buffers<'s> = ([Tracks<'s>; PLAYHEADS], RestingBlocks<'s>, ProjectileTracks<'s>);

/// One picture of a match. Update it once for each picture, then read from it.
///
/// On the heap it grows with what it shows, and allocates only when that passes its high-water mark.
pub struct View<'s, G> {
    feel: Feel,
    playheads: [Playhead<G>; PLAYHEADS],
    /// By playhead.
    tracks: [Tracks<'s>; PLAYHEADS],
    resting: RestingBlocks<'s>,
    /// The projectiles of the present playhead.
    projectiles: ProjectileTracks<'s>,
    seat_playheads: [PlayheadId; MAX_SEATS],
    playout: clock::Playout,
    tick_rate: f64,
    /// The factor by which [`coast`](Self::coast) has faded every offset since the last update.
    fade: Fx,
    stats: ViewStats,
}

#[cfg(feature = "alloc")]
impl<G: Visible> View<'static, G> {
    /// A view that shows `sim` as it stands.
    pub fn new(sim: &Simulation<G>, feel: Feel) -> Result<Self, Error> {
        Self::new_in(&mut Memory::heap(), sim, feel)
    }
}

impl<'s, G: Visible> View<'s, G> {
    /// The bytes that [`new_in`](Self::new_in) needs.
    pub fn bytes(capacity: Capacity) -> usize {
        Memory::measure(|memory| Self::take(memory, capacity))
    }

    fn take(memory: &mut Memory<'s>, capacity: Capacity) -> Result<Buffers<'s>, Error> {
        let mut playhead = || Tracks::new(memory, G::VALUES.saturating_add(capacity.bodies as usize));
        Ok((
            [playhead()?, playhead()?, playhead()?],
            RestingBlocks::new(memory, capacity)?,
            ProjectileTracks::new(memory, capacity)?,
        ))
    }

    /// A view on borrowed storage.
    pub fn new_in(memory: &mut Memory<'s>, sim: &Simulation<G>, feel: Feel) -> Result<Self, Error> {
        let capacity = sim.world().capacity();
        memory.require("a view of this capacity", Self::bytes(capacity))?;
        let (tracks, resting, projectiles) = Self::take(memory, capacity)?;
        let mut view = Self {
            feel,
            playheads: core::array::from_fn(|_| Playhead::new(sim.game())),
            tracks,
            resting,
            projectiles,
            seat_playheads: [PlayheadId::Present; MAX_SEATS],
            playout: clock::Playout::default(),
            tick_rate: 0.0,
            fade: Fx::ONE,
            stats: ViewStats::default(),
        };
        view.follow(sim, 1.0, Duration::ZERO);
        Ok(view)
    }

    /// The aids in use.
    pub fn feel(&self) -> Feel {
        self.feel
    }

    /// Changes the aids from the next update on. A player whose moment changes glides there, as after a correction.
    pub fn set_feel(&mut self, feel: Feel) {
        self.feel = feel;
    }

    /// Every body to draw, in order of index.
    pub fn bodies(&self) -> impl Iterator<Item = Drawn> {
        (G::VALUES..self.used()).flat_map(|slot| self.tracks(slot)).map(|(track, pose)| track.drawn(pose))
    }

    /// One body, if it is to be drawn.
    pub fn body(&self, id: BodyId) -> Option<Drawn> {
        let mut tracks = self.tracks(G::VALUES.saturating_add(id.index() as usize));
        tracks.find(|(track, _)| track.key.id == id.to_bits()).map(|(track, pose)| track.drawn(pose))
    }

    /// Every projectile to draw, by rising [`order`](crate::Projectile::order) and then by index. They are shown in
    /// the predicted present, whoever owns them, and their corrections fade as those of bodies do.
    pub fn projectiles(&self) -> impl ExactSizeIterator<Item = DrawnProjectile> {
        self.projectiles.drawn(self.playheads[PlayheadId::Present as usize].alpha, self.fade)
    }

    /// The value that the game gave as a [`Value::number`].
    pub fn number(&self, index: usize) -> Option<f32> {
        self.value(index).map(|pose| pose.position.x.to_f32())
    }

    /// The value that the game gave as a [`Value::point`].
    pub fn point(&self, index: usize) -> Option<Vec2> {
        self.value(index).map(|pose| pose.position)
    }

    /// The value that the game gave as a [`Value::angle`].
    pub fn angle(&self, index: usize) -> Option<Angle> {
        self.value(index).map(|pose| pose.angle)
    }

    /// The game's state in the predicted present.
    pub fn game(&self) -> &G {
        &self.playheads[PlayheadId::Present as usize].game
    }

    /// The game's state at the moment when a seat's bodies are drawn. Take that player's animation from it.
    pub fn game_of(&self, seat: usize) -> &G {
        &self.playheads[self.playhead_of(Some(seat)) as usize].game
    }

    /// The moment when a seat's bodies are drawn, in frames. With `None`, that of the bodies that nobody owns.
    pub fn time(&self, seat: Option<usize>) -> f64 {
        self.playheads[self.playhead_of(seat) as usize].span.map_or(0.0, |span| span.time)
    }

    /// The size and number of corrections.
    pub fn stats(&self) -> ViewStats {
        self.stats
    }

    fn playhead_of(&self, seat: Option<usize>) -> PlayheadId {
        seat.and_then(|seat| self.seat_playheads.get(seat)).copied().unwrap_or(PlayheadId::Present)
    }

    fn value(&self, index: usize) -> Option<Pose> {
        self.tracks(index).next().filter(|_| index < G::VALUES).map(|(_, pose)| pose)
    }

    /// What each playhead draws in a slot. They show different moments, so one index can be a different body at each.
    fn tracks(&self, slot: usize) -> impl Iterator<Item = (&Track, Pose)> {
        let playheads = self.tracks.iter().zip(&self.playheads);
        playheads.filter_map(move |(tracks, playhead)| {
            tracks.get(slot).map(|track| (track, track.motion.shown(playhead.alpha, self.fade)))
        })
    }

    /// No slot from this one on is drawn.
    fn used(&self) -> usize {
        self.tracks.iter().map(Tracks::used).fold(0, usize::max)
    }
}

/// `clone_from` reuses the room, which suits handing pictures to another thread.
#[cfg(feature = "alloc")]
impl<G: Clone> Clone for View<'static, G> {
    fn clone(&self) -> Self {
        Self {
            playheads: self.playheads.clone(),
            tracks: self.tracks.clone(),
            resting: self.resting.clone(),
            projectiles: self.projectiles.clone(),
            ..*self
        }
    }

    fn clone_from(&mut self, source: &Self) {
        self.tracks.iter_mut().zip(&source.tracks).for_each(|(tracks, source)| tracks.clone_from(source));
        self.playheads.iter_mut().zip(&source.playheads).for_each(|(playhead, source)| playhead.copy_from(source));
        self.resting.clone_from(&source.resting);
        self.projectiles.clone_from(&source.projectiles);
        let Self {
            feel,
            playheads: _,
            tracks: _,
            resting: _,
            projectiles: _,
            seat_playheads,
            playout,
            tick_rate,
            fade,
            stats,
        } = *source;
        (self.feel, self.seat_playheads, self.playout) = (feel, seat_playheads, playout);
        (self.tick_rate, self.fade, self.stats) = (tick_rate, fade, stats);
    }
}
