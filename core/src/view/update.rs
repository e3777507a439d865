//! Moves a view on to the next picture.

use core::ops::Range;
use core::time::Duration;

use super::lane::{LANES, LaneId, Plan, Shot};
use super::settled::{BLOCK, Content};
use super::still::{Sample, Still};
use super::track::{Pose, Track};
use super::tracks::Tracks;
use super::{View, Visible, clock};
use crate::{Fx, Preview, Simulation, Timeline};

/// What holds for every slot during one update.
struct Pass<'a, G> {
    plans: [Plan<'a, G>; LANES],
    newest: Still<'a, G>,
    /// Each lane's share in the last update.
    last_shares: [Fx; LANES],
    fade: Fx,
    /// By lane: whether anything can be drawn on it.
    is_wanted: [bool; LANES],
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
        for (seat, lane) in self.seat_lanes.iter_mut().enumerate() {
            *lane = match preview {
                Some(preview) if preview.leads(seat) => LaneId::Preview,
                _ if self.feel.draws_confirmed(seat) => LaneId::Confirmed,
                _ => LaneId::Present,
            };
        }
        self.tick_rate = timeline.sim().tick_rate().into();
        let step = elapsed.as_secs_f64() * self.tick_rate;
        let (oldest, frame, confirmed) = (timeline.oldest(), timeline.frame(), timeline.confirmed());
        let still = |frame| timeline.saved(frame).or_else(|| preview?.saved(frame)).map(Still::saved);
        let chase = |newest| move |last| clock::chase(last, moment(newest, fraction), step);
        let playout = |last| self.playout.advance(last, moment(frame, fraction), confirmed, step);

        let [present, ahead, behind] = &self.lanes;
        let furthest = preview.map(|preview| preview.frame().max(frame));
        let plans = [
            present.plan(oldest..=frame, still, chase(frame)),
            furthest.map_or(Plan::Unused, |furthest| ahead.plan(oldest..=furthest, still, chase(furthest))),
            behind.plan(oldest..=confirmed, still, playout),
        ];
        self.carry_out(plans, Still::live(timeline.sim()), elapsed);
    }

    /// Shows a simulation that never rolls back, such as a replay or an offline game. The arguments are those of
    /// [`update`](Self::update). If the frame number has gone back, everything snaps.
    pub fn follow(&mut self, sim: &Simulation<G>, fraction: f32, elapsed: Duration) {
        if self.time(None) > f64::from(sim.frame()) {
            self.reset();
        }
        self.seat_lanes.fill(LaneId::Present);
        self.tick_rate = sim.tick_rate().into();
        let time = moment(sim.frame(), fraction).max(0.0);
        let present = self.lanes[LaneId::Present as usize].plan_live(sim.frame(), Still::live(sim), time);
        self.carry_out([present, Plan::Unused, Plan::Unused], Still::live(sim), elapsed);
    }

    /// Forgets the last picture, so that the next update blends from nothing. Call it after a seek.
    pub fn reset(&mut self) {
        self.tracks.iter_mut().for_each(Tracks::clear);
        self.lanes.iter_mut().for_each(|lane| lane.span = None);
        self.settled.clear();
        self.flights.clear();
        self.playout = clock::Playout::default();
    }

    /// Shows the picture as it is `since_update` after the last update, up to the next tick, without the simulation.
    /// It is for a renderer that is handed views by another thread.
    pub fn coast(&mut self, since_update: Duration) {
        let ahead = since_update.as_secs_f64() * self.tick_rate;
        for lane in &mut self.lanes {
            lane.share = lane.span.map_or(Fx::ONE, |span| span.share(ahead, self.feel.interpolate));
        }
        self.fade = self.feel.fade(since_update);
    }

    fn carry_out(&mut self, plans: [Plan<G>; LANES], newest: Still<G>, elapsed: Duration) {
        self.coast(Duration::ZERO);
        let last_shares = self.lanes.each_ref().map(|lane| lane.share);
        let mut used = self.used();
        for (lane, plan) in self.lanes.iter_mut().zip(&plans) {
            lane.carry_out(plan, self.feel.interpolate);
            if let Plan::Show(shot) = plan {
                used = used.max(shot.to.slots());
            }
        }
        if let Plan::Show(shot) = &plans[LaneId::Present as usize] {
            shot.show_projectiles(&mut self.flights);
        }
        let is_wanted = core::array::from_fn(|lane| {
            lane == LaneId::Present as usize || self.seat_lanes.iter().any(|&used| used as usize == lane)
        });
        let pass = Pass { plans, newest, last_shares, fade: self.feel.fade(elapsed), is_wanted };
        (self.stats.correction, self.stats.offset) = (0.0, 0.0);
        (0..G::VALUES).for_each(|slot| self.update_slot(&pass, slot));
        let bodies = used.saturating_sub(G::VALUES);
        for block in 0..bodies.div_ceil(BLOCK) {
            self.update_block(&pass, block, block * BLOCK..bodies.min((block + 1) * BLOCK));
        }
        self.tracks.iter_mut().for_each(Tracks::trim);
    }

    fn update_block(&mut self, pass: &Pass<G>, block: usize, bodies: Range<usize>) {
        let content = self.steady_content(pass, block, bodies.clone());
        if content.is_some_and(|content| self.settled.is(block, content)) {
            return;
        }
        let mut slots = G::VALUES + bodies.start..G::VALUES + bodies.end;
        slots.clone().for_each(|slot| self.update_slot(pass, slot));
        let [present, others @ ..] = &self.tracks;
        let is_settled = |slot| {
            present.get(slot).is_none_or(Track::is_at_rest) && others.iter().all(|lane| lane.get(slot).is_none())
        };
        self.settled.set(block, content.filter(|_| slots.all(is_settled)));
    }

    /// A block's content, if the present lane has only one for it, and no other lane may claim one of its bodies.
    /// Owners come from the game's state, which has no stamps, so they are asked for every time.
    fn steady_content(&self, pass: &Pass<G>, block: usize, bodies: Range<usize>) -> Option<Content> {
        let Plan::Show(present) = &pass.plans[LaneId::Present as usize] else { return None };
        let content = present.steady_content(block)?;
        let shown = pass.plans.iter().zip(pass.is_wanted).filter_map(|(plan, is_wanted)| match plan {
            Plan::Show(shot) if is_wanted => Some(&shot.to),
            _ => None,
        });
        let is_present =
            |still: &Still<G>| bodies.clone().all(|body| self.lane_of(still.owner(body)) == LaneId::Present);
        let has_one_lane = !pass.is_wanted[1..].contains(&true);
        (has_one_lane || shown.chain([&pass.newest]).all(is_present)).then_some(content)
    }

    fn update_slot(&mut self, pass: &Pass<G>, slot: usize) {
        let last = self.tracks.each_ref().map(|tracks| tracks.get(slot).copied());
        for (lane, plan) in pass.plans.iter().enumerate() {
            let track = match plan {
                Plan::Show(shot) if pass.is_wanted[lane] => self.retrack(pass, shot, lane, slot, &last),
                Plan::Wait => last[lane].map(|last| last.with_offset(last.offset.faded(pass.fade))),
                _ => None,
            };
            self.tracks[lane].set(slot, track);
        }
    }

    /// What `lane` now draws in `slot`, given what every lane drew there before.
    fn retrack(
        &mut self,
        pass: &Pass<G>,
        shot: &Shot<G>,
        lane: usize,
        slot: usize,
        last: &[Option<Track>; LANES],
    ) -> Option<Track> {
        let sample = shot.to.sample(slot)?;
        // The newest frame says who owns a thing, or one that changes hands would be on two lanes at once, or on none.
        let is_same = |now: &Sample| (now.name.id, now.name.tag) == (sample.name.id, sample.name.tag);
        let owner = pass.newest.sample(slot).filter(is_same).unwrap_or(sample).owner;
        if self.lane_of(owner) as usize != lane {
            return None;
        }
        let track = shot.track(slot, sample, last[lane].as_ref());
        let same = |was: usize| last[was].as_ref().filter(|last| last.name == sample.name).map(|last| (was, last));
        let Some((was, last)) = (0..LANES).find_map(same) else { return Some(track) };
        let last_share = pass.last_shares[was];
        let jump = if was == lane {
            shot.correction(slot, last, last_share).unwrap_or_default()
        } else {
            last.simulated(last_share).minus(track.simulated(self.lanes[lane].share))
        };
        let offset = if self.feel.smooths() { last.offset.faded(pass.fade).plus(jump) } else { Pose::default() };
        // A game's values have units of their own, so only bodies are measured.
        let too_far = slot >= G::VALUES && self.measure(Some(jump).filter(|_| was == lane), offset);
        Some(if too_far { track } else { track.with_offset(offset) })
    }

    /// Counts a body's correction, and says whether its offset is too long to glide.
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
