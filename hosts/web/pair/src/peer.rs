//! One machine of the match: its session, and what its rollbacks did to the picture.

use std::collections::BTreeMap;
use std::time::Duration;

use tickback::view::Feel;
use tickback::{Fx, Simulation, Vec2, fx};
use tickback_games::bot_input;
use tickback_games::sumo::{Pad, Sumo};
use tickback_net::*;

const HALF_LIFE: Duration = Duration::from_millis(200);
/// Shorter corrections are not worth a mark.
const VISIBLE: Fx = fx!(0.05);

pub struct Peer {
    pub seat: usize,
    pub session: Session<Simulation<'static, Sumo>, SimulatedLink<MemoryTransport>>,
    /// A game needs one presenter. The page has one with smoothing and one without, to show what lies between them.
    pub smooth: Presenter<Sumo>,
    pub exact: Presenter<Sumo>,
    /// Where the last update's rollback moved bodies from, and to.
    pub corrections: Vec<[Vec2; 2]>,
    /// How far apart the two presenters draw each body, by tag.
    offsets: BTreeMap<u64, Vec2>,
}

impl Peer {
    /// The first machine to join the network must take seat 0.
    pub fn new(seat: usize, transport: MemoryTransport, seed: u64) -> Result<Self, NetError> {
        let sim = crate::sumo(2, seed)?;
        let smooth = Presenter::new(&sim, Feel::new().half_life(HALF_LIFE).snap_distance(fx!(100)))?;
        let exact = Presenter::new(&sim, Feel::new().half_life(Duration::ZERO))?;
        let players = [0, 1].map(|at| if at == seat { Player::Local } else { Player::Remote(PeerId(at as u64)) });
        let link = SimulatedLink::new(transport, LinkConditions::new(), seed * 2 + seat as u64)?;
        // Wide and patient enough for the worst link that the sliders allow.
        let settings = SessionSettings::new().window(30).timeout(Duration::from_secs(30));
        let session = Session::new(sim, &players, link, settings)?;
        Ok(Self { seat, session, smooth, exact, corrections: Vec::new(), offsets: BTreeMap::new() })
    }

    /// Plays with `pad`, or else with a bot.
    pub fn update(&mut self, pad: Option<Pad>, elapsed: Duration) -> Result<(), NetError> {
        if let Some(pad) = pad {
            self.session.set_input(self.seat, pad)?;
            self.session.update(elapsed)?;
        } else {
            self.session.update_with(elapsed, |seat, sim| bot_input(sim, seat))?;
        }
        while self.session.poll_event().is_some() {}
        self.smooth.update(&self.session, elapsed)?;
        self.exact.update(&self.session, elapsed)?;
        self.find_corrections(elapsed);
        Ok(())
    }

    /// An offset only fades, so whatever else changed it was a correction.
    fn find_corrections(&mut self, elapsed: Duration) {
        let fade = Fx::from_f64(0.5f64.powf(elapsed.div_duration_f64(HALF_LIFE)));
        let last = std::mem::take(&mut self.offsets);
        self.corrections.clear();
        for (smooth, exact) in self.smooth.picture().view.bodies().zip(self.exact.picture().view.bodies()) {
            let offset = smooth.position - exact.position;
            let jump = last.get(&exact.tag).map_or(Vec2::ZERO, |&last| offset - last * fade);
            if jump.length() > VISIBLE {
                self.corrections.push([exact.position + jump, exact.position]);
            }
            self.offsets.insert(exact.tag, offset);
        }
    }
}
