//! The tracks of one playhead.

use bytemuck::Zeroable;

use super::track::Track;
use crate::storage::Buf;
use crate::{Error, Memory};

/// What one playhead draws, by slot: the game's values, then the bodies by index.
///
/// On the heap it reaches only as far as the playhead has drawn, so a playhead that is not in use takes no memory.
pub(super) struct Tracks<'s> {
    /// Those from `used` on are blank.
    tracks: Buf<'s, Track>,
    used: usize,
}

impl<'s> Tracks<'s> {
    pub(super) fn new(memory: &mut Memory<'s>, slots: usize) -> Result<Self, Error> {
        Ok(Self { tracks: memory.take_growing(slots)?, used: 0 })
    }

    /// No slot from this one on is drawn.
    pub(super) fn used(&self) -> usize {
        self.used
    }

    pub(super) fn get(&self, slot: usize) -> Option<&Track> {
        self.tracks[..self.used].get(slot).filter(|track| track.is_live())
    }

    /// Borrowed storage has room for the world that the view was built for, and shows no slot past that.
    pub(super) fn set(&mut self, slot: usize, track: Option<Track>) {
        match track {
            Some(track) if self.tracks.grow(slot + 1) => {
                (self.tracks[slot], self.used) = (track, self.used.max(slot + 1));
            }
            // A blank is not written again, so that pages with nothing on them stay untouched.
            None if self.get(slot).is_some() => self.tracks[slot] = Track::zeroed(),
            _ => {}
        }
    }

    /// Lowers `used` past the blanks at the end.
    pub(super) fn trim(&mut self) {
        self.used = self.tracks[..self.used].iter().rposition(Track::is_live).map_or(0, |last| last + 1);
    }

    pub(super) fn clear(&mut self) {
        self.tracks[..core::mem::take(&mut self.used)].fill(Track::zeroed());
    }
}

#[cfg(feature = "alloc")]
impl Clone for Tracks<'static> {
    fn clone(&self) -> Self {
        Self { tracks: Buf::Owned(self.tracks[..self.used].into()), used: self.used }
    }

    fn clone_from(&mut self, source: &Self) {
        if !self.tracks.grow(source.used) {
            return *self = source.clone();
        }
        self.tracks[..source.used].copy_from_slice(&source.tracks[..source.used]);
        self.tracks[source.used..self.used.max(source.used)].fill(Track::zeroed());
        self.used = source.used;
    }
}
