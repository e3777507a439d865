//! One epoch's GGRS session, fed with the moves that the link has delivered.
//!
//! A machine's *moves* for a frame are an [`Inputs`] with just that machine's seats, in order. No datagram reaches
//! GGRS: it is handed moves in order, of the right size, and never past the frame that it is about to play. It
//! therefore sees no loss, no disconnect and nothing malformed, and none of its timers matters.

mod socket;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::time::Duration;

use ggrs::{Frame, GgrsRequest, P2PSession, PlayerType, SessionBuilder, SessionState};
use serde::{Deserialize, Serialize};
use tickback::{Input, InputRow, Inputs, MAX_INPUT_BYTES, SimError, Simulate, Timeline};

use crate::NetError;
use crate::ggrs_0_13::{Advanced, GgrsSession, Mapping, ggrs};
use crate::input::Seats;
use socket::{Address, Body, Socket, encode, refusal};

/// GGRS queues 128 inputs a player: the window, the confirmed frame and the one before that.
pub(super) const MAX_WINDOW: u32 = 126;
/// GGRS can panic when it drops a peer, so it is never allowed to.
const GGRS_TIMEOUT: Duration = Duration::from_secs(10 * 365 * 24 * 3600);
/// GGRS takes five, after the round in which it first asks.
const MAX_HANDSHAKE_ROUNDS: usize = 16;

/// What GGRS sees of one seat's move. A command is never predicted, so its mark is enough to cause the rollback.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
struct MarkedInput {
    input: [u8; MAX_INPUT_BYTES],
    has_command: bool,
}

impl MarkedInput {
    fn new(input: Option<&[u8]>, has_command: bool) -> Self {
        Self { input: Input::from_slice(input.unwrap_or_default()), has_command }
    }
}

struct Config<I>(PhantomData<fn() -> I>);

impl<I: Input> ggrs::Config for Config<I> {
    type Input = MarkedInput;
    type InputPredictor = Self;
    type State = ();
    type Address = Address;
}

impl<I: Input> ggrs::InputPredictor<MarkedInput> for Config<I> {
    fn predict(previous: MarkedInput) -> MarkedInput {
        MarkedInput::new(Some(I::from_slice(&previous.input).predict().to_bytes().as_ref()), false)
    }
}

struct Remote {
    seats: Seats,
    /// The first of GGRS's frames that has not been handed over.
    next: Frame,
    /// The encoded inputs of the frame before it.
    last: Vec<u8>,
}

pub(super) struct Bridge<I: Input> {
    ggrs: P2PSession<Config<I>>,
    mapping: Mapping,
    socket: Socket,
    own: Seats,
    remotes: Vec<Remote>,
    /// The commands of the unconfirmed frames, by frame and seat.
    commands: BTreeMap<(u32, usize), Box<[u8]>>,
}

impl<I: Input> Bridge<I> {
    /// Starts an epoch at frame `start`. `before` are the whole match's inputs of the frame before it. GGRS is given
    /// them as its frame 0, which is not played, so that it predicts held buttons to stay held.
    pub(super) fn new(
        start: u32,
        own: Seats,
        others: &[Seats],
        window: u32,
        before: Option<Inputs>,
    ) -> Result<Self, NetError> {
        SimError::check_range("prediction window", window as usize, 2..=MAX_WINDOW as usize)?;
        let roster = own | others.iter().copied().collect();
        let mut builder = SessionBuilder::new()
            .with_num_players(roster.len())
            .map_err(refusal)?
            .with_max_prediction_window(window as usize)
            .with_disconnect_timeout(GGRS_TIMEOUT);
        for (handle, seat) in roster.iter().enumerate() {
            let holder = others.iter().find(|seats| seats.has(seat));
            let player = holder.map_or(PlayerType::Local, |seats| PlayerType::Remote(seats.lowest()));
            builder = builder.add_player(player, handle).map_err(refusal)?;
        }
        let socket = Socket::new();
        let mut bridge = Self {
            ggrs: builder.start_p2p_session(socket.clone()).map_err(refusal)?,
            mapping: Mapping { first_frame: start, first_ggrs_frame: 1, seats: roster.iter().collect() },
            socket,
            own,
            remotes: others.iter().map(|&seats| Remote { seats, next: 0, last: Vec::new() }).collect(),
            commands: BTreeMap::new(),
        };
        bridge.shake_hands()?;
        bridge.prime(before)?;
        Ok(bridge)
    }

    fn shake_hands(&mut self) -> Result<(), NetError> {
        for _ in 0..MAX_HANDSHAKE_ROUNDS {
            if self.ggrs.current_state() == SessionState::Running {
                self.socket.end_handshake();
                return Ok(());
            }
            self.socket.answer_handshake()?;
            self.ggrs.poll_remote_clients();
        }
        Err(refusal("the answers to its handshake were not accepted"))
    }

    fn prime(&mut self, before: Option<Inputs>) -> Result<(), NetError> {
        let held = |seats: Seats| -> Vec<_> {
            seats.iter().map(|seat| MarkedInput::new(before.and_then(|inputs| inputs.bytes(seat)), false)).collect()
        };
        for index in 0..self.remotes.len() {
            self.deliver(index, &held(self.remotes[index].seats))?;
        }
        self.offer(&held(self.own))?;
        for request in self.ggrs.advance_frame().map_err(refusal)? {
            if let GgrsRequest::SaveGameState { cell, frame } = request {
                cell.save(frame, None, None);
            }
        }
        self.check_accepted(0)
    }

    pub(super) fn start(&self) -> u32 {
        self.mapping.first_frame
    }

    /// The frame to be played next. It counts on past the end of the match.
    pub(super) fn frame(&self) -> u32 {
        self.mapping.frame(self.ggrs.current_frame())
    }

    /// Hands over the `moves` of the machine with these seats, frame by frame, up to the frame to be played next.
    pub(super) fn feed<'a>(&mut self, seats: Seats, moves: impl Fn(u32) -> Option<Inputs<'a>>) -> Result<(), NetError> {
        let Some(index) = self.remotes.iter().position(|remote| remote.seats == seats) else { return Ok(()) };
        while self.remotes[index].next <= self.ggrs.current_frame() {
            let frame = self.mapping.frame(self.remotes[index].next);
            let Some(moves) = moves(frame) else { break };
            let inputs = self.keep_commands(frame, seats, moves)?;
            self.deliver(index, &inputs)?;
        }
        Ok(())
    }

    /// Corrects wrong predictions, and plays the next frame unless the window is full. After a stall, `own` must be
    /// the same moves again.
    pub(super) fn advance<S: Simulate<'static, Input = I>>(
        &mut self,
        own: Inputs,
        timeline: &mut Timeline<'static, S>,
        play: impl FnMut(&mut Timeline<'static, S>, Inputs) -> Result<(), SimError>,
    ) -> Result<Advanced, NetError> {
        let offered = self.ggrs.current_frame();
        let inputs = self.keep_commands(self.frame(), self.own, own)?;
        self.offer(&inputs)?;
        let fill = |frame, handle: usize, marked: &MarkedInput, row: &mut InputRow| {
            let seat = self.mapping.seats[handle];
            let command = self.commands.get(&(frame, seat)).filter(|_| marked.has_command);
            row.set(seat, Some(&marked.input))?;
            row.set_command_bytes(seat, command.map(Box::as_ref))
        };
        let advanced = self.mapping.serve(self.ggrs.stock(), timeline, fill, play)?;
        self.ggrs.events().for_each(drop);
        self.check_accepted(offered)?;
        // By GGRS's count, since the timeline confirms nothing past the end of the match.
        let unconfirmed = self.mapping.frame((self.ggrs.confirmed_frame() + 1).min(self.ggrs.current_frame()));
        while let Some(oldest) = self.commands.first_entry().filter(|entry| entry.key().0 < unconfirmed) {
            oldest.remove();
        }
        Ok(advanced)
    }

    /// Stores the commands of a machine's moves, and returns what GGRS is to see.
    fn keep_commands(&mut self, frame: u32, seats: Seats, moves: Inputs) -> Result<Vec<MarkedInput>, SimError> {
        SimError::check_range("seats in a machine's moves", moves.seats(), seats.len()..=seats.len())?;
        let mark = |(index, seat)| {
            let command = moves.command_bytes(index);
            self.commands.extend(command.map(|command| ((frame, seat), command.into())));
            MarkedInput::new(moves.bytes(index), command.is_some())
        };
        Ok(seats.iter().enumerate().map(mark).collect())
    }

    fn offer(&mut self, inputs: &[MarkedInput]) -> Result<(), NetError> {
        let handles = self.mapping.seats.iter().enumerate().filter(|&(_, &seat)| self.own.has(seat));
        handles
            .zip(inputs)
            .try_for_each(|((handle, _), &input)| self.ggrs.add_local_input(handle, input))
            .map_err(refusal)
    }

    fn deliver(&mut self, index: usize, inputs: &[MarkedInput]) -> Result<(), NetError> {
        let remote = &mut self.remotes[index];
        // Postcard writes bytes and flags as GGRS's bincode does.
        let bytes = inputs.iter().map(encode).collect::<Result<Vec<_>, _>>()?.concat();
        let body = Body::input(self.mapping.seats.len(), remote.next, &bytes, &remote.last)?;
        self.socket.deliver(remote.seats.lowest(), &body)?;
        (remote.next, remote.last) = (remote.next + 1, bytes);
        Ok(())
    }

    /// GGRS only logs an input message that it cannot read, and the match would stall with no cause given.
    fn check_accepted(&self, offered: Frame) -> Result<(), NetError> {
        let complete = self.remotes.iter().map(|remote| remote.next - 1).fold(offered, Frame::min);
        let accepted = self.ggrs.confirmed_frame();
        if accepted == complete {
            return Ok(());
        }
        Err(refusal(format_args!("the inputs of frame {} did not decode", self.mapping.frame(accepted + 1))))
    }
}
