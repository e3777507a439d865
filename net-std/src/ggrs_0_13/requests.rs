//! Carries out GGRS's requests to save, load and advance on a timeline, which holds the states itself.

use ggrs::{Frame, GgrsRequest, InputStatus};
use smallvec::SmallVec;
use tickback::{InputRow, Inputs, SimError, Simulate, Timeline};

use super::error::AdapterError;
use super::session::Stock;

/// A frame is confirmed only after the requests that GGRS made on the strength of it, which play one frame more.
pub const WINDOW_MARGIN: u32 = 1;

/// What one [`Adapter::advance`](super::Adapter::advance) did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Advanced {
    /// How many frames were undone and played again.
    pub rolled_back: u32,
    /// GGRS played no new frame: it is a whole window ahead of a peer, or a spectator waits for its host. It keeps the
    /// input that it was first offered.
    pub stalled: bool,
}

/// Ties GGRS's frames and player handles to a timeline's frames and seats.
#[derive(Clone, Debug)]
pub(crate) struct Mapping {
    pub(crate) first_frame: u32,
    /// The GGRS frame that `first_frame` stands for.
    pub(crate) first_ggrs_frame: Frame,
    /// By handle.
    pub(crate) seats: SmallVec<[usize; 8]>,
}

impl Mapping {
    /// The timeline's number for a frame of GGRS, which counts on after the timeline has stopped at the match's end.
    pub(crate) fn frame(&self, ggrs_frame: Frame) -> u32 {
        self.first_frame.saturating_add_signed(ggrs_frame - self.first_ggrs_frame)
    }

    /// Advances GGRS, carries out its requests and confirms what it can. `fill` is given a frame, a handle and its
    /// input, and writes that player's input and command to the row. `play` advances the timeline.
    pub(crate) fn serve<'s, S: Simulate<'s>, C: ggrs::Config>(
        &self,
        mut ggrs: Stock<C>,
        timeline: &mut Timeline<'s, S>,
        mut fill: impl FnMut(u32, usize, &C::Input, &mut InputRow) -> Result<(), SimError>,
        mut play: impl FnMut(&mut Timeline<'s, S>, Inputs) -> Result<(), SimError>,
    ) -> Result<Advanced, AdapterError> {
        self.check(&ggrs, timeline.window())?;
        let newest = self.frame(ggrs.frame());
        // A sync test rolls back before it saves the newest frame, so it would never see a tick's first result.
        let first_result = matches!(ggrs, Stock::SyncTest(_)).then(|| timeline.checksum(newest)).flatten();
        let (mut frame, mut rolled_back) = (newest, 0);
        let mut row = InputRow::new(timeline.sim().layout());
        let requests = ggrs.advance_frame()?;
        let could_be_sparse = could_be_sparse(&requests, ggrs.first_unconfirmed());
        for request in requests {
            match request {
                GgrsRequest::SaveGameState { cell, frame: saved } => {
                    let checksum = first_result.filter(|_| frame == newest).or_else(|| {
                        ggrs.compares_checksums().then(|| timeline.checksum(frame.min(timeline.frame())))?
                    });
                    cell.save(saved, None, checksum.map(u128::from));
                }
                GgrsRequest::LoadGameState { frame: loaded, .. } => {
                    // With sparse saving, GGRS goes back to its last save. The confirmed frames since are skipped.
                    frame = self.frame(loaded);
                    if frame < timeline.confirmed() && !could_be_sparse {
                        return Err(AdapterError::DisputedDisconnect { frame });
                    }
                    let target = frame.clamp(timeline.confirmed(), timeline.frame());
                    rolled_back += timeline.frame() - target;
                    timeline.rewind(target)?;
                }
                GgrsRequest::AdvanceFrame { inputs } => {
                    for (handle, (&seat, (input, status))) in self.seats.iter().zip(&inputs).enumerate() {
                        if *status == InputStatus::Disconnected {
                            row.set(seat, None)?;
                        } else {
                            fill(frame, handle, input, &mut row)?;
                        }
                    }
                    let found = timeline.frame();
                    if frame >= newest.min(timeline.confirmed()) {
                        play(timeline, row.inputs())?;
                    }
                    if found != frame && found != timeline.frame() {
                        return Err(AdapterError::OutOfStep { expected: frame, found });
                    }
                    if let Stock::Spectator(_) = ggrs {
                        // It catches up by more frames at a time than a window holds.
                        timeline.confirm(timeline.frame())?;
                    }
                    frame += 1;
                }
            }
        }
        // GGRS never delivers a correct prediction again, so the inputs last played are the final ones.
        timeline.confirm(self.frame(ggrs.first_unconfirmed()).clamp(timeline.confirmed(), timeline.frame()))?;
        Ok(Advanced { rolled_back, stalled: frame == newest })
    }

    fn check<C: ggrs::Config>(&self, ggrs: &Stock<C>, window: u32) -> Result<(), AdapterError> {
        let needed = ggrs.deepest_rollback() + WINDOW_MARGIN as usize;
        if (window as usize) < needed {
            Err(AdapterError::WindowTooSmall { window, needed })
        } else if self.seats.len() < ggrs.players() {
            Err(AdapterError::NoSeat(self.seats.len()))
        } else if matches!(ggrs, Stock::Peer(session) if session.in_lockstep_mode()) && ggrs.compares_checksums() {
            Err(AdapterError::DetectionInLockstep)
        } else {
            Ok(())
        }
    }
}

/// GGRS has no way to ask. With sparse saving it saves one frame at a time, and only a confirmed one.
fn could_be_sparse<C: ggrs::Config>(requests: &[GgrsRequest<C>], first_unconfirmed: Frame) -> bool {
    let mut saved = requests.iter().filter_map(|request| match request {
        GgrsRequest::SaveGameState { frame, .. } => Some(*frame),
        _ => None,
    });
    saved.next().is_none_or(|first| first < first_unconfirmed && saved.all(|frame| frame == first))
}
