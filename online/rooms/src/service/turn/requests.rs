//! The TURN requests: Allocate, Refresh, CreatePermission and ChannelBind.

use std::ops::RangeInclusive;
use std::time::Duration;

use tickback_rooms_protocol::RELAY_IP;
use turn_types::AddressFamily;
use turn_types::attribute::{
    ChannelNumber, Lifetime, RequestedAddressFamily, RequestedTransport, XorPeerAddress, XorRelayedAddress,
};
use turn_types::message::{ALLOCATE, CHANNEL_BIND, CREATE_PERMISSION, REFRESH};
use turn_types::stun::attribute::{ErrorCode, XorMappedAddress};
use turn_types::stun::message::{
    IntegrityAlgorithm, Message, MessageClass, MessageWrite, MessageWriteExt, MessageWriteVec,
};

use super::{LoginId, Path, Turn, relay_port, response};

/// The default and the maximum of RFC 8656.
const LIFETIME_SECONDS: RangeInclusive<u32> = 600..=3600;
/// The range of RFC 5766, which browsers follow. RFC 8656 uses a quarter of it.
const CHANNELS: RangeInclusive<u16> = 0x4000..=0x7fff;

/// A success response, or an error code.
type Outcome = Result<MessageWriteVec, u16>;

impl Turn {
    pub(super) fn answer(&mut self, from: Path, request: &Message, now: Duration) -> Option<Vec<u8>> {
        if ![ALLOCATE, REFRESH, CREATE_PERMISSION, CHANNEL_BIND].contains(&request.method()) {
            return None;
        }
        let login = match self.auth.check(&self.allocations, from, request, now) {
            Ok(login) => login,
            Err(code) => return self.auth.challenge(code, from, request, now),
        };
        if !self.allocations.logins[&login].account.charge_message(now) {
            return None;
        }
        let outcome = match request.method() {
            ALLOCATE => self.allocate(login, from, request, now),
            _ => self.update(login, from, request, now),
        };
        let mut answer = match outcome {
            Ok(answer) => answer,
            Err(code) => response(request, MessageClass::Error, &[&ErrorCode::builder(code).build().ok()?]),
        };
        answer.add_message_integrity_with_key(&self.allocations.logins[&login].key, IntegrityAlgorithm::Sha1).ok()?;
        Some(answer.finish())
    }

    fn allocate(&mut self, login: LoginId, from: Path, request: &Message, now: Duration) -> Outcome {
        let transport = request.attribute::<RequestedTransport>().map_err(|_| ErrorCode::BAD_REQUEST)?;
        if transport.protocol() != RequestedTransport::UDP {
            return Err(ErrorCode::UNSUPPORTED_TRANSPORT_PROTOCOL);
        }
        if request.attribute::<RequestedAddressFamily>().is_ok_and(|it| it.family() != AddressFamily::IPV4) {
            return Err(ErrorCode::ADDRESS_FAMILY_NOT_SUPPORTED);
        }
        let transaction = request.transaction_id();
        let allocation = self.allocations.allocate(login, from, transaction, now);
        let allocation = allocation.ok_or(ErrorCode::ALLOCATION_QUOTA_REACHED)?;
        let seconds = granted_seconds(request);
        (allocation.used_at, allocation.expires_at) = (now, now + Duration::from_secs(seconds.into()));
        let relayed = XorRelayedAddress::new((RELAY_IP, allocation.port).into(), transaction);
        let mapped = XorMappedAddress::new(from.mapped(), transaction);
        Ok(response(request, MessageClass::Success, &[&relayed, &Lifetime::new(seconds), &mapped]))
    }

    /// A request about an allocation that should exist.
    fn update(&mut self, login: LoginId, from: Path, request: &Message, now: Duration) -> Outcome {
        let allocation = self.allocations.by_path.get_mut(&from).ok_or(ErrorCode::ALLOCATION_MISMATCH)?;
        if allocation.login != login {
            return Err(ErrorCode::WRONG_CREDENTIALS);
        }
        allocation.used_at = now;
        if request.method() == REFRESH {
            let is_deletion = request.attribute::<Lifetime>().is_ok_and(|it| it.seconds() == 0);
            let seconds = if is_deletion { 0 } else { granted_seconds(request) };
            allocation.expires_at = now + Duration::from_secs(seconds.into());
            if is_deletion {
                self.allocations.remove(from);
            }
            return Ok(response(request, MessageClass::Success, &[&Lifetime::new(seconds)]));
        }
        // Any peer is accepted: browsers ask for every candidate that they hear of.
        request.attribute::<XorPeerAddress>().map_err(|_| ErrorCode::BAD_REQUEST)?;
        if request.method() == CHANNEL_BIND {
            let channel = request.attribute::<ChannelNumber>().ok().map(|it| it.channel());
            let channel = channel.filter(|it| CHANNELS.contains(it)).ok_or(ErrorCode::BAD_REQUEST)?;
            if !self.allocations.bind(from, channel, relay_port(request)) {
                return Err(ErrorCode::INSUFFICIENT_CAPACITY);
            }
        }
        Ok(response(request, MessageClass::Success, &[]))
    }
}

fn granted_seconds(request: &Message) -> u32 {
    let asked = request.attribute::<Lifetime>().map_or(0, |it| it.seconds());
    asked.clamp(*LIFETIME_SECONDS.start(), *LIFETIME_SECONDS.end())
}
