//! What machines compare before they play together.

use std::fmt;

use serde::{Deserialize, Serialize};
use tickback::{SimError, Simulate, Timeline};

use super::Checkpoint;
use crate::PeerId;
use crate::input::Seats;

/// The most of another machine's text that is shown.
const SHOWN_CHARS: usize = 100;

/// From cause to effect, because the first difference is the one reported. The starting state comes after them.
const FACTS: [&str; 11] = [
    "game",
    "simulation revision",
    "build",
    "asset hash",
    "tick rate",
    "number of seats",
    "size of an input and a command",
    "setup or capacity",
    "check interval",
    "end frame",
    "desync policy",
];

/// The settings that must be the same on every machine.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct MatchRules {
    pub(crate) check_interval: u32,
    pub(crate) end: Option<u32>,
    /// A desync is repaired, and does not stop the match.
    pub(crate) repairs: bool,
}

/// Which of two machines may bring a saved match, while the other is on frame 0 and is sent the state.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum StateFrom {
    Us,
    Them,
    Either,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Greeting {
    facts: [String; FACTS.len()],
    pub(crate) start: Checkpoint,
    seats: Seats,
}

impl Greeting {
    pub(crate) fn new<S: Simulate<'static>>(
        timeline: &mut Timeline<'static, S>,
        rules: MatchRules,
        seats: Seats,
    ) -> Result<Self, SimError> {
        let checksum = timeline.checksum(timeline.frame()).unwrap_or_default();
        let sim = timeline.sim();
        let (identity, layout) = (sim.identity()?, sim.layout());
        let facts = [
            identity.game.into(),
            identity.revision.to_string(),
            identity.build.into(),
            format!("{:016x}", identity.asset_hash),
            sim.tick_rate().to_string(),
            layout.seats().to_string(),
            format!("{} and {} bytes", layout.input_bytes(), layout.command_bytes()),
            format!("{:016x}", identity.setup_hash),
            rules.check_interval.to_string(),
            rules.end.map_or("none".into(), |end| end.to_string()),
            if rules.repairs { "Repair" } else { "Stop" }.into(),
        ];
        Ok(Self { facts, start: Checkpoint::first(sim.frame(), checksum), seats })
    }

    pub(crate) fn is_resumed(&self) -> bool {
        self.start.frame > 0
    }

    /// Compares the greeting of `peer`, which should hold the seats `expected`.
    pub(crate) fn check(&self, theirs: &Self, peer: PeerId, expected: Seats, from: StateFrom) -> Result<(), Refusal> {
        let can_start = match (self.is_resumed(), theirs.is_resumed()) {
            (true, false) => from != StateFrom::Them,
            (false, true) => from != StateFrom::Us,
            _ => self.start == theirs.start,
        };
        match FACTS.iter().zip(self.facts.iter().zip(&theirs.facts)).find(|(_, (ours, theirs))| ours != theirs) {
            Some((what, (ours, theirs))) => {
                Err(Refusal { peer, what, ours: ours.clone(), theirs: theirs.chars().take(SHOWN_CHARS).collect() })
            }
            None if !can_start => Err(Refusal {
                peer,
                what: "starting state",
                ours: self.start.to_string(),
                theirs: theirs.start.to_string(),
            }),
            None if theirs.seats != expected => Err(Refusal::of_seats(peer, "place", expected, theirs.seats)),
            None => Ok(()),
        }
    }
}

/// Why two machines cannot play together. It prints as `peer 1 has another tick rate: "30", not "60"`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Refusal {
    /// The other machine.
    pub peer: PeerId,
    /// The first thing that differs, such as `"game"`, `"asset hash"`, `"tick rate"` or `"simulation revision"`.
    pub what: &'static str,
    /// What this machine has, or expected.
    pub ours: String,
    /// What the other has.
    pub theirs: String,
}

impl Refusal {
    pub(crate) fn of_protocol(peer: PeerId) -> Self {
        Self { peer, what: "protocol version", ours: "this release's".into(), theirs: "another release's".into() }
    }

    pub(crate) fn of_seats(peer: PeerId, what: &'static str, ours: Seats, theirs: Seats) -> Self {
        Self { peer, what, ours: format!("seats {ours:?}"), theirs: format!("seats {theirs:?}") }
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} has another {}: {:?}, not {:?}", self.peer, self.what, self.theirs, self.ours)
    }
}
