//! Both sides of the latest desync, each as a clip: a short replay with the state of every frame.

use std::io::Write;
use std::ops::RangeInclusive;

use tickback::Simulate;
use tracing::warn;

use super::History;
use crate::replay::{self, Header, ReplayError};
use crate::{Notice, PeerId};

#[derive(Default)]
pub(crate) struct Evidence {
    pub(crate) own: Option<Vec<u8>>,
    pub(crate) rivals: Vec<(PeerId, Vec<u8>)>,
}

impl<S: Simulate<'static>> History<S> {
    pub(crate) fn note_desync(&mut self, frame: u32, peer: PeerId) {
        warn!(frame, peer = peer.0, "the states differ");
        self.notices.push(Notice::Desync { frame, peer });
    }

    /// The frames that are still held since `agreed`, the last on which the two sides were the same.
    pub(crate) fn frames_since(&self, agreed: u32) -> RangeInclusive<u32> {
        agreed.clamp(self.timeline.oldest(), self.confirmed())..=self.confirmed()
    }

    /// A clip of [those frames](Self::frames_since). It is empty if they cannot be written.
    pub(crate) fn clip_since(&mut self, agreed: u32) -> Vec<u8> {
        let from = *self.frames_since(agreed).start();
        replay::clip(&mut self.timeline, from).unwrap_or_default()
    }

    /// Keeps our side of a new desync, and adds it to the recording.
    pub(crate) fn keep_own_clip(&mut self, agreed: u32, clip: Vec<u8>) {
        let from = *self.frames_since(agreed).start();
        self.evidence.own = Some(clip);
        self.with_recorder(|recorder, timeline| recorder.add_evidence(timeline, from));
    }

    pub(crate) fn keep_rival_clip(&mut self, peer: PeerId, clip: Vec<u8>) {
        if !clip.is_empty() {
            self.notices.push(Notice::Evidence { peer });
            self.evidence.rivals.retain(|(rival, _)| *rival != peer);
            self.evidence.rivals.push((peer, clip));
        }
    }

    /// Before any desync, it writes the latest frames.
    pub(crate) fn write_evidence(&mut self, header: Header, out: impl Write) -> Result<(), ReplayError> {
        let timeline = &mut self.timeline;
        let own = match &self.evidence.own {
            Some(clip) if !clip.is_empty() => clip,
            _ => &replay::clip(timeline, timeline.oldest())?,
        };
        let rivals = self.evidence.rivals.iter().map(|(_, clip)| &clip[..]);
        replay::write_clips(header, timeline.sim().layout(), own, rivals, out)
    }
}
