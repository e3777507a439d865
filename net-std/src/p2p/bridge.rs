//! One epoch's GGRS session, and the socket that plays the other machines' part for it.
//!
//! No datagram reaches GGRS. The bridge answers its handshake, and writes its input messages from moves that the link
//! has delivered: in order, of the right size, and never past the frame that GGRS is about to play. GGRS therefore sees
//! no loss, no disconnect and nothing malformed, and none of its timers matters.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use ggrs::{Frame, GgrsRequest, P2PSession, PlayerType, SessionBuilder, SessionState};
use serde::{Deserialize, Serialize};
use tickback::{Input, Inputs, Simulate};

use super::history::{self, History};
use super::moves::{Move, Track};
use crate::ggrs_0_13::{Adapter, AdapterError, Advanced, Config, WireInput};
use crate::input::Seats;
use crate::link::encode;

/// GGRS can panic when it drops a peer, so it is never allowed to.
const GGRS_TIMEOUT: Duration = Duration::from_secs(10 * 365 * 24 * 3600);
/// GGRS takes five.
const MAX_HANDSHAKE_ROUNDS: usize = 16;

/// A machine's address in GGRS is its lowest seat.
type Address = usize;

/// The first kinds of `ggrs::Message`, whose fields are private but serialise like these. A magic number precedes.
#[derive(Serialize, Deserialize)]
enum Mirror {
    SyncRequest(u32),
    SyncReply(u32),
    Input { statuses: Vec<(bool, Frame)>, disconnect: bool, start: Frame, ack: Frame, bytes: Vec<u8> },
}

#[derive(Default)]
struct Trays {
    incoming: Vec<(Address, ggrs::Message)>,
    handshake_done: bool,
}

impl Trays {
    fn deliver(&mut self, from: Address, body: &Mirror) {
        self.incoming.extend(postcard::from_bytes(&encode(&(1u16, body))).map(|message| (from, message)));
    }
}

/// A mutex, because another crate can switch on GGRS's `sync-send` feature.
#[derive(Clone, Default)]
struct Socket(Arc<Mutex<Trays>>);

impl Socket {
    fn trays(&self) -> MutexGuard<'_, Trays> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl ggrs::NonBlockingSocket<Address> for Socket {
    fn send_to(&mut self, message: &ggrs::Message, to: &Address) {
        let mut trays = self.trays();
        if !trays.handshake_done
            && let Ok((_, Mirror::SyncRequest(number))) = postcard::from_bytes::<(u16, _)>(&encode(message))
        {
            trays.deliver(*to, &Mirror::SyncReply(number));
        }
    }

    fn receive_all_messages(&mut self) -> Vec<(Address, ggrs::Message)> {
        std::mem::take(&mut self.trays().incoming)
    }
}

struct Remote {
    seats: Seats,
    next: Frame,
    last: Vec<u8>,
}

pub(super) struct Bridge<I: Input> {
    ggrs: P2PSession<Config<I, Address>>,
    adapter: Adapter,
    socket: Socket,
    local_handles: Vec<usize>,
    remotes: Vec<Remote>,
    start: u32,
}

impl<I: Input> Bridge<I> {
    /// Starts an epoch at frame `start`. `before` are the inputs of the frame before it. GGRS is given them as its
    /// frame 0, which is not played, so that it predicts held buttons to stay held.
    pub(super) fn new(
        start: u32,
        own: Seats,
        others: &[Seats],
        window: u32,
        before: Option<Inputs>,
    ) -> Result<Self, AdapterError> {
        let roster = own | others.iter().copied().collect();
        let mut builder = SessionBuilder::new()
            .with_num_players(roster.len())?
            .with_max_prediction_window(window as usize)
            .with_disconnect_timeout(GGRS_TIMEOUT);
        for (handle, seat) in roster.iter().enumerate() {
            let holder = others.iter().find(|seats| seats.has(seat));
            builder =
                builder.add_player(holder.map_or(PlayerType::Local, |at| PlayerType::Remote(at.lowest())), handle)?;
        }
        let socket = Socket::default();
        let mut bridge = Self {
            ggrs: builder.start_p2p_session(socket.clone())?,
            adapter: Adapter::new(start, roster.iter()).after_primer(),
            socket,
            local_handles: roster.iter().enumerate().filter(|&(_, seat)| own.has(seat)).map(|(at, _)| at).collect(),
            remotes: others.iter().map(|&seats| Remote { seats, next: 0, last: Vec::new() }).collect(),
            start,
        };
        bridge.shake_hands();
        bridge.prime(own, before)?;
        Ok(bridge)
    }

    fn shake_hands(&mut self) {
        for _ in 0..MAX_HANDSHAKE_ROUNDS {
            if self.ggrs.current_state() != SessionState::Running {
                self.ggrs.poll_remote_clients();
            }
        }
        self.socket.trays().handshake_done = true;
    }

    fn prime(&mut self, own: Seats, before: Option<Inputs>) -> Result<(), AdapterError> {
        let held = |seat| Move {
            input: Input::from_slice(before.and_then(|inputs| inputs.bytes(seat)).unwrap_or_default()),
            command: None,
        };
        for index in 0..self.remotes.len() {
            self.deliver(index, &self.remotes[index].seats.iter().map(held).collect::<Vec<_>>());
        }
        self.offer(&own.iter().map(held).collect::<Vec<_>>())?;
        for request in self.ggrs.advance_frame()? {
            if let GgrsRequest::SaveGameState { cell, frame } = request {
                cell.save(frame, None, None);
            }
        }
        Ok(())
    }

    pub(super) fn start(&self) -> u32 {
        self.start
    }

    /// The frame to be played next. It counts on past the end of the match.
    pub(super) fn frame(&self) -> u32 {
        self.start.saturating_add_signed(self.ggrs.current_frame() - 1)
    }

    /// Hands over what the machine with these seats has sent, up to the frame to be played next.
    pub(super) fn feed(&mut self, seats: Seats, track: &Track) {
        let Some(index) = self.remotes.iter().position(|remote| remote.seats == seats) else { return };
        while self.remotes[index].next <= self.ggrs.current_frame()
            && let Some(moves) = track.get(self.start.saturating_add_signed(self.remotes[index].next - 1))
        {
            self.deliver(index, moves);
        }
    }

    /// Corrects wrong predictions, and plays the next frame unless the window is full.
    pub(super) fn advance<S: Simulate<'static, Input = I>>(
        &mut self,
        own: &[Move],
        History { timeline, recorder, .. }: &mut History<S>,
    ) -> Result<Advanced, AdapterError> {
        self.offer(own)?;
        let advanced = self.adapter.advance_through(&mut self.ggrs, timeline, |timeline, inputs| {
            history::advance(timeline, recorder.as_ref(), inputs)
        });
        self.ggrs.events().for_each(drop);
        advanced
    }

    fn offer(&mut self, own: &[Move]) -> Result<(), AdapterError> {
        for (&handle, own) in self.local_handles.iter().zip(own) {
            self.ggrs.add_local_input(handle, Self::wire(own))?;
        }
        Ok(())
    }

    fn wire(one: &Move) -> WireInput<I> {
        WireInput::from_bytes(one.input, one.command.as_deref())
    }

    /// Writes one frame as GGRS would: its length and its difference from the last, as one literal run.
    fn deliver(&mut self, index: usize, moves: &[Move]) {
        let remote = &mut self.remotes[index];
        let plain: Vec<u8> = moves.iter().flat_map(|one| encode(&Self::wire(one))).collect();
        let mut bytes = encode(&((size_of::<u16>() + plain.len()) << 1));
        bytes.extend((plain.len() as u16).to_le_bytes());
        bytes.extend(plain.iter().zip(remote.last.iter().chain(std::iter::repeat(&0))).map(|(new, old)| new ^ old));
        let statuses = vec![(false, ggrs::NULL_FRAME); self.ggrs.num_players()];
        let body = Mirror::Input { statuses, disconnect: false, start: remote.next, ack: Frame::MAX, bytes };
        self.socket.trays().deliver(remote.seats.lowest(), &body);
        (remote.next, remote.last) = (remote.next + 1, plain);
    }
}
