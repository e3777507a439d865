//! What the page calls: two peers that play sumo over a simulated link, and a loader for saved matches.

mod audit;
mod peer;
mod picture;

use std::time::Duration;

use serde::Serialize;
use tickback::{Fx, Input, Simulation, Stick, Vec2};
use tickback_games::sumo::{Pad, Rules, Sumo, Tuning};
use tickback_net::{LinkConditions, MemoryNetwork};
use wasm_bindgen::prelude::*;

use audit::Audit;
use peer::Peer;
use picture::Picture;

/// A hidden tab gets no pictures. Both peers live in it, so the time away is dropped and the match just pauses.
const LONGEST_STEP: Duration = Duration::from_millis(100);

/// Two sessions that share nothing but their datagrams. The visitor plays the first, and a bot the second.
#[wasm_bindgen]
pub struct Duel {
    peers: [Peer; 2],
    audit: Audit,
    /// The visitor's controls, or `None` while a bot stands in.
    pad: Option<Pad>,
    /// Whether pictures show corrections fading or snapping.
    pub smoothing: bool,
}

#[derive(Serialize)]
struct Report<'a> {
    peers: [Picture; 2],
    audit: &'a Audit,
}

#[wasm_bindgen]
impl Duel {
    /// Starts a match on a perfect link.
    #[wasm_bindgen(constructor)]
    pub fn new(seed: u32) -> Result<Duel, JsError> {
        let network = MemoryNetwork::new();
        let peers = [Peer::new(0, network.join(), seed.into())?, Peer::new(1, network.join(), seed.into())?];
        Ok(Self { peers, audit: Audit::new(sumo(2, 0)?), pad: None, smoothing: true })
    }

    /// Changes the link in both directions. `loss` is a fraction.
    #[wasm_bindgen(js_name = setLink)]
    pub fn set_link(&mut self, round_trip_ms: u32, loss: f64) -> Result<(), JsError> {
        let link = LinkConditions::new().round_trip(Duration::from_millis(round_trip_ms.into())).loss(loss);
        Ok(self.peers.iter_mut().try_for_each(|peer| peer.session.transport_mut().set_conditions(link))?)
    }

    /// Changes both peers' input delay.
    #[wasm_bindgen(js_name = setInputDelay)]
    pub fn set_input_delay(&mut self, frames: u32) -> Result<(), JsError> {
        Ok(self.peers.iter_mut().try_for_each(|peer| peer.session.set_input_delay(frames))?)
    }

    /// Gives the visitor's controls for the next update. `ability` is 0, or 1 to 3 for shield, freeze and shrink.
    pub fn steer(&mut self, x: f64, y: f64, charge: bool, ability: u8) {
        let stick = Stick::from_vec2(Vec2::new(Fx::from_f64(x), Fx::from_f64(y)));
        self.pad = Some(Pad::from_bytes([stick.to_bits(), ability << 1 | u8::from(charge)]));
    }

    /// Plays what is due after `elapsed_ms`, and returns all that the page draws. Unless `steer` was called since the
    /// last update, a bot plays for the visitor.
    pub fn update(&mut self, elapsed_ms: f64) -> Result<JsValue, JsError> {
        let elapsed = Duration::try_from_secs_f64(elapsed_ms / 1000.0)?.min(LONGEST_STEP);
        for (peer, pad) in self.peers.iter_mut().zip([self.pad.take(), None]) {
            peer.update(pad, elapsed)?;
            self.audit.read(peer.seat, peer.session.timeline())?;
        }
        let peers = self.peers.each_ref().map(|peer| Picture::of(peer, self.smoothing));
        Ok(serde_wasm_bindgen::to_value(&Report { peers, audit: &self.audit })?)
    }
}

/// Loads a sumo match that any machine saved with `Simulation::to_bytes`, lets the bots play on for `frames`, and
/// returns the checksum.
#[wasm_bindgen(js_name = playOn)]
pub fn play_on(players: u8, snapshot: &[u8], frames: u32) -> Result<String, JsError> {
    let mut sim = sumo(players, 0)?;
    sim.load_bytes(snapshot)?;
    (0..frames).try_for_each(|_| sim.tick(&[]))?;
    Ok(hex(sim.checksum()))
}

fn sumo(players: u8, seed: u64) -> Result<Simulation<'static, Sumo>, tickback::SimError> {
    Simulation::new(Tuning::default(), Rules::new(players), seed)
}

/// A JavaScript number cannot hold 64 bits.
fn hex(checksum: u64) -> String {
    format!("{checksum:016x}")
}
