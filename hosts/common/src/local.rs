//! The modes that need no other machine.

use std::collections::VecDeque;

use tickback::script::Value;
use tickback::view::View;
use tickback::{Input, InputRow, SimError, SyncError, SyncTest};
use tickback_net::{MemoryNetwork, MemoryTransport, Monitor, PeerId, Player, Session, SessionSettings, SimulatedLink};

use crate::fault::{Fallible, Fault};
use crate::networked::Networked;
use crate::{Company, Elapsed, Meeting, Metronome, Mode, News, Options, Picture, Progress, Request, desync};
use crate::{Hosted, Sim};

const SYNC_TEST_DEPTH: u32 = 8;

type LocalSession<G> = Session<Sim<G>, SimulatedLink<MemoryTransport>>;

/// Players at one keyboard.
///
/// With a simulated link, the first player's session is the one that is shown. The others play on a second, unseen one
/// at the far end of that link, so their moves arrive late and are rolled back as they would be online.
pub struct Offline<G: Hosted> {
    shown: Networked<G, LocalSession<G>>,
    far_end: Option<LocalSession<G>>,
    players: usize,
}

impl<G: Hosted> Offline<G> {
    pub fn new(sim: impl Fn() -> Result<Sim<G>, SimError>, options: &Options) -> Fallible<Self> {
        let (network, players) = (MemoryNetwork::new(), options.local_players);
        let has_far_end = options.bad_link.is_some() && players > 1;
        let open = |machine: u64| -> Fallible<LocalSession<G>> {
            let player = |seat: usize| match u64::from(has_far_end && seat > 0) {
                _ if seat >= players => Player::Empty,
                owner if owner == machine => Player::Local,
                owner => Player::Remote(PeerId(owner)),
            };
            let delay = if options.bad_link.is_some() { options.input_delay } else { 0 };
            let link = SimulatedLink::new(network.join(), options.link(), options.seed ^ machine)?;
            let seats: Vec<_> = (0..options.seats()).map(player).collect();
            Ok(Session::new(sim()?, &seats, link, SessionSettings::new().input_delay(delay))?)
        };
        let shown = Networked::new(open(0)?, options)?;
        Ok(Self { shown, far_end: has_far_end.then(|| open(1)).transpose()?, players })
    }
}

impl<G: Hosted> Mode<G> for Offline<G> {
    fn update(&mut self, picture: &mut Picture<G>) -> Fallible<Progress> {
        let elapsed = picture.elapsed.scaled;
        if let Some(far_end) = &mut self.far_end {
            (1..self.players).try_for_each(|seat| far_end.set_input(seat, (picture.pads)(seat)))?;
            far_end.update(elapsed)?;
        }
        picture.elapsed = Elapsed { real: elapsed, scaled: elapsed };
        self.shown.update(picture)
    }

    fn sim(&self) -> &Sim<G> {
        self.shown.sim()
    }

    fn view(&self) -> &View<'static, G> {
        self.shown.view()
    }

    fn checksum(&mut self) -> u64 {
        self.shown.checksum()
    }

    fn company(&self) -> Company {
        Company { local_seats: (0..self.players).collect(), ..Company::default() }
    }

    fn confirmed(&self) -> &G {
        self.shown.confirmed()
    }

    fn monitor(&self) -> Option<&Monitor> {
        self.shown.monitor()
    }

    fn send_command(&mut self, seat: usize, command: &Value) -> Fallible {
        match &mut self.far_end {
            Some(far_end) if seat > 0 => Ok(far_end.send_command(seat, command)?),
            _ => self.shown.send_command(seat, command),
        }
    }

    fn has_rematch(&self) -> bool {
        true
    }

    fn rematch(self: Box<Self>) -> Option<Meeting> {
        Some(Meeting::Requested(Request::Offline))
    }
}

/// Offline play in which every frame is rolled back and compared.
pub struct Tested<G: Hosted> {
    test: SyncTest<'static, G>,
    view: View<'static, G>,
    metronome: Metronome,
    /// For each player, the samples since the last tick, and the commands that wait.
    players: Vec<(Option<G::Input>, VecDeque<Value>)>,
}

impl<G: Hosted> Tested<G> {
    pub fn new(assets: G::Assets, options: &Options) -> Fallible<Self> {
        let test = SyncTest::new(assets, options.setup.clone(), options.seed, SYNC_TEST_DEPTH)?;
        let view = View::new(test.sim(), options.feel)?;
        Ok(Self {
            test,
            view,
            metronome: Metronome::default(),
            players: vec![Default::default(); options.local_players],
        })
    }

    fn tick(&mut self, picture: &mut Picture<G>) -> Fallible {
        let take = |(player, (held, _)): (usize, &mut (Option<G::Input>, _))| {
            Some(held.take().unwrap_or_else(|| (picture.pads)(player)))
        };
        let pads: Vec<_> = self.players.iter_mut().enumerate().map(take).collect();
        let mut row = InputRow::from_seats(self.test.sim().layout(), &pads)?;
        for (seat, (_, commands)) in self.players.iter_mut().enumerate() {
            commands.pop_front().iter().try_for_each(|command| row.set_command(seat, command))?;
        }
        match self.test.advance(row.inputs()) {
            Err(SyncError::Diverged { frame, .. }) => {
                let found = desync::describe(frame, &self.test.differences(), self.test.sim());
                picture.news.push(News::Desynced(found.clone()));
                Err(Fault(format!("the sync test played a frame again, and it came out differently: {found}")))
            }
            played => Ok(played?),
        }
    }
}

impl<G: Hosted> Mode<G> for Tested<G> {
    fn update(&mut self, picture: &mut Picture<G>) -> Fallible<Progress> {
        for (player, (held, _)) in self.players.iter_mut().enumerate() {
            let pad = (picture.pads)(player);
            *held = Some(held.map_or(pad, |held| held.merge(pad)));
        }
        // Each tick is played some twenty times. A game that cannot keep that up runs slowly, and still draws.
        for _ in 0..self.metronome.advance(picture.elapsed.scaled, self.test.sim().tick_rate()).min(4) {
            if !self.test.sim().finished() {
                self.tick(picture)?;
            }
        }
        picture.news.extend(std::iter::from_fn(|| self.test.poll_event()).map(News::Event));
        let is_finished = self.test.sim().finished();
        self.view.follow(
            self.test.sim(),
            if is_finished { 1.0 } else { self.metronome.fraction() },
            picture.elapsed.scaled,
        );
        Ok(if is_finished { Progress::Finished } else { Progress::Playing })
    }

    fn sim(&self) -> &Sim<G> {
        self.test.sim()
    }

    fn view(&self) -> &View<'static, G> {
        &self.view
    }

    fn checksum(&mut self) -> u64 {
        self.test.checksum()
    }

    fn company(&self) -> Company {
        Company { local_seats: (0..self.players.len()).collect(), ..Company::default() }
    }

    fn send_command(&mut self, seat: usize, command: &Value) -> Fallible {
        InputRow::from_seats::<G::Input>(self.test.sim().layout(), &[])?.set_command(seat, command)?;
        let (_, commands) =
            self.players.get_mut(seat).ok_or_else(|| Fault(format!("nobody here plays seat {seat}")))?;
        commands.push_back(command.clone());
        Ok(())
    }

    fn has_rematch(&self) -> bool {
        true
    }

    fn rematch(self: Box<Self>) -> Option<Meeting> {
        Some(Meeting::Requested(Request::Offline))
    }
}
