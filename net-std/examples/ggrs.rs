//! Two stock GGRS sessions race over UDP on 127.0.0.1, each served by an adapter. One player sends a command.
//!
//!     cargo run -p tickback-net --example ggrs

use std::time::Duration;

use serde::{Deserialize, Serialize};
use tickback::{Error, Game, Simulation, Start, Tick, Timeline, TimelineSettings};
use tickback_net::ggrs_0_13::ggrs::{PlayerType, SessionBuilder, SessionState};
use tickback_net::ggrs_0_13::{Adapter, Config, Socket, WINDOW_MARGIN};
use tickback_net::{PeerId, UdpTransport};

const WINDOW: u32 = 8;

/// The first to run 120 m wins.
#[derive(Clone, Serialize, Deserialize)]
struct Race([u32; 2]);

impl Game for Race {
    const NAME: &'static str = "race";
    const COMMAND_BYTES: usize = 200;
    type Assets = ();
    type Setup = ();
    /// Metres a tick.
    type Input = [u8; 1];
    /// A line of chat.
    type Command = String;
    type Event = String;

    fn seats(_: &()) -> usize {
        2
    }

    fn start(_: &(), _: &mut Start<Self>) -> Result<Self, Error> {
        Ok(Self([0; 2]))
    }

    fn tick(&mut self, tick: &mut Tick<Self>) {
        for (seat, line) in tick.commands() {
            tick.emit(seat as u64, format!("player {seat} says {line:?}"));
        }
        for seat in tick.seats() {
            self.0[seat.index] += seat.input.map_or(0, |[metres]| metres.into());
        }
        if let Some(winner) = self.0.iter().position(|&metres| metres >= 120) {
            tick.emit(2, format!("player {winner} wins"));
            tick.finish();
        }
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let transports = [UdpTransport::bind("127.0.0.1:0")?, UdpTransport::bind("127.0.0.1:0")?];
    let addresses = [transports[0].local_addr()?, transports[1].local_addr()?];
    let mut machines = Vec::new();
    for (me, mut udp) in transports.into_iter().enumerate() {
        let mut ggrs = SessionBuilder::<Config<[u8; 1], PeerId>>::new()
            .with_max_prediction_window(WINDOW as usize)
            .add_player(PlayerType::Local, me)?
            .add_player(PlayerType::Remote(udp.add_peer(addresses[1 - me])), 1 - me)?
            .start_p2p_session(Socket::new(udp))?;
        let settings = TimelineSettings::new().window(WINDOW + WINDOW_MARGIN);
        let (timeline, adapter) =
            (Timeline::new(Simulation::<Race>::new((), (), 0)?, settings)?, Adapter::new(0, 0..2));
        if me == 0 {
            adapter.send_command(&mut ggrs, &timeline, me, &"Good luck, and may the faster of us win!".into())?;
        }
        machines.push((ggrs, adapter, timeline));
    }

    while !machines.iter().all(|(_, _, timeline)| timeline.ended()) {
        std::thread::sleep(Duration::from_secs(1) / 60);
        for (me, (ggrs, adapter, timeline)) in machines.iter_mut().enumerate() {
            ggrs.poll_remote_clients();
            if ggrs.current_state() == SessionState::Running {
                adapter.add_local_input(ggrs, me, [1 + me as u8])?;
                adapter.advance(ggrs, timeline)?;
            }
            while let Some(report) = timeline.poll_event() {
                println!("machine {me}, frame {}: {} ({:?})", report.frame, report.event, report.status);
            }
        }
    }
    Ok(())
}
