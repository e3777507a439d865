//! Runs the session from Bevy's frame loop. Tickback rolls back its own state, so Bevy's world is never rolled back.

use std::net::SocketAddr;
use std::time::Duration;

use bevy::prelude::*;
use tickback::view::{Feel, View};
use tickback::{EventReport, Simulation};
use tickback_net::*;

use crate::rules::{Burst, Cannons, Pad};

type CannonSession = Session<Simulation<'static, Cannons>, Box<dyn Transport>>;

/// This machine's part in a match. Insert it with `insert_non_send`.
pub struct Match {
    pub session: CannonSession,
    pub seat: usize,
    presenter: Presenter<Cannons>,
    /// The other machine, when it is a bot in this process.
    rival: Option<CannonSession>,
}

impl Match {
    /// Plays a bot that has a session of its own, at the far end of a simulated link.
    pub fn against_bot(goal: u8, link: LinkConditions) -> Result<Self> {
        let network = MemoryNetwork::new();
        let ours = connect(goal, 0, network.join(), PeerId(1), link)?;
        Self::new(ours, 0, Some(connect(goal, 1, network.join(), PeerId(0), link)?))
    }

    /// Plays another copy of this program, which must take the other seat.
    pub fn over_udp(goal: u8, link: LinkConditions, seat: usize, bind: SocketAddr, peer: SocketAddr) -> Result<Self> {
        let mut udp = UdpTransport::bind(bind).map_err(|error| format!("cannot listen on {bind}: {error}"))?;
        let peer = udp.add_peer(peer);
        Self::new(connect(goal, seat, udp, peer, link)?, seat, None)
    }

    fn new(session: CannonSession, seat: usize, rival: Option<CannonSession>) -> Result<Self> {
        Ok(Self { presenter: Presenter::new(session.sim(), Feel::new())?, session, seat, rival })
    }

    /// Where to draw everything in this picture.
    pub fn view(&self) -> &View<'static, Cannons> {
        &self.presenter.picture().view
    }

    fn update(&mut self, pad: Pad, elapsed: Duration) -> Result {
        if let Some(rival) = &mut self.rival {
            rival.update_with(elapsed, |seat, sim| sim.game().bot(sim.world(), seat))?;
            while rival.poll_event().is_some() {}
        }
        self.session.set_input(self.seat, pad)?;
        self.session.update(elapsed)?;
        self.presenter.update(&self.session, elapsed)?;
        Ok(())
    }
}

fn connect(
    goal: u8,
    seat: usize,
    transport: impl Transport + 'static,
    peer: PeerId,
    link: LinkConditions,
) -> Result<CannonSession> {
    let players = [0, 1].map(|index| if index == seat { Player::Local } else { Player::Remote(peer) });
    let transport: Box<dyn Transport> = Box::new(SimulatedLink::new(transport, link, seat as u64)?);
    Ok(Session::new(Simulation::new((), goal, 1)?, &players, transport, SessionSettings::new())?)
}

/// What the local player is doing now.
#[derive(Resource, Default)]
pub struct Controls(pub Pad);

/// A burst was predicted, confirmed or cancelled.
#[derive(Message)]
pub struct News(pub EventReport<Burst>);

pub fn plugin(app: &mut App) {
    app.init_resource::<Controls>().add_message::<News>().add_systems(Update, advance);
}

/// Runs once a picture, not in `FixedUpdate`: the session paces its own ticks to stay level with the other machine.
/// It takes real time, since Bevy's virtual time can be paused and is clamped after a hitch.
pub fn advance(
    mut online: NonSendMut<Match>,
    controls: Res<Controls>,
    time: Res<Time<Real>>,
    mut news: MessageWriter<News>,
) -> Result {
    online.update(controls.0, time.delta())?;
    news.write_batch(std::iter::from_fn(|| online.session.poll_event()).map(News));
    Ok(())
}
