//! Each machine's inputs and commands by frame, and the byte stream that carries them to one member for one epoch.
//!
//! In the stream a move is a mask, with a bit for each input byte that changed and one for a command; then those
//! bytes; then any command after its length. Every byte string is a valid stream, and it can be cut anywhere.

use std::collections::VecDeque;

use smallvec::SmallVec;
use tickback::{InputLayout, MAX_INPUT_BYTES};

use super::wire::Segment;

pub(super) const SEGMENT_BYTES: usize = 1024;
/// The most datagrams' worth of moves that go to one member at a time.
const MAX_SEGMENTS: usize = 16;
/// More than any machine can be ahead: a window and an input delay on each side.
const MAX_FRAMES_AHEAD: u32 = 256;
/// More than one frame's moves of 64 seats.
const MAX_UNREAD_BYTES: usize = 16 << 10;

pub(super) type Command = SmallVec<[u8; 16]>;

/// What one seat does on one frame.
#[derive(Clone, Default)]
pub(super) struct Move {
    pub(super) input: [u8; MAX_INPUT_BYTES],
    pub(super) command: Option<Command>,
}

/// One machine's moves on one frame, in the order of its seats.
pub(super) type Moves = SmallVec<[Move; 1]>;

/// One machine's moves on consecutive frames. A move never changes while its machine stays in the roster, so the track
/// outlives epochs, and a change of roster loses no press and repeats no command.
#[derive(Default)]
pub(super) struct Track {
    first: u32,
    frames: VecDeque<Moves>,
}

impl Track {
    pub(super) fn end(&self) -> u32 {
        self.first.saturating_add(self.frames.len() as u32)
    }

    pub(super) fn get(&self, frame: u32) -> Option<&Moves> {
        self.frames.get(frame.checked_sub(self.first)? as usize)
    }

    pub(super) fn since(&self, frame: u32) -> impl Iterator<Item = &Moves> {
        self.frames.iter().skip(frame.saturating_sub(self.first) as usize)
    }

    pub(super) fn push(&mut self, moves: Moves) {
        self.frames.push_back(moves);
    }

    /// A track that ends before `frame` goes on from there.
    pub(super) fn discard_before(&mut self, frame: u32) {
        self.frames.drain(..self.frames.len().min(frame.saturating_sub(self.first) as usize));
        self.first = self.first.max(frame);
    }
}

/// Both directions of the exchange with one member.
#[derive(Default)]
pub(super) struct Stream {
    last_sent: Moves,
    acked: u64,
    unacked: Vec<u8>,
    last_read: Moves,
    received: u64,
    unread: Vec<u8>,
    next_frame: u32,
}

impl Stream {
    pub(super) fn new(start: u32, own_seats: usize, their_seats: usize) -> Self {
        let blank = |seats| Moves::from_elem(Move::default(), seats);
        Self { last_sent: blank(own_seats), last_read: blank(their_seats), next_frame: start, ..Self::default() }
    }

    pub(super) fn unacked_bytes(&self) -> usize {
        self.unacked.len()
    }

    /// Adds the next frame's own moves.
    pub(super) fn write(&mut self, moves: &Moves, layout: InputLayout) {
        let len = layout.input_bytes();
        for (new, old) in moves.iter().zip(&self.last_sent) {
            let changed = (0..len).filter(|&index| new.input[index] != old.input[index]);
            let mask = changed.clone().chain(new.command.is_some().then_some(len)).map(|bit| 1 << bit).sum::<u64>();
            self.unacked.extend(&mask.to_le_bytes()[..mask_bytes(layout)]);
            self.unacked.extend(changed.map(|index| new.input[index]));
            if let Some(command) = &new.command {
                self.unacked.push(command.len() as u8);
                self.unacked.extend(command);
            }
        }
        self.last_sent.clone_from(moves);
    }

    /// What is not yet acknowledged. There is always one segment, to carry our own acknowledgement.
    pub(super) fn segments(&self) -> impl Iterator<Item = Segment<&[u8]>> {
        let parts = self.unacked.chunks(SEGMENT_BYTES).chain(self.unacked.is_empty().then_some(&[][..]));
        let offsets = (self.acked..).step_by(SEGMENT_BYTES);
        offsets.zip(parts).take(MAX_SEGMENTS).map(|(offset, bytes)| Segment { ack: self.received, offset, bytes })
    }

    pub(super) fn hear(&mut self, segment: &Segment<Vec<u8>>) {
        let acked = segment.ack.saturating_sub(self.acked).min(self.unacked.len() as u64);
        self.unacked.drain(..acked as usize);
        self.acked += acked;
        let known = self.received.checked_sub(segment.offset).and_then(|known| usize::try_from(known).ok());
        if let Some(new) = known.and_then(|known| segment.bytes.get(known..))
            && self.unread.len() < MAX_UNREAD_BYTES
        {
            self.unread.extend(new);
            self.received += new.len() as u64;
        }
    }

    /// Moves the frames that have arrived whole to the member's track.
    pub(super) fn read(&mut self, track: &mut Track, confirmed: u32, layout: InputLayout) {
        let mut rest = &self.unread[..];
        while self.next_frame < confirmed.saturating_add(MAX_FRAMES_AHEAD) {
            let mut bytes = rest;
            let Some(moves) = self.last_read.iter().map(|last| read_move(&mut bytes, last, layout)).collect() else {
                break;
            };
            (rest, self.last_read) = (bytes, moves);
            if self.next_frame == track.end() {
                track.push(self.last_read.clone());
            }
            self.next_frame += 1;
        }
        self.unread.drain(..self.unread.len() - rest.len());
    }
}

fn mask_bytes(layout: InputLayout) -> usize {
    (layout.input_bytes() + 1).div_ceil(8)
}

fn read_move(bytes: &mut &[u8], last: &Move, layout: InputLayout) -> Option<Move> {
    let mask = bytes.split_off(..mask_bytes(layout))?;
    let is_set = |bit: &usize| mask[bit / 8] >> (bit % 8) & 1 == 1;
    let mut new = Move { input: last.input, command: None };
    for index in (0..layout.input_bytes()).filter(is_set) {
        new.input[index] = *bytes.split_off_first()?;
    }
    if is_set(&layout.input_bytes()) {
        let len = usize::from(*bytes.split_off_first()?);
        let command = bytes.split_off(..len)?;
        new.command = layout.check_command(len).is_ok().then(|| command.into());
    }
    Some(new)
}
