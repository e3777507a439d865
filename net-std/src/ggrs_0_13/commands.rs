//! Commands, cut into numbered fragments that travel in GGRS's inputs on consecutive frames.
//!
//! An input repeats its player's latest fragment until there is another, so GGRS predicts it rightly and its XOR
//! encoding sends nothing for it. A fragment therefore counts only the first time that it is played, and that is never
//! a prediction. A command takes effect on the frame of its last fragment.
//!
//! GGRS repeats inputs when the input delay rises, and drops some when it falls. The sender plays its own inputs too, so
//! it sees any gap as every receiver does, and sends again from there (go-back-N).

use std::collections::VecDeque;

use tickback::InputLayout;

pub(super) const FRAGMENT_BYTES: usize = 32;
const HEADER_BYTES: usize = 2;
const PAYLOAD_BYTES: usize = FRAGMENT_BYTES - HEADER_BYTES;
const IS_LAST: u8 = 0x80;

/// A number from 1 to 255, or 0 for no fragment; the payload's length, with [`IS_LAST`]; and the payload.
pub(super) type Fragment = [u8; FRAGMENT_BYTES];

fn number_after(number: u8) -> u8 {
    number % 255 + 1
}

/// How fast one player may send. Each of GGRS's datagrams repeats every input that is not yet acknowledged.
#[derive(Clone, Copy)]
pub(super) struct Allowance {
    /// The most that fragments may add to a datagram,
    pub(super) bytes: usize,
    /// if it holds this many frames.
    pub(super) frames: u32,
}

/// What GGRS's run-length encoding spends on one fragment after another: a byte for each run, and the literal bytes.
fn encoded_bytes(old: &Fragment, new: &Fragment) -> usize {
    let xor: Fragment = std::array::from_fn(|index| old[index] ^ new[index]);
    let is_literal = |byte: &u8| !matches!(byte, 0 | 255);
    let runs = xor.chunk_by(|a, b| a == b || (is_literal(a) && is_literal(b))).count();
    // It also splits the run of zeros that it replaces.
    1 + runs + xor.iter().filter(|byte| is_literal(byte)).count()
}

/// One player's commands. Only the machine that plays the seat uses the sending half.
#[derive(Clone, Debug, Default)]
pub(super) struct CommandStream {
    /// Fragments that have not been played here. The first `in_flight` have been given to GGRS.
    outgoing: VecDeque<Fragment>,
    in_flight: usize,
    queued_commands: usize,
    last_queued: u8,
    latest: Fragment,
    /// GGRS keeps the first input that it is offered for a frame, so `latest` changes once a frame at most.
    offered_on: Option<u32>,
    /// The frame and the encoded size of each recent fragment.
    spent: VecDeque<(u32, usize)>,

    last_seen: u8,
    /// The frames before this one have no fragment that is new.
    next_frame: u32,
    last_accepted: u8,
    partial: Vec<u8>,
    /// Whole commands by rising frame, while a rollback can reach them.
    complete: VecDeque<(u32, Box<[u8]>)>,
}

impl CommandStream {
    pub(super) fn queued_commands(&self) -> usize {
        self.queued_commands
    }

    pub(super) fn next_frame(&self) -> u32 {
        self.next_frame
    }

    pub(super) fn queue(&mut self, mut command: &[u8]) {
        self.queued_commands += 1;
        loop {
            let payload;
            (payload, command) = command.split_at(command.len().min(PAYLOAD_BYTES));
            self.last_queued = number_after(self.last_queued);
            let mut fragment = [0; FRAGMENT_BYTES];
            fragment[0] = self.last_queued;
            fragment[1] = payload.len() as u8 | if command.is_empty() { IS_LAST } else { 0 };
            fragment[HEADER_BYTES..][..payload.len()].copy_from_slice(payload);
            self.outgoing.push_back(fragment);
            if command.is_empty() {
                return;
            }
        }
    }

    /// The fragment for the input that is offered on `frame`.
    pub(super) fn offer(&mut self, frame: u32, allowance: Allowance) -> Fragment {
        if self.offered_on.replace(frame) != Some(frame)
            && let Some(next) = self.outgoing.get(self.in_flight)
        {
            self.spent.retain(|&(sent_on, _)| frame.saturating_sub(sent_on) < allowance.frames);
            let (spent, cost) =
                (self.spent.iter().map(|spent| spent.1).sum::<usize>(), encoded_bytes(&self.latest, next));
            if spent == 0 || spent + cost <= allowance.bytes {
                (self.latest, self.in_flight) = (*next, self.in_flight + 1);
                self.spent.push_back((frame, cost));
            }
        }
        self.latest
    }

    /// Takes the fragment that `frame` is played with, and returns the frame's command. No rollback is deeper than
    /// `window`. Bytes that no sender would write give the same result on every machine.
    pub(super) fn play(&mut self, frame: u32, fragment: &Fragment, layout: InputLayout, window: u32) -> Option<&[u8]> {
        let number = fragment[0];
        if frame >= self.next_frame && number != 0 && number != self.last_seen {
            (self.last_seen, self.next_frame) = (number, frame.saturating_add(1));
            if number == number_after(self.last_accepted) {
                self.accept(frame, fragment, layout);
            } else if self.outgoing.iter().take(128).any(|waiting| waiting[0] == number) {
                // GGRS queues fewer than 128 inputs, so this is a fragment after a gap, and not an old one.
                self.in_flight = 0;
            }
        }
        while self.complete.pop_front_if(|(on, _)| frame.saturating_sub(*on) > window).is_some() {}
        self.complete.iter().find(|(on, _)| *on == frame).map(|(_, command)| &command[..])
    }

    fn accept(&mut self, frame: u32, fragment: &Fragment, layout: InputLayout) {
        let (len, is_last) = (usize::from(fragment[1] & !IS_LAST).min(PAYLOAD_BYTES), fragment[1] & IS_LAST != 0);
        self.last_accepted = fragment[0];
        if self.partial.len() <= layout.command_bytes() {
            self.partial.extend(&fragment[HEADER_BYTES..][..len]);
        }
        if is_last {
            let command = std::mem::take(&mut self.partial);
            self.complete.extend(layout.check_command(command.len()).is_ok().then(|| (frame, command.into())));
        }
        if self.outgoing.pop_front_if(|first| first == fragment).is_some() {
            self.in_flight = self.in_flight.saturating_sub(1);
            self.queued_commands -= usize::from(is_last);
        }
    }
}
