//! What a player brings to the service.

use tickback::{Game, SIMULATION_REVISION};
use tickback_net::NetError;
use tickback_rooms_protocol::{Build, Hello, Intent, MAX_NAME_BYTES, VERSION};

use crate::OnlineError;

/// Leaves room for the engine's revision in the version that the service compares.
const MAX_BUILD_BYTES: usize = MAX_NAME_BYTES - 16;

/// Which service to use, and as whom.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct OnlineSettings {
    /// The service, such as `wss://rooms.example.com` or `ws://192.0.2.7:7780`.
    pub url: String,
    /// The game's name, of up to 64 bytes. Only players of one game and build meet.
    pub game: String,
    /// Its version, of up to 48 bytes.
    pub build: String,
    /// What the other members see, of up to 64 bytes. A restarted program is known by it. It is empty by default.
    pub name: String,
    /// The host's note to those who join, such as the mode, of up to 256 bytes.
    pub description: String,
    /// Never connect directly, so that the other members do not learn this player's address.
    pub relay_only: bool,
    /// A certificate in PEM to trust beside the public authorities. A browser has its own list, and ignores this.
    pub root_certificate: Option<String>,
}

impl OnlineSettings {
    /// For the game `G`, on the service at `url`.
    pub fn new<G: Game>(url: &str) -> Self {
        Self::for_game(url, G::NAME, G::BUILD)
    }

    /// For a game that is not a Rust type.
    pub fn for_game(url: &str, game: &str, build: &str) -> Self {
        let (name, description, relay_only, root_certificate) = Default::default();
        Self {
            url: url.into(),
            game: game.into(),
            build: build.into(),
            name,
            description,
            relay_only,
            root_certificate,
        }
    }

    pub(crate) fn hello(&self, intent: Intent) -> Result<Hello, OnlineError> {
        OnlineError::check_range("the bytes in the game's name", self.game.len(), 0, MAX_NAME_BYTES)?;
        OnlineError::check_range("the bytes in the game's build", self.build.len(), 0, MAX_BUILD_BYTES)?;
        OnlineError::check_range("the bytes in a player's name", self.name.trim().len(), 0, MAX_NAME_BYTES)?;
        let version = format!("{} (engine {SIMULATION_REVISION})", self.build).trim_start().into();
        let mut ticket = [0; _];
        getrandom::getrandom(&mut ticket).map_err(|_| NetError::NoRandomness)?;
        let build = Build { game: self.game.clone(), version };
        Ok(Hello { version: VERSION, build, name: self.name.trim().into(), ticket, intent })
    }
}
