//! STUN (RFC 8489) and TURN (RFC 8656) over UDP, relaying only between allocations of one room.
//!
//! Only members of the room can reach an allocation, so permissions are granted and not kept.

mod allocations;
mod auth;
mod requests;

use std::net::{IpAddr, SocketAddr};
use std::rc::Rc;
use std::time::Duration;

use tickback_rooms_protocol::{MAX_DATAGRAM_BYTES, RELAY_IP, RoomCode};
use turn_types::attribute::{Data, XorPeerAddress};
use turn_types::channel::ChannelData;
use turn_types::message::{DATA, SEND};
use turn_types::stun::attribute::{AttributeStaticType, AttributeWrite, Fingerprint, XorMappedAddress};
use turn_types::stun::message::{
    BINDING, Message, MessageClass, MessageHeader, MessageType, MessageWrite, MessageWriteExt, MessageWriteVec,
};

use self::allocations::Allocations;
use self::auth::Auth;
use super::keys::Random;
use super::limits::Account;

/// The longest payload fits, with any headers that a client may put around it.
const MAX_MESSAGE_BYTES: usize = MAX_DATAGRAM_BYTES + 200;

pub(super) type LoginId = u128;

/// The two ends of a client's UDP flow.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Path {
    pub remote: SocketAddr,
    /// Which of the machine's addresses was called, if the system says.
    pub local: Option<IpAddr>,
}

impl Path {
    /// The client's address as the rest of the world would write it. A dual-stack socket reports IPv4 as IPv6.
    fn mapped(self) -> SocketAddr {
        SocketAddr::new(self.remote.ip().to_canonical(), self.remote.port())
    }
}

pub(super) struct Turn {
    auth: Auth,
    allocations: Allocations,
    indications: u128,
}

impl Turn {
    pub(super) fn new(random: &mut Random) -> Self {
        Self { auth: Auth::new(random), allocations: Allocations::default(), indications: 0 }
    }

    pub(super) fn grant(&mut self, login: LoginId, room: RoomCode, account: &Rc<Account>) {
        self.allocations.grant(login, room, self.auth.integrity_key(login), account.clone());
    }

    pub(super) fn revoke(&mut self, login: LoginId) {
        self.allocations.revoke(login);
    }

    pub(super) fn set_account(&mut self, login: LoginId, account: &Rc<Account>) {
        self.allocations.logins.get_mut(&login).expect("a member has a login").account = account.clone();
    }

    pub(super) fn credentials(&self, login: LoginId) -> (String, String) {
        self.auth.credentials(login)
    }

    pub(super) fn expire(&mut self, now: Duration) {
        self.allocations.expire(now);
    }

    /// The datagram to send in turn, if any.
    pub(super) fn receive(&mut self, from: Path, bytes: &[u8], now: Duration) -> Option<(Path, Vec<u8>)> {
        if let Ok(data) = ChannelData::parse(bytes) {
            let port = self.allocations.by_path.get(&from)?.port_of(data.id())?;
            return self.forward(from, port, data.data(), now);
        }
        // The parser would read attributes from beyond the stated length.
        let length = MessageHeader::LENGTH + usize::from(MessageHeader::from_bytes(bytes).ok()?.data_length());
        if length != bytes.len() || !length.is_multiple_of(4) || length > MAX_MESSAGE_BYTES {
            return None;
        }
        let message = Message::from_bytes(bytes).ok()?;
        match (message.class(), message.method()) {
            (MessageClass::Indication, SEND) => {
                let port = relay_port(&message)?;
                self.forward(from, port, message.attribute::<Data>().ok()?.data(), now)
            }
            (MessageClass::Request, BINDING) if self.auth.may_answer_stranger(from, now) => {
                let mapped = XorMappedAddress::new(from.mapped(), message.transaction_id());
                let mut answer = response(&message, MessageClass::Success, &[&mapped]);
                if message.has_attribute(Fingerprint::TYPE) {
                    answer.add_fingerprint().ok()?;
                }
                Some((from, answer.finish()))
            }
            (MessageClass::Request, _) => Some((from, self.answer(from, &message, now)?)),
            _ => None,
        }
    }

    fn forward(&mut self, from: Path, port: u16, payload: &[u8], now: Duration) -> Option<(Path, Vec<u8>)> {
        let sender = self.allocations.by_path.get_mut(&from)?;
        sender.used_at = now;
        let (login, sender_port) = (&self.allocations.logins[&sender.login], sender.port);
        let (to, receiver) = self.allocations.peer(login, port)?;
        if payload.len() > MAX_DATAGRAM_BYTES || !login.account.charge_relay(payload, now) {
            return None;
        }
        if let Some(channel) = receiver.channel_to(sender_port) {
            let mut bytes = vec![0; 4 + payload.len()];
            ChannelData::new(channel, payload).write_into_unchecked(&mut bytes);
            return Some((to, bytes));
        }
        // Nothing answers an indication, so its id need only differ from the last.
        self.indications += 1;
        let transaction = self.indications.into();
        let kind = MessageType::from_class_method(MessageClass::Indication, DATA);
        let mut message = Message::builder(kind, transaction, MessageWriteVec::with_capacity(40 + payload.len()));
        message.add_attribute(&XorPeerAddress::new((RELAY_IP, sender_port).into(), transaction)).ok()?;
        message.add_attribute(&Data::new(payload)).ok()?;
        Some((to, message.finish()))
    }
}

/// The port of the message's peer, if that is on this relay at all.
fn relay_port(message: &Message) -> Option<u16> {
    let peer = message.attribute::<XorPeerAddress>().ok()?.addr(message.transaction_id());
    (peer.ip() == RELAY_IP).then_some(peer.port())
}

fn response(request: &Message, class: MessageClass, attributes: &[&dyn AttributeWrite]) -> MessageWriteVec {
    let kind = MessageType::from_class_method(class, request.method());
    let mut message = Message::builder(kind, request.transaction_id(), MessageWriteVec::with_capacity(128));
    attributes.iter().for_each(|&it| message.add_attribute(it).expect("the attributes are few and distinct"));
    message
}
