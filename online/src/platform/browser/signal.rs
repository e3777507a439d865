//! What the two ends of a link tell each other through the service: one description each, and then their candidates.

use serde::{Deserialize, Serialize};
use tickback_rooms_protocol::{decode, encode};

const MAX_SIGNAL_BYTES: usize = 4000;

#[derive(Serialize, Deserialize)]
pub(super) enum Signal<'a> {
    /// In SDP: the caller's offer, or the other end's answer.
    Description(&'a str),
    /// An ICE candidate: an address at which the sender may be reached.
    Candidate(&'a str),
}

impl<'a> Signal<'a> {
    pub(super) fn to_bytes(&self) -> Option<Vec<u8>> {
        Some(encode(self)).filter(|bytes| bytes.len() <= MAX_SIGNAL_BYTES)
    }

    /// Refuses a description that asks for sound or video, or that would slip candidates past their limit.
    pub(super) fn from_bytes(bytes: &'a [u8]) -> Option<Self> {
        decode(bytes).filter(|signal| match signal {
            Self::Description(sdp) => {
                let media = sdp.lines().filter(|line| line.starts_with("m="));
                media.map(|line| line.starts_with("m=application ")).eq([true]) && !sdp.lines().any(is_candidate)
            }
            Self::Candidate(_) => true,
        })
    }
}

/// A browser adds candidates to its description as it finds them. They are sent one by one instead.
pub(super) fn without_candidates(sdp: &str) -> String {
    sdp.split_inclusive('\n').filter(|line| !is_candidate(line)).collect()
}

fn is_candidate(line: &str) -> bool {
    line.starts_with("a=candidate")
}
