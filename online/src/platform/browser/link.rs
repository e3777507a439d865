//! One peer connection, with one data channel that neither orders nor repeats its messages.
//!
//! A peer connection runs its operations in the order of the calls, so none of them is awaited.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

use js_sys::Promise;
use tickback_rooms_protocol::MAX_DATAGRAM_BYTES;
use wasm_bindgen::prelude::*;
use web_sys::{
    RtcConfiguration, RtcDataChannel, RtcDataChannelInit, RtcDataChannelState, RtcDataChannelType, RtcIceCandidateInit,
    RtcPeerConnection, RtcPeerConnectionIceEvent, RtcSdpType, RtcSessionDescriptionInit,
};

use super::events::{Listener, detach};
use super::signal::{Signal, without_candidates};
use super::stats::PathWatch;
use crate::Path;

/// In each direction. A machine has up to four for each of its addresses.
const MAX_CANDIDATES: usize = 32;
/// Past this many the oldest is dropped, as a network might have done.
const MAX_UNREAD_FRAMES: usize = 256;

#[wasm_bindgen]
extern "C" {
    /// For the form of `setLocalDescription` that web-sys lacks, which makes the offer or the answer itself.
    type Describable;

    #[wasm_bindgen(method, js_name = setLocalDescription)]
    fn describe(this: &Describable) -> Promise;
}

pub(super) struct Link {
    connection: RtcPeerConnection,
    channel: RtcDataChannel,
    is_caller: bool,
    has_sent_description: bool,
    has_received_description: bool,
    received_candidates: usize,
    unsent_candidates: Rc<RefCell<VecDeque<String>>>,
    unread_frames: Rc<RefCell<VecDeque<Vec<u8>>>>,
    is_backed_up: bool,
    watch: PathWatch,
    _listeners: [Listener; 2],
}

impl Link {
    /// Fails where WebRTC is missing or switched off.
    pub(super) fn open(configuration: &RtcConfiguration, is_caller: bool) -> Result<Self, JsValue> {
        let connection = RtcPeerConnection::new_with_configuration(configuration)?;
        let options = RtcDataChannelInit::new();
        // Both ends make channel 0, which saves the round trip of announcing it.
        options.set_negotiated(true);
        options.set_id(0);
        options.set_ordered(false);
        options.set_max_retransmits(0);
        let channel = connection.create_data_channel_with_data_channel_dict("tickback", &options);
        channel.set_binary_type(RtcDataChannelType::Arraybuffer);

        let (unsent_candidates, unread_frames) = (Rc::default(), Rc::default());
        let listeners = [
            queue_candidates(&connection, Rc::clone(&unsent_candidates)),
            queue_frames(&channel, Rc::clone(&unread_frames)),
        ];
        if is_caller {
            detach(connection.unchecked_ref::<Describable>().describe());
        }
        Ok(Self {
            connection,
            channel,
            is_caller,
            has_sent_description: false,
            has_received_description: false,
            received_candidates: 0,
            unsent_candidates,
            unread_frames,
            is_backed_up: false,
            watch: PathWatch::new(),
            _listeners: listeners,
        })
    }

    pub(super) fn receive_signal(&mut self, bytes: &[u8]) {
        match Signal::from_bytes(bytes) {
            Some(Signal::Description(sdp)) if !self.has_received_description => {
                self.has_received_description = true;
                let kind = if self.is_caller { RtcSdpType::Answer } else { RtcSdpType::Offer };
                let description = RtcSessionDescriptionInit::new(kind);
                description.set_sdp(sdp);
                detach(self.connection.set_remote_description(&description));
                if !self.is_caller {
                    detach(self.connection.unchecked_ref::<Describable>().describe());
                }
            }
            Some(Signal::Candidate(line)) if self.received_candidates < MAX_CANDIDATES => {
                self.received_candidates += 1;
                let candidate = RtcIceCandidateInit::new(line);
                candidate.set_sdp_m_line_index(Some(0));
                detach(self.connection.add_ice_candidate_with_opt_rtc_ice_candidate_init(Some(&candidate)));
            }
            _ => tracing::debug!("ignored a signal that is malformed, repeated or past the limit"),
        }
    }

    pub(super) fn poll_signal(&mut self) -> Option<Vec<u8>> {
        if self.has_sent_description {
            return Signal::Candidate(&self.unsent_candidates.borrow_mut().pop_front()?).to_bytes();
        }
        let description = self.connection.local_description()?;
        // After an offer that it could not take, the browser describes an offer of its own, which is no answer.
        if !self.is_caller && description.type_() != RtcSdpType::Answer {
            return None;
        }
        self.has_sent_description = true;
        Signal::Description(&without_candidates(&description.sdp())).to_bytes()
    }

    pub(super) fn update(&mut self) {
        // SCTP queues what its congestion control holds back, and a late input is worse than a lost one. The amount
        // falls only between tasks, so reading it before each send would let through one frame in each update.
        self.is_backed_up = self.channel.buffered_amount() > 0;
        if self.is_open() {
            self.watch.update(&self.connection);
        }
    }

    pub(super) fn send(&self, frame: &[u8]) {
        if self.is_open() && !self.is_backed_up {
            // A refusal is one more lost frame.
            let _ = self.channel.send_with_u8_array(frame);
        }
    }

    pub(super) fn receive(&self) -> Option<Vec<u8>> {
        self.unread_frames.borrow_mut().pop_front()
    }

    pub(super) fn path(&self) -> Option<Path> {
        self.watch.path()
    }

    fn is_open(&self) -> bool {
        self.channel.ready_state() == RtcDataChannelState::Open
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        self.connection.close();
    }
}

fn queue_candidates(connection: &RtcPeerConnection, queue: Rc<RefCell<VecDeque<String>>>) -> Listener {
    let mut count = 0;
    Listener::new(connection, "icecandidate", move |event: RtcPeerConnectionIceEvent| {
        let line = event.candidate().map(|candidate| candidate.candidate()).unwrap_or_default();
        // An empty one marks the end. Those for TCP would use up the limit, and do not cross routers.
        let is_udp = line.split(' ').nth(2).is_some_and(|protocol| protocol.eq_ignore_ascii_case("udp"));
        if is_udp && count < MAX_CANDIDATES {
            count += 1;
            queue.borrow_mut().push_back(line);
        }
    })
}

fn queue_frames(channel: &RtcDataChannel, queue: Rc<RefCell<VecDeque<Vec<u8>>>>) -> Listener {
    Listener::for_messages(channel, move |frame| {
        if (1..=MAX_DATAGRAM_BYTES).contains(&(frame.length() as usize)) {
            let mut queue = queue.borrow_mut();
            if queue.len() == MAX_UNREAD_FRAMES {
                queue.pop_front();
            }
            queue.push_back(frame.to_vec());
        }
    })
}
