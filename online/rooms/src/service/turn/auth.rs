//! TURN's long-term credentials, with no state kept for a sender that has not proved them.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::Duration;

use turn_types::stun::attribute::{ErrorCode, Nonce, Realm, Username};
use turn_types::stun::message::{
    IntegrityAlgorithm, IntegrityKey, LongTermKeyCredentials, Message, MessageClass, MessageWrite,
};

use super::allocations::Allocations;
use super::{LoginId, Path, response};
use crate::service::keys::{Key, Random};
use crate::service::limits::Address;
use crate::service::rate::{Bucket, Rate};

const REALM: &str = "tickback";
/// A nonce holds in the period in which it was made, and the next.
const NONCE_PERIOD_SECONDS: u64 = 60 * 60;
/// Answers to an address that may be forged. A browser in the fullest room needs two for each other member.
const STRANGER_ANSWERS: Rate = Rate::per_second(100, 600);
/// Addresses share these by a keyed hash, so a flood of them takes no memory.
const STRANGER_BUCKETS: usize = 1 << 14;
/// The shortest Allocate request. A challenge has 60 bytes, and nothing shorter earns one.
const MIN_CHALLENGED_BYTES: usize = 28;

pub(super) struct Auth {
    password_key: Key,
    nonce_key: Key,
    bucket_salt: [u8; 16],
    buckets: Vec<Bucket>,
}

impl Auth {
    pub(super) fn new(random: &mut Random) -> Self {
        Self {
            password_key: Key::new(random.bytes()),
            nonce_key: Key::new(random.bytes()),
            bucket_salt: random.bytes(),
            buckets: vec![Bucket::default(); STRANGER_BUCKETS],
        }
    }

    /// The user name and the password.
    pub(super) fn credentials(&self, login: LoginId) -> (String, String) {
        let password = u128::from_le_bytes(self.password_key.hash(&[&login.to_le_bytes()]));
        (format!("{login:032x}"), format!("{password:032x}"))
    }

    pub(super) fn integrity_key(&self, login: LoginId) -> IntegrityKey {
        let (username, password) = self.credentials(login);
        LongTermKeyCredentials::new(username, password, REALM.into()).make_key(IntegrityAlgorithm::Sha1)
    }

    pub(super) fn may_answer_stranger(&self, from: Path, now: Duration) -> bool {
        let mut hasher = DefaultHasher::new();
        (self.bucket_salt, Address::from(from.remote.ip())).hash(&mut hasher);
        self.buckets[hasher.finish() as usize % STRANGER_BUCKETS].take(STRANGER_ANSWERS, 1, now)
    }

    /// Only a client that receives at `from` can know it, so nobody can have data relayed to another's address.
    fn nonce(&self, from: Path, period: u64) -> String {
        let hash = self.nonce_key.hash(&[&period.to_le_bytes(), from.mapped().to_string().as_bytes()]);
        format!("{:016x}", u64::from_le_bytes(hash))
    }

    /// Whose request it is, or the error code to challenge it with.
    pub(super) fn check(
        &self,
        all: &Allocations,
        from: Path,
        request: &Message,
        now: Duration,
    ) -> Result<LoginId, u16> {
        let username = request.attribute::<Username>().ok();
        let login = username.and_then(|it| LoginId::from_str_radix(it.username(), 16).ok());
        let is_signed =
            |id: &_| all.logins.get(id).is_some_and(|it| request.validate_integrity_with_key(&it.key).is_ok());
        let login = login.filter(is_signed).ok_or(ErrorCode::UNAUTHORIZED)?;
        let nonce = request.attribute::<Nonce>().map_err(|_| ErrorCode::UNAUTHORIZED)?;
        let period = now.as_secs() / NONCE_PERIOD_SECONDS;
        let is_fresh = [period, period.saturating_sub(1)].iter().any(|&it| self.nonce(from, it) == nonce.nonce());
        if is_fresh { Ok(login) } else { Err(ErrorCode::STALE_NONCE) }
    }

    pub(super) fn challenge(&self, code: u16, from: Path, request: &Message, now: Duration) -> Option<Vec<u8>> {
        if request.as_bytes().len() < MIN_CHALLENGED_BYTES || !self.may_answer_stranger(from, now) {
            return None;
        }
        let nonce = Nonce::new(&self.nonce(from, now.as_secs() / NONCE_PERIOD_SECONDS)).ok()?;
        // With no reason phrase, to keep it short.
        let (error, realm) = (ErrorCode::new(code, "").ok()?, Realm::new(REALM).ok()?);
        Some(response(request, MessageClass::Error, &[&error, &realm, &nonce]).finish())
    }
}
