//! A server and a client for each seat, on a virtual clock, with a record of every hit-scan shot.

use std::time::Duration;

use tickback::view::View;
use tickback::{Angle, Fx, Simulation};
use tickback_games::arena::{Arena, Cue, Pad, Piece, Rules, Shot, Tuning, Weapon};
use tickback_net::{
    Client, ClientSettings, LinkConditions, MemoryNetwork, MemoryTransport, Server, ServerSettings, SimulatedLink,
    Status, Traffic,
};

use crate::screen;
use crate::tally::{Claim, Ruling, Tally};

/// Shorter than a tick and no divisor of it, so that pictures fall at every fraction and the server plays one tick at most.
const PICTURE: Duration = Duration::from_micros(7_013);

type Sim = Simulation<'static, Arena>;
type Wire = SimulatedLink<MemoryTransport>;

pub(crate) struct Range {
    server: Server<Sim, Wire>,
    clients: Vec<(Client<Sim, Wire>, View<'static, Arena>)>,
    pub(crate) claims: Vec<Claim>,
    /// Every player turns on every tick, as with a mouse that never rests.
    pub(crate) restless: bool,
    /// Every bot throws a grenade whenever it can, in place of a shot.
    pub(crate) bombing: bool,
    firing: bool,
}

fn claim_of<'c>(claims: &'c mut [Claim], seat: u8, shot: &Shot) -> Option<&'c mut Claim> {
    claims.iter_mut().rev().take(500).find(|claim| (claim.seat, &claim.shot) == (seat, shot))
}

impl Range {
    /// A match in which every client is playing.
    pub(crate) fn new(rules: Rules, tuning: &Tuning, link: LinkConditions) -> Self {
        let (network, sim) = (MemoryNetwork::new(), || Sim::new(tuning.clone(), rules, 1).unwrap());
        let wire = |seed| SimulatedLink::new(network.join(), link, seed).unwrap();
        let (socket, seats) = (wire(100), usize::from(rules.players));
        let address = socket.inner().id();
        let server = Server::new(sim(), socket, ServerSettings::new().wait_for(seats)).unwrap();
        let join = |seat: usize| {
            let view = View::new(&sim(), Arena::feel(seat)).unwrap();
            (Client::new(sim(), wire(seat as u64), address, ClientSettings::new().seat(seat)).unwrap(), view)
        };
        let clients = (0..seats).map(join).collect();
        let mut range = Self { server, clients, claims: Vec::new(), restless: false, bombing: false, firing: false };
        range.run(Duration::from_secs(4));
        assert!(range.clients.iter().all(|(client, _)| client.status() == Status::Playing));
        Self { firing: true, ..range }
    }

    pub(crate) fn run(&mut self, time: Duration) {
        (0..time.div_duration_f64(PICTURE).round() as u32).for_each(|_| self.draw_a_picture());
    }

    pub(crate) fn set_uplinks(&mut self, link: LinkConditions) {
        self.clients.iter_mut().for_each(|(client, _)| client.transport_mut().set_conditions(link).unwrap());
    }

    /// What each client has sent and been sent, lost datagrams included.
    pub(crate) fn traffic(&self) -> Vec<[Traffic; 2]> {
        let both = |stats: tickback_net::ClientStats| [self.clients[stats.seat.unwrap()].0.stats().sent, stats.sent];
        self.server.clients().map(both).collect()
    }

    /// Waits until every shot is settled, and adds them up.
    pub(crate) fn cease_fire(mut self) -> Tally {
        self.firing = false;
        self.run(Duration::from_secs(2));
        assert!(self.server.clients().all(|client| client.playing && client.repairs == 0));
        let mut tally = Tally::default();
        self.claims.iter().for_each(|claim| tally.add(claim));
        tally
    }

    pub(crate) fn draw_a_picture(&mut self) {
        self.serve();
        let Self { clients, claims, restless, bombing, firing, .. } = self;
        for (seat, (client, view)) in (0..).zip(clients) {
            let decide = |index, sim: &Sim| {
                let mut pad = sim.game().bot_watching(sim.world(), view, index);
                pad.shot = pad.shot.filter(|_| *firing);
                if let Some(shot) = &mut pad.shot
                    && *bombing
                    && sim.game().players[index].is_ready(Weapon::Grenade)
                {
                    shot.weapon = Weapon::Grenade;
                }
                pad.facing += if *restless { Angle::from_ratio(1, 100) } else { Angle::ZERO };
                if let Some(shot) = pad.shot.filter(|shot| [Weapon::Rifle, Weapon::Lance].contains(&shot.weapon)) {
                    let on_screen = screen::victims(view, seat, &shot);
                    claims.push(Claim { seat, shot, on_screen, news: Vec::new(), ruling: None });
                }
                pad
            };
            client.update_with(PICTURE, decide).unwrap();
            view.update(client.timeline(), None, client.tick_fraction(), PICTURE);
            while let Some(report) = client.poll_event() {
                if let Cue::Fired { seat: shooter, shot, .. } = report.event
                    && shooter == seat
                    && let Some(claim) = claim_of(claims, seat, &shot)
                {
                    claim.news.push(report.status);
                }
            }
        }
    }

    fn serve(&mut self) {
        let Self { server, claims, .. } = self;
        let before = server.sim().game().clone();
        let places: Vec<_> = before.players.iter().map(|player| player.life.position(server.sim().world())).collect();
        server.update(PICTURE).unwrap();
        assert!(server.confirmed_inputs().count() <= 1);
        for (frame, inputs) in server.confirmed_inputs() {
            for (seat, place) in (0..).zip(&places) {
                let shot = inputs.get::<Pad>(seat.into()).and_then(|pad| pad.shot);
                let Some(claim) = shot.and_then(|shot| claim_of(claims, seat, &shot)) else { continue };
                let is_unharmed = |body: &tickback::view::Drawn| {
                    let [was, is] = [&before, server.sim().game()].map(|game| game.life(Piece::from_tag(body.tag)));
                    was.zip(is).is_some_and(|(was, is)| was.body == Some(body.id) && is.health >= was.health)
                };
                let (step, fraction) = claim.shot.seen(frame.into()).unwrap();
                claim.ruling = Some(Ruling {
                    displaced: place.map(|place| place.distance(claim.shot.muzzle())),
                    rewind: Fx::from_int(frame as i32 - step as i32) - fraction,
                    unharmed: claim.on_screen.iter().any(is_unharmed),
                    ..Ruling::default()
                });
            }
        }
        while let Some(report) = server.poll_event() {
            let (Cue::Fired { seat, shot, .. } | Cue::Hit { seat, shot: Some(shot), .. }) = report.event else {
                continue;
            };
            let ruling = claim_of(claims, seat, &shot).and_then(|claim| claim.ruling.as_mut());
            match (ruling.filter(|_| report.status == tickback::EventStatus::Confirmed), report.event) {
                (Some(ruling), Cue::Hit { victim, .. }) => ruling.victims.push(victim),
                (Some(ruling), _) => ruling.fired = true,
                (None, _) => {}
            }
        }
    }
}
