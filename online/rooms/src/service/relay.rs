//! Which STUN and TURN server the members are sent to, and their logins for it.

use std::fmt;
use std::rc::Rc;

use base64::prelude::{BASE64_STANDARD, Engine};
use ring::hmac;
use tickback_rooms_protocol::{self as protocol, RoomCode};

use super::keys::Random;
use super::limits::Account;
use super::turn::{LoginId, Turn};

/// An expired login ends a relayed match at its next refresh, so it must outlast any match.
const OUTSIDE_LOGIN_SECONDS: u64 = 24 * 60 * 60;

/// A TURN server that accepts logins made from a shared secret, as coturn does with `use-auth-secret`.
#[derive(Clone)]
pub struct OutsideTurn {
    /// A name or an IP address, without brackets.
    pub host: String,
    /// Its UDP port.
    pub port: u16,
    /// The shared secret.
    pub secret: Vec<u8>,
}

impl fmt::Debug for OutsideTurn {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("OutsideTurn").field("host", &self.host).field("port", &self.port).finish_non_exhaustive()
    }
}

pub enum RelayChoice {
    /// As players reach it.
    BuiltIn {
        host: Option<String>,
        port: u16,
    },
    Outside(OutsideTurn),
}

pub(super) struct Relay {
    choice: RelayChoice,
    random: Random,
    /// It has no logins if an outside server is used.
    pub(super) turn: Turn,
    pub(super) unix_seconds: u64,
}

impl Relay {
    pub(super) fn new(choice: RelayChoice, mut random: Random) -> Self {
        Self { choice, turn: Turn::new(&mut random), random, unix_seconds: 0 }
    }

    /// A login is random since TURN sends user names in the clear, and so they must not give away the room's code.
    pub(super) fn grant(&mut self, room: RoomCode, account: &Rc<Account>) -> LoginId {
        let login = u128::from_le_bytes(self.random.bytes());
        if let RelayChoice::BuiltIn { .. } = self.choice {
            self.turn.grant(login, room, account);
        }
        login
    }

    pub(super) fn revoke(&mut self, login: LoginId) {
        self.turn.revoke(login);
    }

    /// What to tell a member that has just connected from `account`, which pays for what it relays from now on.
    pub(super) fn describe(&mut self, login: LoginId, account: &Rc<Account>) -> protocol::Relay {
        match &self.choice {
            RelayChoice::BuiltIn { host, port } => {
                self.turn.set_account(login, account);
                let (username, password) = self.turn.credentials(login);
                protocol::Relay { host: host.clone(), port: *port, username, password }
            }
            // From "A REST API For Access To TURN Services", draft-uberti-behave-turn-rest.
            RelayChoice::Outside(OutsideTurn { host, port, secret }) => {
                let username = format!("{}:{login:032x}", self.unix_seconds + OUTSIDE_LOGIN_SECONDS);
                let key = hmac::Key::new(hmac::HMAC_SHA1_FOR_LEGACY_USE_ONLY, secret);
                let password = BASE64_STANDARD.encode(hmac::sign(&key, username.as_bytes()));
                protocol::Relay { host: Some(host.clone()), port: *port, username, password }
            }
        }
    }
}
