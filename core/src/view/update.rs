//! Moves a view on to the next picture: it plans each playhead's move, and then rebuilds the track of every slot that
//! is not in a resting block.

use core::ops::Range;
use core::time::Duration;

use super::frame::{FrameRef, Sample};
use super::playhead::{FramePair, PLAYHEADS, Plan, PlayheadId};
use super::projectiles::Smoothing;
use super::resting::{BLOCK, BlockStamps};
use super::track::{Pose, Track};
use super::tracks::Tracks;
use super::{View, Visible, clock};
use crate::{Fx, Preview, Simulation, Timeline};

/// What holds for every slot during one update.
struct Pass<'a, G> {
    plans: [Plan<'a, G>; PLAYHEADS],
    newest: FrameRef<'a, G>,
    /// Each playhead's interpolation factor in the last update.
    last_alphas: [Fx; PLAYHEADS],
    fade: Fx,
    /// By playhead: whether anything can be drawn on it.
    is_wanted: [bool; PLAYHEADS],
}

impl<G: Visible> View<'_, G> {
    /// Shows a timeline whose rollbacks have been played out. `fraction` is how far it is to the next tick, from 0
    /// to 1, and `elapsed` is the real time since the last update.
    ///
    /// A `preview` must be up to date, and is used if the [`Feel`](super::Feel) asks for it.
    pub fn update<'t>(
        &mut self,
        timeline: &Timeline<'t, Simulation<'t, G>>,
        preview: Option<&Preview<'t, Simulation<'t, G>>>,
        fraction: f32,
        elapsed: Duration,
    ) {
        let preview = preview.filter(|_| self.feel.hides_input_delay());
        for (seat, playhead) in self.seat_playheads.iter_mut().enumerate() {
            *playhead = match preview {
                Some(preview) if preview.leads(seat) => PlayheadId::Preview,
                _ if self.feel.draws_confirmed(seat) => PlayheadId::Confirmed,
                _ => PlayheadId::Present,
            };
        }
        self.tick_rate = timeline.sim().tick_rate().into();
        let step = elapsed.as_secs_f64() * self.tick_rate;
        let (oldest, frame, confirmed) = (timeline.oldest(), timeline.frame(), timeline.confirmed());
        let frame_at = |frame| timeline.saved(frame).or_else(|| preview?.saved(frame)).map(FrameRef::saved);
        let chase = |newest| move |last| clock::chase(last, moment(newest, fraction), step);
        let playout = |last| self.playout.advance(last, moment(frame, fraction), confirmed, step);

        let [present, ahead, behind] = &self.playheads;
        let furthest = preview.map(|preview| preview.frame().max(frame));
        let plans = [
            present.plan(oldest..=frame, frame_at, chase(frame)),
            furthest.map_or(Plan::Unused, |furthest| ahead.plan(oldest..=furthest, frame_at, chase(furthest))),
            behind.plan(oldest..=confirmed, frame_at, playout),
        ];
        let confirmed_steps = frame_at(confirmed).map_or(0, |frame| frame.state.header.steps);
        self.apply(plans, FrameRef::live(timeline.sim()), confirmed_steps, elapsed);
    }

    /// Shows a simulation that never rolls back, such as a replay or an offline game. The arguments are those of
    /// [`update`](Self::update). If the frame number has gone back, everything snaps.
    pub fn follow(&mut self, sim: &Simulation<G>, fraction: f32, elapsed: Duration) {
        if self.time(None) > f64::from(sim.frame()) {
            self.reset();
        }
        self.seat_playheads.fill(PlayheadId::Present);
        self.tick_rate = sim.tick_rate().into();
        let time = moment(sim.frame(), fraction).max(0.0);
        let present = self.playheads[PlayheadId::Present as usize].plan_live(sim.frame(), FrameRef::live(sim), time);
        self.apply([present, Plan::Unused, Plan::Unused], FrameRef::live(sim), sim.world().steps(), elapsed);
    }

    /// Forgets the last picture, so that the next update blends from nothing. Call it after a seek.
    pub fn reset(&mut self) {
        self.tracks.iter_mut().for_each(Tracks::clear);
        self.playheads.iter_mut().for_each(|playhead| playhead.span = None);
        self.resting.clear();
        self.projectiles.clear();
        self.playout = clock::Playout::default();
    }

    /// Shows the picture as it is `since_update` after the last update, up to the next tick, without the simulation.
    /// It is for a renderer that is handed views by another thread.
    pub fn coast(&mut self, since_update: Duration) {
        let ahead = since_update.as_secs_f64() * self.tick_rate;
        for playhead in &mut self.playheads {
            playhead.alpha = playhead.span.map_or(Fx::ONE, |span| span.alpha(ahead, self.feel.interpolate));
        }
        self.fade = self.feel.fade(since_update);
    }

    /// No rollback can undo the world's first `confirmed_steps`.
    fn apply(&mut self, plans: [Plan<G>; PLAYHEADS], newest: FrameRef<G>, confirmed_steps: u64, elapsed: Duration) {
        self.coast(Duration::ZERO);
        let last_alphas = self.playheads.each_ref().map(|playhead| playhead.alpha);
        let mut used = self.used();
        for (playhead, plan) in self.playheads.iter_mut().zip(&plans) {
            playhead.apply(plan, self.feel.interpolate);
            if let Plan::Show(frames) = plan {
                used = used.max(frames.to.slots());
            }
        }
        let fade = self.feel.fade(elapsed);
        let smoothing = Smoothing { feel: self.feel, fade, last_alpha: last_alphas[PlayheadId::Present as usize] };
        if let Plan::Show(frames) = &plans[PlayheadId::Present as usize]
            && let Some(frames) = frames.projectile_frames()
        {
            self.projectiles.show(frames, smoothing, confirmed_steps);
        } else {
            self.projectiles.fade(fade);
        }
        let is_wanted = core::array::from_fn(|playhead| {
            playhead == PlayheadId::Present as usize
                || self.seat_playheads.iter().any(|&used| used as usize == playhead)
        });
        let pass = Pass { plans, newest, last_alphas, fade, is_wanted };
        (self.stats.correction, self.stats.offset) = (0.0, 0.0);
        (0..G::VALUES).for_each(|slot| self.update_slot(&pass, slot));
        let bodies = used.saturating_sub(G::VALUES);
        for block in 0..bodies.div_ceil(BLOCK) {
            self.update_block(&pass, block, block * BLOCK..bodies.min((block + 1) * BLOCK));
        }
        self.tracks.iter_mut().for_each(Tracks::trim);
    }

    fn update_block(&mut self, pass: &Pass<G>, block: usize, bodies: Range<usize>) {
        let stamps = self.steady_stamps(pass, block, bodies.clone());
        if stamps.is_some_and(|stamps| self.resting.is(block, stamps)) {
            return;
        }
        let mut slots = G::VALUES + bodies.start..G::VALUES + bodies.end;
        slots.clone().for_each(|slot| self.update_slot(pass, slot));
        let [present, others @ ..] = &self.tracks;
        let is_resting = |slot| {
            present.get(slot).is_none_or(|track| track.motion.is_at_rest())
                && others.iter().all(|tracks| tracks.get(slot).is_none())
        };
        self.resting.set(block, stamps.filter(|_| slots.all(is_resting)));
    }

    /// A block's stamps, if they are the same in all frames of the present playhead, and no other playhead draws one of
    /// its bodies. Owners come from the game's state, which has no stamps, so they are asked for every time.
    fn steady_stamps(&self, pass: &Pass<G>, block: usize, bodies: Range<usize>) -> Option<BlockStamps> {
        let Plan::Show(present) = &pass.plans[PlayheadId::Present as usize] else { return None };
        let stamps = present.steady_stamps(block)?;
        let shown = pass.plans.iter().zip(pass.is_wanted).filter_map(|(plan, is_wanted)| match plan {
            Plan::Show(frames) if is_wanted => Some(&frames.to),
            _ => None,
        });
        let is_present =
            |frame: &FrameRef<G>| bodies.clone().all(|body| self.playhead_of(frame.owner(body)) == PlayheadId::Present);
        let has_one_playhead = !pass.is_wanted[1..].contains(&true);
        (has_one_playhead || shown.chain([&pass.newest]).all(is_present)).then_some(stamps)
    }

    fn update_slot(&mut self, pass: &Pass<G>, slot: usize) {
        let last = self.tracks.each_ref().map(|tracks| tracks.get(slot).copied());
        for (playhead, plan) in pass.plans.iter().enumerate() {
            let track = match plan {
                Plan::Show(frames) if pass.is_wanted[playhead] => self.next_track(pass, frames, playhead, slot, &last),
                Plan::Wait => last[playhead].map(|last| last.with_offset(last.motion.offset.faded(pass.fade))),
                _ => None,
            };
            self.tracks[playhead].set(slot, track);
        }
    }

    /// What `playhead` now draws in `slot`, given what every playhead drew there before.
    fn next_track(
        &mut self,
        pass: &Pass<G>,
        frames: &FramePair<G>,
        playhead: usize,
        slot: usize,
        last: &[Option<Track>; PLAYHEADS],
    ) -> Option<Track> {
        let sample = frames.to.sample(slot)?;
        // The newest frame decides the owner. Otherwise a body whose owner changes would be drawn twice, or not at all.
        let is_same = |now: &Sample| (now.key.id, now.key.tag) == (sample.key.id, sample.key.tag);
        let owner = pass.newest.sample(slot).filter(is_same).unwrap_or(sample).owner;
        if self.playhead_of(owner) as usize != playhead {
            return None;
        }
        let track = frames.track(slot, sample, last[playhead].as_ref());
        let same = |was: usize| last[was].as_ref().filter(|last| last.key == sample.key).map(|last| (was, last));
        let Some((was, last)) = (0..PLAYHEADS).find_map(same) else { return Some(track) };
        let last_alpha = pass.last_alphas[was];
        let jump = if was == playhead {
            frames.correction(slot, last, last_alpha).unwrap_or_default()
        } else {
            last.motion.simulated(last_alpha).minus(track.motion.simulated(self.playheads[playhead].alpha))
        };
        let offset = last.motion.next_offset(self.feel, pass.fade, jump);
        // A game's values have units of their own, so only bodies are measured.
        let too_far = slot >= G::VALUES && self.measure(Some(jump).filter(|_| was == playhead), offset);
        Some(if too_far { track } else { track.with_offset(offset) })
    }

    /// Counts a body's correction, and says whether its offset is so long that it must snap.
    fn measure(&mut self, correction: Option<Pose>, offset: Pose) -> bool {
        let length = |pose: Pose| if pose == Pose::default() { Fx::ZERO } else { pose.position.length() };
        let (stats, distance) = (&mut self.stats, length(offset));
        let too_far = distance > self.feel.snap_distance;
        if let Some(correction) = correction.filter(|&correction| correction != Pose::default()) {
            stats.correction = stats.correction.max(length(correction).to_f32());
            stats.corrections += 1;
            stats.snaps += u64::from(too_far);
        }
        if !too_far {
            stats.offset = stats.offset.max(distance.to_f32());
        }
        too_far
    }
}

/// The moment to show when `newest` is the last frame played: a tick behind, so that both sides of it are known.
fn moment(newest: u32, fraction: f32) -> f64 {
    let fraction = if fraction.is_nan() { 1.0 } else { fraction.clamp(0.0, 1.0) };
    f64::from(newest) - 1.0 + f64::from(fraction)
}
